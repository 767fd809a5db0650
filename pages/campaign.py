"""Plan a campaign, and learn whether it worked."""

import streamlit as st

from segmentation.ui import frame, widgets
from segmentation.ui.campaign_plan import plan
from segmentation.ui.campaign_result import result

session = frame.enter()
if session.workspace.opened:
    frame.enter_with_data("Campaign")

st.title("Campaign")
widgets.tabs("campaign", {"Plan": plan if session.workspace.opened else frame.ask_for_data, "Did it work?": result})
