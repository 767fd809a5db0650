"""Segment as of some days ago, knowing nothing later, and look at what followed."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.customers.query import RFM
from segmentation.errors import SegmentationError
from segmentation.methods.grid import Grid
from segmentation.model.segmentation import Segmentation
from segmentation.recipe import Recipe
from segmentation.study import Study
from segmentation.types import Floats, Ints
from segmentation.wording import count, day, listing, percent, quoted

_Z = 1.96
_FEWEST_BUYERS = 30


@dataclass(frozen=True)
class Gains:
    """Running shares of customers and of later revenue, over groups taken from best to worst per head."""

    groups: Ints
    customers: Floats
    revenue: Floats
    variance_explained: float

    @classmethod
    def of(cls, groups: Ints, spend: Floats) -> "Gains":
        parts = pd.Series(spend).groupby(groups).agg(["size", "sum", "mean"]).sort_values("mean", ascending=False)
        customers, revenue = (np.r_[0, parts[name].cumsum() / parts[name].sum()] for name in ("size", "sum"))
        between = np.average(np.square(parts["mean"] - spend.mean()), weights=parts["size"])
        return cls(parts.index.to_numpy(), customers, revenue, float(between / (spend.var() or 1)))

    @property
    def gini(self) -> float:
        return float(2 * np.trapezoid(self.revenue, self.customers) - 1)


@dataclass(frozen=True)
class Backtest:
    segmentation: Segmentation
    recipe: Recipe
    cut: dt.date
    days: int
    later_orders: Ints
    later_spend: Floats

    @cached_property
    def gains(self) -> Gains:
        placed = self.segmentation.placed
        return Gains.of(placed.labels[placed.rows], self.later_spend[placed.rows])

    @cached_property
    def grid_gains(self) -> Gains:
        placed = self.segmentation.placed
        values = placed.customers.frame[list(RFM)].to_numpy(float)[placed.rows]
        return Gains.of(Grid.fit(values).place(values), self.later_spend[placed.rows])

    @cached_property
    def table(self) -> pd.DataFrame:
        """Per segment, with 95 % intervals: Wilson's for the rate, the normal one for the mean."""
        placed = self.segmentation.placed
        later = (
            pd.DataFrame({"bought": self.later_orders > 0, "spend": self.later_spend})
            .iloc[placed.rows]
            .groupby(placed.labels[placed.rows])
        )
        n, rate, mean = later.size(), later.bought.mean(), later.spend.mean()
        middle, shrink = rate + _Z**2 / (2 * n), 1 + _Z**2 / n
        reach, error = _Z * np.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2)), _Z * later.spend.sem()
        table = pd.DataFrame(
            {
                "name": pd.Series(self.segmentation.model.names).reindex(n.index),
                "customers": n,
                "repurchase_rate": rate,
                "repurchase_low": (middle - reach) / shrink,
                "repurchase_high": (middle + reach) / shrink,
                "spend_per_customer": mean,
                "spend_low": mean - error,
                "spend_high": mean + error,
                "revenue_share": later.spend.sum() / later.spend.sum().sum(),
            }
        )
        return table.rename_axis("segment").reset_index()

    def sentence(self) -> str:
        """About the segments that ranked highest at the time, not those that turned out best."""
        table = self.table
        top = table.head(max(1, int((table.customers.cumsum() <= 0.25 * table.customers.sum()).sum())))
        who = listing(map(quoted, top.name)) if len(top) < 3 else f"The top {len(top)} segments"
        bought = np.average(top.repurchase_rate, weights=top.customers)
        rest = table.iloc[len(top) :]
        others = (
            f", against {percent(np.average(rest.repurchase_rate, weights=rest.customers))} of the rest"
            if len(rest)
            else ""
        )
        return (
            f"{who}, {percent(top.customers.sum() / table.customers.sum())} of customers on {day(self.cut)}, brought "
            f"{percent(top.revenue_share.sum())} of what existing customers spent in the "
            f"next {count(self.days, 'day')}; "
            f"{percent(bought)} of them bought again{others}."
        )

    def verdict(self) -> str:
        ours, grid = self.gains.gini, self.grid_gains.gini
        how = "about as well as" if abs(ours - grid) < 0.01 else "better than" if ours > grid else "less well than"
        return f"These segments sorted later revenue {how} the ten-group RFM grid (Gini {ours:.2f} against {grid:.2f})."


def backtest(study: Study, recipe: Recipe, days: int) -> Backtest:
    ledger, end = study.ledger(recipe.reading), study.customers(recipe.reading).as_of
    assert end
    history = (end - ledger.days.index[0]).days
    if not 0 < days <= history // 2:
        raise SegmentationError(
            f"There is too little history to look back {count(days, 'day')}: the file covers {count(history, 'day')}.",
            (
                f"Look back 1 to {history // 2} days, so that as much lies before the cut as "
                "after it, or use a longer export."
            )
            if history > 1
            else "Use a longer export.",
        )
    cut = end - dt.timedelta(days)
    # Merges, names and a saved model's K were all chosen with later knowledge.
    k = None if study.uses_saved(recipe) else recipe.shaping.k
    since = study.customers(recipe.reading).plan.window_start(cut)
    past = recipe.changed(as_of=cut, since=since, k=k, merge=(), names={}, refit=True)

    def run() -> Backtest:
        then = study.customers(past.reading)
        if (buyers := int((~then.no_purchase).sum())) < _FEWEST_BUYERS:
            raise SegmentationError(
                f"There is too little history: only {count(buyers, 'customer')} had bought by {day(cut)}.",
                "Look back fewer days, or use a longer export.",
            )
        ids = then.frame.customer_id
        now = ledger.customers(end, since or dt.date.min).frame.set_index("customer_id").monetary[ids].to_numpy()
        later = ledger.customers(end, cut + dt.timedelta(1)).frame.set_index("customer_id").frequency[ids].to_numpy()
        spend = (now - then.frame.monetary.to_numpy()).round(6)
        if not spend[~then.no_purchase].sum() > 0:
            raise SegmentationError(f"No existing customer spent anything after {day(cut)}.", "Look back more days.")
        return Backtest(study.fitted(past, afresh=True), past, cut, days, later, spend)

    return study.remember(
        "backtest", [past.reading, past.preparing, past.fitting, past.shaping, days], run, "Segmenting the past"
    )
