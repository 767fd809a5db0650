"""A seeded random walk through pages and settings. On a file of your own: `python -m tests.walk FILE STEPS SEED`."""

import datetime as dt
import html
import io
import random
import re
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

import segmentation as sg
from sample_data import generate
from segmentation.errors import SegmentationError
from segmentation.export.delimited import to_csv
from segmentation.model.file import model_to_bytes
from segmentation.reading.source import Source
from segmentation.ui.frame import PAGES
from segmentation.ui.session import Session
from segmentation.workspace import choices, files, models
from segmentation.workspace.reporting import report_of
from segmentation.workspace.samples import SAMPLES
from tests.analyst import PDF, csv, downloads, model_file, opened
from tests.helpers import ROOT

TAB_KEYS = {
    "prepare": "prepare",
    "choose_k": "trust",
    "segments": "look",
    "over_time": "when",
    "learn": "lesson",
    "campaign": "campaign",
}
EXPANDERS = ("left-out", "preview", "saved", "edit", "sql", "method", "reading", "list-format")


def start(data):
    session = Session(opened(data).history)
    app = AppTest.from_file(str(ROOT / "tests" / "entry.py"), default_timeout=120)
    app.session_state["session"] = session
    return run(app), session


def run(app):
    for key in EXPANDERS:
        app.session_state[key] = True
    app.run()
    assert not app.exception
    assert not [error for error in app.error if "went wrong" in error.value], app.session_state[
        "session"
    ].recipe.options()
    return app


def go(app, page):
    return run(app.switch_page(str(ROOT / "pages" / f"{page}.py")))


def walk(data, steps, seed):
    chance, (app, session), page = random.Random(seed), start(data), "data"
    home, saved = session.workspace.sources, _models_for(session)
    for _ in range(steps):
        before, done = downloads(session.workspace), session.history.done
        if chance.random() < 0.08 and session.workspace.sample and not session.workspace.loaded:
            app, session = _reloaded(app, session)
            go(app, page)
            assert downloads(session.workspace) == before
            continue
        if chance.random() < 0.2:
            _stray(session, chance, home, saved)
        elif chance.random() < 0.15 and session.workspace.opened:
            _decide(session, chance)
        elif chance.random() < 0.3:
            go(app, page := chance.choice([*PAGES, "prepare", "choose_k", "segments"]))
        elif app.tabs and chance.random() < 0.35:
            app.session_state[TAB_KEYS[page]] = chance.choice([tab.label for tab in app.tabs])
        else:
            _touch(app, chance)
        run(app)
        if session.history.done is done:
            assert downloads(session.workspace) == before
        else:
            _assert_undo_restores(app, session, before)
        if (app.error or not session.workspace.opened) and session.history.done and chance.random() < 0.7:
            _press(app, "undo")
        _assert_downloads_equal_the_screen(app, session)
        go(app, page)


def _press(app, key):
    app.button(key=key).click()
    run(app)


def _models_for(session):
    """The file's own, and one for other columns."""
    other = sg.segment(SAMPLES["iris"].source() if session.workspace.sample != "iris" else generate.rfm_table(200))
    with suppress(SegmentationError):
        return [Source("own.json", model_to_bytes(session.segmentation.model)), model_file(other)]
    return [model_file(other)]


def _stray(session, chance, home, saved):
    """Another file, a sample or a model, as on the Data page."""
    workspace, other = session.workspace, csv(generate.rfm_table(200, chance.randrange(3)), "table.csv")
    steps = [
        (files.drop, home),
        (files.drop, [chance.choice([PDF, other])]),
        (files.open_sample, chance.choice(list(SAMPLES))),
        (models.unload,) if workspace.loaded else (models.load, chance.choice(saved)),
    ]
    if workspace.has_own_files:
        steps.append((files.remove, chance.choice(workspace.sources)))
    if workspace.opened and not workspace.problem():
        ids = workspace.study.customers(workspace.recipe.reading).frame[["customer_id"]]
        steps.append((files.drop, [csv(ids.assign(region=np.arange(len(ids)) % 3), "regions.csv")]))
    if new := session.undecided:
        steps = [(files.open_files, new.sources, new.replaced), (files.add, new.sources)]
    session.take(*chance.choice(steps))


def _assert_undo_restores(app, session, before):
    """Byte for byte, and by the page's own buttons."""
    after = downloads(session.workspace)
    _press(app, "undo")
    assert downloads(session.workspace) == before
    _press(app, "redo")
    assert downloads(session.workspace) == after


def _reloaded(app, session):
    """From the address alone, as on a server that has been restarted."""
    fresh = AppTest.from_file(str(ROOT / "tests" / "entry.py"), default_timeout=120)
    fresh.query_params.update(session.workspace.link.query())
    restored = run(fresh).session_state["session"]
    assert restored.recipe == session.recipe
    return fresh, restored


def _decide(session, chance):
    with suppress(SegmentationError):
        numbers = [segment.number for segment in session.segmentation.model.segments]
        if chance.random() < 0.6 or len(numbers) < 4:
            session.take(choices.rename, chance.choice(numbers), f"Name {chance.randrange(1000)}")
        else:
            session.take(choices.merge, chance.sample(numbers[1:], 2))


def _assert_downloads_equal_the_screen(app, session):
    page = "".join(each.proto.body for each in go(app, "segments").get("html"))
    cards = re.findall(r'class="sg-card".*?<span>(.*?)</span>.*?<b>([\d,]+)</b>', page, re.DOTALL)
    if not cards:
        assert app.error or app.info or not session.workspace.opened
        return
    shown = {html.unescape(name): int(size.replace(",", "")) for name, size in cards}
    report, _ = report_of(session.workspace)
    customers = pd.read_csv(io.BytesIO(to_csv(report.customers())), keep_default_na=False, dtype={"segment_name": str})
    assert customers.query("segment > 0").segment_name.value_counts().to_dict() == shown
    assert [each.name for each in report.segmentation.model.segments if each.name in shown] == list(shown)


def _touch(app, chance):
    kinds = (
        "selectbox",
        "multiselect",
        "number_input",
        "toggle",
        "checkbox",
        "slider",
        "button_group",
        "button",
        "text_input",
        "date_input",
    )
    leaving = {"See the segments", "Redo", *(sample.title for sample in SAMPLES.values())}
    widgets = [
        (kind, each)
        for kind in kinds
        for each in getattr(app, kind)
        if not each.disabled and each.label not in leaving and each.key != "undo"
    ]
    if not widgets:
        return
    kind, widget = chance.choice(widgets)
    if kind == "button":
        widget.click()
    elif kind in ("toggle", "checkbox"):
        widget.set_value(not widget.value)
    elif kind in ("selectbox", "button_group") and widget.options:
        widget.set_value(chance.choice(widget.options))
    elif kind == "multiselect":
        widget.set_value(
            chance.sample(widget.options, min(len(widget.options), widget.max_selections or 4, chance.randint(0, 4)))
        )
    elif kind == "text_input":
        widget.set_value(chance.choice(["", "C0", "No purchase", "**a** <b> $x$ 'q\"", "1"]))
    elif kind == "date_input":
        widget.set_value((widget.value or dt.date(2025, 6, 1)) - dt.timedelta(chance.choice([0, 20, 200])))
    elif kind in ("number_input", "slider"):
        value = min(max(chance.choice([0, 0.3, 1, 2, 5, 20, 60]), widget.min or 0), widget.max or 60)
        widget.set_value(int(value) if widget.proto.data_type == 0 else float(value))


if __name__ == "__main__":
    walk(sys.argv[1] if sys.argv[1] in SAMPLES else Source.of(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
