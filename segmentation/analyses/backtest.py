"""Segment as of some days ago, knowing nothing later, and look at what followed."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentation.clustering.rfm import fit_grid
from segmentation.errors import SegmentationError
from segmentation.evaluate.gains import Gains
from segmentation.model.scoring import place
from segmentation.model.segmentation import Segmentation
from segmentation.outlook.outlook import FEWEST_BUYERS
from segmentation.presentation.charts import (
    BLUE,
    GREY,
    LEGEND_ABOVE,
    ORANGE,
    Chart,
    bars,
    figure,
    titled,
)
from segmentation.presentation.section import Block, Section, Sheet, in_words, records
from segmentation.presentation.slides import Bars, Slide
from segmentation.recipe import NUMBERED, Recipe
from segmentation.study.study import Study, remembered
from segmentation.types import Floats, Ints
from segmentation.wording import count, day, listing, percent, quoted, with_sign

_Z = 1.96


@dataclass(frozen=True)
class Backtest:
    """`segmentation` was made from earlier orders alone, and gives the verdict.

    `shown` is whose figures are listed: the same or, beside today's segments, those as they stood at the cut.
    """

    segmentation: Segmentation
    shown: Segmentation
    recipe: Recipe
    cut: dt.date
    days: int
    later_orders: Ints
    later_spend: Floats

    @cached_property
    def _known(self) -> Floats:
        return _known(self.segmentation)

    @property
    def predicts(self) -> bool:
        """Whether the Gini is beyond what groups drawn by lot reach once in a hundred times."""
        spend = self.later_spend[self.segmentation.placed.rows]
        return bool(self.gains.gini > 2.33 * spend.std() / abs(spend.mean() or 1) / np.sqrt(3 * len(spend)))

    def looks(self) -> tuple[list[str], list[str]]:
        """The titles and colours of the table's rows."""
        segments = [self.shown.model.segments[number - 1] for number in self.table.segment]
        return [segment.title for segment in segments], [segment.colour for segment in segments]

    def method(self) -> str:
        if self.shown is self.segmentation:
            return f"The segments were made from the orders up to {day(self.cut)}."
        return f"Customers were placed in today's segments by their orders up to {day(self.cut)}."

    @cached_property
    def gains(self) -> Gains:
        placed = self.segmentation.placed
        return Gains.of(placed.labels[placed.rows], self.later_spend[placed.rows], self._known)

    @cached_property
    def grid_gains(self) -> Gains:
        placed = self.segmentation.placed
        values = placed.customers.frame[list(placed.customers.rfm.columns())].to_numpy(float)[placed.rows]
        return Gains.of(fit_grid(values).place(values), self.later_spend[placed.rows], self._known)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Per segment, with 95 % intervals: Wilson's for the rate, the normal one for the mean."""
        placed = self.shown.placed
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
                "name": pd.Series(self.shown.model.names).reindex(n.index),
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
        if not self.predicts:
            return (
                f"The segments of {day(self.cut)} foretold the next {count(self.days, 'day')} of spending no better "
                "than chance. Use them to describe customers, not to predict."
            )
        placed = self.shown.placed
        promise = pd.Series(_known(self.shown)).groupby(placed.labels[placed.rows]).mean()
        table = self.table.iloc[np.argsort(-promise.to_numpy(), kind="stable")]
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
        if not self.predicts:
            return f"Their Gini of {ours:z.2f} is within the reach of chance. The ten-group RFM grid had {grid:z.2f}."
        how = "about as well as" if abs(ours - grid) < 0.01 else "better than" if ours > grid else "less well than"
        return (
            f"Segments made from earlier orders alone sorted later revenue {how} the ten-group RFM grid "
            f"(Gini {ours:.2f} against {grid:.2f})."
        )


