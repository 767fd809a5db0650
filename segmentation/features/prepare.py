"""Choose the features and learn their Space from the customers who will be grouped."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from segmentation.data.baskets import Basket
from segmentation.data.columns import FORECASTS, HISTORY
from segmentation.data.customers import Customers
from segmentation.data.labels import labelled
from segmentation.errors import Note, SegmentationError
from segmentation.features.cloud import Cloud
from segmentation.features.grouping import (
    OUTLOOK_FEATURES,
    groups_by_outlook,
    rests_on_habits,
    sets_non_buyers_apart,
    wanted_features,
)
from segmentation.features.mix import Mix, fit_mix
from segmentation.features.reduce import fit_projection
from segmentation.features.reshape import Step, fit_step
from segmentation.features.space import Component, Input, Space
from segmentation.features.vip import Vip, fit_vip
from segmentation.outlook.outlook import Outlook
from segmentation.reading.vocabulary import key
from segmentation.recipe import Preparing, Skew, Wording
from segmentation.types import Floats, Ints, Mask
from segmentation.wording import count, listing, number, quoted

MAX_CATEGORIES = 20
MAX_INPUTS = 200


@dataclass(frozen=True)
class Features:
    """`grouped` marks the customers in `values`: buyers who are neither set aside nor VIPs."""

    customers: Customers
    space: Space
    vip: Vip | None
    grouped: Mask
    values: Floats
    outlook: Outlook | None
    by_outlook: bool
    mix: Mix | None
    sets_non_buyers_apart: bool
    looks_for_unusual: bool
    # Blanks per column, the customers with any, and the chosen columns that were the same for everyone.
    blanks: dict[str, int]
    incomplete: int
    constant: tuple[str, ...]

    def worded(self, wording: Wording) -> Features:
        customers = labelled(self.customers, wording)
        customers = self.mix.titled(customers) if self.mix else customers
        return replace(self, customers=customers, space=self.space.titled(customers.label))

    @property
    def notes(self) -> list[Note]:
        label, notes = self.customers.label, []
        if self.blanks:
            fate = "They were set aside." if self.space.sets_missing_aside else "The median stands in for it."
            where = listing(f"{quoted(label(name))} ({size:,})" for name, size in self.blanks.items())
            notes.append(
                Note("missing", f"A value is missing for {count(self.incomplete, 'customer')}: {where}. {fate}")
            )
        if self.constant:
            names = listing(quoted(label(name)) for name in self.constant)
            notes.append(Note("constant", f"Left out of the features, being the same for everyone: {names}."))
        for each in (each for each in self.space.inputs if each.step.shift):
            name, shift = quoted(label(each.column)), number(each.step.shift)
            notes.append(Note("shifted", f"{name} is often negative, so {shift} was added before the log."))
        return notes

    @cached_property
    def points(self) -> Floats:
        return self.space.points(self.values)

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud(self.points)

    @property
    def are_habits(self) -> bool:
        return not self.mix and rests_on_habits(self.customers, self.space.columns, self.by_outlook)

    def rule_values(self, rows: Ints | slice = slice(None)) -> Floats:
        """What rules may ask about. A forecast is held at zero, since no email tool could work it out."""
        inputs = rule_inputs(self.space, self.vip, self.by_outlook)
        values, at = self.values[rows], np.flatnonzero(self.grouped)[rows]
        further = [each.read(self.customers.frame[[each.column]].iloc[at]) for each in inputs[values.shape[1] :]]
        is_asked = [not (self.by_outlook and each.column in FORECASTS) for each in inputs]
        return np.array([*values.T, *further]).T * is_asked

    @cached_property
    def covariance(self) -> Floats:
        """Of the inputs after reshaping and scaling, before any reduction."""
        return np.atleast_2d(
            np.cov(self.space.scaled(self.values) if self.space.components else self.points, rowvar=False)
        )


def rule_inputs(space: Space, vip: Vip | None, by_outlook: bool) -> tuple[Input, ...]:
    """The features, then what the outlook rests on, and spend for a VIP tier."""
    further = [Input(column=name) for name in HISTORY] if by_outlook else []
    further += [Input(column=vip.column, fill=vip.above)] if vip and not by_outlook else []
    return (*space.inputs, *(each for each in further if each.column not in space.columns))


def choosable(customers: Customers) -> list[str]:
    return [*customers.measures, *customers.of_kind("category")]


def prepare(
    customers: Customers, choices: Preparing, outlook: Outlook | None = None, basket: Basket | None = None
) -> Features:
    """`basket` is that of the column to take a mix across. Nothing has its label until the features are `worded`."""
    mix = fit_mix(customers, basket) if basket else None
    customers = mix.applied(customers, basket) if mix and basket else customers
    shares = [name for name in mix.columns if customers.frame[name].max() > 0] if mix else []
    columns = _chosen(customers, choices, shares)
    is_apart = sets_non_buyers_apart(customers, columns)
    frame, grouped = customers.frame, ~(customers.no_purchase & is_apart)
    if not grouped.any():
        raise SegmentationError("None of the customers has a purchase.", "Check the amount and status columns.")
    numeric = [name for name in columns if _is_numeric(customers, name)]
    missing = {name: blank for name in numeric if (blank := grouped & frame[name].isna().to_numpy()).any()}
    missing = {name: blank for name, blank in missing.items() if blank.sum() < grouped.sum()}
    incomplete = np.logical_or.reduce([np.zeros(len(frame), bool), *missing.values()])
    grouped = grouped & ~incomplete if choices.missing == "aside" else grouped
    vip = fit_vip(customers, grouped, choices.vip) if choices.vip else None
    grouped = grouped & ~vip.holds(frame) if vip else grouped
    members = frame[columns] if grouped.all() else frame.loc[grouped, columns]
    inputs = _inputs(members, numeric, shares, customers, choices)
    space = Space(inputs=inputs, sets_missing_aside=choices.missing == "aside")
    values = space.values(members)
    if choices.reduce != "none":
        space = space.model_copy(update={"components": _components(space, values, choices)})
    by_outlook = groups_by_outlook(customers, choices)
    blanks = {name: int(blank.sum()) for name, blank in missing.items()}
    constant = tuple(name for name in columns if name not in space.columns)
    return Features(
        customers,
        space,
        vip,
        grouped,
        values,
        outlook,
        by_outlook,
        mix,
        is_apart,
        choices.purpose == "unusual",
        blanks,
        int(incomplete.sum()),
        constant,
    )


def by_header(choices: Preparing, customers: Customers, wording: Wording) -> Preparing:
    """With each feature that was named by the user's label for it named by its column."""
    headers = {key(name) for name in customers.columns}
    texts = Counter(key(text) for text in wording.labels.values())
    columns = {key(text): name for name, text in wording.labels.items() if key(text) not in headers}

    def column(name: str) -> str:
        if key(name) in columns and texts[key(name)] > 1:
            raise SegmentationError(f"Several columns have the label {quoted(name)}.", "Name them by their headers.")
        return columns.get(key(name), name)

    features = choices.features and tuple(map(column, choices.features))
    skews, weights = ({column(name): each for name, each in by.items()} for by in (choices.skews, choices.weights))
    return choices.model_copy(update={"features": features, "skews": skews, "weights": weights})


