"""Lines and money by reason and day: all that the receipt and the as-of date need."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.data.receipt import CODE, REASONS, Entry, Receipt, in_order
from segmentation.errors import Choice, Question, SegmentationError
from segmentation.wording import count, day


@dataclass(frozen=True)
class Tally:
    """`table` is what `orders_sql.tally_select` returns. A receipt needs it of net lines, with their money."""

    table: pd.DataFrame

    @property
    def rows(self) -> int:
        return int(self.table.line_count.sum())

    def rows_with(self, reason: str) -> int:
        return int(self.table.line_count[self.table.reason == CODE[reason]].sum())

    @cached_property
    def days(self) -> pd.Series:
        """Rows in use, by day."""
        if self.table.empty:
            raise SegmentationError("The table has no rows.", "Check that it is the right one, and that it was filled.")
        days = self.table[self.table.reason == 0].groupby("order_day").line_count.sum()
        if days.empty:
            reason = list(REASONS.values())[self.table.groupby("reason").line_count.sum().idxmax()]
            raise SegmentationError(
                f"No orders are left to use. The main reason: {reason.lower()}.",
                "Check that the customer, date, amount and status columns are the right ones.",
            )
        return days

    def first_day(self, as_of: dt.date, since: dt.date | None) -> dt.date:
        """Of the orders in that period."""
        known = self.days.index
        days = known[(known <= as_of) & (known >= (since or dt.date.min))]
        if not len(days):
            raise SegmentationError(
                f"No order falls in the chosen dates: the orders run from {day(known[0])} to {day(known[-1])}.",
                "Choose dates within that.",
                "as_of",
                "since",
            )
        return days[0]

    def receipt(self, as_of: dt.date, since: dt.date | None, strays: Sequence[Entry]) -> Receipt:
        days = np.array(self.table.booked_day.tolist(), dtype="datetime64[D]")
        reasons = with_window(self.table.reason.to_numpy(), days, as_of, since)
        parts = self.table.groupby(reasons)[["line_count", "amount", "gross", "net"]].sum()
        used = parts.reindex([0], fill_value=0).loc[0]
        entries = [
            Entry("repeated_total", 0, _rounded(used.amount - used.gross)),
            Entry("refunded", 0, _rounded(used.gross - used.net)),
        ]
        for code, part in parts.drop(index=0, errors="ignore").iterrows():
            reason = list(REASONS)[code]
            entries.append(
                Entry(reason, int(part.line_count), None if reason == "other_currency" else _rounded(part.amount))
            )
        return Receipt(
            rows=self.rows + sum(stray.rows for stray in strays),
            amount=_rounded(self.table.amount.sum()),
            used=Entry("used", int(used.line_count), _rounded(used.net)),
            left_out=in_order([*strays, *entries]),
        )


def last_day(rows_by_day: pd.Series) -> dt.date:
    """The latest day, unless a few rows lie more than a year beyond all the others."""
    days = list(rows_by_day.index)
    beyond = rows_by_day.sum() - rows_by_day.cumsum().to_numpy()
    few = min(max(3, rows_by_day.sum() / 100), rows_by_day.sum() / 3)
    for before, after, rows in zip(days, days[1:], beyond):
        if (after - before).days > 366 and rows <= few:
            raise Question(
                f"The dates end on {before}, apart from {count(rows, 'row')} as late as {days[-1]}. That is probably "
                "a typing error, and it would make everyone look long gone.",
                "Correct the dates, or say where the orders end.",
                Choice(f"End on {day(before)}", {"as_of": str(before)}),
                Choice(f"Keep them, and end on {day(days[-1])}", {"as_of": str(days[-1])}),
            )
    return days[-1]


def with_window(reasons: np.ndarray, days: np.ndarray, as_of: dt.date, since: dt.date | None) -> np.ndarray:
    outside = [reasons != 0, days > np.datetime64(as_of), days < np.datetime64(since or dt.date.min)]
    return np.select(outside, [reasons, CODE["after_as_of"], CODE["before_window"]], 0)


def _rounded(amount: float) -> float:
    return round(float(amount), 4) + 0.0
