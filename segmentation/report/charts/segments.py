"""What the segments are like."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from segmentation.customers.customers import free_name
from segmentation.evaluate.describe import Description
from segmentation.explain.profiles import EVERYONE
from segmentation.methods.grid import Grid
from segmentation.model.model import rfm_values
from segmentation.report.charts.base import BLUE, Chart, bars, donut, faded, figure, heat_map, named_rows, plain, titled
from segmentation.report.report import Report
from segmentation.wording import compact, label, number, percent, quoted

SCATTER_POINTS = 3_000


def pies(report: Report) -> list[Chart]:
    cards = report.slices
    names, colours = [card.title for card in cards], [card.colour for card in cards]
    largest = max(cards, key=lambda card: card.customers)
    middle = f"<b>{sum(card.customers for card in cards):,}</b><br>customers"
    charts = [
        Chart(
            "Share of customers",
            f"{quoted(largest.name)} is the largest.",
            donut(names, [c.share for c in cards], colours, middle),
        )
    ]
    if report.has_revenue:
        richest = max(cards, key=lambda card: card.revenue or 0)
        negative = " A segment with net refunds has no slice." if any((card.revenue or 0) < 0 for card in cards) else ""
        middle = f"<b>{compact(sum(card.revenue or 0 for card in cards))}</b><br>revenue"
        shares = [card.revenue_share or 0 for card in cards]
        charts.append(
            Chart(
                "Share of revenue",
                f"{quoted(richest.name)} brings the most.{negative}",
                donut(names, shares, colours, middle),
            )
        )
    return charts


def profile_map(report: Report) -> Chart:
    table, keys = report.placed.profiles.table, list(report.measures)
    shares = [each.key for each in report.model.rule_inputs if each.category is not None]
    standing, median, mean = (table[name].unstack()[keys] for name in ("standing", "median", "mean"))
    standing[shares] = 0.5 + (mean[shares] - mean[shares].loc[EVERYONE]) / 2
    texts, recency = median.map(number), report.customers.rfm.recency
    texts[shares] = mean[shares].map(percent)
    # Few days since the last order is the good end.
    standing[[key for key in keys if key == recency]] = 1 - standing[[key for key in keys if key == recency]]
    order = [*range(1, len(standing)), EVERYONE]
    shades, cells = 2 * standing.loc[order].to_numpy() - 1, texts.loc[order].to_numpy()
    names, measures = [*(card.title for card in report.cards), "Everyone"], list(report.measures.values())
    row, column = np.unravel_index(np.nan_to_num(np.abs(shades)).argmax(), shades.shape)
    sentence = (
        f"Medians. Blue is {'higher or more recent' if recency else 'higher'} than everyone's, orange the "
        f"opposite. {quoted(names[row])} stands out most, "
        f"with {cells[row, column]} for {quoted(measures[column])} against {cells[-1, column]}."
    )
    drawn = (
        heat_map(shades, cells, names, measures, True)
        if len(keys) <= 6
        else heat_map(shades.T, cells.T, measures, names, True)
    )
    return Chart("The typical customer of each segment", sentence, drawn)


def distribution(report: Report, measure: str) -> Chart:
    cards = [card for card in report.cards if np.isfinite(report.placed.profiles.of(card.number, measure)["median"])]
    rows = [report.placed.profiles.of(card.number, measure) for card in cards]
    traces = [
        {
            "type": "box",
            "orientation": "h",
            "y": [place],
            **{
                part: [row[name]]
                for part, name in {
                    "lowerfence": "p5",
                    "q1": "low",
                    "median": "median",
                    "q3": "high",
                    "upperfence": "p95",
                }.items()
            },
            "line": {"color": card.colour},
            "fillcolor": faded(card.colour, 0.35),
            "width": 0.6,
            "hoverinfo": "x",
        }
        for place, (card, row) in enumerate(zip(cards, rows))
    ]
    ends = np.array([[row["p5"], row["p95"]] for row in rows])
    high, low = (pick(zip(cards, rows), key=lambda pair: pair[1]["median"]) for pick in (max, min))
    sentence = (
        f"The median runs from {number(low[1]['median'])} in {quoted(low[0].name)} to {number(high[1]['median'])} in "
        f"{quoted(high[0].name)}. Boxes hold the middle half of a segment, whiskers nine in ten."
    )
    axis = _axis(report.measures[measure], ends.ravel())
    return Chart(
        report.measures[measure],
        sentence,
        figure(traces, 70 + 40 * len(cards), xaxis=axis, yaxis=named_rows([c.title for c in cards])),
    )


def scatter(report: Report, axes: Sequence[str]) -> Chart:
    """Two or three measures in original units."""
    placed = report.placed
    # Evenly along the cloud's order, plus the farthest customers, whom an even pick would miss.
    picked = (
        np.union1d(placed.cloud.even_rows(SCATTER_POINTS - 100), placed.cloud.sample(100).rows)
        if len(placed.rows) > SCATTER_POINTS
        else slice(None)
    )
    rows = placed.rows[picked]
    frame = placed.customers.frame.iloc[rows]
    values, labels, ids = frame[list(axes)].to_numpy(float), placed.labels[rows], frame.customer_id.to_numpy(object)
    layouts = [_axis(label(name), column) for name, column in zip(axes, values.T)]
    floors = [
        column[column > 0].min() if layout.get("type") == "log" else -np.inf
        for column, layout in zip(values.T, layouts)
    ]
    kind, size = ("scatter3d", 2.5) if len(axes) == 3 else ("scatter", 5 if len(rows) > 500 else 8)
    dots, centres = [], []
    for card in report.cards:
        own = np.maximum(values[labels == card.number], floors)
        dot = {
            "type": kind,
            "mode": "markers",
            "name": plain(card.title, 48, 1),
            "legendgroup": card.number,
            "hoverinfo": "text+x+y+z",
        }
        names = [plain(name, 40, 1) for name in ids[labels == card.number]]
        dots.append(
            dot
            | dict(zip("xyz", own.T.tolist()))
            | {"hovertext": names, "marker": {"color": card.colour, "size": size, "opacity": 0.6}}
        )
        middle = np.maximum([placed.profiles.of(card.number, name)["median"] for name in axes], floors)
        marker = {
            "color": card.colour if len(axes) == 3 else "white",
            "size": 8 if len(axes) == 3 else 15,
            "symbol": "diamond",
            "line": {"color": card.colour, "width": 4},
        }
        centres.append(
            dot
            | dict(zip("xyz", middle[:, None].tolist()))
            | {"hovertext": f"Centre of {plain(card.title)}", "marker": marker, "showlegend": False}
        )
    shown = (
        f"A sample of {len(rows):,} of {len(placed.rows):,}" if len(rows) < len(placed.rows) else f"All {len(rows):,}"
    )
    logged = " Stretched axes are logarithmic." if any(np.isfinite(floors)) else ""
    sentence = f"{shown} customers. Diamonds mark each segment's centre, its median customer.{logged}"
    named = dict(zip(("xaxis", "yaxis", "zaxis"), layouts))
    layout = (
        {
            "scene": named
            | {"aspectmode": "cube", "camera": {"eye": {"x": 1.5, "y": -1.5, "z": 0.6}, "center": {"z": -0.2}}}
        }
        if len(axes) == 3
        else named
    )
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.0, "itemsizing": "constant"}
    return Chart(
        "Where the customers lie", sentence, figure([*dots, *centres], 560, showlegend=True, legend=legend, **layout)
    )


def importance(report: Report) -> Chart:
    shares = report.importance.head(12)
    sentence = f"{quoted(shares.index[0])} does {percent(shares.iloc[0])} of the work of telling the segments apart."
    return Chart(
        "What decides the segment",
        sentence,
        bars(list(shares.index), shares.tolist(), [percent(s) for s in shares], BLUE),
    )


def described(report: Report, found: Description) -> Chart:
    marked, shares = found.over_represented, found.shares
    texts = [[percent(share) + " ▲" * bool(over) for share, over in zip(*row)] for row in zip(shares, marked)]
    names = [card.title for card in report.cards]
    sentence = f"No value of {quoted(label(found.column))} is clearly more common in one segment than overall."
    if marked.any():
        row, column = np.unravel_index(np.where(marked, found.lift * np.sqrt(shares), 0).argmax(), marked.shape)
        sentence = (
            f"{quoted(found.values[column])} is {found.lift[row, column]:.1f} times as common in "
            f"{quoted(report.cards[row].name)} "
            "as overall. ▲ marks a clear over-representation."
        )
    shades = np.clip(np.log2(np.maximum(found.lift, 0.25)), -1, 1) * np.where(marked | (found.counts >= 20), 1, 0.3)
    return Chart(f"Segments by {label(found.column)}", sentence, heat_map(shades, texts, names, found.values, True))


def counts_table(report: Report, found: Description) -> pd.DataFrame:
    table = pd.DataFrame(found.counts, columns=found.values).T.groupby(level=0, sort=False).sum().T
    table.insert(0, free_name("Segment", table.columns), [card.title for card in report.cards])
    return table


def grid_map(report: Report, grid: Grid) -> Chart:
    model = report.model
    recency, value = grid.scores(rfm_values(model.space, model.rfm, report.placed.values))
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
    drawn.update_layout(height=380)
    return Chart(
        "The RFM grid",
        f"Customers per cell; 5 is best. The fullest cell holds {percent(counts.max() / counts.sum())} of them.",
        drawn,
    )


def _axis(title: str, values: np.ndarray) -> dict[str, Any]:
    """Logarithmic where a long tail would squeeze everyone else into a corner."""
    positive = values[values > 0]
    if len(positive) > 0.9 * len(values) and positive.max() > 20 * np.median(positive):
        ticks = [
            step * 10.0**power
            for power in range(-3, 13)
            for step in ((1, 2, 5) if positive.max() < 2000 * positive.min() else (1,))
        ]
        return titled(title, type="log", tickvals=ticks, ticktext=[number(tick) for tick in ticks])
    return titled(title, tickformat=",~r")
