"""Everything that pages and exports show, worked out once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentation.customers.customers import Customers, free_name
from segmentation.errors import Note
from segmentation.evaluate.advice import VERDICT_MEANINGS, Advice
from segmentation.evaluate.members import Members
from segmentation.explain.profiles import EVERYONE
from segmentation.explain.rules import Phrasebook, Rule, rules_of
from segmentation.model.model import UNPLACED_COLOUR, UNPLACED_NAMES, Model
from segmentation.model.segmentation import Placed, Segmentation
from segmentation.overtime.backtest import Backtest, backtest
from segmentation.overtime.movement import Movement, movement_in_log
from segmentation.recipe import Extra, Recipe
from segmentation.study import Study
from segmentation.wording import count, day, label, listing, number, percent, quoted


@dataclass(frozen=True)
class Leaf:
    rule: Rule
    text: str
    customers: int
    purity: float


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

    @property
    def title(self) -> str:
        """The number in front also keeps a spreadsheet from taking the name for a formula."""
        return f"{self.number}. {self.name}"


@dataclass(frozen=True)
class Report:
    segmentation: Segmentation
    source: str
    ask_advice: Callable[[], Advice] | None = None
    backtest: Backtest | None = None
    movement: Movement | None = None

    @classmethod
    def of(cls, study: Study, recipe: Recipe) -> "Report":
        """The comparison of K is left until something shows it."""
        has_advice = recipe.fitting.has_k and not study.uses_saved(recipe)
        names = listing((source.name for source in study.sources), most=3)
        return cls(study.segmentation(recipe), names, (lambda: study.advice(recipe)) if has_advice else None)

    def settled(self) -> "Report":
        """With nothing left to ask the study, for use outside the run that made it."""
        advice = self.advice
        return replace(self, ask_advice=(lambda: advice) if advice else None)

    def with_history(self, study: Study, recipe: Recipe) -> "Report":
        """With the backtest and the movement that the recipe asks for."""
        asked = recipe.reviewing
        test = backtest(study, recipe, asked.backtest_days) if asked.backtest_days is not None else None
        return replace(self, backtest=test, movement=movement_in_log(study, recipe) if asked.moved_from else None)

    def frame(self, extras: Sequence[Extra] = ()) -> pd.DataFrame:
        """The columns of customers.csv."""
        frame, test = self.segmentation.frame(extras), self.backtest
        if test and test.segmentation is self.segmentation:
            return frame.assign(later_orders=test.later_orders, later_spend=test.later_spend)
        return frame

    @property
    def model(self) -> Model:
        return self.segmentation.model

    @property
    def placed(self) -> Placed:
        return self.segmentation.placed

    @property
    def customers(self) -> Customers:
        return self.placed.customers

    @cached_property
    def advice(self) -> Advice | None:
        return self.ask_advice() if self.ask_advice else None

    @property
    def k(self) -> int:
        """The number of groups that the method made, before a VIP tier or merging."""
        return (self.model.recipe.fitting.has_k and self.model.recipe.shaping.k) or len(self.model.segments)

    @property
    def notes(self) -> list[Note]:
        return [*self.customers.notes, *self.segmentation.notes]

    @cached_property
    def measures(self) -> dict[str, str]:
        """What the profiles cover, and each one's label."""
        inputs = {each.key: each.label for each in self.model.rule_inputs}
        return {key: inputs.get(key, label(key)) for key in self.placed.profiles.table.loc[EVERYONE].index}

    @cached_property
    def cards(self) -> list[Card]:
        profiles, spend = self.placed.profiles, self.customers.rfm.monetary
        outside, outside_spend = self.placed.outside
        total = profiles.of(EVERYONE, spend)["sum"] + outside_spend if spend else 0
        cards = []
        for segment in self.model.segments:
            size = int(profiles.sizes[segment.number])
            revenue = float(profiles.of(segment.number, spend)["sum"]) if spend and total > 0 else None
            cards.append(
                Card(
                    number=segment.number,
                    name=segment.name,
                    colour=segment.colour,
                    action=segment.action,
                    customers=size,
                    share=size / max(1, int(profiles.sizes[EVERYONE]) + outside),
                    revenue=revenue,
                    revenue_share=None if revenue is None else revenue / total,
                    typical=self._typical(segment.number),
                )
            )
        return cards

    @property
    def slices(self) -> list[Card]:
        """The cards, and the buyers who are in no segment, so that pies show the whole."""
        size, spend = self.placed.outside
        if not size:
            return self.cards
        share, revenue_share = (
            1 - sum(getattr(card, part) or 0 for card in self.cards) for part in ("share", "revenue_share")
        )
        money = (spend, revenue_share) if self.has_revenue else (None, None)
        return [*self.cards, Card(0, "In no segment", UNPLACED_COLOUR, "", size, share, money[0], money[1], [])]

    @property
    def has_revenue(self) -> bool:
        return self.cards[0].revenue is not None

    @property
    def unplaced(self) -> dict[str, int]:
        return {name: self.placed.tally[place] for place, name in UNPLACED_NAMES.items() if place in self.placed.tally}

    @cached_property
    def phrasebook(self) -> Phrasebook:
        rfm = self.model.rfm if self.customers.has_rfm else self.model.rfm.model_copy(update={"recency": None})
        return Phrasebook(self.model.rule_inputs, rfm, self.placed.with_blanks)

    @cached_property
    def leaves(self) -> list[Leaf]:
        """In the tree's order, from left to right."""
        return [
            Leaf(
                rule,
                self.phrasebook.sentence(rule),
                int(row.sum()),
                row[rule.segment] / row.sum() if row.any() else np.nan,
            )
            for rule, row in zip(rules_of(self.model.tree), self.placed.leaves)
        ]

    def rules_for(self, segment: int) -> list[Leaf]:
        return sorted((leaf for leaf in self.leaves if leaf.rule.segment == segment), key=lambda leaf: -leaf.customers)

    @property
    def rule_agreement(self) -> float:
        table = self.placed.leaves
        return float(table[np.arange(len(table)), self.model.tree.segments].sum() / (table.sum() or 1))

    @property
    def importance(self) -> pd.Series:
        columns = [label(each.column) for each in self.model.rule_inputs]
        return pd.Series(self.placed.importance, columns).groupby(level=0).sum().sort_values(ascending=False)

    def headline(self) -> str:
        if not self.has_revenue:
            largest = max(self.cards, key=lambda card: card.customers)
            return f"{count(len(self.cards), 'segment')}, the largest with {percent(largest.share)} of customers"
        top = next((card for card in self.cards if card.customers), self.cards[0])
        return f"{top.name}: {percent(top.share)} of customers, {percent(top.revenue_share or 0)} of revenue"

    def scope(self) -> str:
        dated = f" as of {day(self.customers.as_of)}" if self.customers.as_of else ""
        apart = listing(f"{size:,} ({name.lower()})" for name, size in self.unplaced.items())
        return f"{count(len(self.placed.rows), 'customer')} in {count(len(self.cards), 'segment')}{dated}." + (
            f" Kept apart: {apart}." if apart else ""
        )

    def findings(self) -> list[str]:
        findings = [f"{self.headline()}."]
        if self.has_revenue:
            weakest = max(self.cards, key=lambda card: card.share - (card.revenue_share or 0))
            findings.append(
                f"{quoted(weakest.name, 80)} are {percent(weakest.share)} of customers and bring "
                f"{percent(weakest.revenue_share or 0)} of revenue."
            )
        findings += [part.sentence() for part in (self.backtest, self.movement) if part]
        return [*findings, *filter(None, [self.trust()]), self.rules_sentence()]

    def trust(self) -> str | None:
        verdict = self.advice.verdicts.get(self.k) if self.advice else None
        # Gaps and stability judge a division of everyone, not a search for the few.
        return VERDICT_MEANINGS[verdict] if verdict and self.model.recipe["purpose"] == "divide" else None

    def why_this_k(self) -> str | None:
        if self.advice is None or self.advice.k == self.k:
            return self.advice.reason if self.advice else None
        return f"{self.k} segments were chosen by hand. The suggestion was {self.advice.k}. {self.advice.reason}"

    def rules_sentence(self) -> str:
        rules = count(len(self.leaves), "simple rule")
        if self.model.recipe.shaping.use_rules:
            return f"The segments are defined by {rules}, so the rules are exact."
        held_out = None if self.segmentation.is_scored else self.model.baseline.held_out_agreement
        unseen = f", and for {percent(held_out)} in a test on customers held out" if held_out is not None else ""
        return f"{rules} give the right segment for {percent(self.rule_agreement)} of customers{unseen}."

    def profile_table(self) -> pd.DataFrame:
        """One row per segment and measure, in original units. The index is the mean against everyone's, at 100."""
        table = self.placed.profiles.table
        segments, keys = (table.index.get_level_values(level) for level in (0, 1))
        names = {EVERYONE: "Everyone", **self.model.names}
        frame = pd.DataFrame(
            {"segment": pd.array([n or None for n in segments], "Int64"), "segment_name": [names[n] for n in segments]}
        )
        frame["customers"], frame["measure"] = (
            self.placed.profiles.sizes[segments],
            [self.measures[key] for key in keys],
        )
        statistics = {
            "mean": "mean",
            "median": "median",
            "low": "lower_quartile",
            "high": "upper_quartile",
            "std": "standard_deviation",
            "index": "index",
        }
        frame = frame.join(table[list(statistics)].rename(columns=statistics).round(4).reset_index(drop=True))
        return frame.sort_values("segment", kind="stable", ignore_index=True)

    def rules_table(self) -> pd.DataFrame:
        rows = [
            (c.number, c.name, leaf.text, leaf.customers, round(leaf.purity, 4))
            for c in self.cards
            for leaf in self.rules_for(c.number)
        ]
        return pd.DataFrame(rows, columns=["segment", "segment_name", "rule", "customers", "purity"])

    def reasons(self, members: Members, row: int) -> list[str]:
        """Why one customer is where they are."""
        if not (own := int(self.placed.labels[row])):
            return ["This customer is in no segment, for the reason that the name gives."]
        leaf = self.leaves[self.model.tree.leaf_of(self.model.rule_values(self.customers.frame.iloc[[row]]))[0]]
        usual = (
            ""
            if leaf.rule.segment == own
            else f" Most such customers are in {quoted(self.model.names[leaf.rule.segment])}."
        )
        lines = [f"{leaf.text}.{usual}"]
        if other := members.runner_up(row):
            margin = "a close call" if other.closeness > 0.8 else "well behind"
            lines.append(
                f"Runner-up: {quoted(self.model.names[other.segment])}, {margin}. What differs most "
                f"is {quoted(other.deciding_axis)}."
            )
        return lines

    def unusual(self, members: Members) -> pd.DataFrame:
        rows, reasons = members.unusual()
        frame = self.segmentation.frame(rows=rows)
        frame.insert(3, free_name("what_is_unusual", frame.columns), reasons)
        return frame

    def _typical(self, segment: int) -> list[tuple[str, str]]:
        """Medians: days, orders and money where there are such, and otherwise the three most telling features."""
        profiles, rfm = self.placed.profiles, self.customers.rfm
        if not profiles.sizes[segment]:
            return []
        if self.customers.has_rfm:
            days, orders, spend = (profiles.of(segment, column)["median"] for column in rfm.columns())
            return [
                ("Last order", f"{count(np.round(days), 'day')} ago"),
                ("Orders", number(orders)),
                ("Total spend", number(spend)),
            ]
        own = profiles.table.loc[segment]
        telling = set((own.standing - 0.5).abs().fillna(0).nlargest(3).index)
        shares: dict[str, Any] = {each.key: each.category for each in self.model.rule_inputs}
        return [
            (name, number(own["median"][key]) if shares.get(key) is None else percent(own["mean"][key]))
            for key, name in self.measures.items()
            if key in telling
        ]
