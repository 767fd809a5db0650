"""Two scorings with one model, joined by customer."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.customers.customers import free_name
from segmentation.errors import Note, SegmentationError
from segmentation.methods.agreement import cross_table
from segmentation.model.model import UNPLACED_COLOUR, Model
from segmentation.model.scoring import under_saved_names
from segmentation.model.segmentation import Placed, Segmentation
from segmentation.reading.source import Source
from segmentation.recipe import Reading, Recipe
from segmentation.study import Study
from segmentation.types import Floats, Ints
from segmentation.wording import count, day, percent, quoted

NEWCOMER, DEPARTED = "Newcomer", "Departed"


@dataclass(frozen=True)
class Moves:
    """Each customer's row in either scoring, or -1. In the matrices, place 0 is unplaced and the last is absent."""

    before: Placed
    after: Placed
    rows_before: Ints
    rows_after: Ints

    @classmethod
    def between(cls, before: Placed, after: Placed) -> "Moves":
        if not (before.customers.has_ids and after.customers.has_ids):
            raise SegmentationError(
                "Movement needs a customer ID in both files.", "Name the ID column with --customer."
            )
        earlier = pd.Index(before.customers.frame.customer_id).get_indexer(after.customers.frame.customer_id)
        gone = np.flatnonzero(np.bincount(earlier + 1, minlength=len(before.places) + 1)[1:] == 0)
        return cls(before, after, np.r_[earlier, gone], np.r_[np.arange(len(earlier)), np.full(len(gone), -1)])

    @property
    def absent(self) -> int:
        return len(self.after.model.segments) + 1

    @cached_property
    def places(self) -> tuple[Ints, Ints]:
        return np.r_[self.before.labels, self.absent][self.rows_before], np.r_[self.after.labels, self.absent][
            self.rows_after
        ]

    @cached_property
    def spends(self) -> tuple[Floats, Floats] | None:
        def spend(placed: Placed, rows: Ints) -> Floats:
            return np.r_[placed.customers.frame[placed.customers.rfm.monetary], np.nan][rows]

        if not (self.before.customers.rfm.monetary and self.after.customers.rfm.monetary):
            return None
        return spend(self.before, self.rows_before), spend(self.after, self.rows_after)

    @cached_property
    def customers(self) -> Floats:
        return cross_table(*self.places, self.absent + 1, self.absent + 1)

    @cached_property
    def money(self) -> Floats | None:
        """Total spend at the later date; for the departed, at the earlier."""
        if self.spends is None:
            return None
        spend = np.nan_to_num(np.where(self.rows_after < 0, *self.spends))
        return cross_table(*self.places, self.absent + 1, self.absent + 1, spend)

    @cached_property
    def notes(self) -> list[Note]:
        both = int(self.customers[:-1, :-1].sum())
        smaller = min(len(self.before.places), len(self.after.places))
        text = (
            f"Only {both:,} of {count(smaller, 'ID')} ({percent(both / smaller)}) are in both files. "
            "Check that they use the same kind of customer ID."
        )
        return [Note("few_ids_match", text, warning=True)] * (both < smaller / 2)


