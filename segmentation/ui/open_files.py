"""The drop for data, the files that are open, and the question about one that may not belong."""

import streamlit as st

from segmentation.ui import widgets
from segmentation.ui.session import Session, limits
from segmentation.ui.text import safe, say
from segmentation.wording import shortened
from segmentation.workspace import files, linking


def open_files(session: Session) -> None:
    title = (
        "Add more orders, or a customer or product list to join. For any other file, you are asked what to do."
        if session.workspace.has_own_files
        else "Order export or customer table: CSV, Excel, Parquet or zip. You can add a customer or product list."
    )
    widgets.uploader(title, "data", limits().file_bytes, session.taking(files.drop))
    if session.undecided:
        _ask(session, session.undecided)
    if linking.is_complete(session.workspace):
        follow = session.taking(linking.follow_link, session.workspace.awaited)
        st.button("Apply the link's choices in place of yours", icon=":material/link:", on_click=follow)
    if session.workspace.has_own_files:
        with st.container(key="open-files", horizontal=True, vertical_alignment="center", gap="xsmall"):
            for place, source in enumerate(session.workspace.sources):
                with st.container(key=f"file-{place}", horizontal=True, vertical_alignment="center", width="content"):
                    say(shortened(source.name, 60))
                    remove = session.taking(files.remove, source)
                    st.button(
                        "Remove", key=f"remove-{place}", icon=":material/close:", type="tertiary", on_click=remove
                    )


def _ask(session: Session, new: files.Undecided) -> None:
    def cancel() -> None:
        session.undecided = None

    st.info(
        safe(new.doubt), title=safe(f"What should happen with {files.names_of(new.sources)}?"), icon=":material/help:"
    )
    with st.container(horizontal=True):
        replace = session.taking(files.open_files, new.sources, new.replaced)
        st.button(safe(f"Open it in place of {files.names_of(new.replaced)}"), type="primary", on_click=replace)
        if new.can_be_added:
            st.button("Add it all the same", on_click=session.taking(files.add, new.sources))
        st.button("Cancel", on_click=cancel)
