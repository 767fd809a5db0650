"""Which K to suggest, and how far to trust it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from segmentation.clustering.rfm import fit_grid
from segmentation.data.columns import HISTORY
from segmentation.evaluate.gains import Gains
from segmentation.evaluate.silhouette import is_exact
from segmentation.evaluate.sweep import Reliability, Sweep
from segmentation.explain.habit_names import are_plain, habit_names
from segmentation.explain.habits import Habits
from segmentation.outlook.rhythm import purchase_days
from segmentation.types import Floats
from segmentation.wording import percent

Verdict = Literal["natural clusters", "a reproducible split", "unstable"]
STABLE = 0.7
TINY = 0.03
_NEARLY_ALL = 0.9
_SAMPLE = 6_000
VERDICT_MEANINGS: dict[Verdict, str] = {
    "natural clusters": (
        "These groups really exist: there are clear gaps between them, and resampling finds them again."
    ),
    "a reproducible split": (
        "There are no clear gaps between these groups, as in most customer data. "
        "They are a useful way to divide customers, and resampling gives nearly the same ones."
    ),
    "unstable": "Resampling gives noticeably different groups, so treat these as one of several possible divisions.",
}


@dataclass(frozen=True)
class Suggestion:
    table: pd.DataFrame
    total_inertia: float
    elbow: int | None
    k: int
    reason: str
    verdicts: dict[int, Verdict]
    silhouette_is_exact: bool


def suggest_k(sweep: Sweep) -> Suggestion:
    table = sweep.table(stability=True)
    # Judged together, real gaps could carry a false one. So that counts only where the separation is best, too.
    best = table.k[table.silhouette.idxmax()]
    verdicts = {k: verdict(sweep.reliability(k), is_best=k == best) for k in sweep.ks}
    natural = [k for k in sweep.ks if verdicts[k] == "natural clusters"]
    elbow = find_elbow(np.r_[sweep.total_inertia, table.inertia])
    if sweep.features.looks_for_unusual:
        k, reason = _for_extremes(table.set_index("k"))
    elif sweep.features.by_outlook:
        k, reason = _for_the_outlook(sweep)
    elif natural:
        k = max(natural)
        reason = (
            f"The customers fall into {k} groups with clear gaps between them, and resampling finds the same {k} again."
        )
    else:
        k, reason = _for_a_split(table.set_index("k"), sweep, elbow)
    return Suggestion(table, sweep.total_inertia, elbow, k, reason, verdicts, is_exact(sweep.cloud))


def verdict(reliability: Reliability, is_best: bool) -> Verdict:
    stability = reliability.stability.overall
    has_gaps = reliability.gaps == "each" or (reliability.gaps == "together" and is_best)
    if has_gaps and stability >= 0.85:
        return "natural clusters"
    return "a reproducible split" if stability >= STABLE else "unstable"


def find_elbow(inertia: Floats) -> int | None:
    """Shapeless data gives a straight line on log-log axes, so a bend there is real. `inertia` starts at K = 1."""
    if len(inertia) < 4:
        return None
    ks = np.arange(1.0, len(inertia) + 1)

    def sag(x: Floats, y: Floats) -> Floats:
        return np.interp(x, x[[0, -1]], y[[0, -1]]) - y

    log_ks, log_inertia = np.log(ks), np.log(np.maximum(inertia, inertia[0] * 1e-6))
    bend = sag(log_ks, log_inertia)
    if bend.max() > 0.25:
        return int(bend.argmax()) + 1
    if bend.max() > 0.03:  # A gentle bend is marked where the eye finds it on the ordinary chart.
        return int(sag(ks, inertia).argmax()) + 1
    # Groups that lie around a middle one gain little from the first two cuts, which hides their bend.
    later = sag(log_ks[2:], log_inertia[2:])
    return int(later.argmax()) + 3 if later.max() > 0.14 else None


def _for_the_outlook(sweep: Sweep) -> tuple[int, str]:
    """The lead is in sorting expected spend, over the RFM grid. That needs nothing but the customers' own columns."""
    features, rows = sweep.features, sweep.cloud.even_rows(_SAMPLE)
    at, frame = np.flatnonzero(features.grouped)[rows], features.customers.frame
    expected, rfm = (
        frame.expected_spend.fillna(0).to_numpy()[at],
        frame.iloc[at].assign(frequency=purchase_days)[list(HISTORY[:3])].fillna(0).to_numpy(float),
    )
    labels = {k: sweep.split(k).fit.placement.place(sweep.cloud.points[rows]) for k in sweep.ks if k <= _most(sweep)}
    ginis = {k: Gains.of(groups, expected, expected).gini for k, groups in labels.items()}
    grid, best = Gains.of(fit_grid(rfm).place(rfm), expected, expected).gini, max(ginis.values())
    enough = best - (1 - _NEARLY_ALL) * abs(best - grid)
    named = _nameable(sweep, list(labels))
    if k := next((k for k in named if ginis[k] >= enough), None):
        why = f"are the fewest that sort expected spend nearly as well as any up to {max(labels)}"
    else:
        k, why = max(named, key=ginis.__getitem__), "sort expected spend best, of those that can each be named"
    return k, f"{k} segments {why} (Gini {ginis[k]:.2f}; the RFM grid has {grid:.2f})."


