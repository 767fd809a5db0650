"""Open a file, check how it was read, and see the receipt."""

from contextlib import suppress

import streamlit as st

from segmentation.customers.customers import Customers
from segmentation.errors import SegmentationError
from segmentation.export.delimited import to_csv
from segmentation.limits import MB
from segmentation.report.terms import ROLES
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.overview import overview
from segmentation.ui.reading_form import reading_form
from segmentation.ui.state import is_demo, limits
from segmentation.ui.text import heading, say, strip
from segmentation.wording import count, day, listing

own = frame.enter()


def privacy() -> str:
    if not is_demo():
        return "Your file is held in the memory of the computer that runs this dashboard, and is sent nowhere else."
    return (
        f"This is a demo, for files up to {limits().file_bytes // MB} MB. An upload goes to the demo's server, where "
        "it is held in memory for you alone; no copy stays on disk. It is dropped when you open another file, or about "
        "two minutes after you close the page. For confidential data, run the dashboard on your own computer."
    )


def found(customers: Customers) -> None:
    roles = customers.plan.roles
    period = (
        f", {day(customers.first_day)} to {day(customers.as_of)}" if customers.first_day and customers.as_of else ""
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = "An order log" if roles.kind == "orders" else "A customer table"
        heading(
            f"{count(len(customers), 'customer')} in {listing((s.name for s in own.data.sources), most=3)}",
            f"{kind}{period}. {customers.receipt.sentence()}",
        )
        if st.button("See the segments", type="primary", icon=":material/arrow_forward:", icon_position="right"):
            st.switch_page(frame.page("segments"))
    strip([f"{title}: {column}" for role, title in ROLES[roles.kind].items() if (column := getattr(roles, role))])
    messages.notes([note for note in customers.notes if note.warning], "warnings")


def receipt(customers: Customers) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        heading("Receipt", "Every row is used, or left out for a reason.")
        widgets.table(customers.receipt.frame(), "Rows and money in the file, used and left out", {"Money": "%,.2f"})
    with right:
        if remarks := [note for note in customers.notes if not note.warning]:
            heading("How it was read")
            messages.notes(remarks, "remarks")


def rows(customers: Customers) -> None:
    left_out = customers.receipt.rows - customers.receipt.used.rows
    if left_out and (section := st.expander(f"Rows left out ({left_out:,})", key="left-out", on_change="rerun")).open:
        with section:
            widgets.table(customers.left_out(widgets.SHOWN_ROWS), "The first rows left out", own_headers=True)
            widgets.download(
                f"Download {count(left_out, 'row')}", "left_out.csv", lambda: to_csv(customers.left_out(None))
            )
    if (section := st.expander("The first customers", key="preview", on_change="rerun")).open:
        with section:
            widgets.table(customers.exported().head(100), "The first hundred customers")


st.title("Find your customer segments")
if own.awaits_file:
    st.info("The choices in this link are kept. Files are not, so open yours again.", icon=":material/link:")
elif own.study is None or is_demo():
    say(
        "Drop an order export or a table with one row per customer. You get named segments, rules "
        "that explain them, and lists to mail.",
        "lead",
    )
widgets.uploader(
    "Order export or customer table: CSV, Excel, Parquet or zip. Several files make one log.",
    "data",
    limits().file_bytes,
    own.open,
)
st.caption(privacy())

customers = None
if own.study:
    with st.container(border=True), messages.error_boundary("reading"):
        customers = own.data.customers(own.recipe.reading)
        found(customers)
    if customers and own.sample and is_demo():
        report = own.report()
        heading(report.headline(), report.scope())
        overview(report)
    if customers:
        receipt(customers)
    with st.expander("Columns and reading", expanded=customers is None):
        reading_form(own)
        with suppress(SegmentationError):
            table = own.data.table(own.recipe.reading)
            widgets.table(table.frame(slice(5)), "The file's first rows", own_headers=True)
    if customers:
        rows(customers)

heading("Or try a sample")
frame.offer_samples(then="segments")
if (section := st.expander("Continue from a saved model", own.saved is not None, key="saved", on_change="rerun")).open:
    with section:
        models.loader()
