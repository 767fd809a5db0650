"""Features before and after preparation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from segmentation.features.prepare import Features
from segmentation.features.reshape import skewness
from segmentation.features.space import Space
from segmentation.report.charts.base import BLUE, GREY, Chart, bars, figure, heat_map
from segmentation.types import Floats
from segmentation.wording import label, number, percent, quoted


@dataclass(frozen=True)
class Shape:
    skewness: float
    figure: go.Figure


def shapes(features: Features, place: int) -> tuple[Shape, Shape]:
    """One input's histogram before and after reshaping."""
    values = features.values[:, place]
    return _shape(values, GREY, True), _shape(features.space.inputs[place].step.reshaped(values), BLUE, False)


def _shape(values: Floats, colour: str, has_units: bool) -> Shape:
    low, high = values.min(), values.max()
    is_count = high - low < 40 and not (values[:1000] % 1).any()
    counts, edges = np.histogram(
        values, *((int(high - low) + 1, (low - 0.5, high + 0.5)) if is_count else (40, (low, high + 1e-9 * abs(high))))
    )
    hover = [
        f"{number(a)} to {number(b)}: {size:,}" if has_units and not is_count else f"{size:,} customers"
        for a, b, size in zip(edges, edges[1:], counts)
    ]
    # A bar of one customer would otherwise be too low to see.
    heights = np.where(counts > 0, np.maximum(counts, counts.max() / 60), 0)
    trace = {
        "type": "bar",
        "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
        "y": heights.tolist(),
        "marker": {"color": colour},
        "hovertext": hover,
        "hoverinfo": "text",
    }
    across = (
        {"tickformat": ",~r", "nticks": 5}
        if has_units
        else {"tickvals": [edges[2], edges[-3]] if len(edges) > 6 else [low, high], "ticktext": ["low", "high"]}
    )
    return Shape(
        skewness(values),
        figure(
            [trace], 140, xaxis=across, yaxis={"visible": False}, bargap=0.08, margin={"l": 4, "r": 14, "t": 2, "b": 24}
        ),
    )


def correlation_map(table: pd.DataFrame) -> Chart:
    names, values = [label(name) for name in table.columns], table.to_numpy()
    first, second = np.unravel_index(np.triu(np.nan_to_num(np.abs(values)) + 1e-9, 1).argmax(), values.shape)
    sentence = (
        f"{quoted(names[first])} and {quoted(names[second])} are most alike ({values[first, second]:.2f}). "
        "Near 1 or −1, two features say the same."
    )
    return Chart(
        "Correlations", sentence, heat_map(values, [[f"{v:.2f}" for v in row] for row in values], names, names, True)
    )


def distance_shares(shares: pd.Series) -> Chart:
    sentence = (
        f"The largest say in who is close to whom is {percent(shares.max())}; equal shares "
        f"would be {percent(1 / len(shares))}."
    )
    return Chart(
        "Each feature's say",
        sentence,
        bars([label(name) for name in shares.index], shares.tolist(), [percent(s) for s in shares], BLUE),
    )


def loadings(space: Space) -> Chart:
    values = np.array([component.loadings for component in space.components]).T
    kept = np.linalg.norm(values, axis=1).clip(max=1) ** 2
    sentence = (
        f"How closely each feature follows each component. {len(space.components)} components keep about "
        f"{percent(kept.mean())} of the variation."
    )
    texts = [[f"{value:.2f}" for value in row] for row in values]
    return Chart("Loadings", sentence, heat_map(values, texts, [each.label for each in space.inputs], space.axes, True))
