"""Points in an order of their own, and small weighted samples that stand for them all."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from segmentation.parallel import side_by_side
from segmentation.types import Floats, Ints

LARGEST_SAMPLE = 24_000
_MIX = np.uint64(0x9E3779B97F4A7C15)
_CURVE_BITS = 24


@dataclass(frozen=True)
class Sample:
    """`rows` are places in the cloud's points. Each stands for `weights` customers, of whom `copies` are exactly it."""

    points: Floats
    weights: Floats
    copies: Floats
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def thinned(self, size: int) -> Sample:
        """Evenly spaced picks. Far-out points are picked more often and weigh less, so a handful cannot vanish."""
        if len(self) <= size:
            return self
        mean = self.weights @ self.points / self.weights.sum()
        pull = self.weights * sum(np.square(column - centre) for column, centre in zip(self.points.T, mean))
        chance = 0.65 * size * self.weights / self.weights.sum() + _shared_out(pull, 0.35 * size)
        chance = _shared_out(chance, size)
        picked = np.flatnonzero(np.diff(np.floor(np.cumsum(chance) + 0.5), prepend=0))
        weights = self.weights[picked] / chance[picked]
        return Sample(self.points[picked], weights, self.copies[picked], self.rows[picked])


@dataclass(frozen=True)
class Cloud:
    """Sorted along a curve that keeps neighbours together. Row order then cannot matter, and even picks from
    that order cover the whole shape far better than random ones."""

    points: Floats
    _samples: dict[int, Sample] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def order(self) -> Ints:
        return np.argsort(self._keys)

    @cached_property
    def distinct(self) -> Sample:
        keys = self._keys[self.order]
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        copies: Floats = np.diff(starts, append=len(keys)).astype(float)
        rows, axes = self.order[starts], range(self.points.shape[1])
        points = np.empty((self.points.shape[1], len(rows)))
        # Jumping about in memory is mostly waiting, which two cores can do at once.
        list(side_by_side(lambda axis: self.points[:, axis].take(rows, out=points[axis], mode="clip"), axes))
        return Sample(points.T, copies, copies, rows)

    def sample(self, size: int) -> Sample:
        if size not in self._samples:
            larger = self.sample(LARGEST_SAMPLE) if size < LARGEST_SAMPLE else self.distinct
            self._samples[size] = larger.thinned(size)
        return self._samples[size]

    def even_rows(self, size: int) -> Ints:
        """An unweighted sample, for methods and charts that cannot use weights."""
        return self.order[np.linspace(0, len(self) - 1, min(size, len(self))).round().astype(int)]

    @cached_property
    def _keys(self) -> np.ndarray:
        """The top bits are the cell along a Z-order curve. The rest is a hash, equal for equal points."""
        hashes = np.zeros(len(self), np.uint64)
        for column in self.points.T:
            # In single precision, since the last bits differ when the same amounts come in another currency.
            hashes ^= (column.astype(np.float32) + 0.0).view(np.uint32)
            hashes *= _MIX
            hashes ^= hashes >> np.uint64(29)
        # The guide is picked by hash, so it too is the same in any row order.
        picks = np.flatnonzero(hashes <= np.uint64(2**64 - 1) // np.uint64(len(self) // 4000 + 1))
        guide = self.points[picks[np.argsort(hashes[picks])]] if len(picks) else self.points[[hashes.argmin()]]
        spreads = guide.std(axis=0)
        widest = np.argsort(-spreads.round(6), kind="stable")[:8]
        bits = min(8, _CURVE_BITS // len(widest))
        cells = np.zeros(len(self), np.uint64)
        steps = np.arange(2**bits, dtype=np.uint64)
        spaced = sum(((steps >> np.uint64(bit)) & np.uint64(1)) << np.uint64(bit * len(widest)) for bit in range(bits))
        width = 6 * spreads.max() or 1.0
        for place, axis in enumerate(widest[::-1]):
            position = (self.points[:, axis] - guide[:, axis].mean()) * (2**bits / width) + 2 ** (bits - 1)
            cells |= (np.asarray(spaced) << np.uint64(place))[np.clip(position, 0, 2**bits - 1).astype(np.uint8)]
        return cells << np.uint64(64 - _CURVE_BITS) | hashes >> np.uint64(_CURVE_BITS)


def _shared_out(claims: Floats, total: float) -> Floats:
    """Chances in proportion to the claims and none above one, with the excess handed on to the rest."""
    chance = np.minimum(claims * (total / (claims.sum() or 1)), 1)
    for _ in range(6):
        if chance.sum() > 0.98 * total:
            break
        full = chance >= 1
        chance = np.minimum(claims * ((total - full.sum()) / (claims[~full].sum() or 1)), 1)
        chance[full] = 1
    return chance
