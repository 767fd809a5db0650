"""The Excel workbook, written row by row so that it never has to fit in memory."""

import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
import xlsxwriter

from segmentation.report.report import Report
from segmentation.report.summary import settings
from segmentation.wording import label

SHEET_ROWS = 1_048_575
_WHOLE, _DECIMAL, _SHARE, _TEXT = "#,##0", "#,##0.00", "0.0%", "@"
_LINE = 70
_INK = "#1B2A41"


class _Book:
    def __init__(self, target: io.BytesIO, report: Report) -> None:
        self.book = xlsxwriter.Workbook(
            target,
            {
                "constant_memory": True,
                "default_format_properties": {"font_name": "Arial", "font_size": 10},
                "use_zip64": len(report.customers) > SHEET_ROWS,
            },
        )
        self.colours = {card.number: card.colour for card in report.cards}
        self._styles: dict[str, Any] = {}

    def style(self, **properties: Any) -> Any:
        if (key := repr(properties)) not in self._styles:
            self._styles[key] = self.book.add_format({"valign": "vcenter", **properties})
        return self._styles[key]

    def sheet(self, name: str) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def table(
        self, sheet: Any, frame: pd.DataFrame, top: int = 0, shares: Sequence[str] = (), filters: bool = True
    ) -> None:
        """Text goes through write_string, which never makes a formula or a link of it."""
        styles, writers, wraps = [], [], []
        for place, (name, column) in enumerate(frame.items()):
            is_number = pd.api.types.is_numeric_dtype(column)
            head = column.head(500).dropna()
            longest = max((len(f"{v:,.2f}" if is_number else str(v)) for v in head), default=0)
            form = (
                _TEXT
                if not is_number
                else _SHARE
                if name in shares
                else _WHOLE
                if (column.dropna() % 1 == 0).all()
                else _DECIMAL
            )
            styles.append(self.style(num_format=form, text_wrap=longest > _LINE, indent=0 if is_number else 1))
            wraps += [place] * (longest > _LINE and not is_number)
            writers.append(sheet.write_number if is_number else sheet.write_string)
            sheet.set_column(place, place, min(_LINE + 8, max(longest + 4, min(len(str(name)), 24) + 4, 11)))
            sheet.write_string(
                top,
                place,
                str(name),
                self.style(
                    bold=True,
                    font_color="white",
                    bg_color=_INK,
                    text_wrap=True,
                    align="center",
                ),
            )
        swatches = {
            n: self.style(bg_color=colour, font_color="white", bold=True, align="center")
            for n, colour in self.colours.items()
        }
        swatch_at = next((place for place, name in enumerate(frame.columns) if name in ("segment", "No.")), None)
        for start in range(0, len(frame), 20_000):
            block = frame.iloc[start : start + 20_000]
            cells = [column.astype(object).where(column.notna(), None).tolist() for _, column in block.items()]
            for row, values in enumerate(zip(*cells), top + 1 + start):
                if wraps:
                    sheet.set_row(row, 15 * max(1, *(-(-len(values[place] or "") // _LINE) for place in wraps)))
                for place, value in enumerate(values):
                    if value is not None:
                        writers[place](
                            row,
                            place,
                            value,
                            swatches.get(value, styles[place]) if place == swatch_at else styles[place],
                        )
        if filters:
            sheet.freeze_panes(top + 1, 0)
            sheet.autofilter(top, 0, top + len(frame), frame.shape[1] - 1)
            sheet.repeat_rows(top)


def to_workbook(report: Report, customers: pd.DataFrame) -> bytes:
    target = io.BytesIO()
    book = _Book(target, report)
    _summary(book, report)
    book.table(book.sheet("Profiles"), _in_words(report.profile_table()))
    book.table(book.sheet("Rules"), _in_words(report.rules_table()), shares=["Purity"])
    for part, start in enumerate(range(0, len(customers), SHEET_ROWS), 1):
        book.table(
            book.sheet("Customers" if part == 1 else f"Customers {part}"), customers.iloc[start : start + SHEET_ROWS]
        )
    if report.backtest:
        table = _in_words(report.backtest.table).rename(columns={"Name": "Segment"})
        book.colours = {segment.number: segment.colour for segment in report.backtest.segmentation.model.segments}
        book.table(
            book.sheet("Backtest"), table, shares=[name for name in table if name.startswith(("Repurchase", "Revenue"))]
        )
    book.table(book.sheet("Receipt"), report.customers.receipt.frame())
    lines = [*settings(report), *(("Note", note.text) for note in report.notes)]
    book.table(book.sheet("Settings"), pd.DataFrame(lines, columns=["Setting", "Value"]))
    book.book.close()
    return target.getvalue()


def _in_words(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.rename(columns=lambda name: "No." if name == "segment" else label(name))


def _summary(book: _Book, report: Report) -> None:
    sheet, cards, top = book.sheet("Summary"), report.slices, 4
    sheet.hide_gridlines(2)
    sheet.set_row(0, 28)
    sheet.write_string(0, 0, "Customer segments", book.style(bold=True, font_size=18, font_color=_INK))
    sheet.write_string(1, 0, report.headline(), book.style(bold=True))
    sheet.write_string(2, 0, report.scope(), book.style(font_color="#5B6675"))
    columns = {"No.": "number", "Segment": "name", "Customers": "customers", "Share of customers": "share"}
    columns |= {"Revenue": "revenue", "Share of revenue": "revenue_share"} if report.has_revenue else {}
    table = pd.DataFrame(
        {
            name: [getattr(card, field) for card in cards]
            for name, field in (columns | {"Suggested action": "action"}).items()
        }
    )
    book.table(sheet, table, top, ["Share of customers", "Share of revenue"], filters=False)
    for place, column in enumerate(["Customers", "Revenue"][: 1 + report.has_revenue]):
        chart, values = book.book.add_chart({"type": "doughnut"}), table.columns.get_loc(column)
        chart.add_series(
            {
                "name": column,
                "categories": ["Summary", top + 1, 1, top + len(cards), 1],
                "values": ["Summary", top + 1, values, top + len(cards), values],
                "categories_data": [card.name for card in cards],
                "values_data": table[column].tolist(),
                "points": [{"fill": {"color": card.colour}, "border": {"color": "white"}} for card in cards],
                "data_labels": {
                    "percentage": True,
                    "font": {"color": "white", "bold": True},
                    "custom": [
                        {"delete": True} if share < 0.03 else None for share in table[f"Share of {column.lower()}"]
                    ],
                },
            }
        )
        chart.set_title({"name": f"Share of {column.lower()}", "name_font": {"size": 13}})
        # Long names would crowd out the ring, and the table above is a legend too.
        chart.set_legend({"none": sum(len(card.name) for card in cards) > 300})
        chart.set_chartarea({"border": {"none": True}})
        chart.set_size({"width": 640, "height": 400})
        sheet.insert_chart(top + len(cards) + 2, 0, chart, {"x_offset": 650 * place, "object_position": 3})
