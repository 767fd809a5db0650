"""Who the segments are."""

from functools import partial

import streamlit as st

from segmentation.alternatives import findings
from segmentation.evaluate.describe import describable, describe
from segmentation.evaluate.members import Members
from segmentation.export.delimited import to_csv
from segmentation.report.charts import segments as charts
from segmentation.ui import frame, messages, widgets
from segmentation.ui.members import customer_finder
from segmentation.ui.overview import overview
from segmentation.ui.text import heading, safe, say
from segmentation.ui.widgets import control, option
from segmentation.wording import count, label

own = frame.enter_with_data("Segments")
study, recipe, report = own.data, own.recipe, own.report()
key, placed = study.key(recipe), report.placed
members = study.remember("members", key, lambda: Members(placed))


def edit() -> None:
    heading("Names")
    with st.grid(4, min_column_width=220):
        for card in report.cards:
            control(
                st.text_input,
                f"Segment {card.number}",
                f"name-{card.number}",
                card.name,
                partial(own.rename, card.number),
                max_chars=80,
            )
    if report.segmentation.is_scored:
        return
    left, right = st.columns([2, 1], gap="large")
    with left, st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {card.number: card.title for card in report.cards[bool(report.model.vip) :]}
        chosen = st.multiselect(
            "Merge segments",
            **widgets.in_words(titles),
            key=f"merge-{hash(repr(key))}",
            placeholder="Choose two or more",
        )
        st.button("Merge", disabled=len(chosen) < 2 or len(chosen) == len(titles), on_click=own.merge, args=[chosen])
        if recipe["merge"]:
            st.button("Undo merges", on_click=own.change, kwargs={"merge": ()})
    if report.customers.rfm.monetary:
        with right:
            option(
                st.number_input,
                "Top spenders as VIPs (%)",
                "vip",
                min_value=0.0,
                max_value=50.0,
                step=0.5,
                format="%.1f",
            )


def unusual() -> None:
    found = study.remember(
        "unusual", [*key, recipe.naming], lambda: report.unusual(members), "Looking for unusual accounts"
    )
    heading(
        f"{count(len(found), 'unusual account')}",
        "Members of tiny groups, and the customers farthest from the typical one. The most extreme come first.",
    )
    widgets.table(found[["customer_id", "segment_name", found.columns[3]]].head(widgets.SHOWN_ROWS), "Unusual accounts")
    widgets.download("Download the unusual accounts", "unusual.csv", lambda: to_csv(found))


def profiles() -> None:
    widgets.chart(charts.profile_map(report))
    table = report.profile_table().drop(columns="segment")
    measure = widgets.pick(
        "In detail",
        "profile",
        {name: name for name in report.measures.values()},
        label(report.customers.rfm.monetary or ""),
        width=320,
    )
    widgets.table(table[table.measure == measure].drop(columns="measure"), f"{measure} by segment", {"index": "%,.0f"})


def distributions() -> None:
    measure = widgets.pick("Feature", "distribution", report.measures, width=320)
    widgets.chart(charts.distribution(report, measure))


def scatter() -> None:
    numeric = {name: title for name, title in report.measures.items() if name in report.customers.frame}
    if len(numeric) < 2:
        say("A scatter needs two numeric features.")
        return
    names = list(numeric)
    usual = [names[0], names[2], names[1]] if report.customers.has_rfm else names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        deep = (
            len(names) > 2
            and st.segmented_control(
                "View", ["2D", "3D"], default="2D", required=True, key="view", persist_state="session"
            )
            == "3D"
        )
        axes = [
            widgets.pick(title, f"axis-{title}", numeric, name)
            for title, name in zip(
                ["Across", "Depth", "Up"] if deep else ["Across", "Up"],
                [usual[0], *usual[2:3], usual[1]] if deep else usual,
            )
        ]
    widgets.chart(charts.scatter(report, axes))


def other_columns() -> None:
    columns = study.remember("describable", key, lambda: describable(placed))
    if not columns:
        say("This file has no further columns, such as country or channel, to describe the segments by.")
        return
    column = widgets.pick("Column", "describe", {name: label(name) for name in columns}, width=320)
    found = study.remember("described", [*key, column], lambda: describe(placed, column))
    widgets.chart(charts.described(report, found))
    with st.expander("Compare as an existing label"):
        say(
            f"The two agree at {found.agreement:z.2f} (adjusted Rand index), where 1 is the "
            "same grouping and 0 is chance."
        )
        widgets.table(charts.counts_table(report, found), "Customers by segment and label", own_headers=True)


st.title(safe(report.headline()))
say(report.scope())
messages.notes([note for note in report.notes if note.warning or note.code == "missing"], "notes")
if not report.segmentation.is_scored and (doubts := sum(note.warning for note in findings(study, recipe))):
    st.page_link(
        frame.page("choose_k"), label=f"{count(doubts, 'check')} found something to look at", icon=":material/warning:"
    )
if recipe["purpose"] == "unusual":
    unusual()
overview(report)
if (
    editor := st.expander(
        "Rename or merge segments" + ", or set VIPs apart" * bool(report.has_revenue),
        icon=":material/edit:",
        key="edit",
        on_change="rerun",
    )
).open:
    with editor:
        edit()
widgets.tabs(
    "look",
    {
        "Profiles": profiles,
        "Distributions": distributions,
        "Scatter": scatter,
        "Customers": lambda: customer_finder(report, members),
        "Other columns": other_columns,
    },
)
