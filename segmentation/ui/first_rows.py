"""The file's first rows, with each column's role above it."""

import html

import streamlit as st

from segmentation.reading.table import Table
from segmentation.ui.controls import control, in_words
from segmentation.ui.session import Session
from segmentation.ui.text import heading, safe
from segmentation.wording import count, shortened
from segmentation.workspace.roles import CONSENT, column_of, consents_of, give_role

_MOST_COLUMNS, _ROWS = 24, 4
_GUESSED = "guessed"


def first_rows(session: Session) -> None:
    recipe = session.recipe
    table, roles = session.study.data.table(recipe.reading), session.study.data.roles(recipe.reading)
    titles = roles.labels | {CONSENT: "Marketing consent"}
    played = dict.fromkeys(consents_of(recipe, roles), CONSENT)
    played |= {name: role for role in reversed(roles.labels) if (name := column_of(recipe, roles, role))}
    # Such as "Paid". These can be taken away, but only the guess gives them.
    others = {name: title for title, name in roles.labelled() if name not in {*played, *roles.consents}}
    # Roles first, so that none hides beyond the edge of a wide file.
    ranks = {name: list(titles).index(role) for name, role in played.items()} | dict.fromkeys(others, len(titles))
    names = sorted(table.columns, key=lambda name: ranks.get(name, len(titles) + 1))
    further = len(names) - _MOST_COLUMNS
    heading(
        "How the columns are read",
        "Change a role above its column."
        + (f" The other {count(further, 'column')} can be chosen under “Columns and reading”." if further > 0 else ""),
    )
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for name in names[:_MOST_COLUMNS]:
            key = f"{'role' if name in played or name in others else 'spare'}-column-{list(table.columns).index(name)}"
            with st.container(width=178, gap="xxsmall", key=key):
                control(
                    st.selectbox,
                    safe(f"Role of {name}"),
                    f"column-{name}",
                    _GUESSED if name in others else played.get(name),
                    session.taking(give_role, name),
                    **in_words(({_GUESSED: others[name]} if name in others else {}) | titles),
                    index=None,
                    placeholder="No role",
                    label_visibility="collapsed",
                )
                st.html(_cells(table, name))


def _cells(table: Table, name: str) -> str:
    cells = (shortened(table.columns[name].cell(row) or "", 60) for row in range(min(_ROWS, len(table))))
    rows = "".join(f"<div>{html.escape(cell) or '&nbsp;'}</div>" for cell in cells)
    return f'<div class="sg-column"><b title="{html.escape(name)}">{html.escape(name)}</b>{rows}</div>'
