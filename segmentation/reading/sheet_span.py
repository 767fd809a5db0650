"""Refuses an xlsx sheet whose cells lie too far apart, before the reader lays out every empty cell between them."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from segmentation.errors import SegmentationError
from segmentation.limits import MB, Limits
from segmentation.wording import quoted

# The reader takes 32 bytes for each cell in the span, filled or not.
_SPARSE_SPAN = 4_000_000
_ALWAYS_SCANNED = 20 * MB
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>""")


def check_span(data: bytes, sheet: str, limits: Limits) -> None:
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (part := _part_of(archive, sheet)) is None:
            return
        with archive.open(part) as stream:
            declared = _DIMENSION.search(stream.read(4096))
        size = archive.getinfo(part).file_size
        # A large sheet that declares no more cells than it has bytes is not worth a second reading.
        if size > _ALWAYS_SCANNED and declared and _span(*declared.groups()) <= min(size, limits.workbook_cells):
            return
        filled, widest, last_row, farthest = 0, b"A", 0, b""
        for cells in _filled_cells(archive, part):
            filled += len(cells)
            widest = max(widest, *{column for column, _ in cells}, key=lambda column: (len(column), column))
            last_row = max(last_row, *map(int, {row for _, row in cells}))
            farthest = b"".join(cells[-1])
    span = _span(widest, str(last_row).encode())
    if span > min(_SPARSE_SPAN, limits.workbook_cells) and span > 20 * filled:
        raise SegmentationError(
            f"The sheet {quoted(sheet)} has a stray cell far from its table: it runs to column {widest.decode()} and "
            f"row {last_row:,}, and ends at {farthest.decode()}.",
            "Delete the rows and columns beyond the table, or save the table as CSV.",
        )
    limits.check("workbook_cells", span)


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    try:
        book, links = (
            ElementTree.fromstring(archive.read(part)) for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
    except KeyError, ElementTree.ParseError:
        return None
    ids = [
        value
        for each in book.findall(".//{*}sheet")
        if each.get("name") == sheet
        for key, value in each.items()
        if key.endswith("}id")
    ]
    targets = [link.get("Target", "") for link in links if link.get("Id") in ids]
    parts = [target[1:] if target.startswith("/") else f"xl/{target}" for target in targets]
    return next((part for part in parts if part in archive.namelist()), None)


def _filled_cells(archive: zipfile.ZipFile, part: str) -> Iterator[list[tuple[bytes, bytes]]]:
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(1 << 20):
            text, _, unfinished = (rest + block).rpartition(b">")
            rest = unfinished[-1000:]
            if cells := _FILLED_CELL.findall(text + b">"):
                yield cells


def _span(column: bytes, row: bytes) -> int:
    width = 0
    for letter in column:
        width = 26 * width + letter - ord("A") + 1
    return width * int(row)
