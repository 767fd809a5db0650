"""Customers by the month of their first purchase, and how long a second one takes."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentation.errors import SegmentationError
from segmentation.presentation.charts import BLUE, Chart, figure, heat_map, titled
from segmentation.presentation.section import Block, Section, Sheet, in_words
from segmentation.presentation.slides import Rows, Slide
from segmentation.recipe import Recipe
from segmentation.study.study import Study, remembered
from segmentation.types import Floats, Ints
from segmentation.wording import count, day, listing, percent

_MOST_SHOWN, _MONTHS_ON_SLIDE = 13, 6
_FIRST_COHORT = " The first cohort includes anyone who bought before the file begins."
# With fewer still waiting, one customer moves the curve too much.
_FEWEST_WAITING = 20


@remembered("Listing the orders", lambda study, recipe: [recipe.reading], keep=1)
def orders_of(study: Study, recipe: Recipe) -> pd.DataFrame:
    """Purchases and refunds up to the as-of date, by customer and day. Those before a date window are there too."""
    return study.data.order_log(recipe.reading).orders(study.customers(recipe.reading).period[0])


@dataclass(frozen=True)
class Cohorts:
    """The orders of everyone with a purchase. `who` numbers their customers and `days` counts from 1970. Both rise.

    Only the days from `since` are reported, though a first purchase may lie before it.
    """

    who: Ints
    days: Ints
    net: Floats
    has_money: bool
    since: dt.date
    as_of: dt.date

    @cached_property
    def _purchases(self) -> tuple[Ints, Ints]:
        return self.who[self.net > 0], self.days[self.net > 0]

    @cached_property
    def _first_days(self) -> Ints:
        who, days = self._purchases
        return days[np.diff(who, prepend=-1) > 0]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of cohorts.csv: a row for every cohort and month in the period."""
        starts, (first, last) = _months(self._first_days), _months(np.array([self.since, self.as_of], "M8[D]"))
        orders = pd.DataFrame({"who": self.who, "cohort": starts[self.who], "spend": self.net})
        # A refund of something bought before the file begins goes to the customer's first month.
        orders = orders.assign(month=np.maximum(_months(self.days) - orders.cohort, 0))[self.days >= _day(self.since)]
        bought = orders[orders.spend > 0]
        is_first = (np.diff(bought.who, prepend=-1) != 0) | (np.diff(bought.month, prepend=-1) != 0)
        buyers = bought[is_first].groupby(["cohort", "month"]).size()
        sums = orders.groupby(["cohort", "month"])[["spend"]].sum().round(2)
        sizes = pd.Series(starts).value_counts().sort_index()
        cells = [(start, month - start) for start in sizes.index for month in range(max(start, first), last + 1)]
        table = pd.DataFrame(cells, columns=["cohort", "month"])
        return table.assign(
            customers=table.cohort.map(sizes),
            buyers=buyers.reindex(cells, fill_value=0).to_numpy(),
            spend=sums.spend.reindex(cells, fill_value=0).to_numpy() + 0.0 if self.has_money else np.nan,
            partial=(table.cohort + table.month).isin(list(self._partial_months)),
            cohort=table.cohort.to_numpy().astype("M8[M]").astype(str),
        )

    @cached_property
    def _partial_months(self) -> dict[int, int]:
        """Those that the period begins or ends in the middle of, with how many of their days it holds."""
        covered = np.arange(_day(self.since), _day(self.as_of) + 1)
        months, days = np.unique(_months(covered), return_counts=True)
        lengths = np.diff(np.r_[months, months[-1] + 1].astype("M8[M]").astype("M8[D]")).astype(int)
        return dict(zip(months[days < lengths].tolist(), days[days < lengths].tolist()))

    @cached_property
    def returned(self) -> pd.Series:
        """By days since the first purchase, the share who have bought on a second day (Kaplan and Meier).

        It is of those who came within the period, and empty if nobody did.
        """
        (who, days), first_days = self._purchases, self._first_days
        waits, has_returned = _day(self.as_of) - first_days, np.zeros(len(first_days), bool)
        later = np.flatnonzero(days > first_days[who])
        seconds = later[np.diff(who[later], prepend=-1) > 0]
        waits[who[seconds]], has_returned[who[seconds]] = days[seconds] - first_days[who[seconds]], True
        if not (is_new := first_days >= _day(self.since)).any():
            return pd.Series(dtype=float)
        waiting = np.bincount(waits[is_new])[::-1].cumsum()[::-1]
        shares = 1 - np.cumprod(1 - np.bincount(waits[is_new & has_returned], minlength=len(waiting)) / waiting)
        return pd.Series(shares[: max(1, np.count_nonzero(waiting >= min(_FEWEST_WAITING, int(waiting[0]))))])

    def sentence(self) -> str:
        if (returned := self.returned).empty:
            return f"Nobody has made a first purchase since {day(self.since)}."
        days = [each for each in (30, 90, 365) if each in returned.index] or [len(returned) - 1]
        first, *more = (f"{percent(returned[each])} {{}}within {count(each, 'day')}" for each in days)
        text = ", ".join([first.format("of customers buy again "), *(each.format("") for each in more)])
        return f"{text}. Those who have not had that long yet are allowed for."

    def second_order_chart(self) -> Chart | None:
        if self.returned.empty:
            return None
        returned = self.returned.iloc[:: len(self.returned) // 800 + 1]
        trace = {
            "type": "scatter",
            "x": returned.index.tolist(),
            "y": returned.tolist(),
            "line": {"color": BLUE},
            "hovertemplate": "%{y:.0%} within %{x} days<extra></extra>",
        }
        across, up = titled("Days since the first order"), titled("Have bought again", tickformat=".0%")
        return Chart("Time to a second order", self.sentence(), figure([trace], xaxis=across, yaxis=up))

    def chart(self) -> Chart | None:
        table = self.table[self.table.month.between(1, _MOST_SHOWN - 1)]
        if table.empty:
            return None
        cells = table.assign(share=table.buyers / table.customers).set_index(["cohort", "month"])
        shares = cells.share.unstack().tail(2 * _MOST_SHOWN)
        sizes, is_partial = table.groupby("cohort").customers.first(), cells.partial.to_dict()
        texts = [
            ["" if np.isnan(share) else percent(share) + "*" * is_partial[name, month] for month, share in row.items()]
            for name, row in shares.iterrows()
        ]
        sentence = "The share who bought in each later month, by the month of their first order."
        if shares.index[0] == self.table.cohort.iloc[0]:
            sentence += _FIRST_COHORT
        starred = {_months(np.datetime64(name)) + month for (name, month), marked in is_partial.items() if marked}
        if partial := [
            f"{count(days, 'day')} of {np.datetime64(month, 'M').item():%b %Y}"
            for month, days in self._partial_months.items()
            if month in starred
        ]:
            sentence += f" A star marks a partial month: the orders cover {listing(partial)}."
        rows, columns = [f"{name} ({sizes[name]:,})" for name in shares.index], [f"+{n}" for n in shares.columns]
        return Chart(
            "Cohorts", sentence, heat_map(shares.to_numpy() / (shares.max(axis=None) or 1), texts, rows, columns)
        )


def _day(date: dt.date) -> int:
    return int(np.datetime64(date, "D").astype(int))


def _months(days: np.ndarray | np.datetime64) -> Any:
    """Counted from 1970, as the days are."""
    return days.astype("M8[D]").astype("M8[M]").astype(int)


@remembered("Following each month's new customers", lambda study, recipe: [recipe.reading], keep=1)
def cohorts(study: Study, recipe: Recipe) -> Cohorts:
    orders, customers = orders_of(study, recipe), study.customers(recipe.reading)
    who = (orders.customer_id != orders.customer_id.shift()).to_numpy().cumsum()
    has_bought = (np.bincount(who, orders.net > 0) > 0)[who]
    if not has_bought.any():
        raise SegmentationError("None of the customers has a purchase.", "Check the amount and status columns.")
    orders, (as_of, since) = orders.loc[has_bought, ["order_day", "net"]], customers.period
    days = orders.order_day.to_numpy().astype("M8[D]").astype(int)
    since = max(since or dt.date.min, study.data.order_log(recipe.reading).first_day)
    return Cohorts(
        (np.diff(who[has_bought], prepend=0) > 0).cumsum() - 1,
        days,
        orders.net.to_numpy(),
        customers.has_money,
        since,
        as_of,
    )


@dataclass(frozen=True)
class CohortsSection(Section):
    cohorts: Cohorts
    topic = "cohorts"

    @property
    def title(self) -> str:
        return "Who comes back"

    def blocks(self) -> list[Block]:
        return list(filter(None, [self.cohorts.second_order_chart(), self.cohorts.chart()]))

    def sheets(self) -> list[Sheet]:
        return [Sheet("Cohorts", in_words(self.cohorts.table))]

    def slides(self) -> list[Slide]:
        """The latest cohorts, over the whole months that followed."""
        table = self.cohorts.table
        table = table[table.month.between(1, _MONTHS_ON_SLIDE) & ~table.partial]
        if table.empty:
            return []
        shares = (table.buyers / table.customers).set_axis([table.cohort, table.month]).unstack().tail(_MOST_SHOWN - 1)
        sizes = table.groupby("cohort").customers.first()
        rows = [("First order in", "Customers", *(f"Month {month}" for month in shares.columns))]
        for cohort, row in shares.iterrows():
            cells = ("" if np.isnan(share) else percent(share) for share in row)
            rows.append((f"{np.datetime64(cohort).item():%b %Y}", f"{sizes[cohort]:,}", *cells))
        note = "The share of each month's new customers who bought in a later month."
        if shares.index[0] == self.cohorts.table.cohort.iloc[0]:
            note += _FIRST_COHORT
        widths = [1.4, *[1] * (len(rows[0]) - 1)]
        return [Slide(self.cohorts.sentence().partition(". ")[0], [Rows(rows, widths, figures_from=1)], notes=[note])]


def section(study: Study, recipe: Recipe) -> Section | None:
    return CohortsSection(cohorts(study, recipe)) if recipe.exporting.asks_for("cohorts") else None
