"""What was found in a file, and what became of its rows."""

from functools import partial

import streamlit as st

from segmentation.analyses.settings import answers
from segmentation.data.customers import Customers
from segmentation.errors import Note
from segmentation.export.delimited import to_csv
from segmentation.ui import frame, messages, widgets
from segmentation.ui.session import current_session
from segmentation.ui.text import heading, strip
from segmentation.wording import count, day


def what_was_found(customers: Customers) -> None:
    roles = customers.plan.roles
    period = (
        f", {day(customers.first_day)} to {day(customers.as_of)}" if customers.first_day and customers.as_of else ""
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = "An order log" if roles.kind == "orders" else "A customer table"
        heading(
            f"{count(len(customers), 'customer')} in {current_session().study.data.name}",
            f"{kind}{period}. {customers.receipt.sentence()}",
        )
        if st.button("See the segments", type="primary", icon=":material/arrow_forward:", icon_position="right"):
            st.switch_page(frame.page("segments"))
    if settled := answers(current_session().recipe.reading, customers):
        strip(settled)
    messages.notes([note for note in customers.notes if _is_prominent(note)], "warnings")


def _is_prominent(note: Note) -> bool:
    return bool(note.warning or note.choice or note.code == "join")


def receipt(customers: Customers) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        heading("Receipt", "Every row is used, or left out for a reason.")
        widgets.table(customers.receipt.frame(), "Rows and money in the file, used and left out", {"Money": "%,.2f"})
    with right:
        if remarks := [note for note in customers.notes if not _is_prominent(note)]:
            heading("How it was read")
            messages.notes(remarks, "remarks")


def rows(customers: Customers) -> None:
    left_out = customers.receipt.rows - customers.receipt.used.rows
    if left_out and (section := widgets.fold("Rows left out", "left-out")).open:
        session = current_session()
        left_out_rows = partial(session.study.data.left_out, session.recipe.reading)
        with section:
            widgets.table(left_out_rows(widgets.SHOWN_ROWS), "The first rows left out", titled=str)
            widgets.download(f"Download {count(left_out, 'row')}", "left_out.csv", lambda: to_csv(left_out_rows()))
    if (section := widgets.fold("The first customers", "preview")).open:
        with section:
            widgets.customer_table(customers.exported().head(100), "The first hundred customers", customers)