def find_feature(customers: Customers, wanted: str) -> str:
    names = list(customers.frame.columns[1:])
    matches = [name for name in names if name == wanted] or [
        n for n in names if key(wanted) in (key(n), key(customers.label(n)))
    ]
    if not matches:
        is_id = wanted in ("customer_id", customers.plan.roles.customer)
        problem = (
            f"{quoted(wanted)} is the customer's ID, not a feature."
            if is_id
            else f"There is no feature {quoted(wanted)}."
        )
        raise SegmentationError(problem, f"Choose from {listing(map(quoted, customers.measures), most=30)}.")
    return matches[0]


def _by_column[T](customers: Customers, settings: dict[str, T]) -> dict[str, T]:
    return {find_feature(customers, name): setting for name, setting in settings.items()}


def _chosen(customers: Customers, choices: Preparing, shares: list[str]) -> list[str]:
    wanted = (*shares, *wanted_features(customers, choices))
    if choices.features is None and not wanted:
        raise SegmentationError(
            "The table has no numeric column to segment on (IDs, codes and 0/1 flags are not used by default).",
            "Use a file with amounts or counts, or name the columns.",
            "features",
        )
    if not wanted:
        raise SegmentationError("No feature is chosen.", "Choose at least one.")
    columns = list(dict.fromkeys(find_feature(customers, name) for name in wanted))
    weights = _by_column(customers, choices.weights)
    columns = [name for name in columns if weights.get(name, 1) > 0]
    if not columns:
        raise SegmentationError("Every feature's weight is zero.", "Give at least one a weight above zero.")
    for name in columns:
        if name in customers.unreadable:
            raise customers.unreadable[name]
    return columns


