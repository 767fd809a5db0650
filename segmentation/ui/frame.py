"""What surrounds every page: navigation, look, the link in the address bar, and the line of choices in force."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from segmentation.analyses.settings import answers
from segmentation.clustering.method import method_of
from segmentation.errors import Note, SegmentationError
from segmentation.home import HOME
from segmentation.limits import DEMO, MB
from segmentation.presentation.html import stylesheet
from segmentation.recipe import METHODS, REDUCTIONS, SCALES, SKEWS, Recipe
from segmentation.ui import access, departures, internals, shelf
from segmentation.ui.dock import dock
from segmentation.ui.session import Session, current_session, is_demo
from segmentation.ui.text import strip
from segmentation.wording import count, day, shortened
from segmentation.workspace import files, linking, models
from segmentation.workspace.history import History
from segmentation.workspace.link import PARAMETERS, Link
from segmentation.workspace.samples import SAMPLES
from segmentation.workspace.state import Workspace

PAGES = {
    "data": "Data",
    "prepare": "Prepare",
    "choose_k": "Choose K",
    "segments": "Segments",
    "explain": "Explain",
    "over_time": "Over time",
    "campaign": "Campaign",
    "export": "Export",
    "learn": "Learn",
}
_HERE = Path(__file__).parent


def page(name: str) -> st.Page:
    return st.Page(HOME / "pages" / f"{name}.py", title=PAGES[name], url_path=name, default=name == "data")


def set_up() -> st.Page:
    logo = (_HERE / "logo.svg").read_text(encoding="utf-8")
    st.set_page_config(page_icon=logo, layout="wide")
    access.turn_away_strangers()
    st.logo(logo)
    if is_demo():
        internals.limit_uploads(DEMO.file_bytes // MB)  # A host's config.toml cannot know of the demo.
    st.html(f"<style>{stylesheet()}{(_HERE / 'style.css').read_text(encoding='utf-8')}</style>")
    st.session_state["progress_slot"] = st.container(key="progress").empty()
    return st.navigation([page(name) for name in PAGES], position="top")


def restore_and_share(shown: st.Page) -> None:
    """The address is read once, when a visitor arrives, and written on every later run."""
    if arriving := not st.session_state.get("arrived"):
        st.session_state["arrived"] = True
        _arrive()
    session = current_session()
    _unseen()
    if not session.catch_up() and st.session_state.get("page", shown.title) != shown.title:
        # A refusal stays until it is dismissed, since the click on another page may be what sent the edit.
        session.messages = [message for message in session.messages if message.warning]
    st.session_state["page"] = shown.title
    if not arriving:  # Until page.js is there, that would add a stop for the Back button.
        _write_address(session.workspace)
    dock(session)


def _write_address(workspace: Workspace) -> None:
    query = workspace.link.query() if workspace.link else {}
    if "tab_key" in st.session_state:
        query["tab"] = st.session_state["tab_key"]
    for name in (*PARAMETERS, "tab"):
        if name not in query:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != query[name]:
            st.query_params[name] = query[name]


def enter() -> Session:
    """On a server that has just started, a link to a page skips app.py. This sends it back through there."""
    if not st.session_state.get("arrived"):
        st.navigation([page(name) for name in PAGES], position="top")
        st.rerun()
    return current_session()


def enter_with_data(title: str) -> Session:
    session = enter()
    if not session.workspace.opened:
        st.title(title)
        ask_for_data()
        st.stop()
    _choices_in_force(session)
    if session.workspace.loaded and not session.workspace.uses_saved:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                "These segments are refitted, not the saved ones. Names carry over where they still "
                "fit; see Over time, Save and load."
            )
            st.button("Go back to the saved segments", on_click=session.taking(models.use_saved))
    return session


def ask_for_data() -> None:
    awaited = current_session().workspace.awaited
    st.write(awaited.sentence() if awaited else "Open a file first, or try a sample.")
    st.page_link(page("data"), label="Open a file", icon=":material/upload:")
    offer_samples()


def offer_samples(then: str | None = None) -> None:
    def open_sample(name: str) -> None:
        current_session().take(files.open_sample, name)
        if then:
            st.switch_page(page(then))

    grid = st.grid(4, min_column_width=190)
    for name, sample in SAMPLES.items():
        with grid.container(border=True, height="stretch", gap="xsmall"):
            st.button(sample.title, icon=sample.icon, width="stretch", on_click=open_sample, args=[name])
            st.caption(sample.about)


def _arrive() -> None:
    connection = internals.Connection.current()
    keeps = connection is not None and not is_demo()
    if connection:
        departures.watch(connection, partial(shelf.leave, connection) if keeps else lambda: None)
    if not (connection and keeps and shelf.arrive(connection)):
        _follow_link(current_session())


def _follow_link(session: Session) -> None:
    """A link's sample is where the history starts, and its choices are a step."""
    query, workspace = st.query_params.to_dict(), session.workspace
    try:
        link = Link.read(query)
    except SegmentationError as error:
        session.messages.append(Note("link", f"{error.problem} {error.advice}", warning=True))
        link = Link(Recipe(), query["sample"]) if query.get("sample") in SAMPLES else None
    if link is None and is_demo():
        link = Link(Recipe(), "shop")
    if link and link.sample:
        session.history = History(files.open_sample(workspace, link.sample).after)
        if link.recipe != Recipe() or link.without:
            session.take(linking.follow_link, link)
    else:
        session.history = History(replace(workspace, awaited=link))


def _unseen() -> None:
    """The page's script, with the button that it sends every widget's value by, and the count of answers."""
    script = (_HERE / "page.js").read_text(encoding="utf-8")
    if secret := st.session_state.get("secret"):
        script += f'document.cookie = "{shelf.cookie_name()}={secret}; path=/; samesite=strict; max-age=604800";'
    with st.container(key="unseen"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        st.button("Send", key="send-values", on_click=_count_answer)
        st.html(f'<span data-answers="{st.session_state.get("answers", 0)}"></span>')
        # A page with a timer runs again when it reconnects. Any other looks alive, with downloads that are dead.
        st.fragment(lambda: None, run_every=24 * 3600)()


def _count_answer() -> None:
    st.session_state["answers"] = st.session_state.get("answers", 0) + 1


def _choices_in_force(session: Session) -> None:
    recipe, customers = session.recipe, session.study.labelled(session.recipe)
    preparing, shaping = recipe.preparing, recipe.shaping
    skew = "Unusual accounts" if preparing.purpose == "unusual" else f"Skew: {SKEWS[preparing.skew]}"
    method = METHODS[recipe.fitting.method]
    parts = [shortened(session.study.data.name, 60), count(len(customers), "customer")]
    if customers.as_of:
        parts.append(f"as of {day(customers.as_of)}")
    parts += answers(recipe.reading, customers)
    saved = session.workspace.saved if session.workspace.uses_saved else None
    in_force = {
        "By outlook": saved.by_outlook if saved else session.study.groups_by_outlook(recipe),
        f"By shares of {shortened(customers.label(preparing.mix or ''), 30)}": preparing.mix,
        "Saved model": saved,
        f"{skew}, some by hand" if preparing.skews else skew: True,
        f"Scaling: {SCALES[preparing.scale]}": True,
        f"{method}, K = {shaping.k}" if shaping.k and method_of(recipe.fitting).has_k else method: True,
        "Merged by hand": shaping.merge or shaping.merge_rules,
        REDUCTIONS[preparing.reduce]: preparing.reduce != "none",
        "VIPs apart": preparing.vip,
        "Rules as segments": shaping.use_rules,
    }
    strip(parts + [text for text, applies in in_force.items() if applies])
