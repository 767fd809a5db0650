"""Saving and loading a model file."""

import streamlit as st

from segmentation.errors import SegmentationError
from segmentation.model.file import model_from_bytes, model_to_bytes
from segmentation.reading.source import Source
from segmentation.report.report import Report
from segmentation.ui.help import HELP
from segmentation.ui.state import limits, session
from segmentation.ui.text import say
from segmentation.ui.widgets import download, uploader
from segmentation.wording import count, day


def save_button(report: Report) -> None:
    download("Save the model", "model.json", lambda: model_to_bytes(report.model))


def refit_button() -> None:
    own = session()
    if own.data.uses_saved(own.recipe):
        st.button("Refit on this file", on_click=own.change, kwargs={"refit": True}, help=HELP["refit"])


def loader() -> None:
    own = session()
    if own.saved is None:
        uploader("Saved model (model.json)", "model", limits().model_bytes, _load, several=False)
        return
    dated = f" from {day(own.saved.baseline.as_of)}" if own.saved.baseline.as_of else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        say(
            f"A saved model{dated} with {count(len(own.saved.segments), 'segment')} is loaded. Any "
            "file that you open is placed in them."
        )
        st.button("Unload the model", on_click=own.use_model, args=[None])


def _load(sources: list[Source]) -> None:
    content = sources[0].content
    assert isinstance(content, bytes)
    try:
        session().use_model(model_from_bytes(content, limits()))
    except SegmentationError as error:
        session().messages.append(error)
