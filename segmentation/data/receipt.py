"""Rows and money in the file = used + left out, each with a reason."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.errors import Choice, Note, Question
from segmentation.reading.table import Table
from segmentation.types import Ints, Mask
from segmentation.wording import count, percent, quoted

# A row gets the first reason that applies. The last two take off money and leave the rows in use.
REASONS = {
    "used": "Used",
    "not_data": "Totals, footers and repeated headers",
    "too_many_cells": "More cells than there are columns",
    "cut_short": "Cut off in mid-row",
    "duplicate": "Already counted once",
    "excluded": "Customers that you excluded",
    "no_customer": "No customer on the row",
    "other_currency": "In another currency",
    "void": "Cancelled, failed or never paid",
    "unreadable": "Date or amount cannot be read",
    "no_date": "No date",
    "no_amount": "No amount",
    "after_as_of": "After the as-of date",
    "before_window": "Before the date window",
    "repeated_total": "Order totals repeated on further lines",
    "refunded": "Refunds taken off",
}
CODE = {reason: code for code, reason in enumerate(REASONS)}
_GO_ON = Choice("Go on without these rows", {"skip_unreadable": True})


@dataclass(frozen=True)
class Entry:
    reason: str
    rows: int
    amount: float | None


@dataclass(frozen=True)
class Receipt:
    rows: int
    amount: float | None
    used: Entry
    left_out: tuple[Entry, ...]

    def without_money(self) -> Receipt:
        left_out = in_order(Entry(entry.reason, entry.rows, None) for entry in self.left_out)
        return Receipt(self.rows, None, Entry("used", self.used.rows, None), left_out)

    def to_json(self) -> dict[str, object]:
        used = {"rows": self.used.rows, "amount": self.used.amount}
        return {"rows": self.rows, "amount": self.amount, "used": used, "left_out": [vars(e) for e in self.left_out]}

    def frame(self) -> pd.DataFrame:
        lines = [("In the file", self.rows, self.amount), ("Used", self.used.rows, self.used.amount)]
        lines += [
            (f"Left out: {REASONS[e.reason][0].lower()}{REASONS[e.reason][1:]}", e.rows, e.amount)
            for e in self.left_out
        ]
        frame = pd.DataFrame(lines, columns=["What", "Rows", "Money"])
        return frame if self.amount is not None else frame.drop(columns="Money")

    def sentence(self) -> str:
        if self.used.rows == self.rows:
            return f"All {count(self.rows, 'row')} were used." if self.rows > 1 else "The file's one row was used."
        largest = max(self.left_out, key=lambda entry: entry.rows)
        share = percent(self.used.rows / self.rows)
        return (
            f"{self.used.rows:,} of {count(self.rows, 'row')} ({share}) were used. "
            f"The main reason for the rest: {REASONS[largest.reason].lower()} ({count(largest.rows, 'row')})."
        )

    def warnings(self) -> list[Note]:
        """Losses that a green tick must not hide."""
        return [
            Note(
                e.reason,
                f"{count(e.rows, 'row')} ({percent(e.rows / self.rows)}) left out: {REASONS[e.reason].lower()}.",
                warning=True,
            )
            for e in self.left_out
            if e.reason in ("unreadable", "too_many_cells", "cut_short", "no_date", "no_amount")
        ]


def first_reason(rows: int, tests: Mapping[str, Mask | None]) -> Ints:
    reasons = np.zeros(rows, np.int8)
    for reason in reversed(REASONS):
        if (failed := tests.get(reason)) is not None:
            reasons[failed] = CODE[reason]
    return reasons


def in_order(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted((entry for entry in entries if entry.rows or entry.amount), key=lambda e: CODE[e.reason]))


def left_out_rows(table: Table, reasons: Ints, most: int | None = None) -> pd.DataFrame:
    """The rows as they stand in the file, each after its row number and reason."""
    rows = np.flatnonzero(reasons)[:most]
    names, wording = np.array(table.file_names, dtype=object), np.array(list(REASONS.values()), dtype=object)
    about = pd.DataFrame({"File": names[table.files[rows]], "Row": table.rows[rows], "Reason": wording[reasons[rows]]})
    cells = table.frame(rows).rename(columns=lambda name: f"{name} (in file)" if name in about else name)
    frame = pd.concat([about, cells], axis=1)
    if table.strays:
        strays = [(stray.file, stray.row, REASONS[stray.reason], stray.text) for stray in table.strays]
        frame = pd.concat([frame, pd.DataFrame(strays, columns=[*about.columns, "Row as written"])])
        frame = frame.sort_values(["File", "Row"], kind="stable", ignore_index=True)
    return frame


def is_more_than_a_few(bad: int, rows: int) -> bool:
    return bad > max(5, rows / 1000) or bad > rows / 4


def refuse_broken_rows(table: Table) -> None:
    if cut := [stray for stray in table.strays if stray.reason == "cut_short"]:
        raise Question(
            f"The file ends in the middle of row {cut[0].row:,} ({quoted(cut[0].text)}), so it was probably cut short.",
            "Download it again, or use what there is.",
            _GO_ON,
        )
    long = [stray for stray in table.strays if stray.reason == "too_many_cells"]
    if is_more_than_a_few(len(long), len(table) + len(long)):
        raise Question(
            f"There are more cells than columns in {count(len(long), 'row')}, such as row {long[0].row:,}: "
            f"{quoted(long[0].text, 100)}. A number or a name probably holds the separator without quotation marks.",
            "Export the file again, or leave those rows out.",
            _GO_ON,
        )


def unreadable_cells(table: Table, column: str, bad: Mask, what: str) -> Question:
    first = int(np.argmax(bad))
    return Question(
        f"In {quoted(column)}, {count(int(bad.sum()), 'value')} of {len(table):,} cannot be read as {what}, "
        f"such as {quoted(table.columns[column].cell(first))} in {table.place(first)}.",
        "Correct them, choose another column, or go on without them.",
        _GO_ON,
    )
