"""Two scorings with one model, joined by customer."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.analyses.history import placed_on
from segmentation.clustering.agreement import cross_table
from segmentation.data.columns import free_name
from segmentation.errors import Note, SegmentationError
from segmentation.model.model import Model
from segmentation.model.segmentation import Placed, Segmentation
from segmentation.presentation.charts import (
    Chart,
    heat_map,
)
from segmentation.presentation.section import Block, Section, Sheet
from segmentation.presentation.slides import Bars, Slide
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.study.study import Study, remembered
from segmentation.types import Floats, Ints, Mask
from segmentation.wording import abridged, compact, count, day, percent, quoted, signed

NEWCOMER, DEPARTED = "Newcomer", "Departed"
DIRECTIONS = {"down": "Slipped", "up": "Moved up", "same": "Neither", "new": "New"}


@dataclass(frozen=True)
class Moves:
    """Each customer's row in either scoring, or -1. In the matrices, place 0 is unplaced and the last is absent."""

    before: Placed
    after: Placed
    rows_before: Ints
    rows_after: Ints

    @classmethod
    def between(cls, before: Placed, after: Placed) -> Moves:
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
    def have_ordered(self) -> Mask:
        """Between the two scorings. With a window, an order can come while older ones drop out."""
        before, after = self.before.customers, self.after.customers
        ordered = np.zeros(len(self.rows_after), bool)
        for (role, earlier), (_, later) in zip(before.rfm, after.rfm):
            if earlier and later:
                then = np.r_[before.frame[earlier], np.nan][self.rows_before]
                now = np.r_[after.frame[later], np.nan][self.rows_after]
                days = (after.as_of - before.as_of).days if after.as_of and before.as_of else 0
                in_days = later == after.rfm_in_units.recency
                ordered |= now > then if role != "recency" else in_days & ((now < then) | (now < days))
        return ordered

    @cached_property
    def directions(self) -> np.ndarray:
        """Up is to a stronger segment, or by ordering to a more recent one. Nobody who ordered has gone down."""
        start, end = self.places
        worth, recency = (np.r_[-np.inf, figures, -np.inf] for figures in self._ranks())
        is_better = (worth[end] > worth[start]) & (self.have_ordered | (recency[end] >= recency[start]))
        is_up = is_better | (self.have_ordered & (recency[end] > recency[start]))
        is_down = ~self.have_ordered & ((worth[end] < worth[start]) | (recency[end] < recency[start]))
        is_down |= end == self.absent
        return np.select([start == self.absent, is_down, is_up], ["new", "down", "up"], "same")

    def _ranks(self) -> tuple[Floats, Floats]:
        """Of each segment, the higher the better: its worth, and how recent it is where the segments rest on that."""
        after, model = self.after, self.after.model
        size, recency = len(model.segments), after.customers.rfm_in_units.recency
        if model.mix:  # Tastes have no rank.
            return np.zeros(size), np.zeros(size)
        worth = -np.arange(size, dtype=float)
        if model.outlook:
            worth = (after.forecast_sums["expected_spend"] / np.maximum(after.profiles.sizes, 1))[1:]
        if recency not in model.columns:
            return worth, np.zeros(size)
        return worth, -np.array([after.profiles.of(segment.number, recency)["median"] for segment in model.segments])

    @cached_property
    def notes(self) -> list[Note]:
        both = int(self.customers[:-1, :-1].sum())
        smaller = min(len(self.before.places), len(self.after.places))
        text = (
            f"Only {both:,} of {count(smaller, 'ID')} ({percent(both / smaller)}) are in both files. "
            "Check that they use the same kind of customer ID."
        )
        return [Note("few_ids_match", text, warning=True)] if both < smaller / 2 else []


