"""Names from buying habits, and what each name means in the segment's own figures."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from segmentation.explain.habits import HOLDS, MOSTLY, SILENT, Habit, Habits, Size, Timing
from segmentation.explain.names import Name
from segmentation.types import Ints
from segmentation.wording import count, number, percent, sentence

LONGEST = 36
_BY_ORDERS: dict[Size, str] = {
    "very big": "very heavy",
    "big": "heavy",
    "mid-size": "medium",
    "small": "light",
    "mixed": "mixed",
}
# The grid's names come from ranks, so each is kept only where the days and orders bear it out.
_GRID_TITLES: dict[str, Callable[[Habit], bool]] = {
    "Champions": lambda habit: habit.is_champion and habit.is_repeat,
    "Loyal": lambda habit: habit.is_repeat and "Lapsed" not in habit.timings,
    "Active": lambda habit: "Active" in habit.timings,
    "New": lambda habit: "New" in habit.timings,
    "Promising": lambda habit: "Active" in habit.timings,
    "Needs attention": lambda habit: "Quiet" in habit.timings,
    "Almost lost": lambda habit: "Quiet" in habit.timings,
    "At risk": lambda habit: "Quiet" in habit.timings,
    "Previously loyal": lambda habit: habit.is_repeat and "Quiet" in habit.timings,
    "Dormant": lambda habit: "Lapsed" in habit.timings,
}
# For segments that would share a name, from the lowest typical member to the highest.
_COMPARISONS = {
    "spend": ("lowest spend", "lower spend", "higher spend", "highest spend"),
    "days": ("shortest silence", "shorter silence", "longer silence", "longest silence"),
    "orders": ("fewest orders", "fewer orders", "more orders", "most orders"),
}
_STEPS = {2: (1, 2), 3: (0, None, 3), 4: (0, 1, 2, 3)}


def habit_names(habits: Habits, labels: Ints, segments: Sequence[int], grid_names: Mapping[int, str]) -> list[Name]:
    """`segments` are given with the most valuable first."""
    found = [habits.habit(labels == segment) for segment in segments]
    titles = [_title(habit, grid_names.get(segment)) for habit, segment in zip(found, segments)]
    if not grid_names:
        titles[0] = _title(found[0], "Champions") or _top(found[0], found[0].timing)
    timings = [_timing(habit, found) for habit in found]
    short = [title or _short(habit, timing) for title, habit, timing in zip(titles, found, timings)]
    full = [text if short.count(text) == 1 else _full(*own) for text, own in zip(short, zip(found, timings))]
    # Where the size does not tell them apart, a comparison will, and needs the room.
    unresolved = {text for text, longer in zip(short, full) if full.count(longer) > 1}
    texts = [text if text in unresolved else longer for text, longer in zip(short, full)]
    names = [Name(text, (text,), _truths(habit)) for text, habit in zip(texts, found)]
    for text in dict.fromkeys(texts):
        twins = [place for place, other in enumerate(texts) if other == text]
        for place, words in zip(twins, _compared([found[place] for place in twins], habits, list(_COMPARISONS))):
            name = names[place]
            names[place] = replace(
                name, text=", ".join([text, *words]), claims=(text, *words), truths=name.truths | {*words}
            )
    return names


def are_plain(names: list[Name]) -> bool:
    """Whether each is short, and stands without a comparison to another."""
    is_unique = len({name.text for name in names}) == len(names)
    return is_unique and all(len(name.claims) == 1 and len(name.text) <= LONGEST for name in names)


def _timing(habit: Habit, segments: list[Habit]) -> Timing | None:
    has_active_peer = any(other.timing == "Active" and other.size == habit.size for other in segments)
    return habit.timing or (habit.timings[0] if habit.timings and has_active_peer else None)


def _title(habit: Habit, wanted: str | None) -> str | None:
    return wanted if wanted and _GRID_TITLES[wanted](habit) else None


def _top(habit: Habit, timing: Timing | None) -> str | None:
    """For the first segment, so that the next can be very big too."""
    kind = "top spenders" if habit.sized_by == "spend" else "top buyers"
    return sentence(f"{timing or ''} {kind}".strip()) if habit.size == "very big" else None


def _short(habit: Habit, timing: Timing | None) -> str:
    if timing == "New" and not habit.is_big:
        return "New customers"
    if habit.is_one_time and not habit.is_big:
        return sentence(f"{timing or ''} one-time buyers".strip())
    return _full(habit, timing)


def _full(habit: Habit, timing: Timing | None) -> str:
    once = "one-time" if habit.is_one_time and timing != "New" else ""
    if habit.sized_by == "spend":
        words = [timing, once, habit.size, "spenders"]
    else:
        words = [timing, once or _BY_ORDERS[habit.size], "buyers"]
    return sentence(" ".join(filter(None, words)))


def _truths(habit: Habit) -> frozenset[str]:
    spoken = (speak(habit, timing) for timing in (*habit.timings, None) for speak in (_top, _short, _full))
    return frozenset({*filter(None, spoken), *(title for title, holds in _GRID_TITLES.items() if holds(habit))})


def _compared(twins: list[Habit], habits: Habits, measures: list[str]) -> list[tuple[str, ...]]:
    """Each one's words, by the first measure that plainly parts their typical members."""
    standings = {
        name: np.searchsorted(habits.everyone[name].values, [twin.figures[name].median for twin in twins])
        for name in measures
        if name in habits.figures
    }
    gaps = {name: np.diff(np.sort(ranks)) for name, ranks in standings.items() if np.ptp(ranks)}
    if not gaps:
        return [()] * len(twins)
    plain = [name for name in gaps if _differ_by_half(twins, name)]
    if plain and len(twins) in _STEPS:
        measure = plain[0]
        steps = [_STEPS[len(twins)][rank] for rank in standings[measure].argsort().argsort()]
        return [() if step is None else (_COMPARISONS[measure][step],) for step in steps]
    # No one measure parts them all: cut at the widest gap, and compare within each half on the others.
    measure = max(gaps, key=lambda name: gaps[name].max())
    low, _ = max(pairwise(np.sort(standings[measure])), key=lambda pair: pair[1] - pair[0])
    words: dict[int, tuple[str, ...]] = {}
    for is_high in (False, True):
        half = np.flatnonzero((standings[measure] > low) == is_high)
        further = _compared([twins[place] for place in half], habits, [name for name in measures if name != measure])
        words |= {int(place): (_COMPARISONS[measure][1 + is_high], *more) for place, more in zip(half, further)}
    return [words[place] for place in range(len(twins))]