def _known(segmentation: Segmentation) -> Floats:
    """What ranked the placed customers at the cut."""
    column = "expected_spend" if segmentation.model.outlook else "monetary"
    return segmentation.customers.frame[column].to_numpy()[segmentation.placed.rows]


def usual_days(study: Study, recipe: Recipe) -> int:
    return max(1, min(90, (study.customers(recipe.reading).history_days or 0) // 2))


def backtest(study: Study, recipe: Recipe, days: int) -> Backtest:
    log, end = study.data.order_log(recipe.reading), study.customers(recipe.reading).as_of
    assert end
    if not log.plan.roles.money:
        raise SegmentationError(
            "A backtest compares later spend, and this log has no amounts.", "Name the amount's column.", "amount"
        )
    history = (end - max(log.first_day, recipe.reading.since or log.first_day)).days
    if not 0 < days <= history // 2:
        raise SegmentationError(
            f"There is too little history to look back {count(days, 'day')}: "
            f"the orders in use cover {count(history, 'day')}.",
            (
                f"Look back 1 to {history // 2} days, so that as much lies before the cut as "
                "after it, or use a longer export."
            )
            if history > 1
            else "Use a longer export.",
        )
    cut = end - dt.timedelta(days)
    # Merges and a saved model's K were chosen with later knowledge.
    k = None if study.uses_saved(recipe) else recipe.shaping.k
    since = recipe.reading.since or study.customers(recipe.reading).plan.window_start(cut)
    past = recipe.without("merge", "merge_rules", "backtest_days", "moved_from")
    past = past.changed(as_of=cut, since=since, k=k, refit=True, horizon=min(days, 3650))
    test = _tested(study, past.without(*NUMBERED), days)
    named = replace(test.segmentation, model=test.segmentation.model.renamed(past.naming.names))
    return replace(test, segmentation=named, shown=named, recipe=past)


@remembered("Comparing with today's segments", Study.named_key, keep=2)
def beside_today(study: Study, recipe: Recipe, days: int) -> Backtest:
    """So that a name, a number and a colour mean what they do on every other page."""
    test, today = backtest(study, recipe.without("names", "advice", "target"), days), study.segmentation(recipe).model
    customers = study.labelled(test.recipe)
    placed = place(today, customers, study.basket_for(today, test.recipe.reading, customers))
    return replace(test, shown=Segmentation(placed, today))


@remembered("Segmenting the past", lambda study, past: (*study.fitting_key(past), past.shaping, past.wording), keep=2)
def _tested(study: Study, past: Recipe, days: int) -> Backtest:
    then = study.customers(past.reading)
    cut = then.as_of
    assert cut
    if (buyers := int((~then.no_purchase).sum())) < FEWEST_BUYERS:
        raise SegmentationError(
            f"There is too little history: only {count(buyers, 'customer')} had bought by {day(cut)}.",
            "Look back fewer days, or use a longer export.",
        )
    outcomes = study.data.order_log(past.reading).outcomes(cut + dt.timedelta(1), cut + dt.timedelta(days))
    later = outcomes.loc[then.frame.customer_id]
    if not later.spend[~then.no_purchase].sum() > 0:
        raise SegmentationError(f"No existing customer spent anything after {day(cut)}.", "Look back more days.")
    fitted = study.fitted(past, afresh=True)
    return Backtest(fitted, fitted, past, cut, days, later.orders.to_numpy(), later.spend.to_numpy())


@dataclass(frozen=True)
class BacktestSection(Section):
    test: Backtest
    adds_columns: bool = False
    topic = "backtest"

    @property
    def title(self) -> str:
        return "Do the segments predict anything?"

    def columns(self) -> pd.DataFrame | None:
        later = {"later_orders": self.test.later_orders, "later_spend": self.test.later_spend}
        return pd.DataFrame(later) if self.adds_columns else None

    def findings(self) -> list[str]:
        return [self.test.sentence()]

    def printed(self) -> list[str]:
        return [self.test.sentence(), self.test.verdict()]

    def summary(self) -> dict[str, Any]:
        test = self.test
        figures = {
            "days": test.days,
            "predicts": test.predicts,
            "sentence": test.sentence(),
            "gini": test.gains.gini,
            "grid_gini": test.grid_gains.gini,
            "variance_explained": test.gains.variance_explained,
            "grid_variance_explained": test.grid_gains.variance_explained,
            "segments": records(test.table),
        }
        return {"backtest": figures}

    def blocks(self) -> list[Block]:
        return [f"{self.test.sentence()} {self.test.method()}", *self.charts()]

    def charts(self) -> list[Block]:
        return [_later_outcomes(self.test), _gains(self.test)]

    def sheets(self) -> list[Sheet]:
        table = in_words(self.test.table.drop(columns="segment")).rename(columns={"Name": "Segment"})
        table["Segment"] = self.test.looks()[0]
        shares = [name for name in table if name.startswith(("Repurchase", "Revenue"))]
        scope = f"Segments as of {day(self.test.cut)}, and what they did in the {count(self.test.days, 'day')} after."
        return [Sheet("Backtest", table, shares, intro=["Backtest", self.test.sentence(), scope])]

    def slides(self) -> list[Slide]:
        test, table = self.test, self.test.table
        names, colours = test.looks()
        charts = [
            Bars("Bought again", names, table.repurchase_rate.tolist(), "0%", colours),
            Bars(
                with_sign("Later spend per customer", test.segmentation.customers.currency_sign),
                names,
                table.spend_per_customer.tolist(),
                "#,##0",
                colours,
            ),
        ]
        return [Slide(test.sentence(), charts, notes=[test.method()])]


def section(study: Study, recipe: Recipe) -> Section | None:
    days = recipe.reviewing.backtest_days
    if not days and recipe.exporting.asks_for("backtest"):
        days = usual_days(study, recipe)
    return BacktestSection(beside_today(study, recipe, days)) if days else None


def _later_outcomes(test: Backtest) -> list[Chart]:
    table, charts = test.table, []
    names, colours = test.looks()
    for title, column, stem, say in (
        ("Bought again", "repurchase_rate", "repurchase", percent),
        ("Later spend per customer", "spend_per_customer", "spend", test.segmentation.customers.money),
    ):
        values = table[column]
        errors = {
            "type": "data",
            "array": (table[f"{stem}_high"] - values).fillna(0).tolist(),
            "arrayminus": (values - table[f"{stem}_low"]).fillna(0).tolist(),
            "color": GREY,
            "thickness": 1.5,
        }
        caption = (
            f"From {say(values.min())} to {say(values.max())} within "
            f"{count(test.days, 'day')}. Whiskers are 95% intervals."
        )
        charts.append(
            Chart(
                title, caption, bars(names, values.tolist(), [say(value) for value in values], colours, error_x=errors)
            )
        )
    return charts


def _gains(test: Backtest) -> Chart:
    hover = "%{x:.0%} of customers, %{y:.0%} of revenue"
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": curve.customers.tolist(),
            "y": curve.revenue.tolist(),
            "line": {"color": colour},
            "hovertemplate": hover,
        }
        for name, curve, colour in (("Segments made then", test.gains, BLUE), ("RFM grid", test.grid_gains, ORANGE))
    ]
    chance = {
        "type": "scatter",
        "mode": "lines",
        "name": "Chance",
        "x": [0, 1],
        "y": [0, 1],
        "line": {"color": GREY, "dash": "dot"},
        "hoverinfo": "skip",
    }
    across, up = (
        titled("Customers, best segments first", tickformat=".0%"),
        titled("Share of later revenue", tickformat=".0%"),
    )
    return Chart(
        "Gains",
        test.verdict(),
        figure([*traces, chance], 380, showlegend=True, legend=LEGEND_ABOVE, xaxis=across, yaxis=up),
    )
