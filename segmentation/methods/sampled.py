"""K-medoids and Ward need all distances between customers, so they are fitted on an even sample."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from segmentation.methods.cloud import Cloud, Sample
from segmentation.methods.divider import Fit
from segmentation.methods.placement import Centres, group_means
from segmentation.recipe import MAX_K, Fitting
from segmentation.types import Floats, Ints

_RESAMPLE_SIZE = 500
_BRANCHES = 100


class _OnSample(ABC):
    size: int

    def __init__(self, points: Floats, seed: int) -> None:
        self.points, self.seed = points, seed
        self.sample_size: int | None = None
        self._resampled: list[_OnSample] = []

    @classmethod
    def of(cls, cloud: Cloud, settings: Fitting) -> "_OnSample":
        rows = cloud.even_rows(cls.size)
        if len(np.unique(cloud.points[rows], axis=0)) <= MAX_K:
            # Nearly everyone is alike, and the sample missed the few who are not.
            rows = np.r_[rows, np.setdiff1d(cloud.sample(100).rows, rows)]
        divider = cls(cloud.points[rows], settings.seed)
        divider.sample_size = cls.size if len(cloud) > cls.size else None
        return divider

    @abstractmethod
    def fit(self, k: int) -> Fit: ...

    def refit(self, fit: Fit, sample: Sample, resamples: Floats) -> Ints:
        if not self._resampled:
            steps = (np.arange(size := int(min(_RESAMPLE_SIZE, sample.weights.sum()))) + 0.5) / size
            rows = [np.searchsorted(np.cumsum(weights) / weights.sum(), steps) for weights in resamples]
            self._resampled = [type(self)(sample.points[picked], self.seed) for picked in rows]
        k = max(fit.rule.groups) + 1
        return np.array([other.fit(min(k, len(other.points))).rule.place(sample.points) for other in self._resampled])


class KMedoids(_OnSample):
    """Each centre is a real customer, which extremes pull on far less than on a mean."""

    size = 2_000

    @cached_property
    def _distances(self) -> Floats:
        return squareform(pdist(self.points).astype(np.float32))

    def fit(self, k: int) -> Fit:
        import kmedoids

        starts = [np.random.default_rng([self.seed, k, n]).choice(len(self.points), k, replace=False) for n in range(3)]
        runs = [kmedoids.fasterpam(self._distances, start.astype(np.uintp), n_cpu=1) for start in starts]
        return Fit(Centres.of(self.points[np.sort(min(runs, key=lambda run: run.loss).medoids)]))


class Ward(_OnSample):
    """A customer joins the nearest of the dendrogram's lower branches, and with it that branch's group."""

    size = 3_000

    @cached_property
    def linkage(self) -> Floats:
        return hierarchy.ward(self.points)

    @cached_property
    def branches(self) -> Ints:
        return self.cut(_BRANCHES)

    def cut(self, groups: int) -> Ints:
        """By order of merging rather than height, since equal heights would skip a K."""
        in_order = np.c_[self.linkage[:, :2], np.arange(1.0, len(self.linkage) + 1), self.linkage[:, 3]]
        merges = max(len(self.points) - groups, int(np.count_nonzero(self.linkage[:, 2] == 0)))
        return hierarchy.fcluster(in_order, merges + 0.5, "distance") - 1

    def fit(self, k: int) -> Fit:
        groups = np.zeros(self.branches.max() + 1, int)
        groups[self.branches] = self.cut(k)
        return Fit(Centres.of(group_means(self.points, self.branches, len(groups)), groups))
