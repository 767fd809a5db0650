"""Whether the orders cover a campaign's days."""

import datetime as dt

import numpy as np

from segmentation.data.order_log import OrderLog
from segmentation.errors import Note, SegmentationError
from segmentation.wording import count, day


def check_coverage(log: OrderLog, start: dt.date, end: dt.date, last: dt.date) -> list[Note]:
    """A quiet shop has days without orders, so a few missing at the end prove nothing."""
    if end < start:
        raise SegmentationError("The campaign ends before it starts.", "Swap the two dates.")
    rows, ordinals = log.tally.days, np.array([each.toordinal() for each in log.tally.days.index])
    usual = np.quantile(np.diff(ordinals), 0.9) if len(rows) > 1 else 1
    # A stray row or two does not make an export reach further.
    last = min(last, rows.index[rows[::-1].cumsum()[::-1] > min(3, rows.sum() // 200)][-1])
    if (end - last).days > max(2, (end - start).days / 10, 3 * usual) or last < start:
        raise SegmentationError(
            f"The orders end on {day(last)}, {count((end - last).days, 'day')} before the campaign does.",
            "Use a newer export, or end the measurement earlier.",
        )
    if log.first_day > end:
        raise SegmentationError(
            f"The orders begin on {day(log.first_day)}, after the campaign ended.", "Check the dates and the export."
        )
    inside = ordinals[(ordinals >= start.toordinal()) & (ordinals <= end.toordinal())]
    edges = np.r_[start.toordinal() - 1, inside, end.toordinal() + 1]
    at = int(np.diff(edges).argmax())
    if (empty := edges[at + 1] - edges[at] - 1) < 2 * usual + 1:
        return []
    text = (
        f"There is no order in the {count(empty, 'day')} from {day(dt.date.fromordinal(edges[at] + 1))}. "
        "If the export leaves those out, so does the result."
    )
    return [Note("days_without_orders", text, warning=True)]
