"""The classic RFM grid: scores from 1 to 5, and ten named groups."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from segmentation.types import Floats, Ints, Record

GROUP_NAMES = (
    *("Dormant", "At risk", "Previously loyal", "Almost lost", "Needs attention"),
    *("Loyal", "Promising", "Active", "New", "Champions"),
)
# Rows are the recency score from 1 to 5; columns are the mean of the frequency and spend scores, rounded down.
_CLASSIC = (*(0, 0, 1, 1, 2), *(0, 0, 1, 1, 2), *(3, 3, 4, 5, 5), *(6, 7, 7, 5, 5), *(8, 7, 7, 9, 9))
Cuts = Annotated[tuple[float, ...], Field(min_length=4, max_length=4)]


class Grid(Record):
    """Works in original units. A score is 1 plus the cuts passed; for recency, by being at or below them."""

    kind: Literal["grid"] = "grid"
    recency: Cuts
    frequency: Cuts
    monetary: Cuts
    groups: tuple[Annotated[int, Field(ge=0, le=9)], ...] = Field(_CLASSIC, min_length=25, max_length=25)

    @classmethod
    def fit(cls, values: Floats) -> "Grid":
        recency, frequency, monetary = values.T
        # One purchase always scores 1, or a shop of one-time buyers would make Champions of them.
        grid = cls(
            recency=[-cut for cut in _cuts(-recency)],
            frequency=[max(cut, 1 + 1e-9) if frequency.min() >= 1 else cut for cut in _cuts(frequency)],
            monetary=_cuts(monetary),
        )
        # A group that nobody is in today hands its cells to the nearest one, so that next month everyone has a place.
        taken = np.flatnonzero(np.isin(_CLASSIC, grid.place(values)))
        steps = np.abs(np.arange(25)[:, None] // 5 - taken // 5) + np.abs(np.arange(25)[:, None] % 5 - taken % 5)
        return grid.model_copy(update={"groups": tuple(_CLASSIC[cell] for cell in taken[steps.argmin(axis=1)])})

    def scores(self, values: Floats) -> tuple[Ints, Ints]:
        recency, frequency, monetary = (column[:, None] for column in values.T)
        both = 2 + (frequency >= self.frequency).sum(axis=1) + (monetary >= self.monetary).sum(axis=1)
        return 1 + (recency <= self.recency).sum(axis=1), both // 2

    def place(self, values: Floats) -> Ints:
        recency, value = self.scores(values)
        return np.array(self.groups, np.int16)[5 * (recency - 1) + value - 1]


def _cuts(values: Floats) -> list[float]:
    """The lowest value with each score from 2 to 5, where the score is five times the percentile, rounded up."""
    distinct, ties = np.unique(values, return_counts=True)
    scores = np.ceil(5 * ((np.cumsum(ties) - ties / 2) / len(values)))
    beyond = distinct[-1] + max(1.0, abs(distinct[-1]) * 1e-9)
    return np.r_[distinct, beyond][np.searchsorted(scores, [2, 3, 4, 5])].tolist()
