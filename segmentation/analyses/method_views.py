"""What is particular to a method: Ward's dendrogram, DBSCAN's radius and the grid's cells."""

import numpy as np
import pandas as pd
lazy from scipy.cluster import hierarchy

from segmentation.clustering.dbscan import Dbscan, Density
from segmentation.clustering.method import Method, method_of
from segmentation.clustering.placement import Grid
from segmentation.clustering.ward import Dendrogram, Ward
from segmentation.model.segmentation import Segmentation
from segmentation.presentation.charts import BLUE, GREY, ORANGE, Chart, faded, figure, heat_map, plain, titled
from segmentation.recipe import METHODS, Fitting, Recipe
from segmentation.study.study import Study
from segmentation.wording import count, number, percent


def methods_for(study: Study, recipe: Recipe) -> dict[str, str]:
    """Those that suit these customers, with their titles."""
    customers = study.customers(recipe.reading)
    methods = {name: method_of(Fitting(method=name)) for name in METHODS}
    suited = [name for name, each in methods.items() if each.suits(customers)]
    return {name: METHODS[name] for name in suited if methods[name].uses_distances or not recipe.preparing.mix}


def guide_chart(study: Study, recipe: Recipe) -> Chart | None:
    """Helps to choose the method's settings, so it is drawn even where they give no segments."""
    method = study.method(recipe)
    return _k_distance(method.density, method.radius) if isinstance(method, Dbscan) else None


def dendrogram(study: Study, recipe: Recipe) -> Chart | None:
    method = study.method(recipe)
    if not (isinstance(method, Ward) and isinstance(method.fitted, Dendrogram)):
        return None
    return _dendrogram(study.segmentation(recipe), method.fitted)


def grid_cells(study: Study, recipe: Recipe) -> tuple[Chart, pd.DataFrame] | None:
    """Customers per cell, and the values and customers under each score."""
    segmentation = study.segmentation(recipe)
    if not isinstance(grid := segmentation.model.placement, Grid):
        return None
    customers, table = segmentation.customers, {"Score": [str(score) for score in range(5, 0, -1)]}
    cuts = grid.recency, grid.frequency, grid.monetary
    for place, (name, values) in enumerate(zip(segmentation.model.rfm.columns(), segmentation.placed.values.T)):
        scores = 1 + (values[:, None] >= cuts[place] if place else values[:, None] <= cuts[place]).sum(axis=1)
        members = [values[scores == score] for score in range(5, 0, -1)]
        spans = [
            " to ".join(dict.fromkeys(customers.say(name, end(each)) for end in (np.min, np.max) if len(each)))
            for each in members
        ]
        table[customers.label(name)] = [
            f"{span} ({count(len(each), 'customer')})" if span else "Nobody" for span, each in zip(spans, members)
        ]
    return _grid_map(segmentation, grid), pd.DataFrame(table)


def _dendrogram(segmentation: Segmentation, ward: Dendrogram) -> Chart:

    tree = hierarchy.dendrogram(ward.linkage, p=30, truncate_mode="lastp", no_plot=True)
    heights = np.r_[0, ward.linkage[:, 2]]
    cut = float(heights[-segmentation.model.k :][:2].mean())
    groups, nodes = ward.cut(segmentation.model.k), hierarchy.to_tree(ward.linkage, rd=True)[1]
    colours = [
        segmentation.model.segments[segmentation.model.segment_of_group[groups[nodes[leaf].pre_order()[0]]] - 1].colour
        for leaf in tree["leaves"]
    ]
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": xs,
            "y": [float(y) for y in ys],
            "hoverinfo": "skip",
            "line": {"color": GREY if ys[1] > cut else colours[int(xs[0] // 10)]},
        }
        for xs, ys in zip(tree["icoord"], tree["dcoord"])
    ]
    line = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": cut,
        "y1": cut,
        "line": {"dash": "dash", "color": GREY},
    }
    caption = (
        f"The last {len(traces)} merges of {len(ward.points):,} customers. The dashed cut leaves "
        f"{segmentation.model.k} groups; long stems mean distinct ones."
    )
    return Chart(
        "Dendrogram",
        caption,
        figure(traces, 360, xaxis={"visible": False}, yaxis=titled("Distance at which groups merge"), shapes=[line]),
    )


def _k_distance(density: Density, radius: float) -> Chart:
    shares = np.linspace(0, 1, 300)
    reach = np.quantile(density.k_distances, shares)
    trace = {
        "type": "scatter",
        "mode": "lines",
        "x": shares.tolist(),
        "y": reach.tolist(),
        "line": {"color": BLUE},
        "fill": "tozeroy",
        "fillcolor": faded(BLUE, 0.1),
        "hovertemplate": "%{x:.0%}: %{y:.3r}<extra></extra>",
    }
    line = {"type": "line", "x0": 0, "x1": 1, "y0": radius, "y1": radius, "line": {"dash": "dash", "color": ORANGE}}
    caption = (
        f"The suggested radius is {number(density.suggested_radius)}. "
        f"Within {number(radius)} (dashed), "
        f"{percent((density.k_distances <= radius).mean())} of customers have {density.min_samples} neighbours."
    )
    across = titled("Radius needed", range=[0, 1.5 * max(radius, reach[-4])])
    return Chart(
        "Choosing the radius",
        caption,
        figure([trace], xaxis=titled("Share of customers", tickformat=".0%"), yaxis=across, shapes=[line]),
    )


def _grid_map(segmentation: Segmentation, grid: Grid) -> Chart:
    model = segmentation.model
    recency, value = grid.scores(segmentation.placed.values)
    counts = np.bincount(5 * (recency - 1) + value - 1, minlength=25).reshape(5, 5)[::-1]
    names = np.array([plain(model.names[model.segment_of_group[group]], 22, 1) for group in grid.groups]).reshape(5, 5)[
        ::-1
    ]
    texts = [[f"{name}<br>{size:,}" for name, size in zip(*row)] for row in zip(names, counts)]
    drawn = heat_map(
        counts / counts.max(),
        texts,
        [f"Recency {score}" for score in range(5, 0, -1)],
        [f"Orders and spend {score}" for score in range(1, 6)],
    )
    drawn["layout"]["height"] = 380
    return Chart(
        "The RFM grid",
        f"Customers per cell; 5 is best. The fullest cell holds {percent(counts.max() / counts.sum())} of them.",
        drawn,
    )


def chosen_method(recipe: Recipe) -> type[Method]:
    return method_of(recipe.fitting)
