"""The segments that each way of handling skew would give."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from segmentation.clustering.kmeans import KMeans
from segmentation.clustering.method import method_of
from segmentation.evaluate.sweep import Sweep
from segmentation.features.reshape import skewness
from segmentation.presentation.charts import (
    BLUE,
    GREY,
    Figure,
    donut,
)
from segmentation.recipe import Recipe, Skew
from segmentation.study.study import Study, remembered
from segmentation.types import Floats


@dataclass(frozen=True)
class SkewOutcome:
    """`balance` is the entropy of the shares over its maximum: 1 for equal sizes."""

    skew: Skew
    shares: Floats
    worst_skewness: float
    balance: float
    stability: float

    def pie(self, in_use: bool) -> Figure:
        groups = [f"Group {number}" for number in range(1, len(self.shares) + 1)]
        return donut(groups, self.shares.tolist(), [BLUE if in_use else GREY] * len(groups), height=170, hole=0.3)


def compare_skews(study: Study, recipe: Recipe, k: int) -> list[SkewOutcome]:
    plain = recipe.changed(skews={}, purpose="divide", focus=study.groups_by_outlook(recipe))
    return [_outcome(study, plain.changed(skew=skew), k) for skew in get_args(Skew)]


@remembered("Trying each way of handling skew", Study.fitting_key)
def _outcome(study: Study, recipe: Recipe, k: int) -> SkewOutcome:
    """Keeps only a few figures, since six sets of points would crowd the study's own out of memory."""
    features = study.prepare(recipe, recipe.preparing)
    method = method_of(recipe.fitting)
    sweep = Sweep((method if method.has_k else KMeans)(features, recipe.fitting))
    shares = np.sort(sweep.split(k).sizes)[::-1] / len(sweep.cloud)
    shares = shares[shares > 0]
    scaled = zip(features.space.inputs, features.space.scaled(features.values).T)
    worst = max((skewness(column) for each, column in scaled if each.category is None), key=abs, default=0.0)
    balance = float(-shares @ np.log(shares) / np.log(k))
    return SkewOutcome(recipe.preparing.skew, shares, worst, balance, sweep.reliability(k).stability.overall)
