"""What surrounds every page: navigation, look, the link in the address bar, and the line of choices in force."""

from pathlib import Path

import streamlit as st
from streamlit import config
from streamlit.navigation.page import StreamlitPage

from segmentation.errors import SegmentationError
from segmentation.home import HOME
from segmentation.limits import DEMO, MB
from segmentation.report.html import stylesheet
from segmentation.report.terms import METHODS, REDUCTIONS, SCALES, SKEWS
from segmentation.ui import departures, link, work
from segmentation.ui.samples import SAMPLES
from segmentation.ui.state import Session, is_demo, session
from segmentation.ui.text import safe, strip
from segmentation.wording import count, day, listing, shortened

PAGES = {
    "data": "Data",
    "prepare": "Prepare",
    "choose_k": "Choose K",
    "segments": "Segments",
    "explain": "Explain",
    "over_time": "Over time",
    "export": "Export",
    "learn": "Learn",
}
_HERE = Path(__file__).parent


def page(name: str) -> StreamlitPage:
    return st.Page(HOME / "pages" / f"{name}.py", title=PAGES[name], url_path=name, default=name == "data")


def set_up() -> StreamlitPage:
    logo = (_HERE / "logo.svg").read_text(encoding="utf-8")
    st.set_page_config(page_icon=logo, layout="wide")
    st.logo(logo)
    if is_demo():
        # The uploader's own limit is kept by the browser alone, and a host's config.toml cannot know of the demo.
        config.set_option("server.maxUploadSize", DEMO.file_bytes // MB)
    st.html(f"<style>{stylesheet()}{(_HERE / 'style.css').read_text(encoding='utf-8')}</style>")
    st.session_state["progress_slot"] = st.container(key="progress").empty()
    return st.navigation([page(name) for name in PAGES], position="top")


def restore_and_share() -> None:
    """The address is read once, when a visitor arrives, and written on every run."""
    own = session()
    if arriving := not st.session_state.get("arrived"):
        st.session_state["arrived"] = True
        departures.watch_this_visitor()
        _restore(own)
    if own.study:
        own.study.watcher = work.watcher(st.session_state["progress_slot"])
    query = link.to_query(own.sample, own.recipe) if own.study or own.awaits_file else {}
    for name in ("sample", "file", "choices"):
        if name not in query:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != query[name]:
            st.query_params[name] = query[name]
    with st.container():
        while own.messages:
            message = safe(str(own.messages.pop(0)))
            st.warning(message, icon=":material/warning:")
            if not arriving:  # What caused it may be far down the page.
                st.toast(message, icon=":material/warning:", duration="long")


def enter() -> Session:
    """On a server that has just started, a link to a page skips app.py. This sends it back through there."""
    if not st.session_state.get("arrived"):
        st.navigation([page(name) for name in PAGES], position="top")
        st.rerun()
    return session()


def enter_with_data(title: str) -> Session:
    own = enter()
    if own.study is None:
        st.title(title)
        st.write(
            "The choices in this link are kept. Open the file again to see them."
            if own.awaits_file
            else "Open a file first, or try a sample."
        )
        st.page_link(page("data"), label="Open a file", icon=":material/upload:")
        offer_samples()
        st.stop()
    _choices_in_force(own)
    if own.saved and not own.data.uses_saved(own.recipe):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                "These segments are refitted, not the saved ones. Names carry over where they still "
                "fit; see Over time, Save and load."
            )
            st.button("Go back to the saved segments", on_click=own.use_model, args=[own.saved])
    return own


def offer_samples(then: str | None = None) -> None:
    grid = st.grid(4, min_column_width=190)
    for name, sample in SAMPLES.items():
        with grid.container(border=True, height="stretch", gap="xsmall"):
            if (
                st.button(sample.title, icon=sample.icon, width="stretch", on_click=session().open_sample, args=[name])
                and then
            ):
                st.switch_page(page(then))
            st.caption(sample.about)


def _restore(own: Session) -> None:
    query = st.query_params.to_dict()
    own.awaits_file = "file" in query
    try:
        if sample := link.sample_from(query):
            own.open_sample(sample)
        own.recipe = link.choices_from(query) if sample or own.awaits_file else own.recipe
    except SegmentationError as error:
        own.messages.append(error)
    if is_demo() and not own.study and not own.awaits_file:
        own.open_sample("shop")


def _choices_in_force(own: Session) -> None:
    recipe, customers = own.recipe, own.data.customers(own.recipe.reading)
    skew = "Unusual accounts" if recipe["purpose"] == "unusual" else f"Skew: {SKEWS[recipe['skew']]}"
    method = METHODS[recipe["method"]] + (f", K = {recipe['k']}" if recipe.fitting.has_k and recipe["k"] else "")
    parts = [
        shortened(listing((source.name for source in own.data.sources), most=2), 60),
        count(len(customers), "customer"),
        customers.as_of and f"as of {day(customers.as_of)}",
        own.data.uses_saved(recipe) and "Saved model",
        skew + ", some by hand" * bool(recipe["skews"]),
        f"Scaling: {SCALES[recipe['scale']]}",
        method,
        recipe["merge"] and "Merged by hand",
        recipe["reduce"] != "none" and REDUCTIONS[recipe["reduce"]],
        recipe["vip"] and "VIPs apart",
        recipe["use_rules"] and "Rules as segments",
    ]
    strip([part for part in parts if part])
