"""Valuable customers who are overdue by their own rhythm, and one customer's orders over time."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.analyses.cohorts import orders_of
from segmentation.analyses.consent import consent
from segmentation.data.columns import free_name
from segmentation.model.segmentation import Segmentation
from segmentation.outlook.outlook import usual_horizon
from segmentation.outlook.rhythm import days_overdue, knows_rhythm, usual_gaps
from segmentation.presentation.charts import BLUE, GREY, ORANGE, Chart, figure, titled
from segmentation.presentation.section import Action, Section, Sheet
from segmentation.recipe import Recipe
from segmentation.study.study import Study, remembered
from segmentation.types import Mask
from segmentation.wording import compact, count, percent, signed


@dataclass(frozen=True)
class SlippingSection(Section):
    """`listed` holds the `customers` who may be mailed, by the `rule`. It is None while consent is in doubt."""

    customers: pd.DataFrame
    listed: pd.DataFrame | None
    rule: str
    currency_sign: str

    def sentence(self) -> str:
        if self.customers.empty:
            return "No valuable customer is overdue by their own rhythm."
        verb = "is" if len(self.customers) == 1 else "are"
        text = f"{count(len(self.customers), 'valuable customer')} {verb} overdue by their own rhythm."
        if "monetary" not in self.customers:
            return text
        return f"{text} They have spent {signed(compact(self.customers.monetary.sum()), self.currency_sign)} so far."

    def findings(self) -> list[str]:
        return [self.sentence()] if len(self.customers) else []

    def actions(self) -> list[Action]:
        if self.listed is None or self.listed.empty:
            return []
        some = f"{len(self.listed):,} of them accept marketing. " if len(self.listed) < len(self.customers) else ""
        text = f"Contact them: each has been silent for over twice their usual gap. {some}".strip()
        return [Action(f"{count(len(self.customers), 'valuable customer')} overdue", text)]

    def printed(self) -> list[str]:
        is_cut = self.listed is None or len(self.listed) < len(self.customers)
        return [f"{self.sentence()} {self.rule}" if is_cut else self.sentence()]

    def sheets(self) -> list[Sheet]:
        return [Sheet("Slipping", self.listed)] if self.listed is not None and len(self.listed) else []

    def files(self) -> dict[str, pd.DataFrame]:
        return {} if self.listed is None else {"slipping.csv": self.listed}


def slipping(segmentation: Segmentation) -> Mask:
    """The upper half by spend, or else by orders, who are overdue and not yet long gone."""
    customers, outlook = segmentation.customers, segmentation.model.outlook
    frame = customers.frame
    if not knows_rhythm(frame):
        return np.zeros(len(frame), bool)
    horizon, worth = outlook.forecast.horizon_days if outlook else usual_horizon(customers), _worth(frame)
    is_valuable = worth > max(0, worth[frame.frequency > 0].median())
    is_within_reach = frame.recency_days <= np.fmax(4 * usual_gaps(frame), 2 * horizon)
    return ((days_overdue(frame) > 0) & is_valuable & is_within_reach).to_numpy()


def _worth(frame: pd.DataFrame) -> pd.Series:
    return frame.monetary if pd.api.types.is_numeric_dtype(frame.get("monetary")) else frame.frequency


@remembered(key=Study.listed_key, keep=2)
def section(study: Study, recipe: Recipe) -> SlippingSection | None:
    """The most valuable first."""
    segmentation = study.segmentation(recipe)
    frame = segmentation.customers.frame
    if not knows_rhythm(frame):
        return None
    rows = np.flatnonzero(slipping(segmentation))
    rows = rows[np.argsort(-_worth(frame).to_numpy()[rows], kind="stable")]
    figures = {"usual_gap_days": usual_gaps(frame)[rows].round(), "days_overdue": days_overdue(frame)[rows]}
    listed = segmentation.frame(rows=rows)
    listed = listed.rename(columns={name: free_name(name, [*listed, *figures]) for name in figures})
    for place, (name, values) in enumerate(figures.items(), 3):
        listed.insert(place, name, values)
    sign, found = segmentation.customers.currency_sign, consent(study, recipe)
    if question := found.question:
        return SlippingSection(listed, None, f"Their list waits for an answer: {question.problem}", sign)
    return SlippingSection(listed, *found.mailable(listed), sign)


def time_line(study: Study, recipe: Recipe, row: int) -> Chart | None:
    segmentation = study.segmentation(recipe)
    customers, outlook = segmentation.customers, segmentation.model.outlook
    if customers.plan.roles.kind != "orders" or customers.no_purchase[row]:
        return None
    customer, orders = customers.frame.iloc[[row]], orders_of(study, recipe)
    orders = orders[(orders.customer_id == customer.customer_id.iloc[0]) & (orders.net != 0)]
    orders = orders[orders.order_day.dt.date >= (customers.period[1] or dt.date.min)]
    gap, overdue, refunds = usual_gaps(customer)[0], days_overdue(customer)[0], orders[orders.net < 0]
    parts = [f"{count(orders.copies[orders.net > 0].sum(), 'order')}."]
    if len(refunds) and customers.has_money:
        parts.append(
            f"Refunds, shown below zero, took back {customers.money(-refunds.net.sum())} and leave "
            f"{customers.money(orders.net.sum())}."
        )
    if gap > 0:
        late = f", and now {count(overdue, 'day')} overdue" if overdue else ""
        parts.append(f"Usually {count(round(gap), 'day')} apart{late}.")
    if outlook:
        horizon = count(outlook.forecast.horizon_days, "day")
        parts.append(f"The chance to buy in the next {horizon} is {percent(customer.chance_to_buy.iloc[0])}.")
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": orders.order_day.dt.strftime("%Y-%m-%d").tolist(),
        "y": orders.net.tolist(),
        "marker": {"color": np.where(orders.net > 0, BLUE, ORANGE).tolist(), "size": 9},
        "hovertemplate": "%{x|%e %b %Y}: %{y:,.2f}<extra></extra>",
    }
    end = str(customers.as_of)
    today = {"type": "line", "x0": end, "x1": end, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY}}
    up = titled("Order value", rangemode="tozero") if customers.has_money else {"visible": False}
    return Chart(
        "Their orders", " ".join(parts), figure([trace], 220, shapes=[today], xaxis={"type": "date"}, yaxis=up)
    )
