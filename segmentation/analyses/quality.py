"""How well the final segments hold together, whichever method made them."""

from dataclasses import dataclass

import numpy as np

from segmentation.clustering.placement import group_means
from segmentation.evaluate.silhouette import is_exact, silhouette_sample, silhouettes
from segmentation.evaluate.sweep import Sweep, davies_bouldin
from segmentation.model.model import Model
from segmentation.presentation.charts import GREY, Chart, bars, figure, named_rows, titled
from segmentation.recipe import Recipe
from segmentation.study.study import Study, remembered
from segmentation.types import Floats
from segmentation.wording import percent, quoted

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


@remembered("Scoring the segments", Study.partition_key)
def quality(study: Study, recipe: Recipe) -> Quality:
    placed = study.segmentation(recipe).placed
    sample, everyone = silhouette_sample(placed.cloud), placed.labels[placed.rows] - 1
    labels, weights = everyone[sample.rows], sample.weights
    (scores,) = silhouettes(sample, [labels])
    curves, means = {}, {}
    for label in np.unique(labels):
        members = labels == label
        steps = np.linspace(1, 0, max(3, round(_CURVE_POINTS * weights[members].sum() / weights.sum())))
        curves[int(label) + 1] = np.quantile(scores[members], steps, weights=weights[members], method="inverted_cdf")
        means[int(label) + 1] = float(np.average(scores[members], weights=weights[members]))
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


def _segment_stability(sweep: Sweep, model: Model) -> dict[int, float]:
    """Merged segments get their groups' mean. A VIP tier is set by a threshold, so it has none."""
    k = model.recipe.shaping.k or 2
    overlap, sizes, segments = (
        sweep.reliability(k).stability.per_group,
        sweep.split(k).sizes,
        np.array(model.segment_of_group),
    )
    groups = {int(number): np.flatnonzero(segments[: len(overlap)] == number) for number in np.unique(segments)}
    return {
        number: float(np.average(overlap[members], weights=sizes[members] + 1e-9))
        for number, members in groups.items()
        if len(members)
    }


def silhouette_plot(study: Study, recipe: Recipe) -> Chart:
    segmentation, scores = study.segmentation(recipe), quality(study, recipe)
    traces, middles, top = [], [], 0
    segments = [segment for segment in segmentation.model.segments if segment.number in scores.curves]
    for segment in segments:
        curve = scores.curves[segment.number]
        places = list(range(top, top + len(curve)))
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": [0, *curve.round(3).tolist(), 0],
                "y": [top, *places, places[-1]],
                "fill": "toself",
                "fillcolor": segment.colour,
                "line": {"width": 0},
                "hoverinfo": "x",
            }
        )
        middles.append(top + len(curve) / 2)
        top += len(curve) + 22
    rows = named_rows([segment.title for segment in segments]) | {"tickvals": middles, "range": [top, -10]}
    mean = {
        "type": "line",
        "x0": scores.silhouette,
        "x1": scores.silhouette,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"dash": "dash", "color": GREY},
    }
    caption = (
        f"The average is {scores.silhouette:.2f} (dashed){'' if scores.is_exact else ', estimated from a sample'}. "
        f"{percent(scores.negative_share)} of customers lie left of zero, closer to another segment than to their own."
    )
    drawn = figure(
        traces, max(380, 52 * len(segments)), xaxis=titled("Fit in own segment (silhouette)"), yaxis=rows, shapes=[mean]
    )
    return Chart("How well each customer fits", caption, drawn)


def stability_chart(study: Study, recipe: Recipe) -> Chart:
    segmentation = study.segmentation(recipe)
    overlaps = _segment_stability(study.sweep(recipe), segmentation.model)
    segments = [segment for segment in segmentation.model.segments if segment.number in overlaps]
    values = [overlaps[segment.number] for segment in segments]
    weakest = segments[int(np.argmin(values))]
    caption = (
        f"On resampled data, {quoted(weakest.name)} comes back least exactly, with "
        f"{percent(min(values))} overlap. Above 75% is dependable."
    )
    return Chart(
        "How stable each segment is",
        caption,
        bars([c.title for c in segments], values, [percent(v) for v in values], [c.colour for c in segments]),
    )
