"""The answer at a glance: pies and cards."""

import streamlit as st

from segmentation.report.charts.segments import pies
from segmentation.report.html import part
from segmentation.report.report import Report
from segmentation.ui.widgets import chart


def overview(report: Report) -> None:
    charts = pies(report)
    *columns, legend = st.columns([1] * len(charts) + [1.45], gap="medium")
    for column, pie in zip(columns, charts):
        with column:
            chart(pie)
    legend.html(part("legend", report))
    st.html(part("cards", report))
