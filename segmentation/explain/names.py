"""What a name is, those from shares of spend, and the last resort for two that are the same."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from segmentation.explain.profiles import EVERYONE, Profiles
from segmentation.reading.vocabulary import words
from segmentation.wording import percent, sentence


@dataclass(frozen=True)
class Name:
    """`claims` is what the name asserts and `truths` all that could be, so a later fit can tell if it still holds."""

    text: str
    claims: tuple[str, ...]
    truths: frozenset[str]
    typed_advice: str = ""


VIP = Name("VIPs", ("VIPs",), frozenset({"VIPs"}))


def mix_names(profiles: Profiles, titles: Mapping[str, str], segments: Sequence[int]) -> list[Name]:
    """By the members' average shares. `titles` says what each column is a share of."""
    means = profiles.table["mean"].unstack().reindex(columns=list(titles)).fillna(0)
    subjects = {name: whole_words(title, 36) for name, title in titles.items()}
    medians, names = profiles.table["median"].unstack().reindex(columns=list(titles)).fillna(0), []
    for segment in segments:
        own, lead = means.loc[segment], means.loc[segment] - means.loc[EVERYONE]
        first, second = own.nlargest(2).index
        # True of the typical member, and not only of a few.
        leading = lead.index[(lead >= 0.05) & (medians.loc[segment] > means.loc[EVERYONE])]
        truths = {f"more {subjects[name]}" for name in leading}
        if own[first] > 0.6:
            text = f"mostly {subjects[first]}"
        elif own[first] + own[second] > 0.7 and own[second] > 0.25:
            text = " and ".join(sorted([subjects[first], subjects[second]]))
        else:
            text = f"more {subjects[lead[leading].idxmax()]}" if truths else "a bit of everything"
        names.append(Name(sentence(text), (text,), frozenset({text, *truths})))
    for text in {name.text for name in names}:
        twins = [place for place, name in enumerate(names) if name.text == text]
        # The purest keeps the plain name. The others say what they have more of than it.
        purest = max(twins, key=lambda place: means.loc[segments[place]].max())
        for place in set(twins) - {purest}:
            extra = (means.loc[segments[place]] - means.loc[segments[purest]]).idxmax()
            names[place] = replace(names[place], text=whole_words(f"{text}, with {subjects[extra]}", 88))
    return names


def mix_meaning(profiles: Profiles, titles: Mapping[str, str], segment: int) -> str:
    """By the value on which its members' average share is farthest above everyone's."""
    own, everyone = (profiles.table.loc[group, "mean"].reindex(list(titles)).fillna(0) for group in (segment, EVERYONE))
    name = str((own - everyone).idxmax())
    share, overall = percent(own[name]), percent(everyone[name])
    return f"{share} of the average member's spend is on {titles[name]}, against {overall} overall."


def whole_words(text: str, most: int) -> str:
    return textwrap.wrap(text, most)[0].rstrip(",") if len(text) > most and text.strip() else text


def unique(names: list[Name]) -> list[Name]:
    """Letters claim nothing, and are the last resort."""
    bags = [frozenset(words(name.text)) or name.text for name in names]
    return [
        replace(name, text=f"{name.text[:90]}, group {_letter(bags[:place].count(bag))}")
        if bags.count(bag) > 1
        else name
        for place, (name, bag) in enumerate(zip(names, bags))
    ]


def _letter(place: int) -> str:
    return ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)
