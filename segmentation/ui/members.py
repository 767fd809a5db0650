"""Finding customers, and explaining one."""

import pandas as pd
import streamlit as st

from segmentation.analyses.members import bought_by, find_customers, reasons
from segmentation.analyses.overview import Overview
from segmentation.analyses.slipping import time_line
from segmentation.export.delimited import to_csv
from segmentation.presentation.section import Facts
from segmentation.ui import widgets
from segmentation.ui.consent import download_to_contact
from segmentation.ui.controls import pick
from segmentation.ui.session import current_session
from segmentation.ui.text import heading, say
from segmentation.wording import count, quoted

_EVERYONE = -1
_VIEWS = {
    "all": "All",
    "typical": "Most typical",
    "borderline": "Borderline",
    "random": "Random, to interview",
}


def customer_finder(overview: Overview) -> None:
    session = current_session()
    titles = {_EVERYONE: "Everyone"}
    titles |= {card.number: card.title for card in overview.cards} | ({0: "No segment"} if overview.unplaced else {})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        segment = pick("Segment", "members", titles)
        view = pick("Show", "view-of", _VIEWS) if segment > 0 else "all"
        text = st.text_input(
            "Search",
            key="search",
            placeholder="ID, name or email",
            icon=":material/search:",
            disabled=view != "all",
            persist_state="session",
        )

    rows = find_customers(session.study, session.recipe, None if segment == _EVERYONE else segment, view, text)
    if not len(rows):
        elsewhere = len(find_customers(session.study, session.recipe, None, "all", text))
        if segment == _EVERYONE or not elsewhere:
            say("No customer matches.")
        else:
            say(
                f"No customer in {quoted(titles[segment])} matches. "
                f"Choose “Everyone” to see {count(elsewhere, 'match', 'matches')}."
            )
        return
    shown = overview.segmentation.frame(rows=rows[: widgets.SHOWN_ROWS])
    if view == "all" and text and (len(rows) == 1 or shown.customer_id[0] == text.strip()):
        _one_customer(int(rows[0]), shown.iloc[0])
    widgets.customer_table(shown, "Customers", overview.segmentation.customers)
    if view == "random":
        download_to_contact(shown, "interviews.csv", segment)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download(
            f"Download {count(len(rows), 'customer')}",
            "found.csv",
            lambda: to_csv(overview.segmentation.frame(rows=rows)),
            segment,
            view,
            text,
        )
        if len(rows) > len(shown):
            st.caption(f"The first {len(shown):,} are shown.")


def _one_customer(row: int, customer: pd.Series) -> None:
    session = current_session()
    with st.container(border=True, gap="xsmall"):
        heading(f"{customer.customer_id}: {customer.segment_name}")
        for line in reasons(session.study, session.recipe, row):
            say(line)
        if chart := time_line(session.study, session.recipe, row):
            widgets.chart(chart)
        sentence, products = bought_by(session.study, session.recipe, row)
        if len(products):
            heading("What they bought most of", sentence)
            widgets.draw(Facts(products, holds_figures=True))
        elif sentence:
            say(sentence)