def _is_numeric(customers: Customers, name: str) -> bool:
    """A measure, or a 0/1 flag."""
    return name in customers.measures or (
        customers.holds_numbers(name) and customers.frame[name].dropna().isin([0, 1]).all()
    )


def _inputs(
    members: pd.DataFrame,
    numeric: list[str],
    shares: list[str],
    customers: Customers,
    choices: Preparing,
) -> tuple[Input, ...]:
    skews = _by_column(customers, choices.skews)
    weights = _by_column(customers, choices.weights)
    constant = [name for name in members if not _varies(members[name], name in numeric)]
    if len(constant) == members.shape[1]:
        raise SegmentationError(
            f"There is nothing to tell the customers apart: {count(len(members), 'customer')} with the same values.",
            "Use a file with more customers, or choose other features.",
        )
    fitted: dict[str, list[Input]] = {}
    variances = []
    for name in (name for name in numeric if name not in constant):
        skew: Skew = skews.get(name, choices.skew)
        if name not in customers.measures or (choices.purpose == "unusual" and name not in skews):
            skew = "none"
        values = np.sort(members[name].to_numpy(float))
        known = int(np.searchsorted(values, np.nan))
        values[known:] = fill = float(values[(known - 1) // 2] + values[known // 2]) / 2
        is_outlooks = skew == "auto" and name in OUTLOOK_FEATURES and groups_by_outlook(customers, choices)
        own_shape: Literal["root", "relative log"] = "root" if name == "chance_to_buy" else "relative log"
        if name in shares and skew == "auto":
            # Shares are on one footing already. Scaling each would make a rare category count as much as a main one.
            step = Step(factor=2)
        else:
            step = fit_step(values, own_shape if is_outlooks else skew, choices.scale, choices.cap)
        fitted[name] = [Input(column=name, fill=fill, step=step)]
        if len(numeric) < members.shape[1]:
            variances.append(np.sort(step.apply(values)).var())
    for name in (name for name in members if name not in numeric and name not in constant):
        fitted[name] = _one_hot(members[name], float(np.mean(variances)) if variances else 1.0)
    inputs = tuple(_weighed(each, weights.get(name, 1)) for name in members for each in fitted.get(name, ()))
    if len(inputs) > MAX_INPUTS:
        raise SegmentationError(
            f"{len(inputs)} features are more than the limit of {MAX_INPUTS}.", "Choose fewer.", "features"
        )
    return inputs


def _varies(column: pd.Series, is_numeric: bool) -> bool:
    return bool(column.min() < column.max()) if is_numeric else column.nunique(dropna=False) > 1


def _one_hot(column: pd.Series, variance: float) -> list[Input]:
    """Together the categories vary as much as one numeric feature does, however many they are."""
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    shares = counts[counts > 1].head(MAX_CATEGORIES) / len(column)
    if shares.sum() < 0.5 * counts.sum() / len(column) or shares.empty:
        raise SegmentationError(
            f"{quoted(column.name)} has {count(len(counts), 'different value')}, too many to be a category.",
            "Leave it out of the features.",
        )
    factor = float(np.sqrt(variance / (shares * (1 - shares)).sum()))
    return [
        Input(column=str(column.name), category=value, step=Step(offset=float(share), factor=factor))
        for value, share in shares.items()
    ]


def _weighed(each: Input, weight: float) -> Input:
    """Distances are squared, so the root makes a weight of 2 count twice."""
    step = each.step.model_copy(update={"factor": each.step.factor * weight**0.5})
    return each.model_copy(update={"step": step})


def _components(space: Space, values: Floats, choices: Preparing) -> tuple[Component, ...]:
    scaled = space.scaled(values)
    projection, loadings = fit_projection(scaled, choices.reduce, choices.components)

    def step(weights: Floats) -> Step:
        return (
            Step()
            if choices.component_skew == "none"
            else fit_step(scaled @ weights, choices.component_skew, "standard")
        )

    return tuple(
        Component(name="", weights=weights.tolist(), loadings=loading.round(4).tolist(), step=step(weights))
        for weights, loading in zip(projection.T, loadings.T)
    )
