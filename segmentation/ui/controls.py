"""Widgets that show the Recipe and report edits to it. The Recipe is the only state that counts."""

import datetime as dt
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from segmentation.options import Option
from segmentation.recipe import OPTIONS
from segmentation.ui.session import current_session

Widget = Callable[..., Any]
ANY_DAY = {"min_value": dt.date(1900, 1, 1), "max_value": dt.date(9999, 12, 31), "format": "YYYY-MM-DD"}


def in_words(words: Mapping[Any, str]) -> dict[str, Any]:
    """A widget's options and their labels. A value that the user typed in stands for itself."""
    return {"options": list(words), "format_func": lambda value: words.get(value, value)}


@dataclass
class _Shown:
    """The value that the browser last had in a widget, and whether it came from there."""

    value: Any
    version: int = 0
    is_edited: bool = False


def control(widget: Widget, title: str, key: str, value: Any, apply: Callable[[Any], None], /, **more: Any) -> None:
    """Only an edit reaches `apply`.

    The browser sends every widget's value with every message, and Streamlit calls any of them a change that it does
    not remember. So a value that was changed from elsewhere, as by Undo, gets a new widget: the old one's is no edit.
    """
    shown = st.session_state.get(f"shown-{key}") or _Shown(value)
    is_changed_elsewhere = shown.value != value and not shown.is_edited
    shown = _Shown(value, shown.version + 1) if is_changed_elsewhere else shown
    shown.value, shown.is_edited = value, False
    widget_key = f"{key}-v{shown.version}" if shown.version else key
    st.session_state[f"shown-{key}"], st.session_state[widget_key] = shown, value

    def report() -> None:
        if (new := st.session_state[widget_key]) != shown.value:
            shown.value, shown.is_edited = new, True
            apply(new)

    widget(title, key=widget_key, on_change=report, **more)


def option(
    name: str,
    widget: Widget | None = None,
    shown: Any = None,
    words: Mapping[Any, str] | None = None,
    apply: Callable[[Any], None] | None = None,
    **more: Any,
) -> None:
    """The widget for one option, from its declaration.

    `shown` stands in while the option is unset, and `words` are its values where those depend on the data. `apply`
    takes an edit that is more than a change of the option.
    """
    session, declared = current_session(), OPTIONS[name]
    value = session.recipe.value_of(name)
    value = shown if value is None else value
    if words is None and declared.words:
        words = declared.words
    usual, settings = _widget_for(declared, words)
    if widget not in (None, usual):
        settings = in_words(words) if words else {}
    settings |= more
    if words is not None and declared.type is tuple:
        value = [each for each in value or () if each in words]
    elif words is not None and value not in words:
        value = shown
    elif declared.type is float and value is not None:
        value = float(value)
    if value is not None and settings.get("max_value") is not None:
        # What is shown must be what is used, even if the data has since narrowed the range.
        settings |= {"min_value": min(value, settings["min_value"]), "max_value": max(value, settings["max_value"])}

    apply = apply or (lambda new: session.change(**{name: new}))
    control(widget or usual, declared.label, f"option-{name}", value, apply, help=declared.help, **settings)


def _widget_for(declared: Option, words: Mapping[Any, str] | None) -> tuple[Widget, dict[str, Any]]:
    can_be_unset = declared.default is None
    if words is not None and declared.type is tuple:
        return st.multiselect, in_words(words) | {"placeholder": declared.unset}
    if words is not None:
        return st.selectbox, in_words(words) | ({"index": None, "placeholder": declared.unset} if can_be_unset else {})
    if declared.type is bool:
        return st.checkbox, {}
    if declared.type is dt.date:
        return st.date_input, ANY_DAY | {"value": None}
    bounds = {"min_value": declared.low, "max_value": declared.high, "step": declared.step}
    settings: dict[str, Any] = {key: declared.type(bound) for key, bound in bounds.items() if bound is not None}
    if declared.type is float:
        settings["format"] = "%g"
    if declared.unset:
        settings |= {"value": None, "placeholder": declared.unset}
    return st.number_input, settings


def pick(title: str, key: str, words: Mapping[Any, str], default: Any = None, **more: Any) -> Any:
    """A choice of what to look at, as opposed to a choice that changes the result."""
    values = list(words)
    identity = hashlib.sha256(repr(values).encode()).hexdigest()[:8]
    index = values.index(default) if default in words else 0
    return st.selectbox(title, index=index, key=f"{key}-{identity}", persist_state="session", **in_words(words), **more)
