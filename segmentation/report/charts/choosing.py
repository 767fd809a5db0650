"""Choosing K, and how far to trust it."""

import numpy as np

from segmentation.alternatives import MethodComparison
from segmentation.evaluate.advice import Advice
from segmentation.evaluate.quality import Quality
from segmentation.evaluate.sweep import Sweep
from segmentation.methods.agreement import cross_table
from segmentation.methods.dbscan import Density
from segmentation.methods.placement import group_means
from segmentation.methods.sampled import Ward
from segmentation.report.charts.base import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    bars,
    faded,
    figure,
    flow,
    heat_map,
    named_rows,
    stacked,
    titled,
    top_labels,
)
from segmentation.report.report import Report
from segmentation.report.terms import METHODS
from segmentation.wording import number, percent, quoted

_K_AXIS = titled("Number of segments (K)", dtick=1, showgrid=False)


def _curve(ks: list[int], values: list[float], chosen: int, form: str) -> dict[str, object]:
    marker = {
        "size": [13 if k == chosen else 7 for k in ks],
        "color": [ORANGE if k == chosen else BLUE for k in ks],
        "opacity": 1,
    }
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": ks,
        "y": values,
        "line": {"color": BLUE},
        "marker": marker,
        "hovertemplate": f"K = %{{x}}: %{{y:{form}}}<extra></extra>",
    }


def elbow(advice: Advice, k: int) -> Chart:
    ks, inertia = [1, *advice.table.k], [advice.total_inertia, *advice.table.inertia]
    sentence, notes = "The curve falls evenly, with no clear elbow.", []
    if advice.elbow:
        sentence = (
            f"The curve bends at {advice.elbow}, where segments capture "
            f"{percent(1 - inertia[advice.elbow - 1] / inertia[0])} of the differences."
        )
        notes = [
            {
                "x": advice.elbow,
                "y": inertia[advice.elbow - 1],
                "text": "Elbow",
                "ax": 34,
                "ay": -38,
                "arrowcolor": GREY,
                "standoff": 7,
            }
        ]
    across = titled("Spread within segments (inertia)", rangemode="tozero", tickformat=",~r")
    return Chart(
        "Elbow", sentence, figure([_curve(ks, inertia, k, ",.4~r")], xaxis=_K_AXIS, yaxis=across, annotations=notes)
    )


def silhouette(advice: Advice, k: int) -> Chart:
    table = advice.table.set_index("k").silhouette
    yours = f", and {table[k]:.2f} at {k}" if k in table and k != table.idxmax() else ""
    sentence = f"Separation is highest at {table.idxmax()} ({table.max():.2f}){yours}." + (
        "" if advice.silhouette_is_exact else " Estimated from a sample."
    )
    across = titled("Separation (silhouette)", rangemode="tozero")
    return Chart(
        "Silhouette",
        sentence,
        figure([_curve(list(table.index), table.tolist(), k, ".3f")], xaxis=_K_AXIS, yaxis=across),
    )


def silhouette_plot(report: Report, quality: Quality) -> Chart:
    traces, middles, top = [], [], 0
    cards = [card for card in report.cards if card.number in quality.curves]
    for card in cards:
        curve = quality.curves[card.number]
        places = list(range(top, top + len(curve)))
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": [0, *curve.round(3).tolist(), 0],
                "y": [top, *places, places[-1]],
                "fill": "toself",
                "fillcolor": card.colour,
                "line": {"width": 0},
                "hoverinfo": "x",
            }
        )
        middles.append(top + len(curve) / 2)
        top += len(curve) + 22
    rows = named_rows([card.title for card in cards]) | {"tickvals": middles, "range": [top, -10]}
    mean = {
        "type": "line",
        "x0": quality.silhouette,
        "x1": quality.silhouette,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"dash": "dash", "color": GREY},
    }
    sentence = (
        f"The average is {quality.silhouette:.2f} (dashed){'' if quality.is_exact else ', estimated from a sample'}. "
        f"{percent(quality.negative_share)} of customers lie left of zero, closer to another segment than to their own."
    )
    drawn = figure(
        traces, max(380, 52 * len(cards)), xaxis=titled("Fit in own segment (silhouette)"), yaxis=rows, shapes=[mean]
    )
    return Chart("How well each customer fits", sentence, drawn)