@dataclass(frozen=True)
class Movement:
    moves: Moves
    model: Model
    currency_sign: str

    @property
    def periods(self) -> tuple[str, str]:
        first, second = self.moves.before.customers.as_of, self.moves.after.customers.as_of
        return (day(first), day(second)) if first and second and first != second else ("Earlier file", "Later file")

    def titles(self, absent: str) -> list[str]:
        return ["No segment", *(segment.title for segment in self.model.segments), absent]

    @property
    def of_note(self) -> str | None:
        """The direction that calls for action. Any change of taste does."""
        return None if self.model.mix else "down"

    def counts(self, direction: str | None, weights: Floats | None = None) -> Floats:
        """From segment to segment, of those who changed in that direction, or in any. Nobody is unplaced or absent."""
        moves, (start, end) = self.moves, self.moves.places
        rows = (start != end) & (moves.directions == direction if direction else True)
        size = moves.absent + 1
        table = cross_table(start[rows], end[rows], size, size, None if weights is None else weights[rows])
        return np.pad(table[1:-1, 1:-1], 1)

    @cached_property
    def _money_moved(self) -> Floats | None:
        spends = self.moves.spends
        return None if spends is None else self.counts(self.of_note, np.nan_to_num(spends[1]))

    def largest_move(self) -> tuple[int, int] | None:
        """Of the segment that lost most, where most went."""
        moved = self.counts(self.of_note)
        lost = moved if self._money_moved is None else np.maximum(self._money_moved, 0) + 1e-9 * moved
        start = int(lost.sum(axis=1).argmax())
        return (start, int(moved[start].argmax())) if moved.any() else None

    def headline(self) -> str:
        if not (move := self.largest_move()):
            return "Nobody changed their taste." if self.model.mix else "Nobody slipped to a weaker segment."
        start, names = move[0], self.model.names
        verb = "moved on from" if self.model.mix else "slipped from"
        text = f"{count(self.counts(self.of_note)[start].sum(), 'customer')} {verb} {quoted(names[start])}"
        if self._money_moved is not None and self.moves.after.customers.has_money:
            text += f", with {signed(compact(self._money_moved[start].sum()), self.currency_sign)} in spend so far"
        return f"{text}. The largest part went to {quoted(names[move[1]])}."

    def sentence(self) -> str:
        table = self.moves.customers
        both = table[:-1, :-1]
        text = (
            (
                f"{both.sum() - both.diagonal().sum():,.0f} of {count(both.sum(), 'customer')} "
                f"({percent(1 - both.diagonal().sum() / both.sum())}) changed segment"
            )
            if both.any()
            else "No customer is in both"
        )
        text += f", {table[-1].sum():,.0f} are new" + (
            f" and {table[:, -1].sum():,.0f} are gone." if table[:, -1].any() else "."
        )
        return f"{self.headline()} {text}"

    def frame(self, cell: tuple[int, int] | None = None, direction: str | None = None) -> pd.DataFrame:
        """The columns of movement.csv, for everyone, or for one cell of the matrix or one direction."""
        moves, (start, end) = self.moves, self.moves.places
        is_picked = (start == cell[0]) & (end == cell[1]) if cell else np.ones(len(start), bool)
        picked = np.flatnonzero(is_picked & (moves.directions == direction if direction else True))
        before, after = moves.rows_before[picked], moves.rows_after[picked]
        present, gone = (
            moves.after.customers.frame.iloc[after[after >= 0]],
            moves.before.customers.frame.iloc[before[after < 0]],
        )
        details = [name for name in present if not moves.after.customers.holds_numbers(name)]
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
        frame["direction"] = moves.directions[picked]
        return frame.join(known.rename(columns=lambda name: free_name(name, frame.columns)))


def movement(study: Study, recipe: Recipe) -> Movement:
    """Since the study's earlier files if it has any, and otherwise between two dates: the recipe's, or the usual."""
    if study.earlier:
        moves = _moves_since_files(study, recipe, study.earlier)
    else:
        study.data.order_log(recipe.reading)
        start = recipe.reviewing.moved_from or usual_start(study, recipe)
        end = recipe.reviewing.moved_to or study.customers(recipe.reading).as_of
        if not (end and start < end):
            raise SegmentationError("The first date must come before the second.", "Choose an earlier first date.")
        moves = _moves_between_dates(study, recipe, start, end)
    return Movement(moves, study.segmentation(recipe).model, study.labelled(recipe).currency_sign)


