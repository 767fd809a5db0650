"""Why accounts lose money: the discount level or the products behind it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.data.baskets import Basket
from segmentation.data.customers import Customers
from segmentation.data.purchases import discounted_lines
from segmentation.presentation.section import Action
from segmentation.products.losses import Loss, discount_loss, product_loss, product_profits
from segmentation.recipe import Recipe
from segmentation.schema.discounts import evident_discount_as
from segmentation.schema.line_columns import GOODS
from segmentation.study.study import Study, remembered
from segmentation.types import Floats
from segmentation.wording import compact, exact, listing, quoted, short_name

_MOST_BARS = 8
_LEAST_BESIDE_THE_FIRST = 0.15


@dataclass(frozen=True)
class Cause:
    """`about` names the lines that lose money. `profits` is the evidence: the profit of each discount or product."""

    about: str
    remedy: str
    loss: Loss
    evidence: str
    profits: pd.Series
    customers: Customers

    def headline(self) -> str:
        return f"{self.about} lose {self.customers.money(self.loss.amount, compact)}"

    def rescue(self) -> str:
        losing, rescued = int((self.customers.frame[self.customers.profit] < 0).sum()), self.loss.rescued
        which = (
            "every loss-making account" if rescued == losing else f"{rescued:,} of the {losing:,} loss-making accounts"
        )
        return f"Without those lines, {which} would earn money." if rescued else ""

    def sentence(self) -> str:
        return f"{self.headline()}. {self.rescue()}".strip()

    def action(self) -> Action:
        lost = self.customers.money(self.loss.amount, compact)
        return Action(self.about, f"{self.remedy}: they have lost {lost}. {self.rescue()}".strip())


@remembered("Looking for what loses money", lambda study, recipe: [recipe.reading, recipe.wording], keep=2)
def causes(study: Study, recipe: Recipe) -> list[Cause]:
    """The larger loss comes first. It is empty where no cause stands out."""
    customers, baskets = study.labelled(recipe), study.data.baskets(recipe.reading).values()
    if customers.plan.roles.kind != "orders" or not customers.profit:
        return []
    profits = customers.frame[customers.profit].to_numpy(float)
    discounts = (_discount(study, recipe, each.column, profits) for each in baskets if each.subject == "discount")
    goods = (_goods(each, customers, profits) for each in baskets if each.subject in GOODS)
    best = [max(filter(None, kind), key=_weight, default=None) for kind in (discounts, goods)]
    found = sorted(filter(None, best), key=lambda cause: -cause.loss.amount)
    # Deep discounts also push some products just below zero, which is no second cause.
    return [cause for cause in found if cause.loss.amount >= _LEAST_BESIDE_THE_FIRST * found[0].loss.amount]


def _weight(cause: Cause) -> tuple[int, float]:
    return cause.loss.rescued, cause.loss.amount


def _discount(study: Study, recipe: Recipe, column: str, profits: Floats) -> Cause | None:
    """A discount that could be money or a percentage is spoken of as the file writes it."""
    customers, log = study.labelled(recipe), study.data.order_log(recipe.reading)
    lines = discounted_lines(log.lines(), customers, column)
    unit = log.plan.discount_as if column == log.plan.roles.discount else None
    unit = unit or evident_discount_as(study.data.table(recipe.reading), column, lines.discount.to_numpy())
    unit = unit or ("fraction" if lines.discount.max() <= 1 else None)
    if unit == "amount":
        if log.plan.shares_totals:  # The money off is then the order's too, and tells no line's rate.
            return None
        full_price = lines.spend.abs() + lines.discount
        lines["discount"] = (100 * lines.discount / full_price).round().where(lines.spend != 0, 0)
    elif unit == "fraction":
        lines["discount"] = (100 * lines.discount).round(6)
    if not (found := discount_loss(lines, profits)):
        return None
    (level, loss), sign = found, "%" if unit else ""
    about = f"Lines discounted over {exact(level)}%" if unit else f"Lines with {quoted(column)} over {exact(level)}"
    evidence = _by_level(lines[~np.isnan(profits[lines.customer])], level, sign)
    return Cause(
        about if level else "Discounted lines", "Stop these discounts", loss, "Profit by discount", evidence, customers
    )


def _by_level(lines: pd.DataFrame, level: float, sign: str) -> pd.Series:
    """Profit in a few bands of discount, one of which ends at the `level`."""
    levels = np.unique(lines.discount)
    some = np.quantile(levels, np.linspace(0, 1, _MOST_BARS - 1), method="nearest")
    band = np.searchsorted(np.unique([*some, level]), lines.discount)
    bands = lines.groupby(band).agg(low=("discount", "min"), high=("discount", "max"), profit=("profit", "sum"))
    names = [" to ".join(dict.fromkeys(map(exact, ends))) + sign for ends in zip(bands.low, bands.high)]
    return bands.profit.set_axis(names)


def _goods(basket: Basket, customers: Customers, profits: Floats) -> Cause | None:
    if not (found := product_loss(basket, profits)):
        return None
    names, loss = found
    losing = product_profits(basket, profits).head(_MOST_BARS)
    losing = losing.set_axis([short_name(basket.values[place]) for place in losing.index])
    label = customers.label(basket.column)
    which = listing(quoted(short_name(name), 40) for name in names)
    about = f"Sales of {which}" if len(which) <= 90 else f"The worst {len(names)} by {quoted(label)}"
    return Cause(about, "Reprice or drop them", loss, f"{label}: the largest losses", losing, customers)
