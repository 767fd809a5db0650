"""Heavy work shows progress, waits its turn when several visitors ask at once, and logs its faults."""

import logging
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from segmentation.types import Progress
from segmentation.ui.internals import has_page

AT_ONCE = 2
_log = logging.getLogger("segmentation")
_line: deque[int] = deque()
_moved = threading.Condition()


@contextmanager
def turn(progress: Progress = lambda share, text: None) -> Iterator[None]:
    ticket = threading.get_ident()
    if ticket in _line:  # Work within work has its turn already.
        yield
        return
    with _moved:
        _line.append(ticket)
    try:
        while ahead := _wait(ticket):
            progress(0, f"The server is busy. You are number {ahead} in the queue.")
        yield
    finally:
        with _moved:
            _line.remove(ticket)
            _moved.notify_all()


@contextmanager
def watch(doing: str) -> Iterator[Progress]:
    """Drawing is also where Streamlit interrupts a run whose settings have changed."""
    slot = st.session_state["progress_slot"] if has_page() else None

    def progress(share: float, text: str) -> None:
        if slot:
            slot.progress(share, text if text.endswith(".") else f"{text}…")

    with turn(progress):
        progress(0, doing)
        try:
            yield progress
        finally:
            if slot:
                slot.empty()


def log_fault(error: BaseException) -> None:
    """Where it happened, but not the message, which may quote a customer's data."""
    _log.error("Unexpected %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


def _wait(ticket: int) -> int:
    """The ticket's place in the queue after a short wait; 0 once it may start."""
    with _moved:
        _moved.wait_for(lambda: _line.index(ticket) < AT_ONCE, timeout=0.3)
        return max(0, _line.index(ticket) - AT_ONCE + 1)
