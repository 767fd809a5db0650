"""Take out of a grid what is not data: blank rows and columns, totals, repeated headers, footers, an index."""

import re
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.reading.column import SPACES, Column, tested
from segmentation.reading.grid import Grid, Stray
from segmentation.reading.numbers import parse_numbers
from segmentation.reading.vocabulary import TOTAL_LABEL, TOTAL_ROW
from segmentation.types import Ints

_AMOUNT_LIKE = re.compile(r"[^\w]*([A-Z]{3})?[^\w]*[\d.,'’\s]*\d([eE][-+]?\d+)?[^\w]*([A-Z]{3}|元)?")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")


def tidied(grid: Grid) -> Grid:
    """The grid's data rows and columns, under unique names."""
    header = [tidy_header(name) for name in grid.header or [""] * len(grid.columns)]
    written = {name: raw.strip(SPACES) for name, raw in zip(header, grid.header or ())}
    named = [(name, c) for name, c in zip(header, grid.columns) if name or c.values.null_count < len(c.values)]
    header, columns = [name for name, _ in named], [column for _, column in named]
    filled = np.full(len(grid.rows), len(columns), np.int16)
    for column in columns:
        if column.values.null_count:
            filled -= column.blank
    data = filled > 0
    strays = []
    for row in _not_data(header, columns, filled) if data.any() else []:
        strays.append(Stray(int(grid.rows[row]), "not_data", " | ".join(filter(None, _cells(columns, row)))))
        data[row] = False
    rows = grid.rows
    if not data.all():
        columns, rows = [column.take(data) for column in columns], rows[data]
    if grid.header and len(columns) > 1 and header[0] in ("", "Unnamed: 0") and _counts_rows(columns[0]):
        header, columns = header[1:], columns[1:]
    names = _unique(header)
    as_written = {name: written[name] for name in names if written.get(name, name) != name}
    return replace(
        grid, header=names, as_written=as_written, columns=columns, rows=rows, strays=(*grid.strays, *strays)
    )


def tidy_header(name: str) -> str:
    name = " ".join(name.strip(SPACES).split())
    return name[1:] if re.match("'[-=+@]", name) else name


def _unique(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, given in enumerate(header, 1):
        name = first = given or f"Column {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{first} ({copy})"
        names[name] = None
    return list(names)


def _counts_rows(column: Column) -> bool:
    """An unnamed column that runs from 0 or 1, perhaps with gaps, is a saved index. Other numbers may be IDs."""
    numbers = parse_numbers(column).rows("point")
    whole = len(numbers) > 0 and bool((numbers == np.round(numbers)).all())
    return whole and bool(numbers.min() <= 10) and len(np.unique(numbers)) == len(numbers)


def _cells(columns: list[Column], row: int) -> list[str]:
    return [column.cell(row) for column in columns]


def _not_data(header: list[str], columns: list[Column], filled: Ints) -> list[int]:
    # Only the table's ends are looked at row by row.
    used = (
        np.flatnonzero(filled)
        if len(filled) < 5000 or not filled.all()
        else np.r_[:2000, len(filled) - 2000 : len(filled)]
    )
    found = set(_repeats_header(header, columns).tolist())
    usual = int(np.median(filled[used[:1000]]))
    end = len(used)
    # A footer is a lone remark under the table: "Exported on ...".
    while end > 2 and usual > 2 and filled[used[end - 1]] == 1 and _is_remark("".join(_cells(columns, used[end - 1]))):
        end -= 1
        found.add(int(used[end]))
    first, last = int(used[0]), int(used[end - 1])
    edges = {first, *used[max(0, end - 3) : end].tolist()}
    totals = _labelled_total(columns)
    found |= _headings_and_subtotals(columns, filled, totals)
    for row in [each for each in totals.tolist() if each not in found][:100_000][::-1]:
        cells = _cells(columns, row)
        figures = [cell for cell in cells if cell and not re.match(TOTAL_ROW, cell)]
        amounts_only = all(_AMOUNT_LIKE.fullmatch(cell) and not _DOTTED_DATE.match(cell) for cell in figures)
        # Total is also a company, whose row is as full as any other and adds nothing up.
        closes = row == first or all(later in found for later in edges if later > row)
        bare = closes and amounts_only and any(re.fullmatch(TOTAL_LABEL, cell) for cell in cells)
        sparse = filled[row] < usual - (not amounts_only) and (amounts_only or row in edges)
        if sparse or (row in edges and (bare or _sums_the_rest(columns, row, found))):
            found.add(row)
    if end > 2 and columns[0].blank[last] and _sums_the_rest(columns, last, found):
        found.add(last)
    if end > 2 and _gives_units(columns, first, used[1:20]):
        found.add(first)
    return sorted(found)


def _headings_and_subtotals(columns: list[Column], filled: Ints, totals: Ints) -> set[int]:
    """A grouped report opens each group with its name alone, and closes it with "Total" and that name."""
    if not len(totals) or len(columns) < 4:
        return set()
    headings: dict[str, list[int]] = {}
    for row in np.flatnonzero(filled == 1).tolist()[:100_000]:
        headings.setdefault("".join(_cells(columns, row)), []).append(row)
    found = set()
    for row in totals.tolist() if headings else ():
        name = re.sub("^Total (for )?", "", next(filter(None, _cells(columns, row))))
        found |= {row, *headings[name]} if name in headings and filled[row] < len(columns) - 2 else set()
    return found


def _is_remark(cell: str) -> bool:
    return len(cell.split()) > 2 or not any(char.isalnum() for char in cell) or cell.startswith(("#", "("))


def _repeats_header(header: list[str], columns: list[Column]) -> Ints:
    named = [(name, column) for name, column in zip(header, columns) if name and column.is_text][:3]
    same = [
        column.rows_where(pc.is_in(column.values, pa.array([name, name.upper(), name.lower()])))
        for name, column in named
    ]
    return reduce(np.intersect1d, same) if len(same) > 1 else np.zeros(0, int)


def _labelled_total(columns: list[Column]) -> Ints:
    is_total = partial(pc.match_substring_regex, pattern=TOTAL_ROW)
    labelled = [c.rows_where(tested(c.values, is_total)) for c in columns if c.is_text]
    return np.unique(np.concatenate([np.zeros(0, int), *labelled]))


def _sums_the_rest(columns: list[Column], row: int, not_data: set[int]) -> bool:
    for column in columns:
        if _AMOUNT_LIKE.fullmatch(column.cell(row)):
            values = parse_numbers(column).rows()
            values[list(not_data - {row})] = 0
            if values[row] and np.count_nonzero(values) > 3 and abs(np.nansum(values) - 2 * values[row]) < 0.02:
                return True
    return False


def _gives_units(columns: list[Column], first: int, others: Ints) -> bool:
    """A row under the header with no digit in it, over columns that are all digits: "EUR", "days"."""
    cells = _cells(columns, first)
    if any(char.isdigit() for cell in cells for char in cell):
        return False
    numeric = [all(re.search(r"\d", column.cell(row) or "0") for row in others) for column in columns]
    return any(cell and is_numeric for cell, is_numeric in zip(cells[1:], numeric[1:])) or cells[0][:1] in ("[", "(")
