"""The pieces that every page draws: tabs, charts, tables, downloads and uploads."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from segmentation.data.customers import Customers
from segmentation.limits import MB
from segmentation.presentation.charts import CONFIG, Chart, Figure
from segmentation.presentation.html import part
from segmentation.presentation.section import Block, Facts
from segmentation.reading.source import Source
from segmentation.ui import departures, internals, messages, work
from segmentation.ui.session import current_session
from segmentation.ui.text import heading, say
from segmentation.wording import label

SHOWN_ROWS = 1_000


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


def plot(figure: Figure, alt: str, key: str | None = None) -> None:
    """A chart of many columns keeps a readable width on a phone, and scrolls."""
    wide = any(trace["type"] == "heatmap" and len(trace["z"][0]) > 3 for trace in figure["data"])
    with st.container(key=f"wide-{hashlib.sha256(alt.encode()).hexdigest()[:8]}" if wide else None):
        # Skipping Plotly's validation makes a page several times faster to draw.
        st.plotly_chart(go.Figure(figure, _validate=False), config=CONFIG, alt=alt, key=key)


def draw(*blocks: Block) -> None:
    """What a Section shows in the web report, on a page."""
    for block in blocks:
        if isinstance(block, Markup):
            st.html(str(block))
        elif isinstance(block, str):
            say(block)
        elif isinstance(block, Chart):
            chart(block)
        elif isinstance(block, Facts):
            st.html(str(part("facts", block)))
        else:
            for column, each in zip(st.columns(len(block), gap="medium"), block):
                with column:
                    draw(each)


def fold(title: str, key: str, opened: bool = False, **more: Any) -> Any:
    """An expander that stays as the user left it, on one visit. `opened` can unfold it, and never folds it again."""
    if opened and not (st.session_state.get(f"{key}-offered") and key in st.session_state):
        st.session_state[key] = True
    st.session_state[f"{key}-offered"] = opened
    return st.expander(title, key=key, on_change="rerun", **more)


def table(
    frame: pd.DataFrame,
    alt: str,
    formats: Mapping[str, str] | None = None,
    tips: Mapping[str, str] | None = None,
    titled: Callable[[str], str] = label,
    **more: Any,
) -> None:
    config = {}
    for name, column in frame.items():
        title, tip = titled(str(name)), (tips or {}).get(str(name))
        if pd.api.types.is_numeric_dtype(column):
            usual = "%,.0f" if (column.dropna() % 1 == 0).all() else "%,.2f"
            config[name] = st.column_config.NumberColumn(title, help=tip, format=(formats or {}).get(str(name), usual))
        else:
            config[name] = st.column_config.TextColumn(title)
    more["height"] = "content" if len(frame) <= 14 else 420
    st.dataframe(frame, column_config=config, hide_index=True, placeholder="", alt=alt, **more)


def customer_table(frame: pd.DataFrame, alt: str, customers: Customers) -> None:
    """Under the columns' labels, with shares as percentages and years without a thousands mark."""
    units = {name: customers.columns[name].unit for name in frame if name in customers.columns}
    formats = {
        name: "percent" if unit == "share" else "%d" for name, unit in units.items() if unit in ("share", "year")
    }
    shown = frame.drop(columns="segment", errors="ignore").head(SHOWN_ROWS)
    table(shown, alt, formats, titled=customers.label)


def download(title: str, file: str, make: Callable[[], bytes], *inputs: object, **more: Any) -> None:
    """Built on the click. Streamlit tells large downloads apart by name, so the name holds a digest of all inputs."""
    session, path = current_session(), PurePath(file)
    digest = hashlib.sha256(
        repr((session.workspace.token, session.recipe.model_dump_json(), inputs)).encode()
    ).hexdigest()[:10]

    def build() -> bytes:
        try:
            with work.turn():
                return make()
        except Exception as error:
            work.log_fault(error)
        raise RuntimeError("The download could not be built.")

    name = f"{path.stem}-{digest}{path.suffix}"
    st.download_button(
        title, build, name, key=f"download-{file}", on_click="ignore", icon=":material/download:", **more
    )


def uploader(
    title: str, key: str, limit: int, receive: Callable[[list[Source]], None], several: bool = True, **more: Any
) -> None:
    """Hands the files over and forgets them."""
    widget = f"{key}-{st.session_state.setdefault(f'{key}-round', 0)}"

    def take() -> None:
        files = st.session_state[widget] if several else list(filter(None, [st.session_state[widget]]))
        st.session_state[f"{key}-round"] += 1
        for file in files:
            internals.forget_upload(file.file_id)
        if files:
            receive([Source(file.name, file.getvalue()) for file in files])
            departures.hand_back_memory()

    st.file_uploader(
        title, accept_multiple_files=several, key=widget, on_change=take, max_upload_size=limit // MB, **more
    )
