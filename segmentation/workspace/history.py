"""The workspaces that Undo and Redo lead to."""

from dataclasses import dataclass, replace

from segmentation.limits import MB
from segmentation.workspace.state import Step, Workspace

MOST_STEPS = 100
_MOST_CLOSED_BYTES = 500 * MB


@dataclass(frozen=True)
class Entry:
    """A step's title, and the workspace on its far side."""

    title: str
    workspace: Workspace


@dataclass(frozen=True)
class History:
    """In `done` and `undone`, the nearest step comes first."""

    now: Workspace
    done: tuple[Entry, ...] = ()
    undone: tuple[Entry, ...] = ()

    def after(self, step: Step) -> History:
        return History(step.after, _within_limits((Entry(step.title, self.now), *self.done), step.after))

    def undo(self) -> History:
        last = self.done[0]
        return History(last.workspace, self.done[1:], (replace(last, workspace=self.now), *self.undone))

    def redo(self) -> History:
        last = self.undone[0]
        return History(last.workspace, (replace(last, workspace=self.now), *self.done), self.undone[1:])


def _within_limits(done: tuple[Entry, ...], now: Workspace) -> tuple[Entry, ...]:
    """Closed files are held only for Undo, up to what one upload may be. The last step always stays."""
    held, room = now.files, min(now.limits.file_bytes, _MOST_CLOSED_BYTES)
    for place, entry in enumerate(done[:MOST_STEPS]):
        room -= sum(source.size for source in entry.workspace.files - held)
        held |= entry.workspace.files
        if room < 0:
            return done[: max(1, place)]
    return done[:MOST_STEPS]
