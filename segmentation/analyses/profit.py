"""What each segment earns, and the accounts that lose money."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.losses import Cause, causes
from segmentation.analyses.overview import Overview, overview
from segmentation.presentation.charts import GREY, LOSS, Chart, bars
from segmentation.presentation.section import Action, Block, Section, Sheet
from segmentation.presentation.slides import Bars, Slide
from segmentation.recipe import Recipe
from segmentation.study.study import Study
from segmentation.wording import compact, count, percent, quoted, with_sign


@dataclass(frozen=True)
class ProfitSection(Section):
    overview: Overview
    profits: pd.Series
    causes: list[Cause]
    topic = "profit"

    @property
    def title(self) -> str:
        return "What they earn"

    @cached_property
    def losers(self) -> pd.DataFrame:
        """The worst first."""
        rows = np.flatnonzero(self.profits < 0)
        return self.overview.segmentation.frame(rows=rows[np.argsort(self.profits.iloc[rows], kind="stable")])

    @property
    def is_whole(self) -> bool:
        """Whether segments can be compared: each has the profit of nearly all its customers."""
        return all(card.profit is not None for card in self.overview.cards if card.customers)

    def headline(self) -> str:
        money, losses = self.overview.segmentation.customers.money, self.profits[self.profits < 0]
        accounts = count(self.profits.count(), "account") + (" with a known profit" if self.profits.hasnans else "")
        if losses.empty:
            return f"None of the {accounts} loses money"
        verb = "loses" if len(losses) == 1 else "lose"
        return f"{len(losses):,} of {accounts} {verb} {money(-losses.sum(), compact)} in all"

    def sentence(self) -> str:
        money, total = self.overview.segmentation.customers.money, self.profits.sum()
        text = f"Together, the accounts {'earn' if total >= 0 else 'lose'} {money(abs(total), compact)}."
        richest = max(self.overview.cards, key=lambda card: card.profit or 0)
        if self.is_whole and (richest.profit or 0) > 0:
            text += f" {quoted(richest.name)} bring the most profit, {money(richest.profit or 0, compact)}."
        if unknown := int(self.profits.isna().sum()):
            text += f" That leaves out {count(unknown, 'customer')} with a sale whose profit is not known."
        return text

    def charts(self) -> list[Chart]:
        if not self.is_whole:
            return []
        cards, money = self.overview.cards, self.overview.segmentation.customers.money
        names, colours = [card.title for card in cards], [card.colour for card in cards]
        profits = [card.profit or 0 for card in cards]
        charts = [Chart("Profit", self.sentence(), bars(names, profits, [money(p, compact) for p in profits], colours))]
        if margins := [card.margin for card in cards if card.margin is not None]:
            shares = [np.nan if card.margin is None else card.margin for card in cards]
            caption = f"Profit as a share of revenue runs from {percent(min(margins))} to {percent(max(margins))}."
            charts.append(Chart("Margin", caption, bars(names, shares, list(map(percent, shares)), colours)))
        return charts

    def cause_charts(self) -> list[Chart]:
        money, charts = self.overview.segmentation.customers.money, []
        for cause in self.causes:
            texts = [money(profit, compact) for profit in cause.profits]
            drawn = bars(list(cause.profits.index), cause.profits.tolist(), texts, _gain_or_loss(cause))
            charts.append(Chart(cause.evidence, cause.sentence(), drawn))
        return charts

    def findings(self) -> list[str]:
        return [" ".join([f"{self.headline()}.", *(cause.sentence() for cause in self.causes[:1])])]

    def actions(self) -> list[Action]:
        if self.causes:
            return [cause.action() for cause in self.causes]
        losses = self.profits[self.profits < 0]
        text = f"Review their terms: they have lost {self.overview.money(-losses.sum(), compact)}."
        return [Action(count(len(losses), "loss-making account"), text)] if len(losses) else []

    def printed(self) -> list[str]:
        return [f"{self.headline()}. {self.sentence()}", *(cause.sentence() for cause in self.causes)]

    def summary(self) -> dict[str, Any]:
        return {"losses": [{"cause": cause.about, **vars(cause.loss)} for cause in self.causes]}

    def blocks(self) -> list[Block]:
        return [f"{self.headline()}.", *filter(None, [self.cause_charts()]), self.charts() or self.sentence()]

    def sheets(self) -> list[Sheet]:
        colours = self.overview.segmentation.model.colours
        return [Sheet("Loss-making", self.losers, ["profit_margin"], colours)] if len(self.losers) else []

    def slides(self) -> list[Slide]:
        """The cause of the losses where there is one, beside what each segment earns."""
        cards, sign = self.overview.cards, self.overview.segmentation.customers.currency_sign
        names, colours, charts = [card.title for card in cards], [card.colour for card in cards], []
        for cause in self.causes[:1]:
            profits, title = cause.profits, with_sign(cause.evidence, sign)
            charts.append(Bars(title, list(profits.index), profits.tolist(), "#,##0", _gain_or_loss(cause)))
        if self.is_whole:
            earned = [card.profit or 0 for card in cards]
            charts.append(Bars(with_sign("Profit by segment", sign), names, earned, "#,##0", colours))
        if self.causes:
            cause = self.causes[0]
            return [Slide(cause.headline(), charts, notes=[f"{self.headline()}. {cause.rescue()}".strip()])]
        return [Slide(self.headline(), charts, notes=[self.sentence()])] if charts else []

    def files(self) -> dict[str, pd.DataFrame]:
        return {"loss_making.csv": self.losers}


def _gain_or_loss(cause: Cause) -> list[str]:
    return [LOSS if profit < 0 else GREY for profit in cause.profits]


def section(study: Study, recipe: Recipe) -> ProfitSection | None:
    customers = study.segmentation(recipe).customers
    if not customers.profit or customers.frame[customers.profit].isna().all():
        return None
    return ProfitSection(overview(study, recipe), customers.frame[customers.profit], causes(study, recipe))
