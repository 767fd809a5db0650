"""What the analyst typed, merged or chose to contact belongs to customers, and follows them to new segments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from segmentation.clustering.agreement import cross_table, overlaps
from segmentation.data.people import is_among
from segmentation.model.continuity import is_mostly_from, successors
from segmentation.model.segmentation import Segmentation
from segmentation.recipe import NUMBERED, Recipe
from segmentation.study.study import Study
from segmentation.types import Floats, Mask
from segmentation.wording import listing, quoted

Kind = Literal["name", "advice", "merge", "target"]


@dataclass(frozen=True, eq=False)
class Decision:
    """About the `members` among the customers with these `ids`."""

    kind: Kind
    text: str
    ids: pd.Series
    members: Mask
    # A merge made while the rules were the segments must leave the rules as they are.
    of_rules: bool = False

    @classmethod
    def about(cls, segmentation: Segmentation, segments: Sequence[int], kind: Kind, text: str = "") -> Decision:
        return cls(kind, text, segmentation.customers.frame.customer_id, np.isin(segmentation.placed.labels, segments))

    @property
    def title(self) -> str:
        if self.kind == "target":
            return "the choice of segments to contact"
        return f"the merge of {self.text}" if self.kind == "merge" else f"the {self.kind} {quoted(self.text, 40)}"

    def by_segment(self, segmentation: Segmentation) -> Floats:
        """For each segment, from 0, how many of its customers are not members and how many are."""
        ids = segmentation.customers.frame.customer_id
        is_member = self.members if ids.equals(self.ids) else is_among(ids, self.ids[self.members])
        return cross_table(segmentation.placed.labels, is_member.astype(int), len(segmentation.model.segments) + 1, 2)


@dataclass(frozen=True, eq=False)
class Decisions:
    """One that fits no segment now is kept, for a change of mind."""

    made: tuple[Decision, ...] = ()

    @classmethod
    def of(cls, study: Study, recipe: Recipe) -> Decisions:
        """From the numbers in a recipe."""
        shaping, decisions = recipe.shaping, cls()
        for of_rules, merges in ((False, shaping.merge), (True, shaping.merge_rules)):
            for together in merges:
                decisions = decisions.merged(study.unnamed(_before_merges(recipe, of_rules)), together, of_rules)
        for number, name in recipe.naming.names.items():
            decisions = decisions.typed(study.unnamed(recipe), number, "name", name)
        for number, text in recipe.naming.advice.items():
            decisions = decisions.typed(study.unnamed(recipe), number, "advice", text)
        return decisions.aimed(study.unnamed(recipe), recipe.exporting.target) if recipe.exporting.target else decisions

    def of_kind(self, *kinds: Kind) -> list[Decision]:
        return [each for each in self.made if each.kind in kinds]

    def without(self, *dropped: Decision | None) -> Decisions:
        return Decisions(tuple(each for each in self.made if each not in dropped))

    def adding(self, *added: Decision) -> Decisions:
        """A name is given once, and there is one choice of segments to contact."""
        single = {(each.kind, each.text.casefold()) for each in added if each.kind in ("name", "target")}
        return Decisions((*(each for each in self.made if (each.kind, each.text.casefold()) not in single), *added))

    def typed(self, segmentation: Segmentation, segment: int, kind: Kind, text: str) -> Decisions:
        """In place of the segment's earlier name or advice. An empty text brings back the suggested one."""
        rest = self.without(_assigned(segmentation, self.of_kind(kind)).get(segment))
        return rest.adding(Decision.about(segmentation, [segment], kind, text)) if text else rest

    def aimed(self, segmentation: Segmentation, segments: Sequence[int]) -> Decisions:
        rest = self.without(*self.of_kind("target"))
        return rest.adding(Decision.about(segmentation, segments, "target")) if segments else rest

    def merged(self, segmentation: Segmentation, segments: Sequence[int], of_rules: bool) -> Decisions:
        names = listing(quoted(segmentation.model.names[number]) for number in segments)
        return self.adding(replace(Decision.about(segmentation, segments, "merge", names), of_rules=of_rules))

    def before_rules(self) -> Decisions:
        """Rules that are drawn afresh follow the merged segments."""
        return Decisions(tuple(replace(each, of_rules=False) if each.of_rules else each for each in self.made))

    def applied(self, study: Study, recipe: Recipe) -> tuple[Recipe, tuple[Decision, ...]]:
        """The recipe with these decisions under today's numbers, and those that fit no segment."""
        recipe, aside = self._with_merges(study, recipe.without(*NUMBERED))
        texts: dict[str, dict[int, str]] = {}
        for kind in ("name", "advice"):
            typed = self.of_kind(kind)
            assigned = _assigned(study.unnamed(recipe), typed) if typed else {}
            texts[kind] = {number: each.text for number, each in assigned.items()}
            aside += [each for each in typed if each not in assigned.values()]
        taken = {name.casefold() for name in texts["name"].values()}
        kept = {number: name for number, name in _untouched(study, recipe).items() if name.casefold() not in taken}
        target: list[int] = []
        for chosen in self.of_kind("target"):
            target = _closest(study.unnamed(recipe), chosen)
            aside += [] if target else [chosen]
        return recipe.changed(names=kept | texts["name"], advice=texts["advice"], target=target), tuple(aside)

    def _with_merges(self, study: Study, recipe: Recipe) -> tuple[Recipe, list[Decision]]:
        saved, aside = study.saved.recipe.shaping if study.saved else recipe.shaping, list[Decision]()
        if study.uses_saved(as_saved := recipe.changed(merge=saved.merge, merge_rules=saved.merge_rules)):
            return as_saved, aside
        for of_rules, option in ((False, "merge"), (True, "merge_rules")):
            merges = [merge for merge in self.of_kind("merge") if merge.of_rules == of_rules]
            parts = [_parts(study.unnamed(_before_merges(recipe, of_rules)), merge) for merge in merges]
            aside += [merge for merge, found in zip(merges, parts) if len(found) < 2]
            recipe = recipe.changed(**{option: [found for found in parts if len(found) > 1]})
        return recipe, aside


