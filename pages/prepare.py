"""Choose the features, and how their skew and scale are handled."""

from contextlib import suppress
from functools import partial

import streamlit as st

from segmentation.alternatives import compare_skews
from segmentation.errors import SegmentationError
from segmentation.evaluate import health
from segmentation.features.focus import can_focus
from segmentation.features.prepare import choosable, default_features
from segmentation.model.model import COLOURS
from segmentation.report.charts import preparing
from segmentation.report.charts.base import GREY, donut
from segmentation.report.terms import REDUCTIONS, SCALES, SKEWS
from segmentation.ui import frame, messages, widgets
from segmentation.ui.help import HELP
from segmentation.ui.text import heading, safe, say
from segmentation.ui.widgets import control, in_words, option
from segmentation.wording import label, percent

own = frame.enter_with_data("Prepare")
study, recipe = own.data, own.recipe
customers = study.customers(recipe.reading)
_PER_PAGE = 6


def shapes() -> None:
    features = study.features(recipe)
    numeric = [place for place, each in enumerate(features.space.inputs) if each.category is None]
    if features.emphasis is not None:
        say(
            "ⓘ The segments focus on likely buyers: recency counts triple, and recent and repeat buyers weigh "
            "more. You can switch that off under “Weights and extremes”.",
            "quiet",
        )
    if not numeric:
        say("Categories have no skew to handle.")
    if len(numeric) > _PER_PAGE:
        pages = {
            at: f"{at + 1} to {min(at + _PER_PAGE, len(numeric))} of {len(numeric)}"
            for at in range(0, len(numeric), _PER_PAGE)
        }
        numeric = numeric[widgets.pick("Features", "shapes", pages, width=200) :][:_PER_PAGE]
    grid = st.grid(3, min_column_width=290)
    for place in numeric:
        each = features.space.inputs[place]
        before, after = study.remember(
            "shapes",
            [recipe.reading, recipe.preparing, recipe["method"] == "rfm", place],
            partial(preparing.shapes, features, place),
        )
        with grid.container(border=True, gap="xsmall"):
            if each.step.skew == "none":
                heading(each.label, f"Left as it is. Skewness {before.skewness:.1f}, where 0 is symmetrical.")
            else:
                heading(
                    each.label,
                    f"{SKEWS[each.step.skew]}: skewness goes from {before.skewness:.1f} to "
                    f"{after.skewness + 0.0:z.1f}.",
                )
            for title, shape in (("Before", before), ("After", after)):
                st.caption(title)
                widgets.plot(shape.figure, f"{each.label}, {title.lower()} skew handling", f"shape-{place}-{title}")

            def choose(skew: str | None, column: str = each.column) -> None:
                others = {name: value for name, value in recipe["skews"].items() if name != column}
                own.change(skews=others | ({column: skew} if skew else {}))

            control(
                st.selectbox,
                safe(f"Skew handling for {each.label}"),
                f"skew-{each.column}",
                recipe["skews"].get(each.column),
                choose,
                **in_words(SKEWS),
                index=None,
                placeholder="As set above",
                label_visibility="collapsed",
            )


def skew_options() -> None:
    k = study.k(recipe)
    say(
        f"The sizes of {k} segments under each option. Silhouettes are left out on purpose: each option measures "
        "distance differently, so they are not comparable across options."
    )
    grid = st.grid(6, min_column_width=160)
    for outcome in compare_skews(study, recipe, k):
        in_use = outcome.skew == ("none" if recipe["purpose"] == "unusual" else recipe["skew"]) and not recipe["skews"]
        with grid.container(border=True, gap="xsmall", height="stretch"):
            say(SKEWS[outcome.skew].removesuffix(" normal scores"), "heading")
            groups = [f"Group {n}" for n in range(1, len(outcome.shares) + 1)]
            widgets.plot(
                donut(groups, outcome.shares.tolist(), [COLOURS[0] if in_use else GREY] * k, height=170, hole=0.3),
                f"Segment sizes with {SKEWS[outcome.skew]}",
                f"pie-{outcome.skew}",
            )
            st.caption(
                f"Smallest {safe(percent(outcome.shares.min()))}  \nBalance {outcome.balance:.2f}  \nStability "
                f"{outcome.stability:.2f}  \nWorst skewness {outcome.worst_skewness:z.1f}"
            )
            st.button(
                "In use" if in_use else "Use this",
                key=f"use-{outcome.skew}",
                disabled=in_use,
                width="stretch",
                on_click=own.change,
                kwargs={"skew": outcome.skew, "skews": {}, "purpose": "divide"},
            )
    st.caption("Balance is 1 when all segments have the same size. Stability above 0.7 is reproducible.")


