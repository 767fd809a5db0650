"""Separated text, with every cell kept as text."""

import codecs
import csv
import re
from dataclasses import replace

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.errors import Note, SegmentationError
from segmentation.limits import MB, Limits
from segmentation.parallel import side_by_side
from segmentation.reading.blocks import split_cells
from segmentation.reading.column import Column
from segmentation.reading.dialect import HEAD_BYTES, Dialect, as_plain_csv, find_dialect, find_separator, head_of
from segmentation.reading.grid import Grid
from segmentation.reading.header import HEAD_ROWS
from segmentation.reading.misfits import refuse_open_quotes, with_misfits
from segmentation.reading.source import EXPORT_AGAIN
from segmentation.wording import listing, quoted

# All of nearly any file. The detector copies what it examines, which for the largest would double the memory.
_EXAMINED_BYTES = 128 * MB
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "mac-roman"]
_ENCODINGS += ["cp1250", "cp1251", "cp1254", "cp932", "cp949"]


def read_delimited(data: bytes, encoding: str | None, limits: Limits) -> Grid:
    chosen = encoding or _detected(data[:_EXAMINED_BYTES])
    if chosen is None:
        raise _not_a_table()
    try:
        grid = _read(data, codecs.lookup(chosen).name, limits)
    except LookupError, UnicodeError:
        raise SegmentationError(
            f"The file cannot be read as {quoted(chosen)} text, or was cut short.",
            "Name its encoding, or save it as UTF-8.",
            "encoding",
        ) from None
    except (csv.Error, pa.ArrowInvalid) as error:
        if "UTF8" in str(error):
            raise SegmentationError(
                "The file is not UTF-8 text throughout.", "Name its encoding, which is often cp1252.", "encoding"
            ) from None
        raise SegmentationError(
            "A row or cell is longer than the limit. A quotation mark is probably never closed.", EXPORT_AGAIN
        ) from None
    notes = () if encoding or chosen.lower().startswith("utf") else _encoding_note(chosen, grid)
    return replace(grid, notes=notes)


def _detected(text: bytes) -> str | None:
    return chardet.detect(text, max_bytes=_EXAMINED_BYTES, include_encodings=_ENCODINGS)["encoding"]


def _read(data: bytes, encoding: str, limits: Limits) -> Grid:
    # Counted before parsing, which takes several times the memory.
    lines = _count(data, b"\n" if b"\n" in data[:HEAD_BYTES] else b"\r") - HEAD_ROWS
    limits.check("rows", lines)
    head = head_of(data, encoding)
    if re.match(r'\s*(%PDF|<[?!a-zA-Z]+[\s>]|\[?\s*\{\s*"|\{\\rtf)', head):
        raise _not_a_table()
    separator = find_separator(head)
    # Arrow does not see a quote that follows a space.
    if separator == " " or (head.count(separator + " ") > 0.7 * head.count(separator) and data.find(b' "') >= 0):
        data, encoding, separator = as_plain_csv(str(data, encoding), separator), "utf-8", "\t"
        head = head_of(data, encoding)
    dialect = find_dialect(head, encoding, separator)
    limits.check("columns", dialect.width)
    limits.check("cells", lines * dialect.width)
    return _parse(data, dialect)


def _count(data: bytes, byte: bytes) -> int:
    """Five times as fast as bytes.count."""

    def count(text: np.ndarray) -> int:
        parts = (text[at : at + HEAD_BYTES] for at in range(0, len(text), HEAD_BYTES))
        return sum(int(np.count_nonzero(part == ord(byte))) for part in parts)

    return sum(side_by_side(count, np.array_split(np.frombuffer(data, np.uint8), len(data) // (16 * MB) + 1)))


def _parse(data: bytes, dialect: Dialect) -> Grid:
    cells, first = split_cells(data, dialect), dialect.rows_above + 1
    rows = np.arange(first, first + len(cells), dtype=np.int32)
    rows = np.delete(rows, list(cells.misfits)) if cells.misfits else rows
    misfits = {first + place: text for place, text in cells.misfits.items()}
    # Each column's chunks are let go as soon as they are joined, and their memory handed back.
    chunked = dict(enumerate(cells.table.columns))
    del cells
    columns = list(side_by_side(lambda place: Column.of(chunked.pop(place)), range(dialect.width)))
    pa.default_memory_pool().release_unused()
    refuse_open_quotes(columns, rows, misfits, dialect)
    grid = Grid(dialect.header, columns, rows, separator=dialect.separator)
    return with_misfits(grid, misfits, ends_mid_line=not data[-4:].rstrip(b"\0").endswith((b"\n", b"\r")))


def _encoding_note(encoding: str, grid: Grid) -> tuple[Note, ...]:
    accented = [
        quoted(value, 30)
        for column in grid.columns
        for value in column.values.filter(pc.invert(pc.string_is_ascii(column.values)))[:1].to_pylist()
    ]
    if not accented:
        return ()
    text = f"Text was read as {encoding}, giving {listing(accented[:3])}. If that looks wrong, choose another encoding."
    return (Note("encoding", text),)


def _not_a_table() -> SegmentationError:
    return SegmentationError(
        "This file is not a table.", "Use a CSV, Excel or Parquet file with one row per order or customer."
    )
