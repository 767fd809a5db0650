"""Names from any features: what marks a segment out, with who they are before what they do."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from segmentation.data.customers import Customers
from segmentation.explain.names import Name, whole_words
from segmentation.explain.persona import age_sign, gender_of, is_personal
from segmentation.explain.profiles import EVERYONE, Profiles
from segmentation.features.space import Input
from segmentation.reading.vocabulary import words
from segmentation.wording import listing, mid_sentence, percent, sentence, without_unit

_LONGEST, _MOST_MARKS = 48, 3
_COUNTING = {"high": "many", "low": "few", "very high": "very many", "very low": "very few"}
_COMPARING = {"high": "higher", "low": "lower", "very high": "much higher", "very low": "much lower"}
_COMPARING |= {"many": "more", "few": "fewer", "very many": "far more", "very few": "far fewer"}
_TIME_UNITS = {"days", "weeks", "months", "years"}


@dataclass(frozen=True)
class Mark:
    """How a segment stands out on one input. It is spoken as `level` and `subject`, and a refit checks its `claim`."""

    key: str
    claim: str
    level: str
    subject: str
    strength: float
    is_personal: bool


def feature_names(
    profiles: Profiles, inputs: Sequence[Input], segments: Sequence[int], customers: Customers
) -> list[Name]:
    marks = [_marks(profiles, inputs, segment, customers) for segment in segments]
    chosen = [_telling(own) for own in marks]
    for _ in range(_MOST_MARKS):
        told = [{mark.claim for mark in own} for own in chosen]
        for place in (place for place, claims in enumerate(told) if told.count(claims) > 1):
            twins = [other for other, claims in enumerate(told) if claims == told[place] and other != place]
            shared = {mark.claim for other in twins for mark in marks[other]} | told[place]
            chosen[place] = [*chosen[place], *[mark for mark in marks[place] if mark.claim not in shared][:1]]
    names: list[Name] = []
    for own, everything in zip(chosen, marks):
        text = _spoken(own)
        if any(words(text) == words(name.text) and text.casefold() != name.text.casefold() for name in names):
            text = _spoken(own, comparing=True)
        claims, truths = (tuple(mark.claim for mark in each) or ("average",) for each in (own, everything))
        names.append(Name(whole_words(sentence(text), 88), claims, frozenset(truths)))
    return names


def meaning(
    profiles: Profiles, inputs: Sequence[Input], segment: int, customers: Customers, claims: Sequence[str]
) -> str:
    """The figures behind a name's claims or, where it makes none that are known, behind the strongest marks."""
    marks, parts = _marks(profiles, inputs, segment, customers), []
    named = {mark.key for mark in [mark for mark in marks if mark.claim in claims] or _telling(marks)}
    for each in (each for each in inputs if each.key in named):
        own, everyone = (profiles.of(group, each.key) for group in (segment, EVERYONE))
        if each.category is None:
            figures = [customers.say(each.key, row["median"]) for row in (own, everyone)]
            parts.append(f"{mid_sentence(each.column_label)} typically {figures[0]} (everyone {figures[1]})")
        else:
            parts.append(f"{mid_sentence(each.label)} {percent(own['mean'])} (everyone {percent(everyone['mean'])})")
    return f"{sentence('; '.join(parts))}." if parts else ""


def is_extreme(claims: Sequence[str]) -> bool:
    return any(claim.startswith("extremely") for claim in claims)


def _telling(marks: list[Mark]) -> list[Mark]:
    """Who they are and what they do, by the strongest mark of each. Then any more that fit."""
    personal, others = ([mark for mark in marks if mark.is_personal == wanted] for wanted in (True, False))
    first = [*personal[:1], *others[:1]]
    chosen = first if len(_spoken(first)) <= _LONGEST + 8 else marks[:1]
    for mark in (mark for mark in marks if mark not in chosen):
        is_wanted = len(chosen) < 2 or (mark.is_personal and len(chosen) < _MOST_MARKS)
        if is_wanted and len(_spoken([*chosen, mark])) <= _LONGEST:
            chosen = [*chosen, mark]
    return chosen


