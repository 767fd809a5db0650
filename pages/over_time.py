"""Who moved, whether the segments predict anything, and keeping them for next month."""

import datetime as dt

import pandas as pd
import streamlit as st

from segmentation.export.delimited import to_csv
from segmentation.overtime.backtest import backtest
from segmentation.overtime.movement import DEPARTED, NEWCOMER, Movement, month_by_month, movement_in_log
from segmentation.report.charts import overtime
from segmentation.ui import frame, messages, models, widgets
from segmentation.ui.state import limits
from segmentation.ui.text import heading, say
from segmentation.ui.widgets import option
from segmentation.wording import count

own = frame.enter_with_data("Over time")
study, report = own.data, own.report()
first_day, as_of = report.customers.first_day, report.customers.as_of


def movement() -> None:
    if not (first_day and as_of):
        widgets.uploader(
            "An earlier table of the same customers, to compare with", "earlier", limits().file_bytes, own.compare_with
        )
        if moved := own.movement_between_tables():
            show(moved)
        return
    start = study.ledger(own.recipe.reading).days.index[0]
    if start == as_of:
        say("All orders are from one day, so nobody can have moved.")
        return
    if own.recipe["moved_from"] is None:
        then = report.model.baseline.as_of
        own.settle(moved_from=then if then and start <= then < as_of else max(start, as_of - dt.timedelta(30)))
    with st.container(horizontal=True):
        option(st.date_input, "From", "moved_from", min_value=start, max_value=as_of, format="YYYY-MM-DD", width=180)
        option(st.date_input, "To", "moved_to", as_of, min_value=start, max_value=as_of, format="YYYY-MM-DD", width=180)
    show(movement_in_log(study, own.recipe))


def show(moved: Movement) -> None:
    messages.notes(moved.moves.notes, "movement")
    widgets.chart(overtime.movement_flow(moved))
    in_money = (
        moved.moves.money is not None
        and st.segmented_control("Count in", ["Customers", "Money"], default="Customers", required=True) == "Money"
    )
    widgets.chart(overtime.movement_matrix(moved, in_money))
    heading("List the movers")
    usual = moved.largest_move() or (1, 1)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cell = (
            widgets.pick("Were", "were", dict(enumerate(moved.names(NEWCOMER))), usual[0]),
            widgets.pick("Are now", "are", dict(enumerate(moved.names(DEPARTED))), usual[1]),
        )
        size = moved.moves.customers[cell]
        widgets.download(
            f"Download {count(size, 'customer')}",
            "movers.csv",
            lambda: to_csv(moved.frame(cell)),
            cell,
            disabled=not size,
        )
        widgets.download("Download everyone", "movement.csv", lambda: to_csv(moved.frame()))


def by_month() -> None:
    sizes = study.remember(
        "months",
        study.key(own.recipe),
        lambda: month_by_month(study, own.recipe.reading, report.model),
        "Placing customers month by month",
    )
    if len(sizes) < 2:
        say("The orders cover a single month, so there are no months to compare.")
        return
    widgets.chart(overtime.monthly_sizes(sizes, report.model))


def prediction() -> None:
    days = own.recipe["backtest_days"] or max(1, min(90, (report.customers.history_days or 0) // 2))
    option(st.number_input, "Look back (days)", "backtest_days", days, min_value=1, max_value=3650, step=30, width=200)
    test = backtest(study, own.recipe, days)
    own.settle(backtest_days=days)
    with st.container(border=True):
        heading(
            test.sentence(),
            "These segments were made from earlier orders only, so their names and sizes can differ from today's.",
        )
    widgets.side_by_side(overtime.later_outcomes(test))
    widgets.chart(overtime.gains(test))
    widgets.download("Download the figures", "backtest.csv", lambda: to_csv(test.table.round(4)))


def model() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        heading(
            "Keep these segments",
            "Next month, load the model with a new export. Customers are placed by today's numbers, so a change "
            "of segment means that they changed. The file names no customer.",
        )
        models.save_button(report)
    with right:
        heading("Load a saved model")
        models.loader()
        if own.saved:
            models.refit_button()
    if matches := report.segmentation.matches:
        heading(
            "How the refitted segments match the saved ones",
            "Overlap is the share of customers that the two have in common.",
        )
        by_segment = {match.segment: match for match in matches}
        rows = [
            (
                card.title,
                match.saved_name,
                100 * match.overlap,
                "Name and colour" if match.keeps_name else "Colour; the name no longer fits",
            )
            if (match := by_segment.get(card.number))
            else (card.title, "None", None, "")
            for card in report.cards
        ]
        widgets.table(
            pd.DataFrame(rows, columns=["Now", "Continues", "Overlap", "Carried over"]),
            "Matches",
            {"Overlap": "%.0f%%"},
        )


st.title("Segments over time")
messages.notes([note for note in report.segmentation.notes if note.warning], "scoring")
dated = {"Month by month": by_month, "Backtest": prediction} if first_day else {}
widgets.tabs("when", {"Who moved": movement, **dated, "Save and load": model})
