"""The answer at a glance: pies and cards."""

import streamlit as st

from segmentation.report.charts.segments import pies
from segmentation.report.html import part
from segmentation.report.report import Report
from segmentation.ui.text import heading, say
from segmentation.ui.widgets import plot


def overview(report: Report) -> None:
    charts = pies(report)
    *columns, legend = st.columns([1] * len(charts) + [1.45], gap="medium")
    for column, pie in zip(columns, charts):
        with column, st.container(gap="xsmall"):
            # The sentence goes below, where its length cannot push the pies out of line.
            heading(pie.title)
            plot(pie.figure, f"{pie.title}. {pie.sentence}")
            say(pie.sentence, "quiet")
    legend.html(part("legend", report))
    st.html(part("cards", report))
