"""How many segments, by which method, and how far to trust them."""

import pandas as pd
import streamlit as st

from segmentation.alternatives import compare_methods, findings, quality
from segmentation.evaluate.advice import VERDICT_MEANINGS, Advice
from segmentation.evaluate.quality import segment_stability
from segmentation.methods.grid import Grid
from segmentation.methods.sampled import Ward
from segmentation.report.charts import choosing
from segmentation.report.charts.segments import grid_map
from segmentation.report.report import Report
from segmentation.report.terms import METHODS, PLACEMENTS
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.text import heading, say
from segmentation.ui.widgets import control, option
from segmentation.wording import sentence

own = frame.enter_with_data("Choose K")
study, recipe = own.data, own.recipe
methods = {
    name: title
    for name, title in METHODS.items()
    if name != "rfm" or len(study.customers(recipe.reading).rfm.columns()) == 3
}
_COLUMNS = {
    "k": ("K", "%d"),
    "silhouette": ("Separation", "%.3f"),
    "stability": ("Stability", "%.2f"),
    "smallest_share": ("Smallest segment", "%.1f%%"),
    "purity": ("Rule fit", "%.0f%%"),
    "inertia": ("Spread", "%,.1f"),
    "calinski_harabasz": ("Calinski-Harabasz", "%,.0f"),
    "davies_bouldin": ("Davies-Bouldin", "%.2f"),
}


def settings() -> None:
    with st.expander("Method and expert settings", recipe["method"] != "kmeans"):
        with st.grid(3, min_column_width=190):
            option(st.selectbox, "Method", "method", words=methods)
            if recipe["method"] == "dbscan":
                option(
                    st.number_input,
                    "Radius",
                    "eps",
                    min_value=1e-6,
                    max_value=1e12,
                    value=None,
                    step=0.05,
                    format="%.3g",
                    placeholder="Suggested",
                )
                option(
                    st.number_input,
                    "Neighbours",
                    "min_samples",
                    min_value=2,
                    max_value=1000,
                    value=None,
                    placeholder="Suggested",
                )
            if recipe["method"] == "kmeans":
                option(st.selectbox, "Starting centres", "init", words={"k-means++": "k-means++", "random": "Random"})
                option(st.number_input, "Restarts", "restarts", min_value=1, max_value=200)
                option(
                    st.number_input, "Tolerance", "tolerance", min_value=0.0, max_value=1.0, step=1e-5, format="%.1e"
                )
                option(st.number_input, "Most rounds", "max_iter", min_value=1, max_value=10_000, step=50)
            if recipe.fitting.has_k:
                option(st.number_input, "Seed", "seed", min_value=0, max_value=2**32 - 1)
        st.caption(PLACEMENTS[recipe["method"]])


def choose(advice: Advice) -> None:
    say(f"Suggested: {advice.k}. {advice.reason}", "lead")
    ks, k = advice.table.k.tolist(), study.k(recipe)
    control(
        st.segmented_control,
        "Number of segments (K)" + ", besides the VIPs" * bool(recipe["vip"]),
        "k",
        k if k in ks else None,
        lambda new: own.change(k=None if new == advice.k else new),
        options=ks,
        format_func=lambda n: f"{n} (suggested)" if n == advice.k else str(n),
        required=True,
        wrap=True,
    )
    if (verdict := advice.verdicts.get(k)) and recipe["purpose"] == "divide":
        show = st.warning if verdict == "unstable" else st.info
        show(f"**{sentence(verdict)}.** {VERDICT_MEANINGS[verdict]}")


def k_table(advice: Advice) -> None:
    table = advice.table[list(_COLUMNS)].copy()
    table[["smallest_share", "purity"]] *= 100
    table = table.rename(columns={name: title for name, (title, _) in _COLUMNS.items()})
    table.insert(1, "Verdict", [sentence(verdict) for verdict in advice.verdicts.values()])
    widgets.table(table, "Scores for each number of segments", dict(_COLUMNS.values()))
    if not advice.silhouette_is_exact:
        st.caption("With this many customers, separation and Davies-Bouldin are estimates from a sample.")


def compare() -> None:
    left, right = st.columns(2)
    with left:
        first = widgets.pick("Compare", "first-method", methods, recipe["method"])
    with right:
        second = widgets.pick("With", "second-method", methods, "ward" if recipe["method"] == "kmeans" else "kmeans")
    compared = compare_methods(study, recipe, first, second, study.k(recipe))
    scores = [
        (
            METHODS[found.model.recipe["method"]],
            len(found.model.segments),
            scored.silhouette,
            scored.davies_bouldin,
            100 * min(s.share for s in found.model.segments),
            100 * found.model.baseline.rule_agreement,
        )
        for found, scored in zip((compared.first, compared.second), compared.qualities)
    ]
    columns = ["Method", "Segments", "Separation", "Davies-Bouldin", "Smallest segment", "Rule fit"]
    widgets.table(pd.DataFrame(scores, columns=columns), "Scores of both methods", dict(_COLUMNS.values()))
    widgets.chart(choosing.method_table(compared))


def grid(report: Report, rule: Grid) -> None:
    widgets.chart(grid_map(report, rule))
    heading("Cut points", "What a customer needs for each score.")
    cuts = {
        "Score": [2, 3, 4, 5],
        "Days since last order, at most": rule.recency,
        "Orders, at least": [-(-cut // 1) for cut in rule.frequency],
        "Total spend, at least": rule.monetary,
    }
    widgets.table(pd.DataFrame(cuts)[::-1], "The grid's cut points")


def results() -> None:
    report, sweep = own.report(), study.sweep(recipe)
    advice, sections = report.advice, {}
    messages.notes(findings(study, recipe), "health")
    if size := report.model.baseline.sample_size:
        say(
            f"ⓘ {METHODS[recipe['method']]} was fitted on a sample of {size:,} customers, and then placed everyone.",
            "quiet",
        )
    if advice:
        widgets.side_by_side([choosing.elbow(advice, report.k), choosing.silhouette(advice, report.k)])
        sections["Scores"] = lambda: k_table(advice)
        sections["Stability"] = lambda: widgets.chart(
            choosing.stability(report, segment_stability(sweep, report.model))
        )
    if advice and len(sweep.ks) > 1:
        sections["How segments split"] = lambda: widgets.chart(choosing.splits(report, sweep))
    if advice and isinstance(ward := sweep.divider, Ward):
        sections["Dendrogram"] = lambda: widgets.chart(choosing.dendrogram(report, ward))
    if isinstance(report.model.placement, Grid):
        grid(report, report.model.placement)
    sections["Fit of each customer"] = lambda: widgets.chart(choosing.silhouette_plot(report, quality(study, recipe)))
    widgets.tabs("trust", sections | {"Compare methods": compare})


st.title("Choose the number of segments")
if study.uses_saved(recipe):
    say("The segments come from a saved model, so there is nothing to choose until you refit.", "lead")
    models.refit_button()
    st.stop()
if recipe.fitting.has_k:
    with messages.error_boundary("advice"):
        choose(study.advice(recipe))
settings()
if recipe["method"] == "dbscan":
    density = study.density(recipe)
    widgets.chart(choosing.k_distance(density, recipe["eps"] or density.suggested_radius))
results()
