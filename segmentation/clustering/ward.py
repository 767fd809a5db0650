"""Ward: customers are merged step by step, and the dendrogram is cut at K groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.cluster import hierarchy

from segmentation.clustering.placement import Centres, group_means
from segmentation.clustering.sampled import SampledMethod
from segmentation.types import Floats, Ints

_BRANCHES = 100


@dataclass
class Dendrogram:
    points: Floats

    @cached_property
    def linkage(self) -> Floats:

        return hierarchy.ward(self.points)

    @cached_property
    def _branches(self) -> Ints:
        return self.cut(_BRANCHES)

    def cut(self, groups: int) -> Ints:
        """By order of merging rather than height, since equal heights would skip a K."""

        in_order = np.c_[self.linkage[:, :2], np.arange(1.0, len(self.linkage) + 1), self.linkage[:, 3]]
        merges = max(len(self.points) - groups, int(np.count_nonzero(self.linkage[:, 2] == 0)))
        return hierarchy.fcluster(in_order, merges + 0.5, "distance") - 1

    def centres(self, k: int) -> Centres:
        groups = np.zeros(self._branches.max() + 1, int)
        groups[self._branches] = self.cut(k)
        return Centres.of(group_means(self.points, self._branches, len(groups)), groups)


class Ward(SampledMethod):
    how_it_places = (
        f"A customer joins the nearest of the dendrogram's {_BRANCHES} lower branches, and so that branch's segment."
    )
    size = 3_000

    def clusterer(self, points: Floats) -> Dendrogram:
        return Dendrogram(points)


METHOD = Ward
