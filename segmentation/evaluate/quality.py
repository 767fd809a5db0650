"""Scores of the final segments, whichever method made them."""

from dataclasses import dataclass

import numpy as np

from segmentation.evaluate.silhouette import is_exact, silhouette_sample, silhouettes
from segmentation.evaluate.sweep import Sweep, davies_bouldin
from segmentation.methods.placement import group_means
from segmentation.model.model import Model
from segmentation.model.segmentation import Placed
from segmentation.types import Floats

_CURVE_POINTS = 600


@dataclass(frozen=True)
class Quality:
    """`curves` holds each segment's silhouettes from best to worst, as many as its share of a fixed number."""

    silhouette: float
    davies_bouldin: float
    negative_share: float
    is_exact: bool
    curves: dict[int, Floats]
    means: dict[int, float]


def quality_of(placed: Placed) -> Quality:
    sample, everyone = silhouette_sample(placed.cloud), placed.labels[placed.rows] - 1
    labels, weights = everyone[sample.rows], sample.weights
    (scores,) = silhouettes(sample, [labels])
    curves, means = {}, {}
    for label in np.unique(labels):
        own = labels == label
        steps = np.linspace(1, 0, max(3, round(_CURVE_POINTS * weights[own].sum() / weights.sum())))
        curves[int(label) + 1] = np.quantile(scores[own], steps, weights=weights[own], method="inverted_cdf")
        means[int(label) + 1] = float(np.average(scores[own], weights=weights[own]))
    return Quality(
        silhouette=float(np.average(scores, weights=weights)),
        davies_bouldin=davies_bouldin(
            sample, labels, group_means(placed.cloud.points, everyone, len(placed.model.segments))
        ),
        negative_share=float(np.average(scores < 0, weights=weights)),
        is_exact=is_exact(placed.cloud),
        curves=curves,
        means=means,
    )


def segment_stability(sweep: Sweep, model: Model) -> dict[int, float]:
    """Merged segments get their groups' mean. A VIP tier is set by a threshold, so it has none."""
    k = model.recipe.shaping.k or 2
    overlap, sizes, segments = (
        sweep.trust(k).stability.per_group,
        sweep.split(k).sizes,
        np.array(model.segment_of_group),
    )
    groups = {int(number): np.flatnonzero(segments[: len(overlap)] == number) for number in np.unique(segments)}
    return {
        number: float(np.average(overlap[own], weights=sizes[own] + 1e-9)) for number, own in groups.items() if len(own)
    }
