"""The guesses about a file, as controls that overrule them."""

import datetime as dt
from contextlib import suppress
from typing import Any

import streamlit as st

from segmentation.errors import SegmentationError
from segmentation.reading.table import Table
from segmentation.recipe import COLUMN_ROLES
from segmentation.report.terms import ROLES, STATES
from segmentation.ui.state import Session
from segmentation.ui.text import safe
from segmentation.ui.widgets import control, in_words, option
from segmentation.wording import count

_ENCODINGS = (
    "utf-8",
    "cp1252",
    "utf-16",
    "gb18030",
    "mac-roman",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "shift_jis",
    "euc-kr",
    "big5",
)
_ROLE_RESET = dict.fromkeys(COLUMN_ROLES)
_FEATURE_RESET: dict[str, Any] = {"features": None, "skews": {}, "weights": {}, "list_columns": None}
_DAYS: dict[str, Any] = {"min_value": dt.date(1900, 1, 1), "max_value": dt.date(9999, 12, 31), "format": "YYYY-MM-DD"}


def reading_form(own: Session) -> None:
    """Each part is drawn if it can be, since this form is also the way out of a file that cannot be read yet."""
    table = None
    with suppress(SegmentationError):
        table = own.data.table(own.recipe.reading)
        _roles(own, table)
    with st.grid(4, min_column_width=190):
        if table and table.sheets:
            control(
                st.selectbox,
                "Sheet",
                "sheet",
                table.sheet,
                lambda sheet: own.change(sheet=sheet, kind=None, **_ROLE_RESET, **_FEATURE_RESET),
                options=table.sheets,
                index=None,
                placeholder="All with the same columns",
            )
        elif table is None or table.separator:
            option(
                st.selectbox,
                "Text encoding",
                "encoding",
                words=dict(zip(_ENCODINGS, _ENCODINGS)) | {e: e for e in [own.recipe["encoding"]] if e},
                placeholder="Detected",
                index=None,
                accept_new_options=True,
            )
        option(
            st.selectbox,
            "Dates",
            "day_first",
            words={True: "Day first", False: "Month first"},
            placeholder="Detected",
            index=None,
        )
        option(
            st.selectbox,
            "Numbers",
            "decimal",
            words={"point": "1,234.50", "comma": "1.234,50"},
            placeholder="Detected",
            index=None,
        )
        with suppress(SegmentationError):
            _period(own)
    with suppress(SegmentationError):
        _statuses(own)
    _answers(own)


def _roles(own: Session, table: Table) -> None:
    roles = own.data.roles(own.recipe.reading)
    kinds = {"orders": "An order or order line", "customers": "A customer"}
    control(
        st.segmented_control,
        "Each row is",
        "kind",
        roles.kind,
        lambda kind: own.change(kind=kind, **_ROLE_RESET, **_FEATURE_RESET),
        **in_words(kinds),
        required=True,
    )
    with st.grid(4, min_column_width=190):
        for role, title in ROLES[roles.kind].items():

            def choose(column: str | None, role: str = role) -> None:
                freed = {
                    other: ""
                    for other in ROLES[roles.kind]
                    if column and other not in (role, "email") and role != "email" and own.recipe[other] == column
                }
                own.change(**freed, **{role: column or ""}, **(_FEATURE_RESET if roles.kind == "customers" else {}))

            control(
                st.selectbox,
                title,
                f"role-{role}",
                getattr(roles, role),
                choose,
                options=list(table.columns),
                index=None,
                placeholder="None",
            )


def _period(own: Session) -> None:
    roles = own.data.roles(own.recipe.reading)
    if roles.kind == "orders":
        option(
            st.selectbox,
            "The amount is",
            "amount_per",
            words={"line": "The line's own", "order": "The order's, on every line"},
            placeholder="Detected",
            index=None,
        )
        option(st.date_input, "Use orders from", "since", value=None, **_DAYS)
    if roles.date:
        option(st.date_input, "As-of date", "as_of", value=None, **_DAYS)


def _statuses(own: Session) -> None:
    lines = own.data.ledger(own.recipe.reading).lines
    if not lines.status_rows:
        return
    st.markdown("**Which statuses count**")
    with st.grid(4, min_column_width=190):
        for status, rows in sorted(lines.status_rows.items(), key=lambda pair: -pair[1])[:40]:

            def choose(meaning: str, status: str = status) -> None:
                own.change(statuses={**own.recipe["statuses"], status: meaning})

            control(
                st.selectbox,
                safe(f"{status} ({count(rows, 'row')})"),
                f"status-{status}",
                lines.plan.statuses[status],
                choose,
                **in_words(STATES),
            )


def _answers(own: Session) -> None:
    """Earlier answers, so that each can be taken back."""
    recipe = own.recipe
    option(
        st.multiselect,
        "Customer IDs to exclude",
        "exclude",
        words={each: each for each in recipe["exclude"]},
        accept_new_options=True,
        placeholder="Type an ID, such as a test account's",
    )
    with st.container(horizontal=True):
        if recipe["only_currency"] or recipe["rates"]:
            st.button("Choose the currency again", on_click=own.change, kwargs={"only_currency": None, "rates": {}})
        for name, title in (
            ("skip_unreadable", "Go on without unreadable rows"),
            ("keep_last", "Keep each customer's last row"),
        ):
            if recipe[name]:
                option(st.checkbox, title, name)
