"""Excel and OpenDocument workbooks."""

import datetime as dt
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from segmentation.errors import Note, SegmentationError
from segmentation.limits import Limits
from segmentation.reading.column import Column, as_unambiguous_text
from segmentation.reading.grid import Grid
from segmentation.reading.header import HEAD_ROWS, find_header, known_count
from segmentation.reading.source import EXPORT_AGAIN
from segmentation.wording import listing, quoted


def read_workbook(data: bytes, wanted: str | None, limits: Limits) -> Grid:
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        kinds = {m.name: m for m in book.sheets_metadata if m.typ == calamine.SheetTypeEnum.WorkSheet}
        if wanted is not None and wanted not in kinds:
            raise SegmentationError(
                f"There is no sheet {quoted(wanted)}.", f"Choose {listing(map(quoted, kinds), 'or')}."
            )
        visible = [name for name, kind in kinds.items() if kind.visible == calamine.SheetVisibleEnum.Visible]
        sheets = [_sheet(book, name, limits) for name in ([wanted] if wanted else visible or kinds)]
        sheet = max(sheets, key=_promise)
        rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    except calamine.PasswordError:
        raise _locked() from None
    except (calamine.CalamineError, ValueError, OSError):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise _locked() from None
        raise SegmentationError("The workbook is damaged or was cut short.", EXPORT_AGAIN) from None
    first, is_header = find_header(_as_text(rows[:HEAD_ROWS]))
    top = first + is_header
    chosen = Note("sheet", f"The table was found on the sheet {quoted(sheet.name)}, of {len(sheets)} in the workbook.")
    return Grid(
        header=_as_text(rows[first : first + 1])[0] if is_header else None,
        columns=[column_of(cells) for cells in zip(*rows[top:])],
        rows=np.arange(top + 1, len(rows) + 1, dtype=np.int32),
        notes=(chosen,) if len(sheets) > 1 else (),
        sheets=tuple(kinds),
        sheet=sheet.name,
    )


def column_of(cells: Sequence[Any]) -> Column:
    """Cells of one type keep it. A mix, such as IDs of which some are numbers, becomes text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {float} or kinds in ({str}, {bool}, {dt.date}):
        return Column.of(pa.array(cells))
    distinct: dict[Any, int] = {}
    codes = np.fromiter((distinct.setdefault(_hashable(cell), len(distinct)) for cell in cells), np.int32, len(cells))
    is_float = pa.array([isinstance(cell, float) for cell in distinct])
    floats = pa.array([cell if isinstance(cell, float) else None for cell in distinct], pa.float64(), from_pandas=True)
    words = pa.array(["" if cell is None or isinstance(cell, float) else str(cell) for cell in distinct], pa.string())
    text = pa.compute.if_else(is_float, as_unambiguous_text(floats), words)
    return Column.of(pa.DictionaryArray.from_arrays(codes, text.fill_null("")))


def _hashable(cell: Any) -> Any:
    return cell if cell is None or isinstance(cell, str | float) else str(cell)


def _sheet(book: calamine.CalamineWorkbook, name: str, limits: Limits) -> calamine.CalamineSheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    limits.check("workbook_cells", (last_row + 1) * (last_column + 1))
    return sheet


def _promise(sheet: calamine.CalamineSheet) -> tuple[int, int]:
    """Familiar headers first, then size: a summary sheet is short, and a product list has no customers."""
    head = _as_text(sheet.to_python(nrows=40))
    return min(3, max(map(known_count, head), default=0)), sheet.height * sheet.width


def _as_text(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [["" if cell is None else str(cell).removesuffix(".0") for cell in row] for row in rows]


def _locked() -> SegmentationError:
    return SegmentationError("The workbook is protected by a password.", "Open it and save a copy without one.")
