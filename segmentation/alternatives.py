"""How sound the segments are, alone and beside those that other choices would give."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from segmentation.errors import Note
from segmentation.evaluate.health import Checkup
from segmentation.evaluate.quality import Quality, quality_of
from segmentation.evaluate.sweep import Sweep
from segmentation.features.prepare import prepare
from segmentation.features.reshape import skewness
from segmentation.methods.agreement import adjusted_rand, cross_table
from segmentation.methods.cloud import Cloud
from segmentation.model.segmentation import Segmentation
from segmentation.recipe import Method, Recipe, Skew
from segmentation.study import Study
from segmentation.types import Floats


@dataclass(frozen=True)
class SkewOutcome:
    """`balance` is the entropy of the shares over its maximum: 1 for equal sizes."""

    skew: Skew
    shares: Floats
    worst_skewness: float
    balance: float
    stability: float


@dataclass(frozen=True)
class MethodComparison:
    first: Segmentation
    second: Segmentation
    table: Floats
    agreement: float
    qualities: tuple[Quality, Quality]


def quality(study: Study, recipe: Recipe) -> Quality:
    return study.remember(
        "quality", study.key(recipe), lambda: quality_of(study.segmentation(recipe).placed), "Scoring the segments"
    )


def findings(study: Study, recipe: Recipe) -> list[Note]:
    """The health checks that fire."""

    def check() -> list[Note]:
        advice = study.advice(recipe) if recipe.fitting.has_k else None
        return Checkup(study.sweep(recipe), recipe, study.segmentation(recipe).model, advice).findings()

    return study.remember("findings", [*study.key(recipe), recipe.naming], check)


def compare_skews(study: Study, recipe: Recipe, k: int) -> list[SkewOutcome]:
    """Keeps only the few figures of each, since six sets of points would crowd the study's own out of memory."""

    def outcome(skew: Skew) -> SkewOutcome:
        choices = recipe.changed(skew=skew, skews={}, purpose="divide").preparing

        def fit() -> SkewOutcome:
            features = prepare(study.customers(recipe.reading), choices)
            sweep = Sweep(features, Cloud(features.points, features.emphasis), recipe.fitting)
            shares = np.sort(sweep.split(k).sizes)[::-1] / len(sweep.cloud)
            shares = shares[shares > 0]
            numeric = [
                column
                for each, column in zip(features.space.inputs, features.space.scaled(features.values).T)
                if each.category is None
            ]
            worst = max(map(skewness, numeric), key=abs, default=0.0)
            return SkewOutcome(
                skew, shares, worst, float(-shares @ np.log(shares) / np.log(k)), sweep.trust(k).stability.overall
            )

        return study.remember(
            "skews", [recipe.reading, choices, recipe.fitting, k], fit, "Trying each way of handling skew"
        )

    return [outcome(skew) for skew in get_args(Skew)]


def compare_methods(study: Study, recipe: Recipe, first: Method, second: Method, k: int) -> MethodComparison:
    recipes = [recipe.changed(method=method, k=k, merge=(), names={}, use_rules=False) for method in (first, second)]
    one, other = (study.segmentation(each) for each in recipes)
    buyers = ~one.placed.customers.no_purchase
    table = cross_table(
        one.placed.labels[buyers],
        other.placed.labels[buyers],
        len(one.model.segments) + 1,
        len(other.model.segments) + 1,
    )
    return MethodComparison(
        one, other, table, adjusted_rand(table), (quality(study, recipes[0]), quality(study, recipes[1]))
    )
