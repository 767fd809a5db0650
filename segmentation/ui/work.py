"""Heavy work shows progress, and waits its turn when several visitors ask at once."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from segmentation.study import Watcher
from segmentation.types import Progress

AT_ONCE = 2
_line: deque[object] = deque()
_moved = threading.Condition()


@contextmanager
def turn(progress: Progress = lambda share, text: None) -> Iterator[None]:
    ticket = object()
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


def watcher(slot: DeltaGenerator) -> Watcher:
    """Drawing is also where Streamlit interrupts a run whose settings have changed."""

    def progress(share: float, text: str) -> None:
        # A download is built on a thread that has no page to draw on.
        if get_script_run_ctx(suppress_warning=True):
            slot.progress(share, text if text.endswith(".") else f"{text}…")

    @contextmanager
    def watch(doing: str) -> Iterator[Progress]:
        with turn(progress):
            progress(0, doing)
            try:
                yield progress
            finally:
                if get_script_run_ctx(suppress_warning=True):
                    slot.empty()

    return watch


def _wait(ticket: object) -> int:
    """The ticket's place in the queue after a short wait; 0 once it may start."""
    with _moved:
        _moved.wait_for(lambda: _line.index(ticket) < AT_ONCE, timeout=0.3)
        return max(0, _line.index(ticket) - AT_ONCE + 1)
