"""DBSCAN: dense regions of any shape. Whoever lies in none is left unplaced."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.spatial import KDTree
lazy from sklearn.cluster import DBSCAN

from segmentation.clustering.method import Fit, Method
from segmentation.clustering.placement import Cores
from segmentation.errors import SegmentationError
from segmentation.types import Floats
from segmentation.wording import count, number

SAMPLE_SIZE = 4_000
MOST_GROUPS = 24
_SIZEABLE = 0.03


@dataclass(frozen=True)
class Density:
    points: Floats
    min_samples: int
    looks_for_unusual: bool = False

    @cached_property
    def k_distances(self) -> Floats:
        """The radius at which each customer has enough neighbours, rising."""

        return np.sort(KDTree(self.points).query(self.points, k=[self.min_samples])[0][:, 0])

    @cached_property
    def suggested_radius(self) -> float:
        """The knee sets stragglers apart, but often leaves one mass. Then it is the radius that divides that best."""
        if self.looks_for_unusual or self._divided(self._knee):
            return self._knee
        radii = {float(f"{radius:.2g}") for radius in np.quantile(self.k_distances, np.linspace(0.25, 0.8, 12))}
        return max([self._knee, *sorted(radii - {0}, reverse=True)], key=self._divided)

    def _divided(self, radius: float) -> float:
        """The share of customers in sizeable groups besides the largest. It is 0 if over half are in none."""
        labels = self._dbscan(radius).labels_
        shares = np.sort(np.bincount(labels[labels >= 0]))[::-1] / len(labels)
        is_usable = shares.sum() >= 0.5 and len(shares) <= MOST_GROUPS
        return float(shares[1:][shares[1:] >= _SIZEABLE].sum()) if is_usable else 0.0

    def _dbscan(self, radius: float) -> Any:

        return DBSCAN(eps=radius, min_samples=self.min_samples).fit(self.points)

    @cached_property
    def _knee(self) -> float:
        """Where the curve bends upwards. The last 1 % is ignored, or one extreme customer would set it."""
        curve = self.k_distances[: max(2, int(len(self.k_distances) * 0.99))]
        knee = curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)]
        radius = knee or curve[curve > 0].min(initial=self.points.std() or 1.0)
        return float(f"{radius * 1.05:.2g}")

    def fit(self, radius: float) -> Cores:
        found = self._dbscan(radius)
        cores, groups = found.components_, found.labels_[found.core_sample_indices_]
        if not len(cores):
            raise SegmentationError(
                f"A radius of {number(radius)} leaves only noise: no customer has "
                f"{self.min_samples} neighbours that close.",
                f"Raise the radius to about {number(self.suggested_radius)}, or ask for fewer neighbours.",
                "eps",
                "min_samples",
            )
        if groups.max() >= MOST_GROUPS:
            raise SegmentationError(
                f"A radius of {number(radius)} breaks the customers into {count(groups.max() + 1, 'group')}.",
                f"Raise the radius or the number of neighbours to get at most {MOST_GROUPS}.",
                "eps",
                "min_samples",
            )
        cores, first = np.unique(cores, axis=0, return_index=True)
        return Cores(centres=cores.tolist(), groups=groups[first].tolist(), radius=radius)


class Dbscan(Method):
    options = ("eps", "min_samples")
    how_it_places = "A customer joins the segment of the nearest core customer within the radius, or none."
    has_k = False

    @cached_property
    def density(self) -> Density:
        points = self.cloud.points[self.cloud.even_rows(SAMPLE_SIZE)]
        usual = min(max(5, 2 * points.shape[1], len(points) // 200), max(2, len(points) // 3))
        neighbours = self.settings.min_samples or usual
        if neighbours > len(points):
            raise SegmentationError(
                f"A dense spot cannot need {neighbours} customers when there are {len(points)}.",
                "Lower the number of neighbours.",
                "min_samples",
            )
        return Density(points, neighbours, self.features.looks_for_unusual)

    @property
    def radius(self) -> float:
        return self.settings.eps or self.density.suggested_radius

    def fit(self, k: int) -> Fit:
        return Fit(self.density.fit(self.radius), SAMPLE_SIZE if len(self.cloud) > SAMPLE_SIZE else None)


METHOD = Dbscan
