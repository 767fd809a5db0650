"""K-means: many starts on a small sample, the best few refined on larger ones."""

import numpy as np

from segmentation.methods.cloud import LARGEST_SAMPLE, Cloud, Sample
from segmentation.methods.divider import Fit
from segmentation.methods.lloyd import Lloyd, Runs
from segmentation.methods.placement import Centres, nearest
from segmentation.recipe import Fitting
from segmentation.types import Floats, Ints

# Sample size, how much looser than the tolerance a start may stop there, and how many starts go on.
_LEVELS = ((1_500, 30, 12), (6_000, 10, 3), (LARGEST_SAMPLE, 1, 1))
_STARTS_PER_RESAMPLE = 3


class KMeans:
    def __init__(self, cloud: Cloud, settings: Fitting) -> None:
        self.settings, self.emphasis = settings, cloud.emphasis
        self.sample_size = LARGEST_SAMPLE if len(cloud.distinct) > LARGEST_SAMPLE else None
        samples = [cloud.sample(size, emphasised=True) for size, _, _ in _LEVELS]
        self._levels = [Lloyd(sample.points, sample.weights) for sample in samples]

    def fit(self, k: int) -> Fit:
        settings = self.settings
        centres = self._levels[0].seeds(k, settings.restarts, self._random(k), settings.init == "k-means++")
        for level, (_, looseness, keep) in zip(self._levels, _LEVELS):
            runs = level.run(centres, looseness * settings.tolerance, settings.max_iter)
            best = _best(runs, keep)
            centres = runs.centres[best]
        return Fit(Centres.of(centres[0]), bool(runs.converged[best[0]]))

    def refit(self, fit: Fit, sample: Sample, resamples: Floats) -> Ints:
        """Fresh starts compete with the full fit's centres, so a poor local optimum is not mistaken for instability."""
        k, lloyd, starts = len(fit.rule.centres), Lloyd(sample.points, sample.weights), _STARTS_PER_RESAMPLE + 1
        seeds = lloyd.seeds(k, len(resamples) * starts, self._random(k))
        seeds[::starts] = fit.rule.centres
        resamples = resamples if self.emphasis is None else resamples * self.emphasis[sample.rows]
        runs = lloyd.run(seeds, 3e-4, 100, np.repeat(resamples, starts, axis=0))
        best = runs.inertia.reshape(-1, starts).argmin(axis=1) + np.arange(0, len(seeds), starts)
        return np.array([nearest(sample.points, centres) for centres in runs.centres[best]])

    def _random(self, k: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, k])


def _best(runs: Runs, keep: int) -> Ints:
    """Starts that ended in the same place would waste the next level's work."""
    order = np.argsort(runs.inertia, kind="stable")
    different = np.diff(runs.inertia[order], prepend=-np.inf) > 2e-4 * np.abs(runs.inertia[order])
    return order[different][:keep]