def usual_start(study: Study, recipe: Recipe) -> dt.date:
    """The day of a saved model's fit, or else a month back."""
    first, last = study.data.order_log(recipe.reading).first_day, study.customers(recipe.reading).as_of
    assert last
    fitted = study.segmentation(recipe).model.baseline.as_of
    return fitted if fitted and first <= fitted < last else max(first, last - dt.timedelta(30))


@remembered("Placing customers twice", keep=2)
def _moves_between_dates(study: Study, recipe: Recipe, start: dt.date, end: dt.date) -> Moves:
    return Moves.between(*placed_on(study, recipe, [start, end]))


@remembered("Reading the earlier file", keep=2)
def _moves_since_files(study: Study, recipe: Recipe, earlier: tuple[Source, ...]) -> Moves:
    later, undated = study.segmentation(recipe), recipe.changed(as_of=None, since=None)
    return Moves.between(Study(earlier, later.model, study.data.limits).scored(undated).placed, later.placed)


@dataclass(frozen=True)
class MovementSection(Section):
    movement: Movement
    topic = "movement"

    @property
    def title(self) -> str:
        return "Who moved"

    def findings(self) -> list[str]:
        return [self.movement.headline()]

    def blocks(self) -> list[Block]:
        return [self.movement.sentence(), movement_matrix(self.movement)]

    def sheets(self) -> list[Sheet]:
        rows, columns, table = _matrix(self.movement, self.movement.moves.customers)
        first, second = self.movement.periods
        frame = pd.DataFrame(table, columns=columns)
        frame.insert(0, free_name("From", columns), rows)
        intro = [
            "Who moved",
            self.movement.sentence(),
            f"Customers by their segment. Rows: {first}. Columns: {second}.",
        ]
        return [Sheet("Movement", frame, intro=intro)]

    def slides(self) -> list[Slide]:
        """The bars count what the title counts. A segment's net change would hide it."""
        moved = self.movement
        names = [f"{segment.number}. {abridged(segment.name, 50)}" for segment in moved.model.segments]
        titles = {None: "Moved on from"} if moved.model.mix else {"down": "Slipped from", "up": "Moved up from"}
        sizes = {title: moved.counts(direction).sum(axis=1)[1:-1] for direction, title in titles.items()}
        top = 1.15 * max(1, *(each.max() for each in sizes.values()))
        charts = [
            Bars(title, names, each.tolist(), "#,##0", moved.model.colours, top=top) for title, each in sizes.items()
        ]
        return [
            Slide(moved.headline(), charts, notes=["Customers who changed segment: {} to {}.".format(*moved.periods)])
        ]


def section(study: Study, recipe: Recipe) -> Section | None:
    is_wanted = study.earlier or recipe.reviewing.moved_from or recipe.exporting.asks_for("movement")
    return MovementSection(movement(study, recipe)) if is_wanted else None


def _present(movement: Movement) -> tuple[list[int], list[int]]:
    """The matrix's rows and columns that hold anyone: segments first, then the unplaced and the absent."""
    table = movement.moves.customers
    order = [*range(1, len(table) - 1), 0, len(table) - 1]
    return [place for place in order if table[place].any()], [place for place in order if table[:, place].any()]


def _matrix(movement: Movement, whole: Floats) -> tuple[list[str], list[str], Floats]:
    starts, ends = _present(movement)
    rows, columns = movement.titles(NEWCOMER), movement.titles(DEPARTED)
    return [rows[place] for place in starts], [columns[place] for place in ends], whole[np.ix_(starts, ends)]


def movement_matrix(movement: Movement, in_money: bool = False) -> Chart:
    money = movement.moves.money
    whole = money if in_money and money is not None else movement.moves.customers
    rows, columns, table = _matrix(movement, whole)
    texts = [[compact(round(cell)) if cell else "" for cell in row] for row in table]
    caption, both = "Rows: {}. Columns: {}.".format(*movement.periods), whole[:-1, :-1]
    if both.sum() > 0:
        what = "of total spend is with customers who" if in_money else "of customers"
        caption += f" {percent(both.diagonal().sum() / both.sum())} {what} stayed put."
    shades = np.abs(table) / np.maximum(np.abs(table).sum(axis=1, keepdims=True), 1e-9)
    return Chart("From segment to segment", caption, heat_map(np.sqrt(shades), texts, rows, columns))
