"""Finding customers, and explaining one."""

import pandas as pd
import streamlit as st

from segmentation.evaluate.members import Members, search
from segmentation.export.delimited import to_csv
from segmentation.report.report import Report
from segmentation.types import Ints
from segmentation.ui import widgets
from segmentation.ui.state import session
from segmentation.ui.text import heading, say
from segmentation.wording import count

_FEW = 20
_EVERYONE = -1
_VIEWS = {
    "all": "All",
    "typical": "Most typical",
    "borderline": "Borderline",
    "random": "Random, to interview",
}


def customer_finder(report: Report, members: Members) -> None:
    own = session()
    titles = {_EVERYONE: "Everyone"}
    titles |= {card.number: card.title for card in report.cards} | ({0: "No segment"} if report.unplaced else {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        segment = widgets.pick("Segment", "members", titles)
        view = widgets.pick("Show", "view-of", _VIEWS) if segment > 0 else "all"
        text = st.text_input(
            "Search",
            key="search",
            placeholder="ID, name or email",
            icon=":material/search:",
            disabled=view != "all",
            persist_state="session",
        )

    def find() -> Ints:
        if view == "all":
            return search(report.placed, text, None if segment == _EVERYONE else segment)
        if view == "random":
            return members.random(segment, _FEW, own.recipe["seed"])
        return (members.typical if view == "typical" else members.borderline)(segment, _FEW)

    rows = own.data.remember("found", [*own.data.key(own.recipe), segment, view, text], find)
    if not len(rows):
        say("No customer matches.")
        return
    shown = report.segmentation.frame(rows=rows[: widgets.SHOWN_ROWS])
    if view == "all" and text and (len(rows) == 1 or shown.customer_id[0] == text.strip()):
        _one_customer(report, members, int(rows[0]), shown.iloc[0])
    widgets.customer_table(shown, "Customers")
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download(
            f"Download {count(len(rows), 'customer')}",
            "found.csv",
            lambda: to_csv(report.segmentation.frame(rows=rows)),
            segment,
            view,
            text,
        )
        if len(rows) > len(shown):
            st.caption(f"The first {len(shown):,} are shown.")


def _one_customer(report: Report, members: Members, row: int, customer: pd.Series) -> None:
    with st.container(border=True, gap="xsmall"):
        heading(f"{customer.customer_id}: {customer.segment_name}")
        for line in report.reasons(members, row):
            say(line)
