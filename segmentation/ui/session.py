"""One visitor's history, and the clicks that wait to join it. Nothing here is shared between visitors."""

import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from segmentation.errors import Note, SegmentationError
from segmentation.home import DEMO_VARIABLE
from segmentation.limits import DEMO, LOCAL, Limits
from segmentation.model.segmentation import Segmentation
from segmentation.recipe import Recipe
from segmentation.study.study import Study
from segmentation.ui import work
from segmentation.wording import count
from segmentation.workspace import choices
from segmentation.workspace.files import Undecided
from segmentation.workspace.history import History
from segmentation.workspace.state import Step, Workspace


def is_demo() -> bool:
    secret = st.secrets.get(DEMO_VARIABLE, "") if st.secrets.load_if_toml_exists() else ""
    return str(os.environ.get(DEMO_VARIABLE, secret)).lower() not in ("", "0", "false", "no")


def limits() -> Limits:
    return DEMO if is_demo() else LOCAL


@dataclass
class Session:
    """A click only joins the queue. Its step is taken by the next run of a page, which can show progress."""

    history: History = field(default_factory=lambda: History(Workspace(limits(), work.watch)))
    # What the latest clicks had to say.
    messages: list[Note] = field(default_factory=list)
    undecided: Undecided | None = None
    _waiting: deque[Callable[[Session], None]] = field(default_factory=deque)
    # A run that was interrupted goes on for a moment beside its successor.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def workspace(self) -> Workspace:
        return self.history.now

    @property
    def study(self) -> Study:
        return self.workspace.study

    @property
    def recipe(self) -> Recipe:
        return self.workspace.recipe

    @property
    def segmentation(self) -> Segmentation:
        return self.workspace.segmentation

    def take(self, step: Callable[..., Step | Undecided], *args: Any) -> None:
        """`step` is given the workspace as it is when its turn comes, and then the `args`."""
        self._waiting.append(lambda session: session._record(step(session.workspace, *args)))

    def taking(self, step: Callable[..., Step | Undecided], *args: Any) -> Callable[..., None]:
        """For a widget, which may add its value to the `args`."""
        return partial(self.take, step, *args)

    def change(self, **options: Any) -> None:
        self.take(choices.change, options)

    def undo(self, steps: int = 1) -> None:
        self._waiting.append(partial(Session._undo, steps=steps))

    def redo(self) -> None:
        self._waiting.append(Session._redo)

    def catch_up(self) -> bool:
        """Takes the waiting steps, and says whether there were any. An interrupted one waits for the next run."""
        with self._lock:
            had_steps = bool(self._waiting)
            if had_steps:
                self.messages, self.undecided = [], None
            while self._waiting:
                try:
                    self._waiting[0](self)
                except SegmentationError as error:
                    self._refuse(f"{error.problem} {error.advice}")
                except Exception as error:
                    work.log_fault(error)
                    self._refuse("Something went wrong that should not have.")
                self._waiting.popleft()
            return had_steps

    def copy(self) -> Session:
        """For a reload or another tab, which goes its own way. A file may still be waiting to be read."""
        with self._lock:
            return Session(self.history, undecided=self.undecided, _waiting=self._waiting.copy())

    def _refuse(self, reason: str) -> None:
        self.messages.append(Note("refused", f"{reason.strip()} Nothing was changed.", warning=True))

    def _record(self, step: Step | Undecided) -> None:
        if isinstance(step, Undecided):
            self.undecided = step
        elif step.after is not self.workspace:
            remarks = [*step.remarks, *choices.what_moved(self.workspace, step.after)]
            self._move_to(self.history.after(step), " ".join(remarks))

    def _undo(self, steps: int) -> None:
        history = self.history
        titles = [entry.title for entry in history.done[:steps]]
        for _ in titles:
            history = history.undo()
        if titles:
            since = f", and {count(len(titles) - 1, 'later step')}" if len(titles) > 1 else ""
            self._move_to(history, f"Undid {titles[-1]}{since}.")

    def _redo(self) -> None:
        if undone := self.history.undone:
            self._move_to(self.history.redo(), f"Redid {undone[0].title}.")

    def _move_to(self, history: History, remark: str) -> None:
        """Results can be made again, so only the open files keep theirs."""
        for cache in self.workspace.caches - history.now.caches:
            cache.clear()
        self.history = history
        if remark:
            self.messages.append(Note("step", remark))


def current_session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return st.session_state["session"]
