"""Widgets tied to the Recipe, and the pieces that every page draws."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from segmentation.limits import MB
from segmentation.reading.source import Source
from segmentation.report.charts.base import CONFIG, Chart
from segmentation.ui import departures, messages, work
from segmentation.ui.help import HELP
from segmentation.ui.state import session
from segmentation.ui.text import heading
from segmentation.wording import label

SHOWN_ROWS = 1_000


def in_words(words: Mapping[Any, str]) -> dict[str, Any]:
    """A widget's options and their labels. A value that the user typed in stands for itself."""
    return {"options": list(words), "format_func": lambda value: words.get(value, value)}


def control(
    widget: Callable[..., Any], title: str, key: str, value: Any, apply: Callable[[Any], None], /, **more: Any
) -> None:
    """The widget shows the Recipe and reports edits. It holds no state, so it cannot go stale between pages."""
    st.session_state[key] = value
    widget(title, key=key, on_change=lambda: apply(st.session_state[key]), **more)


def option(
    widget: Callable[..., Any],
    title: str,
    name: str,
    shown: Any = None,
    words: Mapping[Any, str] | None = None,
    **more: Any,
) -> None:
    """A widget for one option. `shown` stands in while the option is unset; `words` are its values in plain words."""
    own = session()
    value = shown if own.recipe[name] is None else own.recipe[name]
    if words is not None:
        more |= in_words(words)
        value = (
            [each for each in value if each in words]
            if isinstance(value, list | tuple)
            else value
            if value in words
            else shown
        )
    elif isinstance(more.get("min_value"), float) and value is not None:
        value = float(value)
    if value is not None and "max_value" in more:
        value = min(max(value, more["min_value"]), more["max_value"])
    control(widget, title, f"option-{name}", value, lambda new: own.change(**{name: new}), help=HELP.get(name), **more)


def pick(title: str, key: str, words: Mapping[Any, str], default: Any = None, **more: Any) -> Any:
    """A choice of what to look at, as opposed to a choice that changes the result."""
    values = list(words)
    identity = hashlib.sha256(repr(values).encode()).hexdigest()[:8]
    index = values.index(default) if default in words else 0
    return st.selectbox(title, index=index, key=f"{key}-{identity}", persist_state="session", **in_words(words), **more)


def tabs(key: str, sections: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is worked out."""
    for tab, draw in zip(st.tabs(list(sections), key=key, on_change="rerun", bind="query-params"), sections.values()):
        if tab.open:
            with tab, messages.error_boundary(key):
                draw()


def chart(shown: Chart) -> None:
    with st.container(gap="xsmall"):
        heading(shown.title, shown.sentence)
        plot(shown.figure, f"{shown.title}. {shown.sentence}")


def plot(figure: go.Figure, alt: str, key: str | None = None) -> None:
    """A chart of many columns keeps a readable width on a phone, and scrolls."""
    first = figure.data[0] if figure.data else {"type": ""}
    wide = first["type"] == "heatmap" and len(first["z"][0]) > 3
    with st.container(key=f"wide-{hashlib.sha256(alt.encode()).hexdigest()[:8]}" if wide else None):
        st.plotly_chart(figure, config=CONFIG, alt=alt, key=key)


def side_by_side(charts: Sequence[Chart]) -> None:
    for column, shown in zip(st.columns(len(charts), gap="medium"), charts):
        with column:
            chart(shown)


def table(
    frame: pd.DataFrame, alt: str, formats: Mapping[str, str] | None = None, own_headers: bool = False, **more: Any
) -> None:
    config = {}
    for name, column in frame.items():
        title, tip = (
            str(name) if own_headers else label(str(name)),
            HELP.get(str(name)) if formats and name in formats else None,
        )
        if pd.api.types.is_numeric_dtype(column):
            usual = "%,.0f" if (column.dropna() % 1 == 0).all() else "%,.2f"
            config[name] = st.column_config.NumberColumn(title, help=tip, format=(formats or {}).get(str(name), usual))
        else:
            config[name] = st.column_config.TextColumn(title)
    more["height"] = "content" if len(frame) <= 14 else 420
    st.dataframe(frame, column_config=config, hide_index=True, placeholder="", alt=alt, **more)


def customer_table(frame: pd.DataFrame, alt: str) -> None:
    table(frame.drop(columns="segment").head(SHOWN_ROWS), alt)


def download(title: str, file: str, make: Callable[[], bytes], *inputs: object, **more: Any) -> None:
    """Built on the click. Streamlit tells large downloads apart by name, so the name holds a digest of all inputs."""
    own, path = session(), PurePath(file)
    digest = hashlib.sha256(repr((own.token, own.recipe.model_dump_json(), inputs)).encode()).hexdigest()[:10]

    def build() -> bytes:
        try:
            with work.turn():
                return make()
        except Exception as error:
            messages.log_fault(error)
        raise RuntimeError("The download could not be built.")

    name = f"{path.stem}-{digest}{path.suffix}"
    st.download_button(
        title, build, name, key=f"download-{file}", on_click="ignore", icon=":material/download:", **more
    )


def uploader(
    title: str, key: str, limit: int, receive: Callable[[list[Source]], None], several: bool = True, **more: Any
) -> None:
    """Hands the files over and forgets them: Streamlit would keep every upload until the visitor leaves."""
    widget = f"{key}-{st.session_state.setdefault(f'{key}-round', 0)}"

    def take() -> None:
        files = st.session_state[widget] if several else list(filter(None, [st.session_state[widget]]))
        st.session_state[f"{key}-round"] += 1
        if context := get_script_run_ctx():
            for file in files:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        if files:
            receive([Source(file.name, file.getvalue()) for file in files])
            departures.hand_back_memory()

    st.file_uploader(
        title, accept_multiple_files=several, key=widget, on_change=take, max_upload_size=limit // MB, **more
    )
