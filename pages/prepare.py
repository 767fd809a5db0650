"""Choose the features, and how their skew and scale are handled."""

from contextlib import suppress

import streamlit as st

from segmentation.analyses import features as preparing
from segmentation.analyses.columns import mix_columns, with_features
from segmentation.analyses.method_views import chosen_method
from segmentation.analyses.skew_options import compare_skews, skew_in_use
from segmentation.errors import SegmentationError
from segmentation.recipe import OPTIONS, SKEWS
from segmentation.ui import frame, messages, widgets
from segmentation.ui.columns import column_editor
from segmentation.ui.controls import control, in_words, option, pick
from segmentation.ui.text import heading, safe, say
from segmentation.wording import quoted
from segmentation.workspace.choices import change, change_entry

session = frame.enter_with_data("Prepare")
study, recipe = session.study, session.recipe
chosen, offered = preparing.feature_choices(study, recipe)
_PER_PAGE = 6


def shapes() -> None:
    features = study.features(recipe)
    numeric = [place for place, each in enumerate(features.space.inputs) if each.category is None]
    if not numeric:
        say("Categories have no skew to handle.")
    if len(numeric) > _PER_PAGE:
        pages = {
            at: f"{at + 1} to {min(at + _PER_PAGE, len(numeric))} of {len(numeric)}"
            for at in range(0, len(numeric), _PER_PAGE)
        }
        numeric = numeric[pick("Features", "shapes", pages, width=200) :][:_PER_PAGE]
    grid = st.grid(3, min_column_width=290)
    for place in numeric:
        each = features.space.inputs[place]
        before, after = preparing.shapes(study, recipe, place)
        with grid.container(border=True, gap="xsmall"):
            if each.step.skew == "none":
                heading(each.label, f"Left as it is. Skewness {before.skewness:.1f}, where 0 is symmetrical.")
            else:
                heading(
                    each.label,
                    f"{each.step.title}: skewness goes from {before.skewness:.1f} to {after.skewness + 0.0:z.1f}.",
                )
            for title, shape in (("Before", before), ("After", after)):
                st.caption(title)
                widgets.plot(shape.figure, f"{each.label}, {title.lower()} skew handling", f"shape-{place}-{title}")

            control(
                st.selectbox,
                safe(f"Skew handling for {each.label}"),
                f"skew-{each.column}",
                recipe.preparing.skews.get(each.column),
                session.taking(change_entry, "skews", each.column),
                **in_words(SKEWS),
                index=None,
                placeholder="As set above",
                label_visibility="collapsed",
            )


def skew_options() -> None:
    k, in_use = study.k(recipe), skew_in_use(recipe)
    compared = compare_skews(study, recipe, k)
    heading(compared.headline(), compared.reason())
    grid = st.grid(3, min_column_width=330)
    for group in compared.groups:
        used = next((outcome for outcome in group if outcome.skew == in_use), None)
        shown = used or group[0]
        with grid.container(border=True, gap="xsmall", height="stretch"):
            heading(group[0].title, compared.verdict(group))
            widgets.plot(shown.chart(), f"Shares of customers with {shown.title}", f"sizes-{shown.skew}")
            st.button(
                f"In use: {shown.title}" if used else "Use this",
                key=f"use-{shown.skew}",
                type="primary" if group[0] is compared.best else "secondary",
                disabled=bool(used),
                width="stretch",
                on_click=session.change,
                kwargs={"skew": shown.skew, "skews": {}, "purpose": "divide", "k": k},
            )


def weights() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        option("cap", width=260)
        with st.grid(3, min_column_width=150):
            for name in chosen:
                control(
                    st.number_input,
                    safe(f"Weight of {offered[name]}"),
                    f"weight-{name}",
                    float(recipe.preparing.weights.get(name, 1)),
                    session.taking(change_entry, "weights", name),
                    min_value=0.0,
                    max_value=1000.0,
                    step=0.5,
                    format="%.1f",
                )
    with right, suppress(SegmentationError):
        widgets.chart(preparing.distance_chart(study.features(recipe)))


def correlations() -> None:
    with st.grid(3, min_column_width=200):
        option("reduce")
        if recipe.preparing.reduce != "none":
            option("components")
            option("component_skew")
    space = study.features(recipe).space
    if space.components:
        widgets.chart(preparing.loadings(space))
    if len(space.numeric_columns) > 1:
        widgets.chart(preparing.correlation_map(study.features(recipe)))
    else:
        say("Correlations need two numeric features.")


st.title("Prepare the features")
say("The defaults suit most files. Change them to group by something else, or if a few huge customers take over.")
mixes = ({recipe.preparing.mix: recipe.preparing.mix} if recipe.preparing.mix else {}) | mix_columns(study, recipe)
grouping, groupings = preparing.groupings(study, recipe, next(iter(mixes), None))
with st.container(horizontal=True, gap="medium"):
    control(
        st.segmented_control,
        "Group by",
        "grouping",
        grouping,
        lambda picked: session.take(
            change, groupings[picked].options, f"grouping by {quoted(groupings[picked].label)}"
        ),
        **in_words({key: choice.label for key, choice in groupings.items()}),
        required=True,
        wrap=True,
        help="**Outlook** is each customer's chance to buy, expected spend and spend so far.",
        disabled=not chosen_method(recipe).uses_distances,
    )
    option("purpose", st.segmented_control, required=True)
    if days := preparing.horizon(study, recipe):
        option("horizon", shown=days, width=170)
if grouping == "own":
    control(
        st.multiselect,
        "Features",
        "features",
        chosen,
        lambda names: session.change(**with_features(recipe, names)),
        **in_words(offered),
        wrap=True,
        help=OPTIONS["features"].help,
        disabled=not chosen_method(recipe).uses_distances,
    )
with st.grid(4 if grouping == "mix" else 3, min_column_width=200):
    if grouping == "mix":
        option("mix", words=mixes)
    option("skew", disabled=recipe.preparing.purpose == "unusual")
    option("scale")
    option("missing")
with messages.error_boundary("features"):
    features = study.features(recipe)
    messages.notes([*(n for n in features.customers.remarks if n.code == "no_forecast"), *features.notes], "features")
widgets.tabs(
    "prepare",
    {
        "Before and after": shapes,
        "Columns": column_editor,
        "Compare skew options": skew_options,
        "Weights and extremes": weights,
        "Correlations": correlations,
    },
)
