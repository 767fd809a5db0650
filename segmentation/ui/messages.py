"""Errors, questions and notes, each with its buttons."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from segmentation.consent.doubts import ConsentQuestion
from segmentation.errors import Choice, Note, SegmentationError
from segmentation.recipe import OPTIONS
from segmentation.schema.currency import RatesNeeded
from segmentation.schema.questions import UnsureColumns
from segmentation.ui.session import current_session
from segmentation.ui.text import safe, say
from segmentation.ui.work import log_fault
from segmentation.wording import listing, quoted
from segmentation.workspace import models
from segmentation.workspace.choices import change
from segmentation.workspace.state import Step, Workspace

# The step that takes the options of a question's button, and a title.
Answer = Callable[[Workspace, Mapping[str, Any], str], Step]


@contextmanager
def error_boundary(key: str = "page", answer: Answer = change) -> Iterator[None]:
    """`answer` is another step where the questions are not about the open file."""
    try:
        yield
    except SegmentationError as error:
        _show(error, key, answer)
    except Exception as error:
        log_fault(error)
        advice = "Your file is unharmed. Undo the last change, or try another setting."
        st.error(f"**Something went wrong that should not have.**\n\n{advice}", icon=":material/error:")


def notes(found: Iterable[Note], key: str, answer: Answer = change) -> None:
    for place, note in enumerate(found):
        if not (note.warning or note.choice):
            say(note.text, "quiet")
            continue
        with st.container(horizontal=True, vertical_alignment="center"):
            (st.warning if note.warning else st.info)(
                safe(note.text), icon=":material/warning:" if note.warning else ":material/info:"
            )
            if note.choice:
                _offer(note.choice, f"{key}-{place}", answer)


def _show(error: SegmentationError, key: str, answer: Answer = change) -> None:
    session, choices, is_of_open_file = current_session(), error.choices, answer is change
    if isinstance(error, ConsentQuestion) and len(error.by_column) > 1:
        _ask_by_column(error, key)
        return
    if choices or (isinstance(error, UnsureColumns) and is_of_open_file):
        advice = f" {error.advice}" if len(choices) == 1 and not error.options else ""
        if isinstance(error, UnsureColumns) and is_of_open_file:
            advice = " You can also set each column's role on the Data page."
        st.info(safe(error.problem + advice), title="One question first", icon=":material/help:")
    else:
        st.error(
            f"**{safe(error.problem)}**\n\n{safe(remedy(error) if is_of_open_file else error.advice)}",
            icon=":material/error:",
        )
    with st.container(horizontal=True):
        for place, choice in enumerate(choices):
            _offer(choice, f"{key}-answer-{place}", answer)
        if is_of_open_file and _is_held_up_by_model(session.workspace):
            st.button("Unload the saved model", on_click=session.taking(models.unload), key=f"{key}-unload")
    if isinstance(error, RatesNeeded):
        with st.form(f"{key}-rates"):
            question = "What is one unit of each worth in the currency that you report in?"
            st.write(f"Or convert them. {question}" if choices else question)
            with st.container(horizontal=True):
                # As text, since a number box drops the comma of 1,08.
                rates = {code: st.text_input(safe(code), required=True, width=150) for code in error.currencies}
            if st.form_submit_button("Convert") and all(rates.values()):
                session.take(answer, {"rates": rates, "only_currency": None}, "giving the exchange rates")
                st.rerun()


def _is_held_up_by_model(workspace: Workspace) -> bool:
    return bool(workspace.loaded and workspace.opened and models.misfit(workspace))


def _ask_by_column(question: ConsentQuestion, key: str) -> None:
    st.info(safe(question.problem), title="One question first", icon=":material/help:")
    for row, (column, choices) in enumerate(question.by_column.items()):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{safe(column)}**")
            with st.container(horizontal=True, gap="xsmall"):
                for place, choice in enumerate(choices):
                    _offer(choice, f"{key}-answer-{row}-{place}")
    _offer(question.choices[-1], f"{key}-none")


def _offer(choice: Choice, key: str, answer: Answer = change) -> None:
    session, options = current_session(), dict(choice.options)
    if "exclude" in options:
        options["exclude"] = (*session.recipe.reading.exclude, *options["exclude"])
    title = f"choosing {quoted(choice.label.partition(' (')[0], 50)}"
    st.button(safe(choice.label), key=key, on_click=session.taking(answer, options, title))


def remedy(error: SegmentationError) -> str:
    """With each option that has a control by its label, and where to find it."""
    places: dict[str, list[str]] = {}
    for name in error.options:
        if place := OPTIONS[name].place:
            places.setdefault(place, []).append(f"“{OPTIONS[name].label}”")
    return " ".join([error.advice, *(f"See {listing(labels, 'or')} {place}." for place, labels in places.items())])
