"""Open a file, check how it was read, and see the receipt."""

from contextlib import suppress

import streamlit as st

from segmentation.analyses.overview import overview
from segmentation.errors import SegmentationError
from segmentation.limits import MB
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.first_rows import first_rows
from segmentation.ui.open_files import open_files
from segmentation.ui.overview import draw_overview
from segmentation.ui.reading_form import reading_form
from segmentation.ui.receipt import receipt, rows, what_was_found
from segmentation.ui.session import is_demo, limits
from segmentation.ui.text import heading, say

session = frame.enter()
workspace = session.workspace


def privacy() -> str:
    if not is_demo():
        return (
            "Your file is held in the memory of the computer that runs this dashboard, and is sent nowhere else. "
            "A reload loses nothing: your work is kept for 12 hours after you leave, or until the dashboard stops."
        )
    return (
        f"This is a demo, for files up to {limits().file_bytes // MB} MB. An upload goes to the demo's server, where "
        "it is held in memory for you alone; no copy stays on disk. A file that you close is kept for Undo. All are "
        "dropped about two minutes after you close the page. For confidential data, run the dashboard on your own "
        "computer."
    )


st.title("Find your customer segments")
if workspace.awaited and not workspace.opened:
    st.info(workspace.awaited.sentence(), icon=":material/link:")
elif not workspace.opened or is_demo():
    say(
        "Drop an order export or a table with one row per customer. You get named segments, rules "
        "that explain them, and lists to mail.",
        "lead",
    )
open_files(session)
st.caption(privacy())

customers = None
if workspace.opened:
    with st.container(border=True), messages.error_boundary("reading"):
        customers = session.study.labelled(session.recipe)
        what_was_found(customers)
    if customers and workspace.sample and is_demo():
        segments = overview(session.study, session.recipe)
        heading(segments.headline(), segments.scope())
        draw_overview(segments)
    with suppress(SegmentationError):
        first_rows(session)
    if customers:
        receipt(customers)
    with widgets.fold("Columns and reading", "reading", customers is None):
        reading_form(session)
    if customers:
        rows(customers)

heading("Or try a sample")
frame.offer_samples(then="segments")
if (section := widgets.fold("Continue from a saved model", "saved", workspace.loaded is not None)).open:
    with section:
        models.loader()