def _differ_by_half(twins: list[Habit], measure: str) -> bool:
    medians = sorted(twin.figures[measure].median for twin in twins)
    return all(high > low and high >= 1.5 * low for low, high in pairwise(medians))


def meaning(habit: Habit, money: Callable[[float], str]) -> str:
    if habit.sized_by == "orders" and habit.is_one_time:
        return f"{_when(habit)}, and most ordered only once."
    text = f"{_when(habit)}, and most {_how_much(habit, money)}."
    return f"{text} {percent(habit.one_time_share)} ordered only once." if habit.one_time_share > 0.5 else text


def _when(habit: Habit) -> str:
    days = habit.figures["days"]
    if habit.timing in SILENT:
        silence = days.at_least(MOSTLY if habit.timing == "Mostly quiet" else HOLDS)
        return f"Most have not ordered for {count(_down(silence), 'day')} or more"
    if habit.timing == "New":
        who, within = "Most first", habit.figures["tenure"].at_most()
    else:
        who, within = ("Most", days.at_most()) if habit.timing else ("Half", days.at_most(0.5))
    return f"{who} ordered in the last {count(_up(max(2, within)), 'day')}"


def _how_much(habit: Habit, money: Callable[[float], str]) -> str:
    own, by_spend = habit.figures[habit.sized_by], habit.sized_by == "spend"
    verb, say, unit = ("spent", money, "") if by_spend else ("came", number, " times")
    if habit.is_big:
        return f"{verb} {say(_down(own.at_least()))}{unit} or more"
    if habit.size == "small":
        return f"{verb} {say(_up(own.at_most()))}{unit} or {'less' if by_spend else 'fewer'}"
    ends = dict.fromkeys([say(_down(own.at_least(0.9))), say(_up(own.at_most(0.9)))])
    return f"{verb} {' to '.join(ends)}{unit}"


def _up(value: float) -> float:
    """To two digits, on the side that keeps a bound true."""
    if not value or not math.isfinite(value):
        return value
    step = 10.0 ** (math.floor(math.log10(abs(value))) - 1)
    return float(f"{math.ceil(round(value / step, 9)) * step:.12g}")


def _down(value: float) -> float:
    return -_up(-value)
