"""The table of columns on the Prepare page, and adding columns together."""

import hashlib

import streamlit as st

from segmentation.analyses import columns
from segmentation.ui import messages
from segmentation.ui.controls import in_words
from segmentation.ui.session import current_session
from segmentation.ui.text import heading, safe, say
from segmentation.wording import listing, quoted
from segmentation.workspace import choices


def column_editor() -> None:
    session = current_session()
    table = columns.column_table(session.study, session.recipe)
    # A new key after every edit, since the editor would otherwise keep its own copy of the edits.
    state = repr((session.workspace.token, table.to_dict(), st.session_state.get("column-edits")))
    key = f"columns-{hashlib.sha256(state.encode()).hexdigest()[:8]}"

    def apply() -> None:
        st.session_state["column-edits"] = st.session_state.get("column-edits", 0) + 1
        for row, edit in st.session_state[key]["edited_rows"].items():
            session.take(choices.edit_column, table.Column[int(row)], edit)

    say("Double-click a label or a use to change it. Labels reach the names, rules, charts and reports.")
    st.data_editor(
        table,
        key=key,
        on_change=apply,
        hide_index=True,
        disabled=["Column", "What it is"],
        height="content" if len(table) <= 30 else 700,
        column_config={
            "Label": st.column_config.TextColumn(max_chars=80),
            "Use": st.column_config.SelectboxColumn(options=columns.USES, required=True),
        },
        alt="The columns, with their labels and uses",
    )
    _sums()


def _sums() -> None:
    session = current_session()
    customers, parts = session.study.labelled(session.recipe), columns.addable(session.study, session.recipe)
    if len(parts) < 2:
        return
    heading("Add columns together")
    messages.notes([note for note in customers.remarks if note.code.endswith("_in_parts")], "sums")
    for name, added in session.recipe.reading.sums.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"{name} adds up {listing(map(customers.label, added))}.")
            without = columns.without_columns(session.recipe, {name})
            remove = session.taking(choices.change, without, f"removing the sum {quoted(name, 30)}")
            st.button(safe(f"Remove {name}"), on_click=remove)
    # Emptied once the sum is there. One that is refused stays, to be mended.
    key = f"sum-{len(session.recipe.reading.sums)}"
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Columns to add up", **in_words(parts), key=f"{key}-parts")
        title = st.text_input("Name of the sum", max_chars=80, width=220, key=f"{key}-name").strip()
        is_spend = customers.plan.roles.kind == "customers" and st.checkbox(
            "It is their total spend", key=f"{key}-spend"
        )
        if st.form_submit_button("Add") and chosen:
            title = title or "Sum"
            options = {"sums": session.recipe.reading.sums | {title: chosen}} | ({"amount": title} if is_spend else {})
            session.take(choices.change, options, f"adding the sum {quoted(title, 30)}")
            st.rerun()
