"""K-medoids: each centre is a real customer, which extremes pull on far less than on a mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy import kmedoids
lazy from scipy.spatial.distance import pdist, squareform

from segmentation.clustering.placement import Centres
from segmentation.clustering.sampled import SampledMethod
from segmentation.types import Floats


@dataclass
class Medoids:
    points: Floats
    seed: int

    @cached_property
    def _distances(self) -> Floats:

        return squareform(pdist(self.points).astype(np.float32))

    def centres(self, k: int) -> Centres:

        starts = [np.random.default_rng([self.seed, k, n]).choice(len(self.points), k, replace=False) for n in range(3)]
        runs = [kmedoids.fasterpam(self._distances, start.astype(np.uintp), n_cpu=1) for start in starts]
        return Centres.of(self.points[np.sort(min(runs, key=lambda run: run.loss).medoids)])


class KMedoids(SampledMethod):
    how_it_places = "A customer joins the segment with the nearest representative customer."
    size = 2_000

    def clusterer(self, points: Floats) -> Medoids:
        return Medoids(points, self.settings.seed)


METHOD = KMedoids
