"""Who moved, whether the segments predict anything, and keeping them for next month."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from segmentation.analyses import outlook
from segmentation.analyses.backtest import BacktestSection, beside_today, usual_days
from segmentation.analyses.cohorts import CohortsSection, cohorts
from segmentation.analyses.history import match_table, month_by_month, monthly_sizes
from segmentation.analyses.movement import (
    DEPARTED,
    DIRECTIONS,
    NEWCOMER,
    Movement,
    movement,
    movement_matrix,
    usual_start,
)
from segmentation.export.delimited import to_csv
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.consent import download_to_contact
from segmentation.ui.controls import option, pick
from segmentation.ui.session import limits
from segmentation.ui.text import heading, say
from segmentation.wording import listing
from segmentation.workspace.further_files import compare_with

session = frame.enter_with_data("Over time")
study, segmentation = session.study, session.segmentation
first_day, as_of = segmentation.customers.first_day, segmentation.customers.as_of


def who_moved() -> None:
    if not (first_day and as_of):
        widgets.uploader(
            "An earlier table of the same customers, to compare with",
            "earlier",
            limits().file_bytes,
            session.taking(compare_with),
        )
        if study.earlier:
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"Compared with {listing(source.name for source in study.earlier)}.")
                st.button("Remove the earlier file", on_click=session.taking(compare_with, ()))
            show(movement(study, session.recipe))
        return
    start = study.data.order_log(session.recipe.reading).first_day
    if start == as_of:
        say("All orders are from one day, so nobody can have moved.")
        return
    with st.container(horizontal=True):
        option("moved_from", shown=usual_start(study, session.recipe), min_value=start, max_value=as_of, width=180)
        option("moved_to", shown=as_of, min_value=start, max_value=as_of, width=180)
    show(movement(study, session.recipe))


def show(moved: Movement) -> None:
    messages.notes(moved.moves.notes, "movement")
    with st.container(border=True):
        heading(moved.headline(), moved.sentence().removeprefix(moved.headline()))
    in_money = (
        moved.moves.money is not None
        and st.segmented_control("Count in", ["Customers", "Money"], default="Customers", required=True) == "Money"
    )
    widgets.chart(movement_matrix(moved, in_money))
    heading("List the movers")
    usual = moved.largest_move() or (1, 1)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cell = (
            pick("Were", "were", dict(enumerate(moved.titles(NEWCOMER))), usual[0]),
            pick("Are now", "are", dict(enumerate(moved.titles(DEPARTED))), usual[1]),
        )
        ways = {None: "Any"} | DIRECTIONS
        direction = pick("Direction", f"direction-{cell}", ways, moved.of_note if cell == usual else None, width=160)
    download_to_contact(moved.frame(cell, direction), "movers.csv", cell, direction)
    widgets.download("Download every move, for your records", "movement.csv", lambda: to_csv(moved.frame()))


def by_month() -> None:
    sizes = month_by_month(study, session.recipe)
    if len(sizes) < 2:
        say("The orders cover a single month, so there are no months to compare.")
        return
    widgets.chart(monthly_sizes(sizes, segmentation.model))


def first_months() -> None:
    found = cohorts(study, session.recipe)
    widgets.draw(*CohortsSection(found).blocks())
    widgets.download("Download the cohorts", "cohorts.csv", lambda: to_csv(found.table))


def prediction() -> None:
    days = session.recipe.reviewing.backtest_days or usual_days(study, session.recipe)
    option("backtest_days", shown=days, width=200)
    test = beside_today(study, session.recipe, days)
    with st.container(border=True):
        heading(test.sentence(), test.method())
    widgets.draw(*BacktestSection(test).charts())
    widgets.download("Download the figures", "backtest.csv", lambda: to_csv(test.table.round(4)))


def model() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        heading(
            "Keep these segments",
            "Next month, load the model with a new export. Customers are placed by today's numbers, so a change "
            "of segment means that they changed. The file names no customer.",
        )
        models.save_button()
    with right:
        heading("Load a saved model")
        models.loader()
        if session.workspace.loaded:
            models.refit_button()
    if segmentation.matches:
        heading(
            "How the refitted segments match the saved ones",
            "Overlap is the share of customers that the two have in common.",
        )
        widgets.table(match_table(segmentation), "Matches", {"Overlap": "%.0f%%"})


st.title("Segments over time")
messages.notes([note for note in segmentation.notes if note.warning], "scoring")
dated: dict[str, Callable[[], None]] = (
    {"Month by month": by_month, "Cohorts": first_months, "Backtest": prediction} if first_day else {}
)
if ahead := outlook.section(study, session.recipe):
    dated["Forecast check"] = partial(widgets.draw, *ahead.blocks())
widgets.tabs("when", {"Who moved": who_moved, **dated, "Save and load": model})
