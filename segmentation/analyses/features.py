"""The features before and after preparation, and how they relate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.data.labels import labelled
from segmentation.errors import Choice
from segmentation.features.grouping import has_outlook, rests_on_rfm, wanted_features
from segmentation.features.prepare import Features, choosable
from segmentation.features.reshape import skewness
from segmentation.features.space import Space
from segmentation.outlook.outlook import usual_horizon
from segmentation.presentation.charts import BLUE, GREY, Chart, Figure, bars, figure, heat_map
from segmentation.recipe import Preparing, Recipe
from segmentation.study.study import Study, remembered
from segmentation.types import Floats
from segmentation.wording import listing, number, percent, quoted, sentence


def feature_choices(study: Study, recipe: Recipe) -> tuple[list[str], dict[str, str]]:
    """The features in use, and all that could be with their labels."""
    customers, chosen = labelled(study.foreseen(recipe)[0], recipe.wording), recipe.preparing.features
    in_use = list(dict.fromkeys(wanted_features(customers, recipe.preparing)))
    offered = [*(chosen or ()), *choosable(customers)]
    return in_use, {name: customers.label(name) if name in customers.columns else name for name in offered}


def distance_shares(features: Features) -> pd.Series:
    space = features.space
    variances = pd.Series(np.diag(features.covariance), [each.column for each in space.inputs])
    return variances.groupby(level=0, sort=False).sum() / variances.sum()


def correlations(features: Features) -> pd.DataFrame:
    space, spread = features.space, np.sqrt(np.diag(features.covariance))
    keys, numeric = [each.key for each in space.inputs], list(space.numeric_columns)
    return pd.DataFrame(features.covariance / (np.outer(spread, spread) + 1e-300), keys, keys).loc[numeric, numeric]


@dataclass(frozen=True)
class Shape:
    skewness: float
    figure: Figure


@remembered(key=Study.features_key)
def shapes(study: Study, recipe: Recipe, place: int) -> tuple[Shape, Shape]:
    """One input's histogram before and after reshaping."""
    features = study.features(recipe)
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


def correlation_map(features: Features) -> Chart:
    table = correlations(features)
    names, values = [features.customers.label(name) for name in table.columns], table.to_numpy()
    first, second = np.unravel_index(np.triu(np.nan_to_num(np.abs(values)) + 1e-9, 1).argmax(), values.shape)
    caption = (
        f"{quoted(names[first])} and {quoted(names[second])} are most alike ({values[first, second]:.2f}). "
        "Near 1 or −1, two features say the same."
    )
    return Chart(
        "Correlations", caption, heat_map(values, [[f"{v:.2f}" for v in row] for row in values], names, names, True)
    )


def distance_chart(features: Features) -> Chart:
    shares = distance_shares(features)
    caption = (
        f"The largest say in who is close to whom is {percent(shares.max())}; equal shares "
        f"would be {percent(1 / len(shares))}."
    )
    return Chart(
        "Each feature's say",
        caption,
        bars(
            [features.customers.label(name) for name in shares.index],
            shares.tolist(),
            [percent(s) for s in shares],
            BLUE,
        ),
    )


def loadings(space: Space) -> Chart:
    """Where features are left out of a component, its weights show that. Their correlations with it would not."""
    values, weights = (
        np.array([getattr(each, part) for each in space.components]).T for part in ("loadings", "weights")
    )
    kept = f"{len(space.components)} components keep about {percent(_variation_kept(values))} of the variation."
    title, caption = "Loadings", "How closely each feature follows each component."
    if (weights == 0).any():
        title, caption, values = "Weights", "What each component is made of. A feature at 0 has no part in it.", weights
    texts = [[f"{value:.2f}" if value else "0" for value in row] for row in values]
    names = [each.label for each in space.inputs]
    return Chart(title, f"{caption} {kept}", heat_map(values, texts, names, space.axes, True))


def _variation_kept(correlations: Floats) -> float:
    return float(np.square(np.linalg.norm(correlations, axis=1).clip(max=1)).mean())


def groupings(study: Study, recipe: Recipe, mix: str | None) -> tuple[str, dict[str, Choice]]:
    """What the segments rest on, and all that they could. `mix` is the column that tastes would be taken from."""
    customers, preparing = study.foreseen(recipe)[0], recipe.preparing
    afresh: dict[str, object] = {"features": None, "skews": {}, "weights": {}, "focus": False, "mix": None}
    choices = {}
    if has_outlook(customers):
        choices["outlook"] = Choice("Outlook", afresh | {"focus": True, "purpose": "divide"})
    if rests_on_rfm(customers):
        words = [word for word, (_, column) in zip(("recency", "frequency", "spend"), customers.rfm) if column]
        choices["rfm"] = Choice(sentence(listing(words)), afresh)
    if mix:
        choices["mix"] = Choice("What they buy", afresh | {"mix": mix, "k": None})
    usual = wanted_features(customers, Preparing(focus=False))
    choices["own"] = Choice("Columns of your own", afresh | {"features": usual})
    if preparing.mix:
        return "mix", choices
    if study.groups_by_outlook(recipe):
        return "outlook", choices
    return "rfm" if preparing.features is None and "rfm" in choices else "own", choices


def horizon(study: Study, recipe: Recipe) -> int | None:
    """The days that a forecast is for, or would be. None for a file that cannot have one."""
    customers = study.customers(recipe.reading)
    if customers.plan.roles.kind != "orders" or not customers.has_money:
        return None
    return recipe.preparing.horizon or usual_horizon(customers)
