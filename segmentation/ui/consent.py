"""Who may be mailed: the rule's controls, the list to suppress, and downloads that obey both."""

from functools import partial

import pandas as pd
import streamlit as st

from segmentation.analyses.consent import consent
from segmentation.consent.doubts import said
from segmentation.consent.rules import OR
from segmentation.export.delimited import to_csv
from segmentation.ui import messages, widgets
from segmentation.ui.controls import control, in_words, option
from segmentation.ui.session import current_session, limits
from segmentation.ui.text import safe, say
from segmentation.wording import count, listing, quoted
from segmentation.workspace import further_files


def download_to_contact(frame: pd.DataFrame, file: str, *inputs: object) -> None:
    """Of these customers, only those who may be mailed."""
    session = current_session()
    with messages.error_boundary(f"consent-{file}"):
        listed, rule = consent(session.study, session.recipe).mailable(frame)
        with st.container(horizontal=True, vertical_alignment="center"):
            title = f"Download {count(len(listed), 'customer')}"
            widgets.download(title, file, lambda: to_csv(listed), *inputs, disabled=listed.empty)
            say(rule, "quiet")


def consent_form() -> None:
    session = current_session()
    mailing, found = session.recipe.mailing, consent(session.study, session.recipe)
    for column, answers in found.answers.items():
        control(
            st.multiselect,
            safe(f"Mail those whose {quoted(column)} is"),
            f"mail-if-{column}",
            [answer for answer, allows in answers.items() if allows],
            partial(_allow, column),
            **in_words({answer: said([answer]) for answer in answers}),
            help="With nothing chosen, the column is not read as consent.",
        )
    if mailing.not_consent:
        option("not_consent", words={name: name for name in mailing.not_consent})
    if found.answers or found.is_ignored:
        control(
            st.checkbox,
            "Only customers who accept marketing",
            "consent",
            not found.is_ignored,
            lambda only: session.change(ignore_consent=not only),
        )
    title = "People to suppress: a file of email addresses or customer IDs"
    widgets.uploader(title, "suppress", limits().file_bytes, session.taking(further_files.suppress))
    if suppressed := session.workspace.suppressed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(safe(f"In use: {listing(source.name for source in suppressed)}"))
            st.button("Stop suppressing", on_click=session.taking(further_files.stop_suppressing))


def _allow(column: str, answers: list[str]) -> None:
    session = current_session()
    mailing = session.recipe.mailing
    others = {name: wanted for name, wanted in mailing.mail_if.items() if name != column}
    if answers:
        session.change(mail_if=others | {column: OR.join(answers)})
    else:
        session.change(mail_if=others, not_consent=(*mailing.not_consent, column))
