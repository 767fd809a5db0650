"""Columns that are lined up with spaces."""

import re
from collections import Counter
from collections.abc import Iterable

from segmentation.errors import SegmentationError
from segmentation.reading.header import HEAD_ROWS


def aligned_rows(text: Iterable[str]) -> list[list[str]]:
    """Splitting at spaces is safe only if every row then has the same number of cells. Otherwise go by position."""
    lines = ["" if re.fullmatch(r"[-=+\s]+", line) else line.rstrip() for line in text]
    for gap in (re.compile(r" {2,}"), re.compile(r" +")):
        head = [len(gap.split(line.strip())) for line in lines[:HEAD_ROWS] if line]
        width = Counter(head).most_common(1)[0][0] if head else 0
        if width < 2 or len(set(head[head.index(width) :])) > 1:
            continue
        rows = [gap.split(line.strip()) if line else [] for line in lines]
        first = next(i for i, row in enumerate(rows) if len(row) == width)
        under_title = first == 0 or len(lines[first - 1]) < 0.6 * len(lines[first])
        if under_title and all(len(row) in (0, width) for row in rows[first:]):
            return rows
    return _by_position(lines)


def _by_position(lines: list[str]) -> list[list[str]]:
    """Cuts wherever every line has a space, except where that would cut a header off from its values."""
    top = next((i + 1 for i in range(min(10, len(lines) - 2), 0, -1) if not lines[i] and not lines[i - 1]), 0)
    top = top or next((i + 1 for i in range(1, min(4, len(lines) - 2)) if not lines[i] and "  " not in lines[i - 1]), 0)
    table = [line for line in lines[top:] if line]
    inked = {at for shape in {re.sub(r"\S", "x", line) for line in table} for at, c in enumerate(shape) if c == "x"}
    mask = "".join("x" if at in inked else " " for at in range(max(inked, default=0) + 1))
    spans: list[tuple[int, int]] = []
    for found in re.finditer("x+", mask):
        start, end = found.span()
        is_column = table[0][start:end].strip() and any(line[start:end].strip() for line in table[1:])
        if spans and not is_column and start - spans[-1][1] == 1:
            start = spans.pop()[0]
        spans.append((start, end))
    if len(spans) < 2 and len(table) > 1 and len(table[0].split()) > 2:
        raise SegmentationError(
            "This file is not a table: no comma, semicolon, tab or alignment separates it into columns.",
            "Save it as CSV or xlsx.",
        )
    return [[line] for line in lines[:top]] + [[line[a:b].strip() for a, b in spans] for line in lines[top:]]
