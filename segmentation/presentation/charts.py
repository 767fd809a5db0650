"""What all charts share. Colours are chosen to read on a light page and on a dark one."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from segmentation.types import Floats
from segmentation.wording import abridged, percent

# A Plotly figure as plain data, which costs no import of Plotly and none of its validation.
Figure = dict[str, Any]
BLUE, ORANGE, GREY, LOSS = "#0077BB", "#EE7733", "#8A94A1", "#A63D40"
DIVERGING = [(0, "rgba(238,119,51,0.55)"), (0.5, "rgba(138,148,161,0.08)"), (1, "rgba(0,119,187,0.55)")]
SEQUENTIAL = [(0, "rgba(138,148,161,0.08)"), (1, "rgba(0,119,187,0.55)")]
LEGEND_ABOVE = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "traceorder": "normal"}
CONFIG = {"displayModeBar": False, "showSendToCloud": False, "typesetMath": False, "responsive": True}


@dataclass(frozen=True)
class Chart:
    title: str
    sentence: str
    figure: Figure


def plain(text: str, width: int = 0, lines: int = 2) -> str:
    """Plotly renders tags in labels, so users' text is escaped. With `width`, it is also wrapped."""
    parts = [text]
    if width:
        parts = [
            abridged(line, 2 * width)
            for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        ]
        # Long names often differ only at the end, so the middle goes, in whole words.
        parts = [*parts[: lines - 1], f"… {parts[-1]}"] if len(parts) > lines > 1 else parts
        parts = [f"{parts[0]}…"] if len(parts) > lines else parts
    return "<br>".join(html.escape(part, quote=False) for part in parts)


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def figure(traces: Sequence[dict[str, Any]], height: int = 320, **layout: Any) -> Figure:
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"automargin": True, "zeroline": False, "fixedrange": True, **layout.get(axis, {})}
    base = {"height": height, "margin": {"l": 8, "r": 16, "t": 16, "b": 8}, "showlegend": False, "template": {}}
    return {"data": list(traces), "layout": base | layout}


def titled(text: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": plain(text, 44, 1)}, **axis}


def named_rows(names: Sequence[str], width: int = 30) -> dict[str, Any]:
    """An axis with a name per position. Positions, not names, are the data, so two long names cannot merge."""
    ticks = [plain(name, width, 3 if len(name) > 50 else 2) for name in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": ticks,
        "showgrid": False,
        "range": [len(names) - 0.5, -0.5],
    }


def bars(
    names: Sequence[str],
    values: Sequence[float],
    texts: Sequence[str],
    colours: Sequence[str] | str,
    row_height: int = 38,
    **trace: Any,
) -> Figure:
    bar = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": list(range(len(names))),
        "marker": {"color": colours if isinstance(colours, str) else list(colours)},
        "hovertext": [f"{plain(name)}: {text}" for name, text in zip(names, texts)],
        "hoverinfo": "text",
    }
    ends = np.nan_to_num(np.array(values) + np.array(trace.get("error_x", {}).get("array", 0)))
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": np.maximum(ends, 0).tolist(),
        "y": bar["y"],
        "text": [f" {text}" for text in texts],
        "textposition": "middle right",
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    low, high = min(0.0, *np.nan_to_num(values)), max(1e-9, ends.max())
    reach = [low, high + 0.2 * (high - low)]
    return figure(
        [bar | trace, labels],
        30 + row_height * len(names),
        xaxis={"visible": False, "range": reach},
        yaxis=named_rows(names),
    )


def heat_map(
    shades: Floats,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
    signed: bool = False,
    **layout: Any,
) -> Figure:
    """`shades` runs from 0 to 1, or from -1 to 1 if signed. Cells are translucent, to suit any theme."""
    trace = {
        "type": "heatmap",
        "z": np.nan_to_num(shades).round(3).tolist(),
        "text": [list(row) for row in texts],
        "texttemplate": "%{text}",
        "textfont": {"color": "#1B2A41", "size": 12 if len(columns) < 11 else 10},
        "hovertext": [
            [f"{plain(row)}<br>{plain(column)}: {text}" for column, text in zip(columns, cells)]
            for row, cells in zip(rows, texts)
        ],
        "hoverinfo": "text",
        "colorscale": DIVERGING if signed else SEQUENTIAL,
        "zmin": -1 if signed else 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    ticks = [
        plain(name, max(11, 96 // len(columns)), 5) if len(columns) < 11 else plain(name, 22, 1) for name in columns
    ]
    across = {"tickvals": list(range(len(columns))), "ticktext": ticks, "side": "top", "showgrid": False}
    return figure(
        [trace],
        120 + (48 if max(map(len, rows)) > 50 else 36) * len(rows),
        xaxis=across | layout.get("xaxis", {}),
        yaxis=named_rows(rows) | layout.get("yaxis", {}),
    )


def donut(names: Sequence[str], shares: Sequence[float], colours: Sequence[str], middle: str) -> Figure:
    trace = {
        "type": "pie",
        "values": [max(0.0, share) for share in shares],
        "labels": list(range(len(names))),
        "text": [percent(share) if share >= 0.035 else "" for share in shares],
        "hovertext": [f"{plain(name)}: {percent(share)}" for name, share in zip(names, shares)],
        "hoverinfo": "text",
        "textinfo": "text",
        "textposition": "inside",
        "insidetextorientation": "horizontal",
        "textfont": {"color": "white", "size": 13, "weight": 600},
        "marker": {"colors": list(colours), "line": {"color": "rgba(255,255,255,0.7)", "width": 1}},
        "hole": 0.55,
        "sort": False,
        "direction": "clockwise",
    }
    notes = [
        {"text": middle, "showarrow": False, "font": {"size": 15}, "x": 0.5, "y": 0.5, "xref": "paper", "yref": "paper"}
    ]
    return figure([trace], 250, annotations=notes, margin={"l": 4, "r": 4, "t": 4, "b": 4})
