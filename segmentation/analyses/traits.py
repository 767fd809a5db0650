"""Who is in each segment and what they buy, by the columns that did not form it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from segmentation.clustering.agreement import adjusted_rand
from segmentation.data.columns import free_name
from segmentation.explain.breakdowns import POOLED, Breakdown
from segmentation.explain.relevance import is_yes_or_no
from segmentation.explain.traits import Trait, Traits
from segmentation.model.segmentation import Segmentation
from segmentation.presentation.charts import Chart, heat_map
from segmentation.presentation.section import Block, Section, Sheet, in_words
from segmentation.recipe import Recipe
from segmentation.schema.line_columns import holds_product_codes
from segmentation.study.study import Study, remembered
from segmentation.wording import percent, quoted, short_name, shortened

_SHOWN_VALUES, _SHOWN_TRAITS = 12, 14
_COLUMNS = ["segment", "column", "value", "customers", "spend", "share", "index"]


@remembered(keep=2)
def traits_of(study: Study, recipe: Recipe) -> Traits:
    placed = study.segmentation(recipe).placed
    baskets = study.data.baskets(recipe.reading)
    add_ons = partial(study.data.add_ons, recipe.reading)
    return Traits(placed.customers, placed.labels, len(placed.model.segments), placed.model.columns, baskets, add_ons)


def subject(traits: Traits, trait: Trait) -> str:
    """A product or a category speaks for itself. Any other value needs its column."""
    customers, basket = traits.customers, traits.baskets.get(trait.column)
    title, value = customers.label(trait.column), short_name(customers.value_label(trait.column, trait.value))
    if trait.kind in ("typical", "yes"):
        return title
    if basket and is_yes_or_no(basket.values):
        return f"{title}: yes"
    is_code = value.isdigit() or holds_product_codes(trait.column)
    return value if basket and basket.subject != "other" and not is_code else f"{title}: {value}"


def figure_of(traits: Traits, trait: Trait, value: float) -> str:
    return traits.customers.say(trait.column, value) if trait.kind == "typical" else percent(value)


def measure(traits: Traits, trait: Trait) -> str:
    spend = "of spend" if traits.customers.has_money or trait.column in traits.customers.plan.sums else "of items"
    return {"spend": spend, "customers": "of customers", "yes": "yes", "typical": "typically"}[trait.kind]


def comparison(traits: Traits, trait: Trait) -> str:
    own, others = (figure_of(traits, trait, value) for value in (trait.own, trait.others))
    said = f"typically {own}" if trait.kind == "typical" else f"{own} {measure(traits, trait)}"
    return f"{said}, others {others}"


@dataclass(frozen=True)
class TraitsSection(Section):
    segmentation: Segmentation
    traits: Traits

    @property
    def title(self) -> str:
        return "What sets them apart"

    @property
    def labels(self) -> dict[str, str]:
        """With their labels, the most telling first."""
        names = [*(trait.column for trait in self.traits.found), *self.traits.baskets, *self.traits.customer_columns]
        return {name: self.segmentation.customers.label(name) for name in names}

    def sentence(self) -> str:
        if not self.traits.found:
            return "None of the file's other columns sets a segment apart by more than chance would."
        traits, trait = self.traits, self.traits.found[0]
        name = self.segmentation.model.names[trait.segment]
        return f"What sets {quoted(name, 90)} apart most: {subject(traits, trait)} ({comparison(traits, trait)})."

    def overview_chart(self) -> Chart | None:
        """Every segment's traits, with each figure for all segments."""
        traits, segments = self.traits, self.segmentation.model.segments
        shown: dict[tuple[str, str], Trait] = {}
        for turn in range(3):
            for trait in (trait for each in segments for trait in self.traits.of(each.number)[turn : turn + 1]):
                shown.setdefault((trait.column, trait.value), trait)
        rows = sorted(list(shown.values())[:_SHOWN_TRAITS], key=lambda trait: trait.segment)
        if not rows:
            return None
        shades = np.zeros((len(rows), len(segments)))
        places = {(trait.column, trait.value): place for place, trait in enumerate(rows)}
        for trait in (trait for trait in self.traits.found if (trait.column, trait.value) in places):
            shade = min(1, 0.3 + trait.strength) * np.sign(trait.own - trait.others)
            shades[places[trait.column, trait.value], trait.segment - 1] = shade
        texts = [[figure_of(traits, trait, value) for value in trait.figures] for trait in rows]
        notes = {"yes": "share with yes", "typically": "typical"}
        names = [
            f"{shortened(subject(traits, t), 44)} ({notes.get(measure(traits, t), '% ' + measure(traits, t))})"
            for t in rows
        ]
        caption = f"{self.sentence()} Blue is clearly above the others, and orange below."
        return Chart(
            "All segments compared", caption, heat_map(shades, texts, names, [s.title for s in segments], True)
        )

    def column_chart(self, column: str) -> Chart:
        breakdown, customers = self.traits.breakdowns[column], self.segmentation.customers
        places = shown_values(breakdown, _SHOWN_VALUES)
        found = [trait for trait in self.traits.found if trait.column == column]
        marked = {(trait.segment, trait.value) for trait in found if trait.own > trait.others}
        segments, shares = self.segmentation.model.segments, np.nan_to_num(breakdown.shares[1:, places].T)
        is_marked = np.array([[(s.number, breakdown.values[at]) in marked for s in segments] for at in places])
        texts = [[percent(share) + " ▲" * bool(over) for share, over in zip(*row)] for row in zip(shares, is_marked)]
        lift = np.log2(np.maximum(np.nan_to_num(breakdown.index[1:, places].T, nan=100) / 100, 0.25))
        shades = np.clip(lift, -1, 1) * np.where(is_marked | any(t.kind == "typical" for t in found), 1, 0.35)
        what = "customers" if not breakdown.is_of_lines else "spend" if customers.has_money else "items"
        verdict = " ▲ marks what is clearly more than others'." if is_marked.any() else ""
        caption = f"Shares of each segment's {what}.{verdict if found else ' No segment clearly stands out.'}"
        names = [customers.value_label(column, breakdown.values[at]) for at in places]
        drawn = heat_map(shades, texts, names, [segment.title for segment in segments], True)
        return Chart(f"Segments by {quoted(customers.label(column))}", caption, drawn)

    def as_existing_label(self, column: str) -> tuple[float, pd.DataFrame] | None:
        """For a column of the customers: its adjusted Rand index with the segments, and the customers in each pair."""
        breakdown = self.traits.breakdowns[column]
        if breakdown.is_of_lines:
            return None
        table = pd.DataFrame(breakdown.customers[1:], columns=breakdown.values).T.groupby(level=0, sort=False).sum().T
        titles = [segment.title for segment in self.segmentation.model.segments]
        table.insert(0, free_name("Segment", table.columns), titles)
        return adjusted_rand(breakdown.customers[1:]), table

    def table(self) -> pd.DataFrame:
        """The columns of traits.csv."""
        parts = []
        for column, each in self.traits.breakdowns.items():
            spend = each.spend.round(4) if self.segmentation.customers.has_money else each.spend * np.nan
            rows, at = np.nonzero((each.customers > 0) | (np.abs(np.nan_to_num(each.spend)) > 1e-4))
            figures = (each.customers.astype(int), spend, each.shares.round(6), each.index.round(2))
            cells = [rows, column, np.array(each.values, object)[at], *(figure[rows, at] for figure in figures)]
            parts.append(pd.DataFrame(dict(zip(_COLUMNS, cells))))
        if not parts:
            return pd.DataFrame(columns=_COLUMNS)
        return pd.concat(parts).sort_values("segment", kind="stable", ignore_index=True)

    def findings(self) -> list[str]:
        return [self.sentence()] if self.traits.found else []

    def printed(self) -> list[str]:
        return self.findings()

    def summary(self) -> dict[str, Any]:
        fields = ("segment", "column", "value", "kind", "own", "others")
        segments = self.segmentation.model.segments
        return {
            "traits": [{name: getattr(t, name) for name in fields} for s in segments for t in self.traits.of(s.number)]
        }

    def blocks(self) -> list[Block]:
        chart = self.overview_chart()
        return [chart] if chart else []

    def sheets(self) -> list[Sheet]:
        table = self.table()
        table["column"] = table["column"].map(self.segmentation.customers.label)
        return [Sheet("Traits", in_words(table), ["Share"], self.segmentation.model.colours)] if len(table) else []

    def files(self) -> dict[str, pd.DataFrame]:
        return {"traits.csv": self.table()}


def shown_values(breakdown: Breakdown, most: int) -> list[int]:
    """All in their own order, or else the largest."""
    places = [place for place, value in enumerate(breakdown.values) if value != POOLED]
    if len(places) <= most and not breakdown.is_of_lines:
        return places
    return sorted(places, key=lambda place: -breakdown.amounts[:, place].sum())[:most]


def section(study: Study, recipe: Recipe) -> TraitsSection:
    return TraitsSection(study.segmentation(recipe), traits_of(study, recipe))
