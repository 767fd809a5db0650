"""The contacted against their control group, in each segment and in all."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from segmentation.campaign.experiment import Experiment
from segmentation.campaign.lift import Draws, Lift
from segmentation.errors import Note, SegmentationError
from segmentation.parallel import in_parallel
from segmentation.types import Floats, Ints, Mask
from segmentation.wording import amount, listing, quoted

_FALSE_ALARMS, _MOST_SEGMENTS = 0.05, 30


@dataclass(frozen=True)
class Comparison:
    """Contacted against control. `lift` is None where the two cannot be compared.

    `purchases` is the contacted customers' mean spend on what they bought, which is what an offer came off.
    """

    segment: int | None
    name: str
    contacted: int
    control: int
    contacted_bought: float
    control_bought: float
    contacted_spend: float
    control_spend: float
    purchases: float
    lift: Lift | None = None
    # Where the file tells the profit.
    profit: Lift | None = None

    @property
    def title(self) -> str:
        return f"{self.segment}. {self.name}" if self.segment else self.name

    @property
    def verdict(self) -> str:
        return self.lift.verdict if self.lift else "too small to tell"


@dataclass(frozen=True)
class Trial:
    overall: Comparison
    segments: list[Comparison]
    start: dt.date
    end: dt.date
    # Whether anything was known of the customers beforehand.
    is_adjusted: bool
    notes: tuple[Note, ...]


def run_trial(experiment: Experiment) -> Trial:
    members = experiment.members
    is_control, before = members.is_control.to_numpy(), members[["expected", "spent_before"]].to_numpy()
    before = before[:, before.any(axis=0)]
    # Those in no segment come last.
    parts: dict[int, Ints] = dict(sorted(members.groupby("segment").indices.items(), key=lambda p: p[0] or np.inf))
    strata = {0: np.arange(len(members))} if experiment.is_standing else parts
    compared = {segment: rows for segment, rows in strata.items() if 0 < is_control[rows].sum() < len(rows)}
    remedy = "Leave the segment column out, to compare everyone at once."
    if len(parts) > _MOST_SEGMENTS:
        raise SegmentationError(f"The groups have more segments than the limit of {_MOST_SEGMENTS}.", remedy)
    if not compared:
        raise SegmentationError("No segment has both contacted customers and a control group.", remedy)

    def redrawn(outcome: str, covariates: Floats = before) -> list[Draws]:
        return _redrawn(members[outcome].to_numpy(), is_control, covariates, compared)

    spend, profit = redrawn("spend"), redrawn("profit") if "profit" in members else []
    found = {segment: _described(int(segment), members.iloc[rows]) for segment, rows in strata.items()}
    for place, segment in enumerate(compared):
        found[segment] = _with_lifts(found[segment], spend[place], profit[place] if profit else None, len(compared))
    whole = _in_all([found[segment] for segment in compared])
    overall = _with_lifts(whole, Draws.together(spend), Draws.together(profit) if profit else None, 1)
    notes = list(experiment.notes)
    if alone := [quoted(each.name) for each in found.values() if not each.lift]:
        text = f"The overall result leaves out {listing(alone)}, where one of the two groups is empty."
        notes.append(Note("one_sided", text, warning=True))
    if before.any():
        notes += _balance_notes(redrawn("spent_before", before[:, :0]))
    return Trial(
        overall=overall,
        segments=[] if list(strata) == [0] else list(found.values()),
        start=experiment.start,
        end=experiment.end,
        is_adjusted=bool(before.any()),
        notes=tuple(notes),
    )


def _redrawn(outcome: Floats, is_control: Mask, before: Floats, segments: dict[int, Ints]) -> list[Draws]:
    def draw(segment: int) -> Draws:
        rows = segments[segment]
        return Draws.of(outcome[rows], is_control[rows], before[rows], seed=segment)

    return list(in_parallel(draw, segments))


def _described(segment: int, members: pd.DataFrame) -> Comparison:
    contacted, control = (members.loc[members.is_control == held, ["spend", "purchases"]] for held in (False, True))
    return Comparison(
        segment=segment,
        name=members.segment_name.iloc[0],
        contacted=len(contacted),
        control=len(control),
        contacted_bought=float((contacted.purchases > 0).mean()),
        control_bought=float((control.purchases > 0).mean()),
        contacted_spend=float(contacted.spend.mean()),
        control_spend=float(control.spend.mean()),
        purchases=float(contacted.purchases.mean()),
    )


def _with_lifts(group: Comparison, spend: Draws, profit: Draws | None, comparisons: int) -> Comparison:
    """By Bonferroni's rule, so that several segments are not several chances of a false alarm."""
    false_alarms = _FALSE_ALARMS / comparisons
    return replace(group, lift=spend.lift(false_alarms), profit=profit.lift(false_alarms, spend) if profit else None)


def _in_all(segments: list[Comparison]) -> Comparison:
    """Segments may hold back different shares, so both groups are weighed by the contacted."""
    sizes = [each.contacted for each in segments]
    figures = ("contacted_bought", "control_bought", "contacted_spend", "control_spend", "purchases")
    means = [float(np.average([getattr(each, name) for each in segments], weights=sizes)) for name in figures]
    return Comparison(None, "All", sum(sizes), sum(each.control for each in segments), *means)  # type: ignore[arg-type]


def _balance_notes(earlier_spend: list[Draws]) -> list[Note]:
    gap = Draws.together(earlier_spend).lift(0.01)
    if gap.verdict == "too small to tell":
        return []
    text = (
        f"The groups already differed: before the campaign, the contacted had spent {amount(abs(gap.lift))} "
        f"{'more' if gap.lift > 0 else 'less'} each. Unless the control group was drawn at random, the "
        "result cannot be trusted. If it was held back from earlier campaigns too, say since when."
    )
    return [Note("unbalanced", text, warning=True)]
