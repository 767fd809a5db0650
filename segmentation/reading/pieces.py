"""A file too big for memory as a run of small Tables, each read like a file of its own."""

import gzip
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet

from segmentation.errors import SegmentationError
from segmentation.limits import MB, Limits
from segmentation.reading.delimited import read_delimited
from segmentation.reading.grid import Grid
from segmentation.reading.source import EXPORT_AGAIN, Source, is_parquet, is_workbook, unchanging
from segmentation.reading.table import Table, table_of
from segmentation.reading.typed import grid_of
from segmentation.recipe import Reading
from segmentation.wording import quoted

IN_MEMORY_BYTES = 750 * MB
PIECE_BYTES = 100 * MB
_BYTES_PER_CELL = 8
_USUAL_PACKING = 6


def is_too_big_for_memory(sources: Sequence[Source]) -> bool:
    """Only files on disk, and only in a format that can be read from the top."""
    sizes = [_size_as_text(source.content) if isinstance(source.content, Path) else None for source in sources]
    # Several files stay in memory for longer, since only there can overlapping exports be reconciled.
    return None not in sizes and sum(filter(None, sizes)) > IN_MEMORY_BYTES * (1 if len(sources) == 1 else 2)


def pieces(sources: Sequence[Source], reading: Reading, limits: Limits) -> Iterator[Table]:
    for source in sources:
        path = source.content
        assert isinstance(path, Path)
        try:
            with unchanging(path):
                for grid in _parquet_grids(path) if is_parquet(_start(path)) else _text_grids(path, reading, limits):
                    yield table_of(iter([(source.name, grid)]), limits)
        except OSError, EOFError, pa.ArrowException:
            raise SegmentationError(f"{quoted(source.name)} is damaged or was cut short.", EXPORT_AGAIN) from None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _size_as_text(path: Path) -> int | None:
    try:
        start = _start(path)
        if is_parquet(start):
            about = parquet.read_metadata(path)
            return int(about.num_rows * about.num_columns * _BYTES_PER_CELL)
    except OSError, pa.ArrowException:
        return None
    if is_workbook(start) or start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return None
    return path.stat().st_size * (_USUAL_PACKING if start.startswith(b"\x1f\x8b") else 1)


def _parquet_grids(path: Path) -> Iterator[Grid]:
    file, first_row = parquet.ParquetFile(path, pre_buffer=False), 1
    for batch in file.iter_batches(max(1, PIECE_BYTES // _BYTES_PER_CELL // file.metadata.num_columns)):
        yield grid_of(pa.table(batch), first_row)
        first_row += len(batch)


def _text_grids(path: Path, reading: Reading, limits: Limits) -> Iterator[Grid]:
    """Every later piece gets the first one's top lines, so that it has the same header."""
    top, rest, rows_before = b"", b"", 0
    with gzip.open(path) if _start(path).startswith(b"\x1f\x8b") else path.open("rb") as file:
        while (data := rest + file.read(PIECE_BYTES)).strip():
            cut = _last_boundary(data) if file.peek(1) else len(data)
            grid, rest = read_delimited(top + data[:cut], reading.encoding, limits), data[cut:]
            if not len(grid.rows):
                continue
            above = min([int(grid.rows[0]), *(stray.row for stray in grid.strays)]) - 1
            strays = tuple(replace(stray, row=stray.row + rows_before) for stray in grid.strays)
            yield replace(grid, rows=grid.rows + rows_before, strays=strays)
            top = top or b"".join(data[: 1 << 20].splitlines(keepends=True)[:above])
            rows_before += int(grid.rows[-1]) - above


def _last_boundary(data: bytes) -> int:
    """A line end between two whole rows, and if possible between two orders: their first cells differ."""
    lines = data[-(1 << 20) :].splitlines(keepends=True)
    marks = max(
        (b",", b";", b"\t", b"|", b" "), key=lambda mark: sorted(line.count(mark) for line in lines)[len(lines) // 2]
    )
    usual = sorted(line.count(marks) for line in lines)[len(lines) // 2]
    cut, fallback = len(data) - len(lines[-1]), 0
    for before, after in zip(lines[-3:0:-1], lines[-2:0:-1]):
        cut -= len(after)
        if all(line.count(b'"') % 2 == 0 and line.count(marks) >= usual for line in (before, after)):
            fallback = fallback or cut
            if before.partition(marks)[0] != after.partition(marks)[0]:
                return cut
    if not fallback:
        raise SegmentationError("The file has no regular rows to divide it at.", EXPORT_AGAIN)
    return fallback
