"""A column as its distinct cells plus one code per row, so that each spelling is parsed once."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.parallel import side_by_side
from segmentation.types import Ints, Mask

# Files pad cells with no-break and zero-width spaces, and NULs, as well as ordinary ones.
SPACES = " \t\r\n\x00\u00a0\u202f\u3000\u200b\ufeff"
_STRETCH = 1 << 16


@dataclass(frozen=True)
class Column:
    """`values[codes]` is the column. A blank cell is a null value. Typed sources keep their types."""

    values: pa.Array
    codes: Ints
    is_distinct: bool = False

    @classmethod
    def of(cls, cells: pa.Array | pa.ChunkedArray) -> Column:
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            values = _whole(cells)
            return cls(pc.if_else(pc.is_nan(values), None, values), np.arange(len(values), dtype=np.int32))
        if pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
            cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
        encoded = _whole(cells if pa.types.is_dictionary(cells.type) else _encoded(cells))
        values = written = encoded.dictionary
        indices = encoded.indices.cast(pa.int32())
        if _is_text(values.type):
            written = written.cast(pa.string())
            values = blank_to_null(pc.utf8_trim(written, SPACES))
        # Trimming can make two values one, which blanks alone do not.
        is_distinct = (
            pc.all(pc.equal(values, written), min_count=0).as_py() and values.null_count + bool(indices.null_count) < 2
        )
        if indices.null_count:
            indices = indices.fill_null(len(values))
            values = pa.concat_arrays([values, pa.nulls(1, values.type)])
        return cls(values, indices.to_numpy(), is_distinct)

    @property
    def is_text(self) -> bool:
        return _is_text(self.values.type)

    @cached_property
    def blank(self) -> Mask:
        return self.where(pc.is_null(self.values))

    def where(self, value_test: pa.Array) -> Mask:
        """The rows whose value passed a test made on `values`."""
        return self.rows_of(value_test.fill_null(False).to_numpy(zero_copy_only=False))

    def rows_of(self, marked_values: Mask) -> Mask:
        marked = np.flatnonzero(marked_values)
        if len(marked) == 1:
            return self.codes == int(marked[0])
        return self.per_row(marked_values) if len(marked) else np.zeros(len(self.codes), bool)

    def per_row(self, per_value: np.ndarray) -> np.ndarray:
        """`per_value[codes]`, in stretches: NumPy widens the codes first, which is quick only within the cache."""
        rows = np.empty(len(self.codes), per_value.dtype)
        for part in stretches(len(rows)):
            per_value.take(self.codes[part], out=rows[part], mode="wrap")
        return rows

    def rows_where(self, value_test: pa.Array) -> Ints:
        return np.flatnonzero(self.where(value_test)) if pc.any(value_test).as_py() else np.zeros(0, int)

    def take(self, rows: Ints | Mask | slice) -> Column:
        """Values that no row uses any more are dropped, or they would sway decisions about the column."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        if used.all():
            return Column(self.values, codes, self.is_distinct)
        return Column(self.values.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[codes], self.is_distinct)

    def recoded(self, values: pa.Array) -> Column:
        """The same rows with other values, and equal values under one code."""
        if self.is_distinct and values.equals(self.values):
            return self
        encoded = pc.dictionary_encode(values, null_encoding="encode")
        if len(encoded.dictionary) == len(values):
            return Column(values, self.codes, True)
        return Column(encoded.dictionary, self.per_row(encoded.indices.to_numpy()), True)

    def text(self) -> Column:
        return self if self.is_text else self.recoded(as_text(self.values))

    def tally(self) -> dict[Any, int]:
        """Rows per value, with None for blanks."""
        rows: Counter[Any] = Counter()
        for value, number in zip(self.values.to_pylist(), np.bincount(self.codes, minlength=len(self.values)).tolist()):
            rows[value] += number
        return dict(+rows)

    def cells(self) -> pa.Array:
        return self.values.take(self.codes)

    def cell(self, row: int) -> str:
        return as_text(self.values.slice(int(self.codes[row]), 1))[0].as_py() or ""


def stretches(rows: int) -> list[slice]:
    """Runs of rows short enough for several steps on them to stay in the processor's cache."""
    return [slice(start, start + _STRETCH) for start in range(0, rows, _STRETCH)]


def tested(values: pa.Array, test: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """`test(values)`, shared between the cores where the values are many."""
    size = max(_STRETCH, len(values) // 4 + 1)
    parts = [values[start : start + size] for start in range(0, len(values) or 1, size)]
    return pa.concat_arrays(side_by_side(test, parts))


def containing(text: pa.Array, part: str) -> pa.Array:
    """`match_substring`. Most columns lack the part altogether, which one search through their bytes shows."""
    if part.encode() in (text.buffers()[2] or pa.py_buffer(b"")).to_pybytes():
        return pc.match_substring(text, part)
    return pa.repeat(False, len(text))


def joined(columns: list[Column]) -> Column:
    """One column under another. Where their types differ they meet as text."""
    if len({column.values.type for column in columns}) > 1:
        columns = [Column(as_unambiguous_text(column.values), column.codes) for column in columns]
    starts = np.cumsum([0, *(len(column.values) for column in columns)], dtype=np.int32)
    values = pa.concat_arrays([column.values for column in columns])
    return Column(values, np.concatenate([c.codes + start for c, start in zip(columns, starts)])).recoded(values)


def as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        # Whole numbers are often IDs, which must not turn into 1.2e+11.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
        digits = pc.if_else(whole, values, 0).cast(pa.int64(), safe=False).cast(pa.string())
        return pc.if_else(whole, digits, values.cast(pa.string()))
    if pa.types.is_timestamp(values.type):
        return pc.utf8_slice_codeunits(values.cast(pa.string()), 0, 19)
    return values.cast(pa.string())


def as_unambiguous_text(values: pa.Array) -> pa.Array:
    """A true number such as 1.234 gains a zero, so that nobody takes its point for a thousands mark."""
    if _is_text(values.type):
        return values
    return pc.replace_substring_regex(as_text(values), r"^(-?\d{1,3}\.\d{3})$", r"\10")


def blank_to_null(text: pa.Array) -> pa.Array:
    return without(text, pc.equal(text, ""))


def without(values: pa.Array, unwanted: pa.Array) -> pa.Array:
    return pc.if_else(unwanted.fill_null(False), None, values) if pc.any(unwanted).as_py() else values


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _encoded(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Rising text, like the IDs of a table that was grouped by them, is distinct without a look-up per cell."""
    if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
        rises = (pc.all(pc.less(part[:-1], part[1:]), skip_nulls=False).as_py() for part in (cells[:100], cells))
        if len(cells) > 100 and all(rises):
            return pa.DictionaryArray.from_arrays(np.arange(len(cells), dtype=np.int32), _whole(cells))
    return pc.dictionary_encode(cells)


def _whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
