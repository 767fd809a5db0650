"""What a segment's card says: its size, its typical customer, outlook, profit, traits and advice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.traits import best_sellers, comparison, subject
from segmentation.data.columns import FORECASTS
from segmentation.explain.profiles import EVERYONE
from segmentation.explain.traits import Traits
from segmentation.model.model import Segment
from segmentation.model.segmentation import Segmentation
from segmentation.types import Ints, Mask
from segmentation.wording import (
    count,
    number,
    percent,
    quoted,
    short_name,
)


@dataclass(frozen=True)
class Card:
    """Shares are of all customers with a purchase, and of their spend."""

    number: int
    name: str
    colour: str
    action: str
    customers: int
    share: float
    revenue: float | None
    revenue_share: float | None
    typical: list[tuple[str, str]]
    # The share expected to buy within `horizon_days`, and what all members are expected to spend.
    horizon_days: int | None = None
    chance_to_buy: float | None = None
    expected_spend: float | None = None
    # Those whom the lists would hold. None while it is in doubt which column holds consent.
    reachable: int | None = None
    profit: float | None = None
    margin: float | None = None
    # Accounts that lose money.
    losing: int = 0
    # Each is what stands out, and how it compares.
    traits: Sequence[tuple[str, str]] = ()
    best_sellers: Sequence[tuple[str, str]] = ()

    @property
    def title(self) -> str:
        return f"{self.number}. {self.name}"


@dataclass(frozen=True)
class CardMaker:
    """`reachable` marks those whom the lists would hold. It is None while consent is in doubt."""

    segmentation: Segmentation
    traits: Traits
    reachable: Mask | None

    def cards(self) -> list[Card]:
        placed = self.segmentation.placed
        profiles, spend, (outside, outside_spend) = placed.profiles, placed.customers.rfm.monetary, placed.outside
        total = profiles.of(EVERYONE, spend)["sum"] + outside_spend if spend and placed.customers.has_money else 0
        cards = []
        for segment in self.segmentation.model.segments:
            size = int(profiles.sizes[segment.number])
            revenue = float(profiles.of(segment.number, spend)["sum"]) if spend and total > 0 else None
            cards.append(
                Card(
                    number=segment.number,
                    name=segment.name,
                    colour=segment.colour,
                    action=self._advice(segment),
                    customers=size,
                    share=size / max(1, int(profiles.sizes[EVERYONE]) + outside),
                    revenue=revenue,
                    revenue_share=None if revenue is None else revenue / total,
                    typical=self._typical(segment.number),
                    reachable=None if self._reachable is None else int(self._reachable[segment.number]),
                    traits=[
                        (subject(self.traits, t), comparison(self.traits, t)) for t in self.traits.of(segment.number)
                    ],
                    best_sellers=best_sellers(self.traits, segment.number),
                    **self._outlook(segment.number),
                    **self._profits.get(segment.number, {}),
                )
            )
        return cards

    @cached_property
    def _reachable(self) -> Ints | None:
        placed = self.segmentation.placed
        if self.reachable is None:
            return None
        return np.bincount(placed.labels[self.reachable], minlength=len(placed.model.segments) + 1)

    @cached_property
    def _profits(self) -> dict[int, dict[str, Any]]:
        """Of the customers whose profit is known, and only where that is nine in ten of the segment."""
        placed, customers = self.segmentation.placed, self.segmentation.customers
        if not customers.profit:
            return {}
        profit = customers.frame[customers.profit]
        revenue = customers.frame[customers.rfm.monetary].where(profit.notna()) if customers.has_money else np.nan
        parts = pd.DataFrame({"profit": profit, "revenue": revenue, "losing": profit < 0})
        sums = parts.groupby(placed.labels).sum(min_count=1)[profit.notna().groupby(placed.labels).mean() >= 0.9]
        return {
            int(segment): {
                "profit": round(row.profit, 4),
                "margin": row.profit / row.revenue if row.revenue > 0 else None,
                "losing": int(row.losing),
            }
            for segment, row in sums.iterrows()
        }

    def _advice(self, segment: Segment) -> str:
        """What its habits call for, with what the file shows that it buys and earns."""
        if segment.is_action_typed:
            return segment.action
        placed, earned = self.segmentation.placed, self._profits.get(segment.number, {})
        if earned.get("profit", 0) < 0:
            return "They lose money as a whole. Review their prices and discounts before any offer."
        parts = [segment.action]
        if trait := self.traits.favourite(segment.number):
            parts.append(
                f"Lead with {quoted(subject(self.traits, trait), 70)}, a larger part of their spend than of others’."
            )
        elif paying := [
            each
            for each in self.traits.best_sellers(segment.number)
            if not self.traits.loses_money(segment.number, each.column, each.value)
        ]:
            name = short_name(placed.customers.value_label(paying[0].column, paying[0].value))
            parts.append(f"Lead with a best seller of theirs, {quoted(name, 70)}.")
        if losing := earned.get("losing"):
            parts.append(f"Make no offer to the {count(losing, 'loss-making account')}.")
        return " ".join(filter(None, parts))

    def _outlook(self, segment: int) -> dict[str, Any]:
        outlook, placed = self.segmentation.model.outlook, self.segmentation.placed
        if not outlook:
            return {}
        chances, spend = (placed.forecast_sums[name][segment] for name in FORECASTS)
        return {
            "horizon_days": outlook.forecast.horizon_days,
            "chance_to_buy": float(chances / max(1, placed.profiles.sizes[segment])),
            "expected_spend": round(float(spend), 2),
        }

    def _typical(self, segment: int) -> list[tuple[str, str]]:
        """Medians: days, orders and money where there are such, and otherwise the three most telling features."""
        placed = self.segmentation.placed
        if not placed.profiles.sizes[segment]:
            return []
        if placed.customers.has_rfm and (placed.model.mix or {*placed.model.columns} & {*placed.model.rfm.columns()}):
            days, orders, spend = (
                placed.profiles.of(segment, name)["median"] for name in placed.customers.rfm.columns()
            )
            return [
                ("Last order", f"{count(np.round(days), 'day')} ago"),
                ("Orders", number(orders)),
                ("Total spend", placed.customers.money(spend)),
            ]
        profile = placed.profiles.table.loc[segment]
        categories = {each.key for each in placed.model.rule_inputs if each.category is not None}
        telling = placed.profiles.most_telling(segment, 3)
        if placed.model.mix:
            shares = profile["median"][profile.index.isin(placed.model.mix.columns)].nlargest(3)
            telling = {*shares.index[shares > 0], *placed.model.rfm.columns()}
        return [
            (
                name,
                percent(profile["mean"][key])
                if key in categories
                else placed.customers.say(key, profile["median"][key]),
            )
            for key, name in placed.measures.items()
            if key in telling
        ]