def stability(report: Report, overlaps: dict[int, float]) -> Chart:
    cards = [card for card in report.cards if card.number in overlaps]
    values = [overlaps[card.number] for card in cards]
    weakest = cards[int(np.argmin(values))]
    sentence = (
        f"On resampled data, {quoted(weakest.name)} comes back least exactly, with "
        f"{percent(min(values))} overlap. Above 75% is dependable."
    )
    return Chart(
        "How stable each segment is",
        sentence,
        bars([c.title for c in cards], values, [percent(v) for v in values], [c.colour for c in cards]),
    )


def splits(report: Report, sweep: Sweep) -> Chart:
    """Coloured by the present segment that most of a group belongs to."""
    ks = [k for k in sweep.ks if k <= max(8, report.k)]
    labels, weights = sweep.sample_labels, sweep.sample.weights
    final = report.placed.labels[sweep.features.grouped][sweep.sample.rows]
    nodes: list[tuple[str, str]] = []
    links, xs, ys, places, clean = [], [], [], {}, []
    for k in ks:
        shared = cross_table(labels[k], final, k, len(report.cards) + 1, weights)
        order = np.argsort(group_means(final[:, None].astype(float), labels[k], k, weights)[:, 0])
        places[k] = len(nodes) + np.argsort(order)
        nodes += [("", report.cards[max(1, shared[group].argmax()) - 1].colour) for group in order]
        xs += [float(np.clip((k - 2) / max(1, len(ks) - 1), 0.001, 0.999))] * k
        ys += stacked(shared.sum(axis=1)[order])
        if k > 2:
            moved = cross_table(labels[k - 1], labels[k], k - 1, k, weights)
            links += [
                (int(places[k - 1][a]), int(places[k][b]), round(moved[a, b])) for a, b in zip(*np.nonzero(moved))
            ]
            clean.append(moved.max(axis=0).sum() / moved.sum())
    drawn = flow(nodes, links, 440, x=xs, y=ys)
    drawn.update_layout(annotations=top_labels([f"K = {k}" for k in ks]))
    sentence = (
        f"Going from {ks[int(np.argmin(clean))]} to {ks[int(np.argmin(clean))] + 1} segments reshuffles the most: "
        f"{percent(1 - min(clean))} of customers. Colours are today's segments."
    )
    return Chart("How segments split as K grows", sentence, drawn)


def dendrogram(report: Report, ward: Ward) -> Chart:
    from scipy.cluster import hierarchy

    tree = hierarchy.dendrogram(ward.linkage, p=30, truncate_mode="lastp", no_plot=True)
    heights = np.r_[0, ward.linkage[:, 2]]
    cut = float(heights[-report.k :][:2].mean())
    groups, nodes = ward.cut(report.k), hierarchy.to_tree(ward.linkage, rd=True)[1]
    colours = [
        report.cards[report.model.segment_of_group[groups[nodes[leaf].pre_order()[0]]] - 1].colour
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
    sentence = (
        f"The last {len(traces)} merges of {len(ward.points):,} customers. The dashed cut leaves "
        f"{report.k} groups; long stems mean distinct ones."
    )
    return Chart(
        "Dendrogram",
        sentence,
        figure(traces, 360, xaxis={"visible": False}, yaxis=titled("Distance at which groups merge"), shapes=[line]),
    )


def k_distance(density: Density, radius: float) -> Chart:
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
    sentence = (
        f"The curve bends at about {number(density.suggested_radius)}, the suggested radius. "
        f"Within {number(radius)} (dashed), "
        f"{percent((density.k_distances <= radius).mean())} of customers have {density.min_samples} neighbours."
    )
    across = titled("Radius needed", range=[0, 1.5 * max(radius, reach[-4])])
    return Chart(
        "Choosing the radius",
        sentence,
        figure([trace], xaxis=titled("Share of customers", tickformat=".0%"), yaxis=across, shapes=[line]),
    )


def method_table(compared: MethodComparison) -> Chart:
    models = compared.first.model, compared.second.model
    rows, columns = (np.array(["No group", *(f"{s.number}. {s.name}" for s in model.segments)]) for model in models)
    used = np.ix_(compared.table.any(axis=1), compared.table.any(axis=0))
    table = compared.table[used]
    first, second = (METHODS[model.recipe["method"]] for model in models)
    texts = [[f"{cell:,.0f}" if cell else "" for cell in row] for row in table]
    sentence = (
        f"{first} (rows) and {second} (columns) agree at {compared.agreement:.2f}, where 1 is "
        "the same segments and 0 is chance."
    )
    return Chart(
        "Customers in each pair of segments",
        sentence,
        heat_map(
            table / table.sum(axis=1, keepdims=True), texts, rows[used[0][:, 0]].tolist(), columns[used[1][0]].tolist()
        ),
    )