def _nameable(sweep: Sweep, ks: list[int]) -> list[int]:
    """Those at which every segment gets a name of its own, if there are any."""
    if not sweep.features.are_habits:
        return ks
    rows = sweep.cloud.even_rows(_SAMPLE)
    habits = Habits.of(sweep.features.customers, np.flatnonzero(sweep.features.grouped)[rows])
    worth = np.nan_to_num(habits.figures["spend" if "spend" in habits.figures else "orders"])

    def can_be_named(k: int) -> bool:
        labels = sweep.split(k).fit.placement.place(sweep.cloud.points[rows])
        by_worth = np.argsort(-np.bincount(labels, worth, k) / np.maximum(np.bincount(labels, None, k), 1))
        return are_plain(habit_names(habits, labels, by_worth[np.isin(by_worth, labels)].tolist(), {}))

    return [k for k in ks if can_be_named(k)] or ks


def _most(sweep: Sweep) -> int:
    """A segment of two or three customers is an anecdote, and a VIP tier takes one of the eight places."""
    return min(7 if sweep.features.vip else 8, max(2, len(sweep.cloud) // 3))


def _for_a_split(table: pd.DataFrame, sweep: Sweep, elbow: int | None) -> tuple[int, str]:
    most = _most(sweep)
    usual = table.loc[min(4, most, table.index.max()) : most]
    candidates = _preferring(usual, usual.smallest_share >= TINY)
    candidates = _preferring(candidates, candidates.stability >= STABLE)
    named = candidates.loc[_nameable(sweep, list(candidates.index))]
    is_cut_for_names, candidates = len(named) < len(candidates), _preferring(named, named.purity >= 0.87)
    merit = candidates.stability + candidates.silhouette + candidates.purity / 2 + 0.03 * (candidates.index == elbow)
    k, why = int(merit.idxmax()), "best balances stability, separation and simple rules"
    why += ", among those that can each be named" if is_cut_for_names else ""
    row = table.loc[k]
    span = f"of {usual.index.min()} to {usual.index.max()} segments, {k}" if len(usual) > 1 else f"{k} segments"
    why = why if len(usual) > 1 else "is as many as so few customers support"
    return k, (
        f"The customers form no natural clusters; {span} {why} "
        f"(stability {row.stability:.2f}, smallest segment {percent(row.smallest_share)})."
    )


def _preferring(table: pd.DataFrame, wanted: pd.Series) -> pd.DataFrame:
    return table[wanted] if wanted.any() else table


def _for_extremes(table: pd.DataFrame) -> tuple[int, str]:
    usual = table.loc[min(4, table.index.max()) : 8]
    k = int(usual.silhouette.idxmax())
    return (
        k,
        f"With {k} groups the extremes stand apart most clearly; the smallest holds "
        f"{percent(usual.smallest_share[k])} of customers.",
    )
