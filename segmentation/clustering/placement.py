"""How each method places a customer: plain numbers that give a group from 0, or UNPLACED."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
lazy from scipy.spatial import KDTree

from segmentation.types import Floats, Ints, Record

UNPLACED = -1
# Distances this close count as equal, so that rounding cannot decide between two centres.
TIE = 1e-11


class _Placement(Record):
    # Whether `place` takes the features as they are, or after reshaping and scaling.
    in_original_units: ClassVar[bool] = False
    # Where a method has customary names for its groups.
    group_names: ClassVar[tuple[str, ...]] = ()


class _Points(_Placement):
    """Points that each belong to a group."""

    centres: tuple[tuple[float, ...], ...] = Field(min_length=1)
    groups: tuple[int, ...]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        centres, groups = self.centres, self.groups
        if len(groups) != len(centres) or len(set(map(len, centres))) != 1 or min(groups) < 0 or max(groups) > 999:
            raise ValueError("each centre needs a group and the same length")
        if np.abs(centres).max(initial=0) > 1e120:
            raise ValueError("a centre lies too far out for distances to be worked out")
        return self

    @property
    def width(self) -> int:
        return len(self.centres[0])


class Centres(_Points):
    """The group of the nearest centre. A group may have several."""

    kind: Literal["centres"] = "centres"
    centres: tuple[tuple[float, ...], ...] = Field(min_length=1, max_length=250)

    @classmethod
    def of(cls, centres: Floats, groups: Ints | None = None) -> Centres:
        return cls(centres=centres.tolist(), groups=range(len(centres)) if groups is None else groups.tolist())

    def place(self, points: Floats) -> Ints:
        return np.array(self.groups, np.int16)[nearest(points, np.array(self.centres))]


class Cores(_Points):
    """The group of the nearest core point, if one lies within the radius."""

    kind: Literal["cores"] = "cores"
    radius: float = Field(gt=0)

    def place(self, points: Floats) -> Ints:

        _, core = KDTree(self.centres).query(points, distance_upper_bound=self.radius * (1 + 1e-9), workers=-1)
        return np.array([*self.groups, UNPLACED], np.int16)[core]


_GRID_NAMES = (
    *("Dormant", "At risk", "Previously loyal", "Almost lost", "Needs attention"),
    *("Loyal", "Promising", "Active", "New", "Champions"),
)
# Rows are the recency score from 1 to 5; columns are the mean of the frequency and spend scores, rounded down.
CLASSIC_GRID = (*(0, 0, 1, 1, 2), *(0, 0, 1, 1, 2), *(3, 3, 4, 5, 5), *(6, 7, 7, 5, 5), *(8, 7, 7, 9, 9))
Cuts = Annotated[tuple[float, ...], Field(min_length=4, max_length=4)]


class Grid(_Placement):
    """Works in original units. A score is 1 plus the cuts passed; for recency, by being at or below them."""

    in_original_units: ClassVar[bool] = True
    group_names: ClassVar[tuple[str, ...]] = _GRID_NAMES

    kind: Literal["grid"] = "grid"
    recency: Cuts
    frequency: Cuts
    monetary: Cuts
    groups: tuple[Annotated[int, Field(ge=0, le=9)], ...] = Field(CLASSIC_GRID, min_length=25, max_length=25)

    @property
    def width(self) -> int:
        return 3

    def scores(self, values: Floats) -> tuple[Ints, Ints]:
        recency, frequency, monetary = (column[:, None] for column in values.T)
        both = 2 + (frequency >= self.frequency).sum(axis=1) + (monetary >= self.monetary).sum(axis=1)
        return 1 + (recency <= self.recency).sum(axis=1), both // 2

    def place(self, values: Floats) -> Ints:
        recency, value = self.scores(values)
        return np.array(self.groups, np.int16)[5 * (recency - 1) + value - 1]


Placement = Centres | Cores | Grid


def tie_margin(centres: Floats) -> float:
    return TIE * float(np.square(centres - centres.mean(axis=0)).sum(axis=1).max())


def nearest(points: Floats, centres: Floats) -> Ints:
    """Of equally near centres, the first. Works in blocks that fit the processor's cache."""
    origin = centres.mean(axis=0)
    slopes = -2 * (centres - origin)
    offsets = (np.square(centres - origin).sum(axis=1) - slopes @ origin)[:, None]
    countdown, margin = np.arange(len(centres), 0, -1, dtype=np.uint8)[:, None], tie_margin(centres)
    labels, size = np.empty(len(points), np.uint8), 100_000 // max(len(centres), 6)
    for start in range(0, len(points), size):
        scores = slopes @ points[start : start + size].T
        scores += offsets
        # A maximum over bytes is several times faster than argmin over a short axis.
        first = ((scores <= scores.min(axis=0) + margin).view(np.uint8) * countdown).max(axis=0)
        labels[start : start + size] = len(centres) - first
    return labels


def distances(points: Floats, centres: Floats) -> Floats:
    return np.sqrt(np.array([np.square(points - centre).sum(axis=1) for centre in centres])).T


def group_means(points: Floats, labels: Ints, groups: int, weights: Floats | None = None) -> Floats:
    sizes = np.bincount(labels, weights, groups)
    sums = [np.bincount(labels, column if weights is None else column * weights, groups) for column in points.T]
    return np.array(sums).T / np.where(sizes > 0, sizes, 1)[:, None]
