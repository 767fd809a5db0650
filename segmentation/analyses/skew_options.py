"""The segments that each way of handling skew would give, and which to pick."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from segmentation.clustering.agreement import cross_table
from segmentation.clustering.kmeans import KMeans
from segmentation.clustering.method import method_of
from segmentation.evaluate.gains import Gains
from segmentation.evaluate.suggestion import STABLE, TINY
from segmentation.evaluate.sweep import Sweep
from segmentation.model.build import build, partition
from segmentation.model.segmentation import Segmentation
from segmentation.presentation.charts import GREY, Figure, bars
from segmentation.recipe import SKEWS, Recipe, Shaping, Skew
from segmentation.study.study import Study, remembered
from segmentation.types import Ints
from segmentation.wording import listing, percent, quoted

_SAME = 0.95
# In the Gini of expected spend, which is less than a redraw of the customers would move it.
_NO_REAL_LEAD = 0.02


@dataclass(frozen=True)
class SkewOutcome:
    """`gini` is how well the segments sort expected spend, where they rest on the outlook."""

    skew: Skew
    names: list[str]
    shares: list[float]
    labels: Ints
    stability: float
    gini: float | None
    colours: list[str] | None = None

    @property
    def title(self) -> str:
        return SKEWS[self.skew].removesuffix(" normal scores")

    @property
    def faults(self) -> list[str]:
        """The worst first. By outlook, a small segment of the best customers is what is wanted."""
        least = TINY if self.gini is None else TINY / 10
        found = {
            f"one segment holds {percent(max(self.shares))} of customers": self.has_giant,
            f"one segment holds only {percent(min(self.shares))}": min(self.shares) < least,
            "another draw of customers would give other segments": self.stability < STABLE,
        }
        return [fault for fault, applies in found.items() if applies]

    @property
    def has_giant(self) -> bool:
        return max(self.shares) > max(0.6, 1.7 / len(self.shares))

    def agreement(self, other: SkewOutcome) -> float:
        """The share of customers in matching segments, by the stricter of the two directions."""
        table = cross_table(self.labels, other.labels, len(self.names) + 1, len(other.names) + 1)[1:, 1:]
        return float(min(table.max(axis=axis).sum() for axis in (0, 1)) / table.sum())

    def chart(self) -> Figure:
        """Numbers and colours belong to the segments in use."""
        return bars(self.names, self.shares, list(map(percent, self.shares)), self.colours or GREY, row_height=32)


@dataclass(frozen=True)
class SkewComparison:
    """Automatic comes first."""

    outcomes: list[SkewOutcome]

    @cached_property
    def groups(self) -> list[list[SkewOutcome]]:
        """Options that give the same segments, the recommended ones first."""
        groups: list[list[SkewOutcome]] = []
        for outcome in sorted(self.outcomes, key=lambda each: each is not self.best):
            if same := next((group for group in groups if group[0].agreement(outcome) >= _SAME), None):
                same.append(outcome)
            else:
                groups.append([outcome])
        return groups

    @cached_property
    def best(self) -> SkewOutcome:
        """Of those with the fewest faults: Automatic, unless another sorts expected spend clearly better."""
        least = min((each.has_giant, len(each.faults)) for each in self.outcomes)
        sound = [each for each in self.outcomes if (each.has_giant, len(each.faults)) == least]
        best_gini = max(each.gini or 0 for each in sound)
        close = [each for each in sound if (each.gini or 0) >= best_gini - _NO_REAL_LEAD]
        return close[0] if close[0].skew == "auto" else max(close, key=lambda each: each.stability)

    def headline(self) -> str:
        if len(self.groups) == 1:
            return "Skew handling makes no difference here: every option gives the same segments"
        return f"For {len(self.best.names)} segments, pick {quoted(self.best.title)}"

    def reason(self) -> str:
        best, automatic = self.best, self.outcomes[0]
        if len(self.groups) == 1:
            return f"At least {percent(_SAME)} of customers stay together, whichever you pick."
        if best.faults:
            text = f"No option is without fault, and this one has the least: {listing(best.faults)}."
        else:
            sizes = f"{percent(min(best.shares))} to {percent(max(best.shares))}"
            text = f"Its segments hold {sizes} of customers, and another draw of customers gives much the same ones."
        if best.gini is not None:
            text += " No other such option sorts future spend clearly better."
        if best is not automatic:
            why = listing(automatic.faults) or "future spend is sorted less well"
            text += f" With {quoted(automatic.title)}, {why}."
        return text

    def verdict(self, group: list[SkewOutcome]) -> str:
        first, *same = group
        if first is self.best:
            text = "Recommended."
        elif first.faults:
            text = f"Not advised: {', and '.join(first.faults)}."
        elif (first.gini or 0) < (self.best.gini or 0) - _NO_REAL_LEAD:
            text = "Usable, but it sorts future spend less well."
        else:
            text = f"Also usable. It moves {percent(1 - first.agreement(self.best))} of customers."
        if same:
            verb = "gives" if len(same) == 1 else "give"
            text += f" {listing(quoted(each.title) for each in same)} {verb} the same result."
        return text

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "skew": each.skew,
                "recommended": each is self.best,
                "same_as": None if each is group[0] else group[0].skew,
                "smallest_share": min(each.shares),
                "largest_share": max(each.shares),
                "stability": each.stability,
                "faults": "; ".join(each.faults),
                "segments": each.names,
            }
            for group in self.groups
            for each in group
        ]
        return pd.DataFrame(rows)


def skew_in_use(recipe: Recipe) -> Skew | None:
    preparing = recipe.preparing
    return None if preparing.skews else "none" if preparing.purpose == "unusual" else preparing.skew


def compare_skews(study: Study, recipe: Recipe, k: int) -> SkewComparison:
    plain = recipe.changed(skews={}, purpose="divide", focus=study.groups_by_outlook(recipe))
    outcomes = [_outcome(study, plain.changed(skew=skew), k) for skew in get_args(Skew)]
    today = study.segmentation(recipe)
    return SkewComparison([_as_today(each, today) for each in outcomes])


def _as_today(outcome: SkewOutcome, today: Segmentation) -> SkewOutcome:
    """The very segments that are in use go by their own names, numbers and colours."""
    if not np.array_equal(outcome.labels, today.placed.labels):
        return outcome
    return replace(outcome, names=[segment.title for segment in today.model.segments], colours=today.model.colours)


@remembered("Trying each way of handling skew", lambda study, recipe: [*study.fitting_key(recipe), recipe.wording])
def _outcome(study: Study, recipe: Recipe, k: int) -> SkewOutcome:
    """Keeps little, since six sets of points would crowd the study's own out of memory."""
    features, method = study.prepare(recipe, recipe.preparing), method_of(recipe.fitting)
    sweep = Sweep((method if method.has_k else KMeans)(features, recipe.fitting))
    parts = partition(sweep.method, sweep.split(k).fit, Shaping())
    placed = build(parts, features.worded(recipe.wording), recipe.changed(use_rules=False), None).placed
    gini = None
    if features.by_outlook:
        expected = placed.customers.frame.expected_spend.fillna(0).to_numpy()[placed.rows]
        gini = Gains.of(placed.labels[placed.rows], expected, expected).gini
    segments, stability = placed.model.segments, sweep.reliability(k).stability.overall
    names, shares = [each.name for each in segments], [each.share for each in segments]
    return SkewOutcome(recipe.preparing.skew, names, shares, placed.labels, stability, gini)
