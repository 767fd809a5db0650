"""Everything to hand on. A file is built when its button is clicked."""

from dataclasses import replace

import streamlit as st

from segmentation.errors import SegmentationError
from segmentation.export.delimited import to_csv
from segmentation.export.files import EXPORTS, export
from segmentation.export.lists import Lists
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.text import heading, safe, say
from segmentation.ui.widgets import option
from segmentation.wording import count, label, listing

own = frame.enter_with_data("Export")
options, report = own.recipe.exporting, own.report().settled()
st.title("Export")
try:
    report = report.with_history(own.data, own.recipe)
    report = replace(report, movement=report.movement or own.movement_between_tables())
except SegmentationError as error:
    st.info(safe(f"The reports leave out what is on the Over time page. {error.problem}"))


def file_button(title: str, kind: str) -> None:
    widgets.download(title, EXPORTS[kind], lambda: export(kind, report, options))


def tables() -> None:
    heading(
        "Customers", f"All {count(len(report.customers), 'customer')} with their segment, features and contact details."
    )
    with st.container(horizontal=True):
        widgets.download(
            "Customers (CSV)", "customers.csv", lambda: to_csv(report.frame(options.extras)), type="primary"
        )
        widgets.download("Profiles (CSV)", "profiles.csv", lambda: to_csv(report.profile_table()))
        widgets.download("Rules (CSV)", "rules.csv", lambda: to_csv(report.rules_table()))
    extras = {"distances": "Distance to each centre", "membership": "A 0/1 column per segment"}
    option(st.multiselect, "Further columns", "extras", words=extras, placeholder="None")


def documents() -> None:
    included = listing(
        name for name, part in (("the backtest", report.backtest), ("the movement", report.movement)) if part
    )
    heading(
        "For the meeting",
        f"They include {included}." if included else "Whatever you look at under Over time is added to them.",
    )
    with st.container(horizontal=True):
        file_button("Slides", "pptx")
        file_button("Web report", "html")
        file_button("Excel workbook", "xlsx")
    st.caption("The slides and the web report name no individual customer. The workbook lists them all.")


def lists() -> None:
    made = Lists(report, options)
    heading("Lists for the email tool", "A zip with one CSV per segment.")
    columns = {name: label(name) for name in report.customers.frame.columns[1:]}
    option(st.multiselect, "Columns besides ID and segment", "list_columns", made.columns, columns, placeholder="None")
    option(
        st.number_input,
        "Control group (%)",
        "control",
        min_value=0.0,
        max_value=50.0,
        step=5.0,
        format="%.0f",
        width=200,
    )
    option(st.checkbox, "Semicolons and decimal commas, for European Excel", "european")
    if made.consent_columns:
        widgets.control(
            st.checkbox,
            "Only customers who accept marketing",
            "consent",
            not options.ignore_consent,
            lambda only: own.change(ignore_consent=not only),
        )
    if sentence := own.data.remember("consent", [own.recipe.reading, options.ignore_consent], made.consent_sentence):
        say(sentence, "quiet")
    file_button("Lists (zip)", "lists")


def keep() -> None:
    heading("For next month", "The model places a later export in these same segments.")
    models.save_button(report)
    heading(
        "Share this view", "The address in your browser holds the page and every choice, and never your file. Copy it."
    )
    if (section := st.expander("SQL for your data warehouse", key="sql", on_change="rerun")).open:
        with section, messages.error_boundary("sql"):
            warehouse()


def warehouse() -> None:
    from segmentation.warehouse.labelling import labelling_sql
    from segmentation.warehouse.syntax import DIALECTS, in_dialect

    with st.container(horizontal=True):
        dialect = widgets.pick("Dialect", "dialect", DIALECTS)
        table = st.text_input(
            "Table, with the same columns as this file", "orders", key="table", persist_state="session"
        )
    query = in_dialect(labelling_sql(report.model, table), dialect)
    widgets.download("Download the query", "segments.sql", query.encode, dialect, table)
    st.code(query, "sql", height=300)


for row in ((tables, documents), (lists, keep)):
    for column, draw in zip(st.columns(2, gap="medium", border=True), row):
        with column, messages.error_boundary(draw.__name__):
            draw()
