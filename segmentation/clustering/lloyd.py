"""K-means steps for many starts at once: one matrix product per round serves them all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from segmentation.types import Floats, Mask

Singles = NDArray[np.float32]


@dataclass(frozen=True)
class Runs:
    """`centres` is starts × K × features."""

    centres: Floats
    inertia: Floats
    converged: Mask


class Lloyd:
    """Single precision halves the work; measuring from the median keeps it accurate beside extreme customers."""

    def __init__(self, points: Floats, weights: Floats) -> None:
        self.origin = np.median(points, axis=0)
        self.unit = float(np.abs(points - self.origin).max()) or 1.0
        # Features × points, and a row of ones, so that one product gives both the sums and the sizes.
        self.augmented = np.vstack([(points - self.origin).T / self.unit, np.ones(len(points))]).astype(
            np.float32, order="C"
        )
        self.norms = np.square(self.augmented[:-1]).sum(axis=0)
        self.weights = weights.astype(np.float32)
        self._weighted = (self.augmented * self.weights).T

    def seeds(self, k: int, starts: int, random: np.random.Generator, spread_out: bool = True) -> Floats:
        """Greedy k-means++: each new centre is the best of a few drawn by squared distance. Else plain random picks."""
        points, every = self.augmented[:-1].T, np.arange(starts)
        chosen = np.empty((starts, k), int)
        closest: Singles = np.full((starts, len(points)), np.inf, np.float32)
        for position in range(k):
            is_greedy = spread_out and position > 0
            chance = self.weights * (closest if is_greedy else np.ones_like(closest))
            chance[every[:, None], chosen[:, :position]] = 0
            chance += 1e-30
            cumulative = np.cumsum(chance, axis=1, out=chance)
            draws = random.random((starts, 3 if is_greedy else 1, 1), np.float32) * cumulative[:, None, -1:]
            tries = (cumulative[:, None] >= draws).argmax(axis=2)
            reached = self._scores(points[tries])
            reached += self.norms
            np.minimum(np.maximum(reached, 0, out=reached), closest[:, None], out=reached)
            best = (reached @ self.weights).argmin(axis=1)
            chosen[:, position], closest = tries[every, best], reached[every, best]
        return points[chosen] * self.unit + self.origin

    def run(self, seeds: Floats, tolerance: float, rounds: int, weights: Floats | None = None) -> Runs:
        """Stops a start once a round lowers its inertia by less than `tolerance`. `weights` may differ per start."""
        centres = ((seeds - self.origin) / self.unit).astype(np.float32)
        shared = weights is None
        counts = self.weights if weights is None else weights.astype(np.float32)
        inertia, moving = np.full(len(centres), np.inf), np.arange(len(centres))
        for _ in range(rounds):
            own, before = counts if shared else counts[moving], centres[moving]
            scores = self._scores(before)
            least = scores.min(axis=1)
            members = np.equal(scores, least[:, None], out=scores)
            if shared:
                sums = members.reshape(-1, len(own)) @ self._weighted
            else:
                sums = np.multiply(members, own[:, None], out=members).reshape(-1, own.shape[1]) @ self.augmented.T
            sums = sums.reshape(*before.shape[:2], -1)
            least += self.norms
            cost = np.vecdot(least, own)
            sizes = sums[:, :, -1:]
            moved = sums[:, :, :-1] / np.maximum(sizes, 1e-30)
            # The gain of moving each centre to its mean is known without another pass over the points.
            gain = (sizes * np.square(moved - before)).sum(axis=(1, 2))
            inertia[moving] = left = cost - gain
            settled = gain <= tolerance * left + 1e-12 * cost
            if not sizes.all():
                costs = least * own
                for start, empty in zip(*np.nonzero(sizes[:, :, 0] == 0)):
                    worst = costs[start].argmax()
                    moved[start, empty], costs[start, worst], settled[start] = self.augmented[:-1, worst], 0, False
            centres[moving] = moved
            if not len(moving := moving[~settled]):
                break
        converged = np.ones(len(centres), bool)
        converged[moving] = False
        return Runs(centres.astype(float) * self.unit + self.origin, inertia * self.unit**2, converged)

    def _scores(self, centres: Singles) -> Singles:
        """Squared distances, less each point's own squared length."""
        augmented = np.concatenate([-2 * centres, np.square(centres).sum(axis=2, keepdims=True)], axis=2)
        return (augmented.reshape(-1, augmented.shape[2]) @ self.augmented).reshape(*centres.shape[:2], -1)
