"""Saving and loading a model file."""

import streamlit as st

from segmentation.model.file import model_to_bytes
from segmentation.recipe import OPTIONS
from segmentation.ui.session import current_session, limits
from segmentation.ui.text import say
from segmentation.ui.widgets import download, uploader
from segmentation.wording import count, day
from segmentation.workspace import models


def save_button() -> None:
    model = current_session().segmentation.model
    download("Save the model", "model.json", lambda: model_to_bytes(model))


def refit_button() -> None:
    session = current_session()
    if session.study.uses_saved(session.recipe):
        st.button(OPTIONS["refit"].label, on_click=session.change, kwargs={"refit": True}, help=OPTIONS["refit"].help)


def loader() -> None:
    session = current_session()
    if (saved := session.workspace.saved) is None:
        uploader(
            "Saved model (model.json)",
            "model",
            limits().model_bytes,
            lambda files: session.take(models.load, files[0]),
            several=False,
        )
        return
    dated = f" from {day(saved.baseline.as_of)}" if saved.baseline.as_of else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        say(
            f"A saved model{dated} with {count(len(saved.segments), 'segment')} is loaded. Any "
            "file that you open is placed in them."
        )
        st.button("Unload the model", on_click=session.taking(models.unload))