def weights() -> None:
    chosen, features = recipe["features"] or default_features(customers), None
    with suppress(SegmentationError):  # Shown above already, and the weights may be the way out.
        features = study.features(recipe)
    focused, in_force = features and features.emphasis is not None, features.weights if features else recipe["weights"]
    left, right = st.columns(2, gap="large")
    with left:
        if can_focus(customers, chosen):
            option(st.toggle, "Focus on likely buyers", "focus", bool(focused))
        option(
            st.number_input,
            "Cap the extremes at each end (%)",
            "cap",
            min_value=0.0,
            max_value=25.0,
            step=0.5,
            format="%.1f",
            width=260,
        )
        with st.grid(3, min_column_width=150):
            for name in chosen:

                def weigh(weight: float, name: str = name) -> None:
                    own.change(weights={**recipe["weights"], name: weight}, focus=focused or recipe["focus"])

                control(
                    st.number_input,
                    safe(f"Weight of {label(name)}"),
                    f"weight-{name}",
                    float(in_force.get(name, 1)),
                    weigh,
                    min_value=0.0,
                    max_value=1000.0,
                    step=0.5,
                    format="%.1f",
                )
    with right, suppress(SegmentationError):
        widgets.chart(preparing.distance_shares(health.distance_shares(study.sweep(recipe))))


def correlations() -> None:
    with st.grid(3, min_column_width=200):
        option(st.selectbox, "Combine correlated features", "reduce", words=REDUCTIONS)
        if recipe["reduce"] != "none":
            option(
                st.number_input,
                "Components",
                "components",
                min_value=1,
                max_value=200,
                value=None,
                placeholder="Suggested",
            )
            option(st.selectbox, "Skew handling afterwards", "component_skew", words=SKEWS)
    space = study.features(recipe).space
    if space.components:
        widgets.chart(preparing.loadings(space))
    if len(space.numeric_columns) > 1:
        widgets.chart(preparing.correlation_map(health.correlations(study.sweep(recipe))))
    else:
        say("Correlations need two numeric features.")


def choose_features(names: list[str]) -> None:
    kept = {
        part: {name: value for name, value in recipe[part].items() if name in names} for part in ("skews", "weights")
    }
    own.change(features=names, **kept)


st.title("Prepare the features")
say("The defaults suit most files. Change them if a few huge customers, or one feature, take over the segments.")
purposes = {"divide": "Divide customers", "unusual": "Find unusual accounts"}
left, right = st.columns([1, 2], gap="medium")
with left:
    option(st.segmented_control, "Purpose", "purpose", words=purposes, required=True, width="stretch")
with right:
    offered = list(dict.fromkeys([*(recipe["features"] or ()), *choosable(customers)]))
    shown = list(dict.fromkeys(default_features(customers) if recipe["features"] is None else recipe["features"]))
    control(
        st.multiselect,
        "Features",
        "features",
        shown,
        choose_features,
        options=offered,
        format_func=label,
        wrap=True,
        help=HELP["features"],
        disabled=recipe["method"] == "rfm",
    )
with st.grid(3, min_column_width=200):
    option(st.selectbox, "Skew handling", "skew", words=SKEWS, disabled=recipe["purpose"] == "unusual")
    option(st.selectbox, "Scaling", "scale", words=SCALES)
    option(
        st.selectbox,
        "Missing values",
        "missing",
        words={"median": "Fill with the median", "aside": "Set those customers aside"},
    )
with messages.error_boundary("features"):
    messages.notes(study.features(recipe).notes, "features")
widgets.tabs(
    "prepare",
    {
        "Before and after": shapes,
        "Compare skew options": skew_options,
        "Weights and extremes": weights,
        "Correlations": correlations,
    },
)