def _marks(profiles: Profiles, inputs: Sequence[Input], segment: int, customers: Customers) -> list[Mark]:
    """The most telling first."""
    subjects = [without_unit(each.column_label) for each in inputs if each.category is None]
    found = []
    for each in inputs:
        own, everyone = (profiles.of(group, each.key) for group in (segment, EVERYONE))
        bare = without_unit(each.column_label)
        subject = mid_sentence(each.column_label if subjects.count(bare) > 1 else bare)
        found.append((_of_number if each.category is None else _of_category)(each, subject, own, everyone, customers))
    marks = sorted(filter(None, found), key=lambda mark: -round(mark.strength, 9))
    # A segment that holds nearly everyone is the average, and a faint mark beside a strong one is noise.
    is_nearly_all = profiles.sizes[segment] >= 0.75 * profiles.sizes[EVERYONE]
    least = 0.3 if is_nearly_all else 0.45 * max((mark.strength for mark in marks), default=0)
    return [mark for mark in marks if mark.strength >= least]


def _of_category(each: Input, subject: str, own: pd.Series, everyone: pd.Series, customers: Customers) -> Mark | None:
    if own["mean"] < 0.6 or own["mean"] <= everyone["mean"] + 0.15:
        return None
    value, mostly = whole_words(each.category_text, 24), "" if own["mean"] > 0.99 else "mostly "
    gender = gender_of(each.column, value)
    spoken = f"{mostly}{gender}" if gender else f"{subject}: {mostly}{value}"
    strength = (own["mean"] - everyone["mean"]) / 2
    return Mark(each.key, f"mostly {subject} {value}", spoken, "", strength, is_personal(customers, each.column))


def _of_number(each: Input, subject: str, own: pd.Series, everyone: pd.Series, customers: Customers) -> Mark | None:
    distance = own["standing"] - 0.5
    if not abs(distance) >= 0.15:
        return None
    # Ranks cannot tell the top tenth from a handful of giants, but the standard deviation can.
    giant = abs(own["median"] - everyone["mean"]) / (everyone["std"] or 1)
    degree = "extremely " if giant > 5 else "very " if abs(distance) > 0.43 else ""
    level, sign = degree + ("high" if distance > 0 else "low"), age_sign(customers, each.column)
    claim, is_count = f"{level} {subject}", _counts_things(subject, everyone)
    if sign and giant <= 5:
        claim = level = "older" if distance * sign > 0 else "younger"
        subject = ""
    elif each.column == customers.rfm_in_units.recency:
        level, subject = "silent for longer" if distance > 0 else "ordered later than most", ""
    elif is_count and own["high"] == 0:
        level = "no"
    elif is_count and everyone["median"] == 0 and own["low"] > 0 and giant <= 5:
        level = "with"
    elif is_count:
        level = _COUNTING.get(level, level)
    return Mark(each.key, claim, level, subject, abs(distance) + giant / 20, is_personal(customers, each.column))


def _counts_things(subject: str, everyone: pd.Series) -> bool:
    """Small whole numbers under a plural, such as “web visits per month” or “children”."""
    noun = subject.partition(" per ")[0].partition(" at ")[0].rpartition(" ")[2]
    is_plural = noun == "children" or (noun.endswith("s") and not noun.endswith(("ss", "us", "sales")))
    is_whole = everyone["sum"] % 1 == everyone["most"] % 1 == 0
    return is_plural and noun not in _TIME_UNITS and is_whole and everyone["p5"] >= 0 and everyone["high"] <= 100


def _spoken(marks: list[Mark], comparing: bool = False) -> str:
    """Marks of one level share it: “high income and wine spend”."""
    ordered = sorted(marks, key=lambda mark: (not mark.is_personal, bool(mark.subject), "low" in mark.level))
    parts = []
    for level in dict.fromkeys(mark.level for mark in ordered):
        subjects = listing(mark.subject for mark in ordered if mark.level == level)
        parts.append(f"{_COMPARING.get(level, level) if comparing else level} {subjects}".strip())
    if parts in (["older"], ["younger"]):
        return f"{parts[0]} customers"
    return ", ".join(parts) or "close to average"
