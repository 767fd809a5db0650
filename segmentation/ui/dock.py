"""The corner of every page: Undo, Redo, and what the latest step had to say."""

import streamlit as st

from segmentation.ui.controls import in_words
from segmentation.ui.session import Session
from segmentation.ui.text import safe, say
from segmentation.wording import sentence, shortened


def dock(session: Session) -> None:
    done, undone = session.history.done, session.history.undone
    with st.container(key="dock", gap="xsmall", horizontal_alignment="right"):
        # Always there, or a new message would move the buttons and leave their old copy until the page is drawn.
        slot = st.empty()
        if session.messages:
            is_refusal = any(message.warning for message in session.messages)
            with slot.container(key="dock-refusal" if is_refusal else "dock-remark", horizontal=True, wrap=False):
                say(" ".join(message.text for message in session.messages), role="alert")
                st.button("OK", key="dismiss", on_click=session.messages.clear)
        if not (done or undone):
            return
        with st.container(key="dock-steps", horizontal=True, wrap=False, width="content", gap="small"):
            title = safe(f"Undo {shortened(done[0].title, 70)}") if done else "Nothing to undo"
            st.button(
                title,
                key="undo",
                icon=":material/undo:",
                type="tertiary",
                disabled=not done,
                wrap=True,
                on_click=session.undo,
            )
            # Always drawn, so that Undo stays under the pointer.
            tip = safe(f"Redo {undone[0].title}") if undone else None
            st.button("Redo", key="redo", type="tertiary", help=tip, disabled=not undone, on_click=session.redo)
            _earlier_steps(session)


def _earlier_steps(session: Session) -> None:
    done = session.history.done
    titles = {back: f"{len(done) + 1 - back}. {sentence(each.title)}" for back, each in enumerate(done, 1)}
    st.menu_button(
        "History",
        **in_words({back: safe(shortened(title, 64)) for back, title in titles.items()} or {0: ""}),
        key="history",
        type="tertiary",
        disabled=not done,
        help="Choose a step to undo it and all later ones.",
        on_click=lambda: session.undo(st.session_state["history"]),
    )
