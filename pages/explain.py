"""The segments as rules that anyone can check."""

import streamlit as st

from segmentation.explain.tree import LEAVES_PER_SEGMENT
from segmentation.report.charts.segments import importance
from segmentation.report.html import part
from segmentation.ui import frame, widgets
from segmentation.ui.text import heading, say
from segmentation.ui.widgets import option

own = frame.enter_with_data("Explain")
report = own.report()
segments = len(report.cards) - bool(report.model.vip)

st.title("How to recognise each segment")
say(report.rules_sentence(), "lead")
if segments > 1 and not report.segmentation.is_scored:
    left, right = st.columns(2, gap="large", vertical_alignment="center")
    with left:
        option(
            st.slider,
            "Most rules",
            "leaves",
            LEAVES_PER_SEGMENT * segments,
            min_value=segments,
            max_value=min(64, 6 * segments),
        )
    with right:
        option(st.toggle, "Use these rules as the segments", "use_rules")
st.html(part("rules", report))
heading(
    "The decision tree",
    "Start on the left, and follow whichever box is true. Each end says how many customers arrive there, and "
    "how many of them really are in that segment.",
)
st.html(part("tree", report))
if report.importance.any():
    widgets.chart(importance(report))
