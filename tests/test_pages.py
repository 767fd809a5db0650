import threading

import pytest

import segmentation as sg
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.ui import link, messages, work
from segmentation.ui.frame import PAGES
from segmentation.ui.samples import SAMPLES
from segmentation.ui.state import Session
from tests.helpers import HEADER, refuses, source
from tests.walk import TAB_KEYS, go, run, start, walk


@pytest.mark.parametrize(
    ("sample", "method"),
    [("shop", "kmeans"), ("rfm", "rfm"), ("bank", "ward"), ("rfm", "dbscan"), ("bank", "kmedoids")],
)
def test_every_page_and_tab_draws(sample, method):
    app, own = start(sample)
    own.change(method=method)
    for page in PAGES:
        for tab in [tab.label for tab in go(app, page).tabs]:
            app.session_state[TAB_KEYS[page]] = tab
            assert not run(app).error
        assert app.title and not app.error


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_random_walk_raises_nothing(sample):
    walk(sample, steps=40, seed=1)


def test_a_choice_survives_a_change_of_page():
    app, own = start("rfm")
    go(app, "prepare").selectbox(key="option-skew").set_value("log").run()
    go(app, "segments")
    assert go(app, "prepare").selectbox(key="option-skew").value == own.report().model.recipe["skew"] == "log"


def test_a_question_is_asked_once():
    app, own = start(source(HEADER + "A,1,01/02/2024,5\nB,2,03/02/2024,6\n"))
    next(button for button in app.button if button.label.startswith("Day first")).click().run()
    assert not app.info
    assert str(own.report().customers.as_of) == "2024-02-03"


def test_a_new_file_resets_what_no_longer_applies():
    own = Session()
    own.open_sample("bank")
    own.change(features=["app_logins"], k=3, skew="log")
    own.rename(1, "Mine")
    own.open_sample("rfm")
    assert own.recipe.options() == {"skew": "log"}


def test_names_belong_to_their_segments():
    own = Session()
    own.open_sample("rfm")
    own.rename(1, "Mine")
    own.rename(2, "mine")
    assert "is taken" in str(own.messages[0])
    own.change(k=3)
    assert own.report().cards[0].name != "Mine"
    own.change(k=None, leaves=9)
    assert own.report().cards[0].name == "Mine"


def test_merging_twice_joins_the_segments_on_screen():
    own = Session()
    own.open_sample("rfm")
    for pair in ([1, 2], [2, 5]):
        sizes = [card.customers for card in own.report().cards]
        own.merge(pair)
        expected = [size for number, size in enumerate(sizes, 1) if number not in pair] + [
            sum(sizes[n - 1] for n in pair)
        ]
        assert sorted(card.customers for card in own.report().cards) == sorted(expected)


def test_a_merge_leaves_the_other_names_alone():
    own = Session()
    own.open_sample("rfm")
    own.rename(1, "Mine")
    before = {card.customers: card.name for card in own.report().cards if card.number not in (3, 8)}
    own.merge([3, 8])
    assert before.items() < {card.customers: card.name for card in own.report().cards}.items()


def test_a_model_loaded_after_the_file_reads_it_as_scoring_would(shop_file):
    model, own = sg.segment(shop_file, k=4, status="").model, Session()
    own.open([Source.of(shop_file)])
    own.change(as_of="2025-11-30")
    own.use_model(model.learned)
    assert own.report().frame().equals(model.score(shop_file, as_of="2025-11-30").customers)


def test_a_link_keeps_choices_but_no_customer():
    recipe = Recipe().changed(k=5, names={1: "Top"}, as_of="2025-01-31", exclude=["ann@example.com"])
    query = link.to_query(None, recipe)
    assert link.choices_from(query) == recipe.changed(exclude=())
    with refuses("link is incomplete"):
        link.choices_from({"choices": query["choices"][:-3]})


def test_a_fault_is_logged_without_its_message(caplog):
    customer = "ann@example.com"
    try:
        raise KeyError(customer)
    except KeyError as error:
        messages.log_fault(error)
    assert "KeyError" in caplog.text and customer not in caplog.text


def test_a_third_job_waits_and_is_told_so():
    said, told = [], threading.Event()

    def third():
        with work.turn(lambda share, text: (said.append(text), told.set())):
            said.append("started")

    waiting = threading.Thread(target=third)
    with work.turn(), work.turn():
        waiting.start()
        assert told.wait(10)
        assert "started" not in said
    waiting.join(10)
    assert "number 1 in the queue" in said[0] and said[-1] == "started"