@dataclass(frozen=True)
class Movement:
    moves: Moves
    model: Model

    @property
    def periods(self) -> tuple[str, str]:
        first, second = self.moves.before.customers.as_of, self.moves.after.customers.as_of
        return (day(first), day(second)) if first and second and first != second else ("Earlier file", "Later file")

    def names(self, absent: str) -> list[str]:
        return ["No segment", *(segment.name for segment in self.model.segments), absent]

    @property
    def colours(self) -> list[str]:
        return [UNPLACED_COLOUR, *(segment.colour for segment in self.model.segments), UNPLACED_COLOUR]

    def largest_move(self) -> tuple[int, int] | None:
        between = self.moves.customers[1:-1, 1:-1] * (1 - np.eye(len(self.model.segments)))
        start, end = np.unravel_index(between.argmax(), between.shape)
        return (int(start) + 1, int(end) + 1) if between.any() else None

    def sentence(self) -> str:
        table, names = self.moves.customers, self.names("")
        both = table[:-1, :-1]
        text = (
            (
                f"{both.sum() - np.trace(both):,.0f} of {count(both.sum(), 'customer')} "
                f"({percent(1 - np.trace(both) / both.sum())}) changed segment"
            )
            if both.any()
            else "No customer is in both"
        )
        text += f", {table[-1].sum():,.0f} are new" + (
            f" and {table[:, -1].sum():,.0f} are gone." if table[:, -1].any() else "."
        )
        if move := self.largest_move():
            text += (
                f" The largest move is from {quoted(names[move[0]])} to {quoted(names[move[1]])} "
                f"({count(table[move], 'customer')})."
            )
        return text

    def frame(self, cell: tuple[int, int] | None = None) -> pd.DataFrame:
        """The columns of movement.csv, for everyone or for one cell of the matrix."""
        moves, (start, end) = self.moves, self.moves.places
        picked = np.flatnonzero((start == cell[0]) & (end == cell[1])) if cell else np.arange(len(start))
        before, after = moves.rows_before[picked], moves.rows_after[picked]
        present, gone = (
            moves.after.customers.frame.iloc[after[after >= 0]],
            moves.before.customers.frame.iloc[before[after < 0]],
        )
        details = [
            name for name in present if name not in (*moves.after.customers.measures, *moves.after.customers.codes)
        ]
        known = pd.concat([present[details], gone[gone.columns.intersection(details)]], ignore_index=True)

        def names(placed: Placed, rows: Ints, absent: str) -> pd.Series:
            return Segmentation(placed, self.model).names_of(placed.places[rows]).where(rows >= 0, absent)

        frame = pd.DataFrame(
            {
                "customer_id": known.pop("customer_id"),
                "from_segment": pd.Series(start[picked], dtype="Int64").where(before >= 0),
                "to_segment": pd.Series(end[picked], dtype="Int64").where(after >= 0),
                "from_segment_name": names(moves.before, before, NEWCOMER),
                "to_segment_name": names(moves.after, after, DEPARTED),
            }
        )
        if moves.spends:
            frame["from_spend"], frame["to_spend"] = (spend[picked] for spend in moves.spends)
        return frame.join(known.rename(columns=lambda name: free_name(name, frame.columns)))


def movement_in_log(study: Study, recipe: Recipe) -> Movement:
    reading, start, model = recipe.reading, recipe.reviewing.moved_from, study.segmentation(recipe).model
    study.ledger(reading)
    end = recipe.reviewing.moved_to or study.customers(reading).as_of
    if not (start and end and start < end):
        raise SegmentationError("The first date must come before the second.", "Choose an earlier first date.")

    def score_twice() -> Moves:
        return Moves.between(_placed_on(study, reading, model, start), _placed_on(study, reading, model, end))

    return Movement(
        study.remember("movement", [*study.key(recipe), start, end], score_twice, "Placing customers twice"), model
    )


def movement_between_files(study: Study, recipe: Recipe, earlier: Sequence[Source], identity: str = "") -> Movement:
    """From an earlier file to the study's own. `identity` tells one earlier file from another."""
    later = study.segmentation(recipe)

    def score_earlier() -> Moves:
        reading = recipe.reading.model_copy(update={"as_of": None, "since": None})
        return Moves.between(Study(earlier, later.model, study.limits).scored(reading).placed, later.placed)

    return Movement(
        study.remember("movement", [*study.key(recipe), identity], score_earlier, "Reading the earlier file"),
        later.model,
    )


def month_by_month(study: Study, reading: Reading, model: Model, months: int = 12) -> pd.DataFrame:
    """Customers per segment (columns) at each month's end, and on the as-of date."""
    now = study.customers(reading)
    assert now.as_of
    first = study.ledger(reading).days.index[0]
    ends = [end.date() for end in pd.date_range(first, now.as_of - dt.timedelta(1), freq="ME")]
    sizes = {}
    for done, date in enumerate(dates := [*ends, now.as_of][-months:]):
        study.progress(done / len(dates), "Placing customers month by month")
        sizes[date] = np.bincount(_placed_on(study, reading, model, date).labels, minlength=len(model.segments) + 1)[1:]
    return pd.DataFrame.from_dict(sizes, orient="index", columns=[segment.number for segment in model.segments])


def _placed_on(study: Study, reading: Reading, model: Model, date: dt.date) -> Placed:
    customers = study.ledger(reading).customers(date, model.plan.window_start(date))
    customers = under_saved_names(customers, model, reading.columns)
    return Placed(customers, model, model.place(customers.frame))
