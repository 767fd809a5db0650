"""CSV that Excel opens correctly and never runs."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.parallel import in_parallel
from segmentation.reading.column import as_text

_ROWS_AT_ONCE = 100_000
_FORMULA_STARTS = pa.array(["=", "+", "-", "@", "\t", "\r"])
_NUMBER_OR_PHONE = r"^[-+][\d\s().,/-]*(\d[eE][-+]?\d+|%)?$"


def to_csv(frame: pd.DataFrame, european: bool = False) -> bytes:
    """UTF-8 with a byte-order mark. `european` writes semicolons and decimal commas."""
    header = pd.DataFrame([list(map(str, frame.columns))])
    return b"".join([b"\xef\xbb\xbf", *_lines(header, european), *_lines(frame, european)])


def to_json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False).encode(errors="replace") + b"\n"


def _lines(frame: pd.DataFrame, european: bool) -> Iterator[bytes]:
    separator = ";" if european else ","
    columns = [pa.array(series, from_pandas=True) for _, series in frame.items()]

    def block(start: int) -> bytes:
        cells = [_cells(column[start : start + _ROWS_AT_ONCE], separator) for column in columns]
        rows = pc.binary_join_element_wise(*cells, separator, null_handling="replace")
        rows = rows.combine_chunks() if isinstance(rows, pa.ChunkedArray) else rows
        return (
            pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\r\n")[0].as_buffer().to_pybytes() + b"\r\n"
        )

    return in_parallel(block, range(0, len(frame), _ROWS_AT_ONCE))


def _cells(values: pa.Array, separator: str) -> pa.Array:
    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        text = values.cast(pa.string())
        text = as_text(values) if pc.any(pc.match_substring(text, "e+")).as_py() else text
        return pc.replace_substring(text, ".", ",") if separator == ";" else text
    text = values.cast(pa.string())
    risky = pc.is_in(pc.utf8_slice_codeunits(text, 0, 1), _FORMULA_STARTS)
    if pc.any(risky).as_py():
        risky = pc.and_(risky, pc.invert(pc.match_substring_regex(text, _NUMBER_OR_PHONE)))
        text = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
    # Both separators are quoted, since Excel splits at whichever its region uses.
    needs_quotes = pc.match_substring_regex(text, '[",;\t\r\n]')
    if pc.any(needs_quotes).as_py():
        text = pc.if_else(
            needs_quotes, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
        )
    return text
