"""The Campaign page's second tab: the two files, the dates, and the verdict."""

from functools import partial

import streamlit as st

from segmentation.analyses.campaign_result import CampaignResult
from segmentation.export.delimited import to_csv
from segmentation.export.files import EXPORTS, export_document
from segmentation.presentation.section import Facts
from segmentation.recipe import OPTIONS
from segmentation.ui import messages, widgets
from segmentation.ui.campaign_plan import costs
from segmentation.ui.controls import ANY_DAY, control
from segmentation.ui.session import current_session, limits
from segmentation.ui.text import heading, safe, say
from segmentation.workspace import further_files
from segmentation.workspace.campaign import Campaign


def result() -> None:
    session = current_session()
    campaign, verdict, margin = session.workspace.campaign, st.container(), ""
    if not (campaign.groups or campaign.orders):
        with verdict, st.container(horizontal=True, vertical_alignment="center"):
            say("Give who was in which group, a newer order export, and the campaign's days.")
            st.button("Show a generated example", on_click=session.taking(further_files.show_example))
    if campaign.is_complete:
        with verdict, messages.error_boundary("result", further_files.change_campaign):
            found = campaign.result(session.recipe)
            margin = "The file's own profit" if found.trial.overall.profit else ""
            _draw(found, campaign.example)
    _files(campaign)
    costs(margin, columns=4)


def _files(campaign: Campaign) -> None:
    session, most = current_session(), limits().file_bytes
    groups, orders = st.columns(2, gap="medium")
    with groups:
        title = "Groups: the lists.zip, or a table with a customer ID and a group"
        widgets.uploader(title, "groups", most, session.taking(further_files.open_groups), several=False)
        if campaign.groups:
            st.caption(safe(f"In use: {campaign.groups.name}"))
    with orders:
        title = "Newer orders: with earlier ones too, the range is narrower"
        widgets.uploader(title, "outcomes", most, session.taking(further_files.open_outcomes))
        if campaign.orders:
            st.caption(safe(f"In use: {campaign.orders.name}"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in ("start", "end", "held_since"):
            change = partial(lambda name, day: session.take(further_files.change_campaign, {name: day}), name)
            value = campaign.answers.value_of(name)
            settings = ANY_DAY | {"value": None, "width": 230, "help": OPTIONS[name].help}
            control(st.date_input, OPTIONS[name].label, name, value, change, **settings)
        if campaign.groups or campaign.orders:
            st.button("Remove these files", on_click=session.taking(further_files.close_campaign))


def _draw(found: CampaignResult, example: str) -> None:
    with st.container(border=True, gap="xsmall"):
        heading(f"{found.headline()}.", found.sentence())
        if example:
            say(example, "quiet")
    messages.notes(found.notes, "result", further_files.change_campaign)
    widgets.draw(*filter(None, [found.chart()]), Facts(found.shown(), holds_figures=True))
    say(found.method(), "quiet")
    with st.container(horizontal=True):
        for title, kind in (("Slides", "pptx"), ("Web report", "html"), ("Excel workbook", "xlsx")):
            widgets.download(title, f"campaign-{EXPORTS[kind]}", partial(export_document, kind, found.document()))
        widgets.download("Figures (CSV)", "campaign.csv", lambda: to_csv(found.table()))
