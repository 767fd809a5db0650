"""What the product tells its user: refusals, questions and notes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


class SegmentationError(Exception):
    """Bad input or a setting that cannot work: what is wrong, and what to do about it."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem} {remedy}")
        self.problem = problem
        self.remedy = remedy


@dataclass(frozen=True)
class Choice:
    """A change of options in plain words: a button in the dashboard."""

    label: str
    options: Mapping[str, Any]


class Question(SegmentationError):
    """The file can be read in more than one way. The remedy names the option; the dashboard offers the choices."""

    def __init__(self, problem: str, remedy: str, *choices: Choice) -> None:
        super().__init__(problem, remedy)
        self.choices = choices


@dataclass(frozen=True)
class Note:
    """A guess or a loss that the user should know of. A note with a choice asks for a decision."""

    code: str
    text: str
    choice: Choice | None = None
    warning: bool = False
