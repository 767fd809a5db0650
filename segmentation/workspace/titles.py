"""Choices in words, for the Undo button and for what a step says of itself."""

import datetime as dt
from collections.abc import Collection, Iterable

from segmentation.recipe import NUMBERED, OPTIONS, Recipe, Reviewing
from segmentation.wording import day, exact, listing, quoted

# A page fills in the dates to look back at, and the segments say what became of typed words.
_UNSPOKEN = {*Reviewing.model_fields, *NUMBERED, "focus"}


def setting(recipe: Recipe, name: str) -> str:
    """The title of the step that gave the option this value."""
    label, value = quoted(OPTIONS[name].label), recipe.value_of(name)
    if isinstance(value, bool) and not OPTIONS[name].words:
        return f"switching {'on' if value else 'off'} {label}"
    if value in (None, "", (), {}):
        return f"clearing {label}"
    return f"setting {label} to {text}" if (text := _value(recipe, name)) else f"changing {label}"


def differing(recipe: Recipe, other: Recipe) -> list[str]:
    return [name for name in OPTIONS if recipe.value_of(name) != other.value_of(name)]


def are_same_choices(recipe: Recipe, other: Recipe) -> bool:
    return set(differing(recipe, other)) <= set(Reviewing.model_fields)


def kept_choices(recipe: Recipe, usual: Recipe) -> str:
    def choice(name: str) -> str:
        return ": ".join(filter(None, [OPTIONS[name].label, _value(recipe, name)]))

    kept = [choice(name) for name in differing(recipe, usual) if name not in _UNSPOKEN]
    return f"Still in force: {_quoted(kept)}." if kept else ""


def side_effects(before: Recipe, after: Recipe, asked: Collection[str] = ()) -> str:
    names = [name for name in differing(before, after) if name not in {*asked, *_UNSPOKEN}]
    effects: dict[str, list[str]] = {}
    for name in names:
        is_unset = after.value_of(name) == OPTIONS[name].default
        effect = "cleared" if is_unset else "changed" if before.value_of(name) else "brought back"
        effects.setdefault(effect, []).append(OPTIONS[name].label)
    return " ".join(f"This also {effect} {_quoted(labels)}." for effect, labels in effects.items())


def _quoted(texts: Iterable[str]) -> str:
    return listing(map(quoted, texts), most=20)


def _value(recipe: Recipe, name: str) -> str:
    """Nothing where it is a list, or a switch whose label says it."""
    value, words = recipe.value_of(name), OPTIONS[name].words
    if isinstance(value, tuple | dict) or value is None:
        return ""
    if words or isinstance(value, bool):
        return words.get(value, "")
    if isinstance(value, dt.date):
        return day(value)
    return value or "none" if isinstance(value, str) else exact(value)
