"""How many segments, by which method, and how far to trust them."""

from functools import partial

import streamlit as st

from segmentation.analyses import method_views, quality
from segmentation.analyses.choose_k import KChoice, k_choice
from segmentation.analyses.health import health_checks
from segmentation.analyses.method_comparison import compare_methods
from segmentation.presentation.section import Facts
from segmentation.recipe import GRID_MEASURES, METHODS, OPTIONS
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.controls import control, option, pick
from segmentation.ui.text import heading, say
from segmentation.wording import sentence
from segmentation.workspace.choices import change_entry

session = frame.enter_with_data("Choose K")
study, recipe = session.study, session.recipe
methods = method_views.methods_for(study, recipe)
_FORMATS = {
    "K": "%d",
    "Separation": "%.3f",
    "Stability": "%.2f",
    "Smallest segment": "%.1f%%",
    "Rule fit": "%.0f%%",
    "Spread": "%,.1f",
    "Davies-Bouldin": "%.2f",
}
_HELP = {
    "Separation": "Silhouette: from −1 to 1, how much closer customers are to their own segment than to the next.",
    "Stability": "How alike the segments are on resampled data (adjusted Rand index). Above 0.7 is reproducible.",
    "Smallest segment": "Under 3% is usually too small for a campaign.",
    "Rule fit": "Tree purity: the share of customers whom a few simple rules place correctly.",
    "Spread": "Inertia: the sum of squared distances to the centres. It always falls as K grows.",
    "Davies-Bouldin": "How much each segment overlaps its nearest neighbour. Lower is better.",
}


def breaks() -> None:
    def set_breaks(measure: str, text: str) -> None:
        session.take(change_entry, "breaks", measure, text.strip() or None)

    for measure in GRID_MEASURES:
        given = ", ".join(f"{each:.12g}" for each in recipe.fitting.breaks.get(measure, ()))
        apply, hints = partial(set_breaks, measure), {"placeholder": "By fifths", "help": OPTIONS["breaks"].help}
        control(st.text_input, f"Breaks for {measure}", f"breaks-{measure}", given, apply, **hints)


def settings() -> None:
    method = method_views.chosen_method(recipe)
    with widgets.fold("Method and expert settings", "method", recipe.fitting.method != OPTIONS["method"].default):
        with st.grid(3, min_column_width=190):
            option("method", words=methods)
            for name in method.options:
                if name == "breaks":
                    breaks()
                else:
                    option(name)
        st.caption(method.how_it_places)


def choose(choice: KChoice) -> None:
    suggested, ks = choice.suggestion.k, list(choice.suggestion.verdicts)
    say(f"Suggested: {suggested}. {choice.suggestion.reason}", "lead")
    control(
        st.segmented_control,
        OPTIONS["k"].label + (", besides the VIPs" if recipe.preparing.vip else ""),
        "k",
        choice.k if choice.k in ks else None,
        # A click on the highlighted number reports none, and is a choice of that number.
        lambda k: session.change(k=k or choice.k),
        options=ks,
        format_func=lambda k: f"{k} (suggested)" if k == suggested else str(k),
        wrap=True,
    )
    if recipe.shaping.k:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"You chose {recipe.shaping.k}, which stays when other choices change.", width="content")
            st.button("Follow the suggestion instead", size="small", on_click=session.change, kwargs={"k": None})
    if choice.verdict:
        show = st.warning if choice.verdict == "unstable" else st.info
        show(f"**{sentence(choice.verdict)}.** {choice.verdict_meaning}")


def scores(choice: KChoice) -> None:
    widgets.table(choice.scores(), "Scores for each number of segments", _FORMATS, _HELP)
    if not choice.suggestion.silhouette_is_exact:
        st.caption("With this many customers, separation is an estimate from a sample.")


def compare() -> None:
    left, right = st.columns(2)
    with left:
        first = pick("Compare", "first-method", methods, recipe.fitting.method)
    with right:
        second = pick(
            "With", "second-method", methods, next(m for m in ("ward", "kmeans") if m != recipe.fitting.method)
        )
    compared = compare_methods(study, recipe, first, second, study.k(recipe))
    widgets.table(compared.scores(), "Scores of both methods", _FORMATS, _HELP)
    widgets.chart(compared.chart())


def results() -> None:
    choice, tabs = k_choice(study, recipe), {}
    messages.notes(health_checks(study, recipe), "health")
    if size := study.segmentation(recipe).model.baseline.sample_size:
        method = METHODS[recipe.fitting.method]
        say(f"{method} was fitted on a sample of {size:,} customers, and then placed everyone.", "quiet")
    if choice:
        widgets.draw(choice.charts())
        tabs["Scores"] = lambda: scores(choice)
        tabs["Stability"] = lambda: widgets.chart(quality.stability_chart(study, recipe))
    if dendrogram := method_views.dendrogram(study, recipe):
        tabs["Dendrogram"] = lambda: widgets.chart(dendrogram)
    if cells := method_views.grid_cells(study, recipe):
        widgets.chart(cells[0])
        heading("Scores", "What earns each score, and how many customers have it.")
        widgets.draw(Facts(cells[1]))
    tabs["Fit of each customer"] = lambda: widgets.chart(quality.silhouette_plot(study, recipe))
    widgets.tabs("trust", tabs | {"Compare methods": compare})


st.title("Choose the number of segments")
if study.uses_saved(recipe):
    say("The segments come from a saved model, so there is nothing to choose until you refit.", "lead")
    models.refit_button()
    st.stop()
is_prepared = False
with messages.error_boundary("suggestion"):
    if current := k_choice(study, recipe):
        choose(current)
    is_prepared = True
settings()
if is_prepared:
    if guide := method_views.guide_chart(study, recipe):
        widgets.chart(guide)
    results()
