"""One shape for every analysis, which the web report, the workbook, the slides and the summary loop over."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from segmentation.presentation.charts import Chart
from segmentation.presentation.slides import Ring, Slide
from segmentation.wording import label


@dataclass(frozen=True)
class Facts:
    """A small table to read. Without `has_header`, its first column names each row."""

    frame: pd.DataFrame
    has_header: bool = True
    # Written figures, which line up on the right like numbers.
    holds_figures: bool = False


# A paragraph, ready HTML, a chart, a table, or several things side by side.
Block = str | Markup | Chart | Facts | Sequence[Chart | Markup]


@dataclass(frozen=True)
class Sheet:
    """`shares` are columns to show as percentages, and `colours` those of the segments in the first column.

    `intro` is a title and lines above the table. `rings` are drawn below it from the columns of their titles.
    """

    name: str
    frame: pd.DataFrame
    shares: Sequence[str] = ()
    colours: Sequence[str] = ()
    intro: Sequence[str] = ()
    rings: Sequence[Ring] = ()


@dataclass(frozen=True)
class Action:
    """A line of what to do. One about a segment has its number and colour."""

    about: str
    text: str
    number: int | None = None
    colour: str = ""


class Section:
    """Each part is made only when a file asks for it, and any may be left out."""

    # The value of the option `slides` that puts it into the deck.
    topic = ""
    is_appendix = False

    @property
    def title(self) -> str:
        return ""

    def is_usual_slide(self) -> bool:
        """Whether the deck has it without being asked. Checks are for those who want them."""
        return not self.is_appendix

    def findings(self) -> list[str]:
        """Sentences for the top of the web report."""
        return []

    def actions(self) -> list[Action]:
        """What the slides and the web report open with."""
        return []

    def warnings(self) -> list[str]:
        """What no reader of a report may miss. They name no customer."""
        return []

    def columns(self) -> pd.DataFrame | None:
        """Further columns for the table of customers."""
        return None

    def printed(self) -> list[str]:
        """Lines for the command line."""
        return []

    def summary(self) -> dict[str, Any]:
        """Keys of summary.json."""
        return {}

    def blocks(self) -> list[Block]:
        """Its part of the web report, and of a page."""
        return []

    def sheets(self) -> list[Sheet]:
        return []

    def slides(self) -> list[Slide]:
        return []

    def files(self) -> dict[str, pd.DataFrame]:
        """CSV files that are always written with the result."""
        return {}


@dataclass(frozen=True)
class Document:
    """What the slides, the web report and the workbook are made from.

    `figures` stand above its actions, and `band` is the shares and colours of its cover's stripe. With `topics`, only
    those sections have slides.
    """

    title: str
    scope: str
    source: str
    sections: Sequence[Section]
    figures: Sequence[tuple[str, str]] = ()
    band: Sequence[tuple[float, str]] = ()
    topics: Sequence[str] | None = None

    def slides_of(self, sections: Sequence[Section]) -> list[Slide]:
        chosen = (section for section in sections if self.topics is None or section.topic in self.topics)
        return [slide for section in chosen for slide in section.slides()]

    @property
    def actions(self) -> list[Action]:
        """Those about the whole shop first."""
        actions = (action for section in self.sections for action in section.actions())
        return sorted(actions, key=lambda action: action.number or 0)

    @property
    def warnings(self) -> list[str]:
        return [warning for section in self.sections for warning in section.warnings()]

    @property
    def story(self) -> list[Section]:
        return [section for section in self.sections if not section.is_appendix]

    @property
    def appendix(self) -> list[Section]:
        return [section for section in self.sections if section.is_appendix]

    @property
    def findings(self) -> list[str]:
        return [finding for section in self.sections for finding in section.findings()]


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """For summary.json: blanks become null."""
    rows: list[dict[str, Any]] = json.loads(frame.to_json(orient="records", double_precision=12))
    return rows


def in_words(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.rename(columns=lambda name: "No." if name == "segment" else label(name))
