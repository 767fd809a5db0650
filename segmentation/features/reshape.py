"""Skew handling and scaling of one feature, learned as plain numbers."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator
lazy from scipy.special import ndtri

from segmentation.recipe import SKEWS, Scale, Skew
from segmentation.types import Floats, Record

RANK_SKEWS = ("percentile", "quantile", "tukey")
_RARE = 0.05


class Step(Record):
    """Clip to `low` and `high`, reshape, then `(x - offset) * factor`."""

    skew: Skew | Literal["root"] = "none"
    low: float | None = None
    high: float | None = None
    shift: float = 0
    # The log is of the value in these units.
    unit: float = Field(default=1, gt=1e-100)
    knots: tuple[tuple[float, float], ...] = ()
    offset: float = 0
    factor: float = 1

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        values = [value for value, _ in self.knots]
        if (self.skew in RANK_SKEWS) != bool(values) or values != sorted(set(values)) or self.skew == "auto":
            raise ValueError("rank scores need rising knots")
        return self

    @property
    def title(self) -> str:
        return "Square root" if self.skew == "root" else SKEWS[self.skew]

    def reshaped(self, values: Floats) -> Floats:
        if self.low is not None or self.high is not None:
            values = np.clip(values, self.low, self.high)
        if self.skew == "log":
            return np.log1p(np.maximum(values + self.shift, 0) / self.unit)
        if self.skew == "root":
            return np.sqrt(np.maximum(values, 0))
        return np.interp(values, *np.array(self.knots).T) if self.knots else values

    def apply(self, values: Floats) -> Floats:
        return (self.reshaped(values) - self.offset) * self.factor


def fit_step(values: Floats, skew: Skew | Literal["root", "relative log"], scale: Scale, cap: float = 0) -> Step:
    """Learns from sorted values, so that row order cannot change the last digit."""
    ordered = np.sort(values)
    low = high = None
    if cap:
        low, high = (float(end) for end in np.quantile(ordered, [cap / 100, 1 - cap / 100]))
        low, high = (low, high) if low < high else (None, None)
        ordered = ordered if low is None else np.clip(ordered, low, high)
    if skew == "auto":
        skew = "tukey" if abs(skewness(ordered)) > 1 and not _is_two_groups(ordered) else "none"
    step = Step(low=low, high=high)
    if skew == "log":
        # A few refunds below zero are floored. A feature that is really signed is moved up instead.
        signed = np.searchsorted(ordered, 0) > _RARE * len(ordered)
        step = Step(skew=skew, low=low, high=high, shift=float(-ordered[0]) if signed else 0)
    elif skew == "relative log":
        # Amounts well below the mean are all alike, in whatever currency.
        step = Step(skew="log", low=low, high=high, unit=float(np.maximum(ordered, 0).mean()) or 1)
    elif skew == "root":
        step = Step(skew=skew, low=low, high=high)
    elif skew != "none":
        step = Step(skew=skew, knots=_knots(ordered, skew))
    offset, spread = _centre_and_spread(step.reshaped(ordered), scale)
    return step.model_copy(update={"offset": offset, "factor": 1 / spread if spread > 1e-100 else 1.0})


def skewness(values: Floats) -> float:
    centred = values - values.mean()
    size = np.abs(centred).max()
    if not size > 1e-12 * abs(values[0]):
        return 0.0
    centred /= size
    squares = centred * centred
    return float(squares @ centred / len(values) / squares.mean() ** 1.5)


def _is_two_groups(ordered: Floats) -> bool:
    """A small group that stands well apart also makes a feature skewed, and ranks would close the gap."""
    steps = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), 2000)).astype(int)]
    edge = max(10, len(steps) // 50)
    if len(steps) < 3 * edge or len(np.unique(steps)) < len(steps) / 10:
        return False
    # The widest stretch that holds only a few customers.
    few = max(1, len(steps) // 400)
    at = edge + int(np.argmax(steps[edge + few : len(steps) - edge + 1] - steps[edge : len(steps) - edge - few + 1]))
    sides, gap = (steps[: at + 1], steps[at + few :]), steps[at + few] - steps[at]
    # A long tail has gaps too, but what lies beyond them is spread wide and skewed again.
    tail = sides[int(skewness(steps) > 0)]
    return bool(all(side.std() > 0 for side in sides) and gap > 0.5 * tail.std() and abs(skewness(tail)) < 1)


def _knots(ordered: Floats, skew: Skew) -> tuple[tuple[float, float], ...]:
    """Tied values share their mean rank. Only the knots needed to keep every score within 0.01 are stored."""
    n = len(ordered)
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    ranks = (starts + np.r_[starts[1:], n] + 1) / 2
    if skew == "percentile":
        scores, tolerance = (ranks - 0.5) / n, 0.002
    else:
        scores, tolerance = ndtri((ranks - 0.5) / n if skew == "quantile" else (ranks - 1 / 3) / (n + 1 / 3)), 0.007
    # Between two neighbours in this thinned list, the score moves by a quarter of the tolerance at most.
    crossings = np.flatnonzero(np.diff(np.floor(scores / (tolerance / 4))))
    thinned = np.unique(np.r_[0, crossings, crossings + 1, len(scores) - 1])
    values, scores = ordered[starts[thinned]], scores[thinned]
    keep = np.zeros(len(values), bool)
    keep[[0, -1]] = True
    while (errors := np.abs(np.interp(values, values[keep], scores[keep]) - scores)).max() > tolerance:
        stretch = np.cumsum(keep) - 1
        keep |= (errors > tolerance) & (errors == np.maximum.reduceat(errors, np.flatnonzero(keep))[stretch])
    return tuple(zip(values[keep].tolist(), scores[keep].round(5).tolist()))


def _centre_and_spread(ordered: Floats, scale: Scale) -> tuple[float, float]:
    if scale == "none":
        return 0.0, 1.0
    if scale == "minmax":
        return float(ordered[0]), float(ordered[-1] - ordered[0])
    if scale == "robust":
        low, middle, high = np.quantile(ordered, [0.25, 0.5, 0.75])
        # Where most customers bought once, the quartiles coincide.
        return float(middle), float(high - low or ordered.std())
    return float(ordered.mean()), float(ordered.std())