def _assigned(segmentation: Segmentation, typed: list[Decision]) -> dict[int, Decision]:
    """Each text goes to one segment, and only to one that is mostly made of the customers it was typed for."""
    if not typed:
        return {}
    tables = (each.by_segment(segmentation) for each in typed)
    overlap = np.array([(overlaps(table) * is_mostly_from(table))[1:, 1] for table in tables]).T
    return {new + 1: typed[old] for new, old in successors(overlap).items()}


def _closest(segmentation: Segmentation, target: Decision) -> list[int]:
    """No segment would mean everyone, so the one with the most members stands in if none is mostly made of them."""
    table = target.by_segment(segmentation)[1:]
    if not table[:, 1].any():
        return []
    return (np.flatnonzero(is_mostly_from(table)[:, 1]) + 1).tolist() or [int(table[:, 1].argmax()) + 1]


def _before_merges(recipe: Recipe, of_rules: bool) -> Recipe:
    plain = recipe.changed(merge_rules=())
    return plain if of_rules else plain.changed(merge=(), use_rules=False)


def _parts(segmentation: Segmentation, merge: Decision) -> list[int]:
    """The segments that are mostly made of its members, provided that they hold most of them and leave another."""
    table, first = merge.by_segment(segmentation), 2 if segmentation.model.vip else 1
    parts = [number for number in range(first, len(table)) if is_mostly_from(table)[number, 1]]
    holds_most = table[parts, 1].sum() > table[first:, 1].sum() / 2
    return parts if holds_most and len(parts) < len(table) - first else []


def _untouched(study: Study, recipe: Recipe) -> dict[int, str]:
    """A merge leaves the other segments' suggested names as they were."""
    shaping = recipe.shaping
    if not (shaping.merge or shaping.merge_rules) or study.uses_saved(recipe):
        return {}
    untouched = _untouched(study, recipe.changed(merge_rules=())) if shaping.merge_rules else {}
    now, plain = study.unnamed(recipe), study.unnamed(_before_merges(recipe, bool(shaping.merge_rules)))
    sizes = len(now.model.segments) + 1, len(plain.model.segments) + 1
    same = np.argwhere(overlaps(cross_table(now.placed.labels, plain.placed.labels, *sizes))[1:, 1:] == 1) + 1
    names = {new: (plain.model.names | untouched)[old] for new, old in same.tolist()}
    return {number: name for number, name in names.items() if name != now.model.names[number]}
