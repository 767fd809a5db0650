"""The model as a query, to read and to download."""

import streamlit as st

from segmentation.ui.controls import pick
from segmentation.ui.session import current_session
from segmentation.ui.widgets import download
lazy from segmentation.warehouse.labelling import query_for_file
lazy from segmentation.warehouse.syntax import DIALECTS


def sql_form() -> None:

    session = current_session()
    with st.container(horizontal=True):
        dialect = pick("Dialect", "dialect", DIALECTS)
        table = st.text_input(
            "Table, with the same columns as this file", "orders", key="table", persist_state="session"
        )
    query = query_for_file(session.study, session.recipe, dialect, table)
    download("Download the query", "segments.sql", query.encode, dialect, table)
    st.code(query, "sql", height=300)
