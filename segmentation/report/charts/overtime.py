"""Movement, segment sizes by month, and the backtest."""

import numpy as np
import pandas as pd

from segmentation.model.model import Model
from segmentation.overtime.backtest import Backtest
from segmentation.overtime.movement import DEPARTED, NEWCOMER, Movement
from segmentation.report.charts.base import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    bars,
    figure,
    flow,
    heat_map,
    plain,
    stacked,
    titled,
    top_labels,
)
from segmentation.wording import compact, count, day, number, percent, quoted

_LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "traceorder": "normal"}


def _present(movement: Movement) -> tuple[list[int], list[int]]:
    """The matrix's rows and columns that hold anyone: segments first, then the unplaced and the absent."""
    table = movement.moves.customers
    order = [*range(1, len(table) - 1), 0, len(table) - 1]
    return [place for place in order if table[place].any()], [place for place in order if table[:, place].any()]


def movement_flow(movement: Movement) -> Chart:
    table, (starts, ends) = movement.moves.customers, _present(movement)
    nodes = [
        (movement.names(absent)[place], movement.colours[place])
        for absent, places in ((NEWCOMER, starts), (DEPARTED, ends))
        for place in places
    ]
    links = [
        (a, len(starts) + b, table[start, end])
        for a, start in enumerate(starts)
        for b, end in enumerate(ends)
        if table[start, end]
    ]
    xs, ys = (
        [0.001] * len(starts) + [0.999] * len(ends),
        stacked(table.sum(axis=1)[starts]) + stacked(table.sum(axis=0)[ends]),
    )
    drawn = flow(nodes, links, 520, x=xs, y=ys)
    drawn.update_layout(annotations=top_labels(movement.periods))
    return Chart("Who moved", movement.sentence(), drawn)


def movement_matrix(movement: Movement, in_money: bool = False) -> Chart:
    (starts, ends), money = _present(movement), movement.moves.money
    whole = money if in_money and money is not None else movement.moves.customers
    table = whole[np.ix_(starts, ends)]
    texts = [[compact(round(cell)) if cell else "" for cell in row] for row in table]
    rows, columns = (
        [movement.names(absent)[place] for place in places] for absent, places in ((NEWCOMER, starts), (DEPARTED, ends))
    )
    both = whole[:-1, :-1]
    what = "of total spend is with customers who" if in_money else "of customers"
    sentence = "Rows: {}. Columns: {}.".format(*movement.periods) + (
        f" {percent(np.trace(both) / both.sum())} {what} stayed put." if both.sum() > 0 else ""
    )
    shades = np.abs(table) / np.maximum(np.abs(table).sum(axis=1, keepdims=True), 1e-9)
    return Chart("From segment to segment", sentence, heat_map(np.sqrt(shades), texts, rows, columns))


def monthly_sizes(sizes: pd.DataFrame, model: Model) -> Chart:
    months = [day(date) for date in sizes.index]
    traces = [
        {
            "type": "bar",
            "x": months,
            "y": sizes[s.number].tolist(),
            "name": plain(s.name, 48, 1),
            "marker": {"color": s.colour},
            "hoverlabel": {"namelength": -1},
            "hovertemplate": "%{y:,}",
        }
        for s in model.segments
    ]
    grown = (sizes.iloc[-1] - sizes.iloc[0]).idxmax()
    sentence = (
        f"{quoted(model.names[grown])} grew most, from {sizes[grown].iloc[0]:,} to "
        f"{count(sizes[grown].iloc[-1], 'customer')}. "
        "Early months rest on less history, so their customers look newer and smaller."
    )
    drawn = figure(
        traces,
        460,
        barmode="stack",
        showlegend=True,
        legend=_LEGEND,
        xaxis={"type": "category"},
        yaxis=titled("Customers", tickformat=","),
    )
    return Chart("Segment sizes, month by month", sentence, drawn)


def later_outcomes(test: Backtest) -> list[Chart]:
    table, charts = test.table, []
    names = [f"{row.segment}. {row.name}" for row in table.itertuples()]
    colours = [test.segmentation.model.segments[segment - 1].colour for segment in table.segment]
    for title, column, stem, say in (
        ("Bought again", "repurchase_rate", "repurchase", percent),
        ("Later spend per customer", "spend_per_customer", "spend", number),
    ):
        values = table[column]
        errors = {
            "type": "data",
            "array": (table[f"{stem}_high"] - values).fillna(0).tolist(),
            "arrayminus": (values - table[f"{stem}_low"]).fillna(0).tolist(),
            "color": GREY,
            "thickness": 1.5,
        }
        sentence = (
            f"From {say(values.min())} to {say(values.max())} within "
            f"{count(test.days, 'day')}. Whiskers are 95% intervals."
        )
        charts.append(
            Chart(
                title, sentence, bars(names, values.tolist(), [say(value) for value in values], colours, error_x=errors)
            )
        )
    return charts


def gains(test: Backtest) -> Chart:
    hover = "%{x:.0%} of customers, %{y:.0%} of revenue"
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": curve.customers.tolist(),
            "y": curve.revenue.tolist(),
            "line": {"color": colour},
            "hovertemplate": hover,
        }
        for name, curve, colour in (("These segments", test.gains, BLUE), ("RFM grid", test.grid_gains, ORANGE))
    ]
    chance = {
        "type": "scatter",
        "mode": "lines",
        "name": "Chance",
        "x": [0, 1],
        "y": [0, 1],
        "line": {"color": GREY, "dash": "dot"},
        "hoverinfo": "skip",
    }
    across, up = (
        titled("Customers, best segments first", tickformat=".0%"),
        titled("Share of later revenue", tickformat=".0%"),
    )
    return Chart(
        "Gains", test.verdict(), figure([*traces, chance], 380, showlegend=True, legend=_LEGEND, xaxis=across, yaxis=up)
    )
