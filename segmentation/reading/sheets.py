"""Finds a workbook's table. This runs in a process of its own, which starts quickly only without pandas or Arrow."""

import datetime as dt
import io
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any, TypedDict

import python_calamine as calamine

from segmentation.errors import SegmentationError
from segmentation.limits import Limits
from segmentation.reading.consent_words import header_sense, hints_at_consent
from segmentation.reading.header import HEAD_ROWS, find_header
from segmentation.reading.sheet_span import check_span
from segmentation.reading.vocabulary import RANKS, header_keys
from segmentation.wording import listing, quoted


class Cells(TypedDict):
    """A column: `values` as they are or, with `codes`, the value that each code points to."""

    values: Sequence[Any]
    codes: list[int] | None
    holds_days: bool


class SheetTable(TypedDict):
    name: str
    header: list[str] | None
    columns: list[Cells]
    first_row: int
    last_row: int


class Sheets(TypedDict):
    tables: list[SheetTable]
    names: list[str]
    had_choice: bool
    # Those that are not read, though their name or a header speaks of consent.
    about_consent: list[str]


def read_sheets(data: bytes, options: dict[str, Any]) -> Sheets:
    """The sheet that looks most like orders or customers, and any with the same header, such as one per year."""
    wanted, limits = options["sheet"], Limits(**options["limits"])
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        kinds = {m.name: m for m in book.sheets_metadata if m.typ == calamine.SheetTypeEnum.WorkSheet}
        if wanted is not None and wanted not in kinds:
            raise SegmentationError(
                f"There is no sheet {quoted(wanted)}.", f"Choose {listing(map(quoted, kinds), 'or')}."
            )
        visible = [name for name, kind in kinds.items() if kind.visible == calamine.SheetVisibleEnum.Visible]
        names = [wanted] if wanted else visible or list(kinds)
        for name in names:
            check_span(data, name, limits)
        sheets = [_Sheet(book, name, limits) for name in names]
        best = max(sheets, key=_Sheet.promise)
        chosen = [sheet for sheet in sheets if sheet is best or (best.header and sheet.header == best.header)]
        unread = [sheet.name for sheet in sheets if sheet not in chosen and sheet.hints_at_consent()]
        tables = [sheet.table() for sheet in chosen]
        return Sheets(tables=tables, names=list(kinds), had_choice=len(sheets) > 1, about_consent=unread)
    except calamine.PasswordError:
        raise _locked() from None
    except calamine.CalamineError, ValueError, OSError, EOFError, zipfile.BadZipFile, zlib.error:
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise _locked() from None
        raise SegmentationError(
            "The workbook is damaged, was cut short, or spans billions of cells.",
            "Export or download it again, as CSV or xlsx.",
        ) from None


class _Sheet:
    def __init__(self, book: calamine.CalamineWorkbook, name: str, limits: Limits) -> None:
        self.name, self.merges = name, []
        try:
            self.cells = book.get_sheet_by_name(name, load_merged_cells=True)
            self.merges = self.cells.merged_cell_ranges or []
        except calamine.MergedCellsNotSupported:  # OpenDocument.
            self.cells = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = self.cells.end or (0, 0)
        limits.check("workbook_cells", (last_row + 1) * (last_column + 1))
        head = _as_text(self.cells.to_python(skip_empty_area=False, nrows=HEAD_ROWS))
        first, is_header = find_header(head)
        self.header, self.top = head[first] if is_header else None, first + is_header

    def promise(self) -> tuple[int, int]:
        """What the headers offer first, then size: a contact list has no amounts, and a summary is short."""
        offers = (("customer", "email"), ("date", "last_purchase", "recency"), ("amount", "price", "monetary"))
        return sum(any(_is_named(name, roles) for name in self.header or ()) for roles in offers), self.cells.height

    def hints_at_consent(self) -> bool:
        texts = [text[:100] for text in (self.name, *(self.header or ()))]
        return any(header_sense(text) or hints_at_consent(text, strongly=True) for text in texts)

    def table(self) -> SheetTable:
        rows: list[list[Any]] = self.cells.to_python(skip_empty_area=False, empty_as_none=True)
        for (top, column), (bottom, _) in self.merges:
            # A merged cell says who and when for all its rows. A merged amount must still count once.
            name = (self.header or [])[column : column + 1]
            if top >= self.top and name and _is_named(name[0], ("customer", "email", "order", "date", "status")):
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = rows[top][column]
        columns = [_packed(cells) for cells in zip(*rows[self.top :])]
        return SheetTable(
            name=self.name, header=self.header, columns=columns, first_row=self.top + 1, last_row=len(rows)
        )


def _is_named(header: str, roles: Sequence[str]) -> bool:
    return any(RANKS[role].keys() & header_keys(header[:100]) for role in roles)


def _packed(cells: Sequence[Any]) -> Cells:
    """Each text or date is handed over once, however many cells repeat it."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float}:
        return Cells(values=cells, codes=None, holds_days=False)
    if len(kinds & {bool, int, float}) > 1:  # True, 1 and 1.0 would be one key.
        cells = [str(cell) if isinstance(cell, int) else cell for cell in cells]
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return Cells(values=list(places), codes=list(map(places.__getitem__, cells)), holds_days=kinds == {dt.date})


def _as_text(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [["" if cell is None else str(cell).removesuffix(".0") for cell in row] for row in rows]


def _locked() -> SegmentationError:
    return SegmentationError("The workbook is protected by a password.", "Open it and save a copy without one.")
