"""Names from buying habits. Each word is a claim about a customer, and must hold for four members in five."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from segmentation.data.customers import Customers
from segmentation.explain import advice
from segmentation.explain.names import Name
from segmentation.outlook.rhythm import purchase_days, shop_gap
from segmentation.types import Floats, Ints, Mask

HOLDS = 0.8
LONGEST = 36
# The most telling first.
_TIMINGS = ("Long-lost", "Lapsed", "Recent", "Active", "Quiet")
_KINDS = ("one-time buyers", "regulars", "high spenders", "repeat buyers", "occasional buyers", "customers")
_SHORTER = {
    "one-time buyers": "one-timers",
    "high spenders": "spenders",
    "repeat buyers": "repeaters",
    "occasional buyers": "occasionals",
}
# Each of these goes to the most valuable segment that it is true of.
_TITLES = {
    "Champions": ("Active", "repeat buyers", "high spenders"),
    "Loyal customers": ("Active", "regulars"),
    "Active high spenders": ("Active", "high spenders"),
    "At-risk regulars": ("at risk", "regulars"),
    "At-risk high spenders": ("at risk", "high spenders"),
    "New customers": ("new",),
}
# The grid's names come from ranks, so each is kept only where the days and orders bear it out.
_GRID_TITLES = {
    "Champions": _TITLES["Champions"],
    "Loyal": ("not lapsed", "repeat buyers"),
    "Active": ("Active",),
    "New": ("new",),
    "Promising": ("Active",),
    "Needs attention": ("Quiet",),
    "Almost lost": ("Quiet",),
    "At risk": ("Quiet",),
    "Previously loyal": ("Quiet", "repeat buyers"),
    "Dormant": ("Lapsed",),
}
# For segments that would share a name, from the lowest on each measure to the highest.
_GRADES = {
    "spend": ("lower spend", "mid spend", "higher spend"),
    "orders": ("fewer orders", "some orders", "more orders"),
    "days": ("warmer", "cooler", "colder"),
    "chance": ("worse odds", "fair odds", "better odds"),
}


@dataclass(frozen=True)
class Habits:
    """The placed customers' figures. `gap` is the shop's usual time between orders, where that is known.

    Orders on one day count as one: whoever came once is no repeat buyer.
    """

    figures: dict[str, Floats]
    gap: float | None
    # Earlier orders were left out, so a single order may not be the first.
    in_window: bool

    @classmethod
    def of(cls, customers: Customers, rows: Mask | Ints) -> "Habits":
        columns = dict(zip(("days", "orders", "spend"), customers.rfm.columns()))
        columns |= {"chance": "chance_to_buy"} if "chance_to_buy" in customers.measures else {}
        figures = {name: customers.frame[column].to_numpy(float)[rows] for name, column in columns.items()}
        figures["orders"] = purchase_days(customers.frame, columns["orders"])[rows]
        return cls(figures, shop_gap(customers.frame), customers.plan.window_days is not None)

    def claims(self) -> dict[str, Mask]:
        """Of whom each word is true."""
        days, orders, spend = (self.figures[name] for name in ("days", "orders", "spend"))
        third, middle = np.nanquantile(days, [1 / 3, 1 / 2])
        # A table tells no rhythm, so its own spread stands in, and nobody is active after a quarter's silence.
        cycle = max(self.gap, 7) if self.gap else np.clip(third, 1, 45)
        chance = self.figures.get("chance")
        is_behind = days > middle if chance is None else chance < np.nanmean(chance)
        is_lapsed = (days > 3 * cycle) & is_behind
        is_single = (orders == 1) & (not self.in_window)
        return {
            "Long-lost": is_lapsed & (days > 6 * cycle) & (days > 180),
            "Lapsed": is_lapsed,
            "not lapsed": ~is_lapsed,
            "Recent": days <= cycle,
            "Active": days <= 2 * cycle,
            "Quiet": days > cycle,
            "at risk": (days > 1.5 * cycle) & (days <= 6 * cycle),
            "one-time buyers": is_single,
            "regulars": orders >= 4,
            "repeat buyers": orders >= 2,
            "occasional buyers": orders <= 3,
            "customers": np.ones(len(days), bool),
            "high spenders": (spend >= np.nanquantile(spend, 0.8)) & (spend > 1.5 * np.nanmedian(spend)),
            "new": is_single & (days <= min(cycle, 365)),
        }


def habit_names(habits: Habits, labels: Ints, segments: Sequence[int], grid_names: Mapping[int, str]) -> list[Name]:
    """`segments` are given with the most valuable first."""
    sizes = np.maximum(np.bincount(labels, minlength=max(segments) + 1), 1)
    shares = {claim: np.bincount(labels, holds, len(sizes)) / sizes for claim, holds in habits.claims().items()}
    names: list[Name] = []
    for segment in segments:
        true = {claim for claim, share in shares.items() if share[segment] >= HOLDS}
        timings, kinds = ([word for word in words if word in true] for words in (_TIMINGS, _KINDS))
        plain = [f"{timing} {kind}" for timing in timings for kind in kinds]
        plain += [kind.capitalize() if kind != "customers" else "Mixed customers" for kind in kinds or ["customers"]]
        titles = [title for title, needs in (_GRID_TITLES if grid_names else _TITLES).items() if true >= set(needs)]
        wanted = [title for title in titles if not grid_names or title == grid_names.get(segment)]
        text = next((title for title in wanted if all(title != name.text for name in names)), plain[0])
        action = advice.TITLES.get(text) or advice.for_habit(next(iter(timings), ""), next(iter(kinds), "customers"))
        names.append(Name(text, action, (text,), frozenset({*plain, *titles})))
    for text in {name.text for name in names}:
        twins = [place for place, name in enumerate(names) if name.text == text]
        if len(twins) > 1:
            for place, grade in zip(twins, _grades(habits, [labels == segments[place] for place in twins])):
                names[place] = _graded(names[place], grade)
    return names


def has_own_name(name: Name) -> bool:
    return name.claims[-1][:-1] != "group "


def _graded(name: Name, grade: str) -> Name:
    text = f"{name.text}, {grade}"
    for long, short in _SHORTER.items():
        text = text.replace(long, short) if len(text) > LONGEST else text
    action = f"{name.action} {advice.GRADES.get(grade, 'Try a different message here than in the similar segments.')}"
    return replace(name, text=text, action=action, claims=(name.text, grade), truths=name.truths | {grade})


def _grades(habits: Habits, twins: list[Mask]) -> Iterator[str]:
    """By the first measure that really parts them. Letters claim nothing, and are the last resort."""
    for measure, values in habits.figures.items() if len(twins) <= 3 else ():
        parts = [values[members] for members in twins]
        order = np.argsort([np.nanmedian(part) for part in parts], kind="stable")
        ends = [np.nanquantile(parts[place], [1 - HOLDS, HOLDS], method="nearest") for place in order]
        cuts = [-np.inf, *((low[1] + high[0]) / 2 for low, high in pairwise(ends)), np.inf]
        inside = [(parts[place] > low) & (parts[place] <= high) for place, (low, high) in zip(order, pairwise(cuts))]
        if all(each.mean() >= HOLDS for each in inside):
            words = _GRADES[measure] if len(twins) == 3 else _GRADES[measure][::2]
            return (words[rank] for rank in np.argsort(order))
    return (f"group {letter}" for letter in ascii_uppercase)
