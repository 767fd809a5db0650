"""The guesses about a file, as controls that overrule them."""

from contextlib import suppress
from itertools import islice

import streamlit as st

from segmentation.errors import SegmentationError
from segmentation.reading.table import Table
from segmentation.recipe import OPTIONS, ROLES, STATES
from segmentation.schema.presets import preset_for
from segmentation.schema.sample import sample_of
from segmentation.schema.statuses import known_meanings, status_rows
from segmentation.ui.controls import control, in_words, option
from segmentation.ui.session import Session
from segmentation.ui.text import safe
from segmentation.wording import count, listing, quoted, shortened
from segmentation.workspace.choices import change, change_entry
from segmentation.workspace.roles import choose_column, choose_consents, column_of, consents_of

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


def reading_form(session: Session) -> None:
    """Each part is drawn if it can be, since this form is also the way out of a file that cannot be read yet."""
    table = None
    with suppress(SegmentationError):
        table = session.study.data.table(session.recipe.reading)
        _roles(session, table)
    with st.grid(4, min_column_width=190):
        if table and table.sheets:
            control(
                st.selectbox,
                "Sheet",
                "sheet",
                table.sheet,
                lambda sheet: session.change(sheet=sheet),
                options=table.sheets,
                index=None,
                placeholder="All with the same columns",
            )
        elif table is None or table.separator:
            with st.container(gap="xxsmall"):
                known = filter(None, (*_ENCODINGS, session.recipe.reading.encoding))
                option("encoding", words={each: each for each in known}, accept_new_options=True)
                if table:
                    _decoded(table)
        option("day_first")
        option("decimal")
        control(
            st.text_input,
            OPTIONS["currency_sign"].label,
            "currency-sign",
            session.recipe.wording.currency_sign or "",
            lambda sign: session.change(currency_sign=sign.strip() or None),
            placeholder=OPTIONS["currency_sign"].unset,
            help=OPTIONS["currency_sign"].help,
            max_chars=8,
        )
        with suppress(SegmentationError):
            _period(session)
    with suppress(SegmentationError):
        _statuses(session)
    _answers(session)


def _roles(session: Session, table: Table) -> None:
    roles = session.study.data.roles(session.recipe.reading)
    control(
        st.segmented_control,
        OPTIONS["kind"].label,
        "kind",
        roles.kind,
        lambda kind: session.change(kind=kind),
        **in_words(OPTIONS["kind"].words),
        required=True,
    )
    with st.grid(4, min_column_width=190):
        for role, title in roles.labels.items():
            control(
                st.selectbox,
                title,
                f"role-{role}",
                column_of(session.recipe, roles, role),
                session.taking(choose_column, role),
                options=list(table.columns),
                index=None,
                placeholder="None",
                help=OPTIONS[role].help if ROLES[role].holds_numbers else None,
            )
        columns = {name: name for name in table.columns}
        control(
            st.multiselect,
            OPTIONS["consent"].label,
            "option-consent",
            [name for name in consents_of(session.recipe, roles) if name in columns],
            session.taking(choose_consents),
            options=list(columns),
            placeholder="None",
        )
        if any(session.recipe.reading.consent or ()):
            option("consent_means")
        if roles.kind == "orders":
            option("more_statuses", shown=roles.more_statuses, words=columns)
        option("no_role", words=columns, placeholder="None")


def _decoded(table: Table) -> None:
    """Wrongly decoded names are plain to see, where an encoding's name says nothing."""
    cells = (cell for name in table.columns for cell in (name, *sample_of(table, name).texts.to_pylist()[:40]))
    if foreign := list(islice((shortened(cell, 24) for cell in cells if not cell.isascii()), 3)):
        st.caption(safe(f"Reads as {listing(map(quoted, foreign))}"))


def _period(session: Session) -> None:
    roles = session.study.data.roles(session.recipe.reading)
    if roles.kind == "orders":
        option("amount_per")
        if not roles.order:
            option("order_is")
        if roles.discount:
            option("discount_as")
        if roles.cost:
            option("cost_per")
        option("since")
    elif roles.recency:
        option("recency_unit")
    if roles.date:
        option("as_of")


def _statuses(session: Session) -> None:
    data, reading = session.study.data, session.recipe.reading
    table = data.table(reading)
    if not (spellings := status_rows(table, data.roles(reading))):
        return
    meanings = known_meanings(spellings, reading, preset_for(table.own.columns), data.saved)
    with suppress(SegmentationError):
        meanings = data.inference(reading).plan.statuses
    st.markdown("**Which statuses count**")
    with st.grid(4, min_column_width=190):
        for status, rows in islice(spellings.items(), 40):
            control(
                st.selectbox,
                safe(f"{status} ({count(rows, 'row')})"),
                f"status-{status}",
                meanings.get(status),
                session.taking(change_entry, "statuses", status),
                index=None if status not in meanings else 0,
                **in_words(STATES),
            )


def _answers(session: Session) -> None:
    """Earlier answers, so that each can be taken back."""
    recipe = session.recipe
    option(
        "exclude",
        words={each: each for each in recipe.reading.exclude},
        accept_new_options=True,
        placeholder="Type an ID, such as a test account's",
    )
    with st.container(horizontal=True):
        if recipe.reading.only_currency or recipe.reading.rates or recipe.reading.blank_currency:
            _ask_again(session, "the currency", only_currency=None, rates={}, blank_currency=None)
        if recipe.reading.join:
            _ask_again(session, "the files' key", join={})
        if recipe.reading.columns:
            _ask_again(session, "the model's columns", columns={})
        for name in ("skip_unreadable", "keep_last"):
            if recipe.value_of(name):
                option(name)


def _ask_again(session: Session, subject: str, **options: object) -> None:
    st.button(f"Choose {subject} again", on_click=session.taking(change, options, f"choosing {subject} again"))
