"""K-means one step at a time, and where it fails."""

import math

import streamlit as st

from segmentation.analyses import walkthrough_charts as learning
from segmentation.analyses.walkthrough import HANDFUL, distance_table, few_rows, other_endings, two_moons, walk_through
from segmentation.errors import SegmentationError
from segmentation.types import Floats
from segmentation.ui import frame, widgets
from segmentation.ui.controls import pick
from segmentation.ui.text import heading, say
from segmentation.wording import label, number
from segmentation.workspace.samples import SAMPLES

frame.enter()


def chosen_points() -> tuple[Floats, list[str]]:
    source = pick(
        "Points",
        "points",
        {"own": "A handful that you can edit", "iris": "Iris flowers", "rfm": "RFM table", "bank": "Bank customers"},
    )
    if source == "own":
        with st.expander("Edit the points"):
            limits = st.column_config.NumberColumn(min_value=-1e6, max_value=1e6)
            edited = st.data_editor(
                HANDFUL, num_rows="dynamic", hide_index=True, column_config={"x": limits, "y": limits}, alt="Points"
            )
        return edited.dropna().to_numpy(float)[:60], ["x", "y"]
    rows = few_rows(SAMPLES[source].table())
    names = {name: label(name) for name in rows}
    axes = [pick(title, f"learn-{title}", names, name) for title, name in zip(("Across", "Up"), rows.columns[-2:])]
    return rows[axes].to_numpy(), [f"{label(name)}, scaled" for name in axes]


def step_by_step() -> None:
    controls, picture = st.columns([1, 2], gap="large")
    with controls:
        points, axes = chosen_points()
        names = [str(place + 1) for place in range(len(points))]
        if (distinct := len({tuple(point) for point in points})) < 3:
            raise SegmentationError("K-means needs at least three different points here.", "Add some.")
        k = st.segmented_control("Groups (K)", range(2, min(6, distinct) + 1), default=3, required=True)
        chosen = st.multiselect(
            "Start from these points", names, names[:k], max_selections=k, key=f"start-{k}-{len(points)}"
        )
        start = [names.index(name) for name in chosen]
    if len(start) < k:
        picture.info(f"Choose {k} starting points.")
        return
    frames = walk_through(points, points[start])
    with picture:
        at = st.segmented_control(
            "Step",
            range(len(frames)),
            default=0,
            required=True,
            wrap=True,
            format_func=lambda n: str(n or "Start"),
            key=f"step-{hash((points.tobytes(), *start))}",
        )
        say(learning.narration(frames[at]), "lead")
        widgets.plot(learning.step(points, names, frames[at], axes), "The points and the centres at this step")
    with controls:
        widgets.chart(learning.objective(frames, at))
    left, right = st.columns(2, gap="large")
    with left:
        heading("Distances", "From each point to each centre. A point joins the nearest.")
        widgets.table(distance_table(points, frames[at]), "Distances to the centres")
    with right:
        another_start(points, names, axes, k, frames[-1].objective or 0)


def another_start(points: Floats, names: list[str], axes: list[str], k: int, reached: float) -> None:
    others = [
        (start, end)
        for start, end in other_endings(points, k)
        if not math.isclose(end.objective or 0, reached, rel_tol=1e-5, abs_tol=1e-8)
    ]
    if not others:
        heading("Another start", "Forty other starts all ended in the same place. Try more groups.")
        return
    start, end = others[0]
    how = "better" if (end.objective or 0) < reached else "worse"
    heading(
        "Another start ends elsewhere",
        f"From points {', '.join(names[n] for n in start)} the objective ends at {number(end.objective or 0)}, "
        f"{how} than your {number(reached)}. That is why the dashboard tries many starts.",
    )
    widgets.plot(learning.step(points, names, end, axes, 340), "Where another start ends")


def moons() -> None:
    points, by_centres, by_density = two_moons()
    lessons = (
        ("K-means", "It gives each point to the nearer centre, so it can only cut along a straight line.", by_centres),
        ("DBSCAN", "It grows each group from neighbour to neighbour, so it follows the curves.", by_density),
    )
    for column, (title, sentence, labels) in zip(st.columns(2, gap="large"), lessons):
        with column:
            heading(title, sentence)
            widgets.plot(learning.grouping(points, labels), f"Two moons, grouped by {title}")


st.title("How K-means works")
widgets.tabs("lesson", {"Step by step": step_by_step, "Where it fails": moons})
