"""Settle what a column cannot settle alone, day against month and 1,234, from the rest of the file or by asking."""

from collections.abc import Iterator
from typing import Literal

from segmentation.errors import Choice, Note, Question
from segmentation.reading.dates import Dates, parse_dates
from segmentation.reading.glance import Glance
from segmentation.reading.numbers import Numbers, parse_numbers
from segmentation.reading.presets import preset_for
from segmentation.reading.table import Table
from segmentation.recipe import Reading
from segmentation.types import Floats, Mask
from segmentation.wording import quoted

Decimal = Literal["point", "comma"]


class Conventions:
    """Reads a table's numbers and dates, and collects the notes on what it decided.

    `day_first` and `decimal` start as last month's answers, used only if this file is silent, and end as this file's.
    """

    def __init__(self, table: Table, reading: Reading, day_first: bool | None, decimal: Decimal | None) -> None:
        self.table, self.reading = table, reading
        self.day_first, self.decimal = day_first, decimal
        self.notes: dict[str, Note] = {}
        self._numbers: dict[str, Numbers] = {}

    def parsed(self, name: str) -> Numbers:
        if name not in self._numbers:
            self._numbers[name] = parse_numbers(self.table.columns[name])
        return self._numbers[name]

    def numbers(self, name: str) -> tuple[Floats, Mask]:
        """Each row's number, and the rows that hold something other than a number."""
        numbers = self.parsed(name)
        if example := numbers.doubtful:
            self.decimal = self.reading.decimal or self._decimal(name, numbers, example)
        elif len(numbers.marks) == 1:
            self.decimal = "comma" if "comma" in numbers.marks else "point"
        return numbers.rows(self.decimal or "point"), numbers.unreadable

    def dates(self, name: str) -> tuple[Floats, Mask]:
        dates = parse_dates(self.table.columns[name])
        if self.reading.day_first is not None:
            self.day_first = self.reading.day_first
        elif dates.proof or dates.doubtful:
            self.day_first, reason = next(self._date_proofs(name, dates))
            order = "day" if self.day_first else "month"
            self.notes["dates"] = Note(f"{order}_first", f"Dates were read {order} first, because {reason}.")
        moments, unreadable = dates.rows(self.day_first is not False)
        for file in range(len(self.table.file_names)) if unreadable.any() and self.reading.day_first is None else ():
            # One of several exports may have been saved on a computer set to the other order.
            rows = self.table.files == file
            if not rows.all() and (own := parse_dates(self.table.columns[name].take(rows))).proof:
                moments[rows], unreadable[rows] = own.rows(own.proof[0])
        return moments, unreadable

    def _date_proofs(self, name: str, dates: Dates) -> Iterator[tuple[bool, str]]:
        if dates.proof:
            yield dates.proof
        for other, column in self.table.columns.items():
            if other != name and Glance(column).is_plain_date and (proof := parse_dates(column).proof):
                yield proof[0], f"in {quoted(other)}, {proof[1]}"
        preset = preset_for(self.table.columns)
        if preset.day_first is not None:
            yield preset.day_first, f"that is how {preset.name} are written"
        if self.day_first is not None:
            yield self.day_first, "the earlier data was read that way"
        raise Question(
            f"Dates in {quoted(name)}, such as {quoted(dates.doubtful)}, could be day first or month first.",
            "Say which with --day-first or --month-first.",
            Choice("Day first (31/12/2024)", {"day_first": True}),
            Choice("Month first (12/31/2024)", {"day_first": False}),
        )

    def _decimal(self, name: str, numbers: Numbers, example: str) -> Decimal:
        marks = numbers.marks or frozenset().union(*(self.parsed(other).marks for other in self._with_marks()))
        if len(marks) == 1:
            return "comma" if "comma" in marks else "point"
        if not marks and self.decimal:
            return self.decimal
        # Nobody who writes decimal commas separates cells with commas and leaves points unquoted.
        if not marks and self.table.separator == "," and "," not in example:
            self.notes["decimal"] = Note(
                "decimal_point", f"The point in {quoted(example)} was read as a decimal point."
            )
            return "point"
        raise Question(
            f"In {quoted(name)}, the mark in {quoted(example)} could separate thousands or decimals.",
            "Say which with --decimal point (1,234.50) or --decimal comma (1.234,50).",
            Choice("Numbers look like 1,234.50", {"decimal": "point"}),
            Choice("Numbers look like 1.234,50", {"decimal": "comma"}),
        )

    def _with_marks(self) -> Iterator[str]:
        """Columns of amounts. IDs such as 17850.0 prove nothing."""
        for name, column in self.table.columns.items():
            glance = Glance(column)
            if column.is_text and glance.is_number and not glance.sample.cell(0).endswith(".0"):
                yield name
