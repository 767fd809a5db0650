import pytest

import segmentation as sg
from segmentation.analyses.audience import audience
from segmentation.recipe import LONGEST_NAME
from segmentation.ui.frame import PAGES
from segmentation.workspace import models
from segmentation.workspace.samples import SAMPLES
from tests.analyst import csv, model_file
from tests.helpers import HEADER, source
from tests.walk import TAB_KEYS, go, run, start, walk


@pytest.mark.parametrize(
    ("sample", "method"),
    [("shop", "kmeans"), ("rfm", "rfm"), ("bank", "ward"), ("rfm", "dbscan"), ("bank", "kmedoids")],
)
def test_every_page_and_tab_draws(sample, method):
    app, session = start(sample)
    session.change(method=method)
    for page in PAGES:
        for tab in [tab.label for tab in go(app, page).tabs]:
            app.session_state[TAB_KEYS[page]] = tab
            assert not run(app).error
        assert app.title and not app.error


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_random_walk_raises_nothing(sample):
    walk(sample, steps=20, seed=1)


def test_a_choice_survives_a_change_of_page():
    app, session = start("rfm")
    go(app, "prepare").selectbox(key="option-skew").set_value("log").run()
    go(app, "segments")
    assert (
        go(app, "prepare").selectbox(key="option-skew").value
        == session.segmentation.model.recipe.preparing.skew
        == "log"
    )


def test_a_question_is_asked_once():
    app, session = start(source(HEADER + "A,1,01/02/2024,5\nB,2,03/02/2024,6\n"))
    next(button for button in app.button if button.label.startswith("Day first")).click().run()
    assert not app.info
    assert str(session.segmentation.customers.as_of) == "2024-02-03"


def test_the_skew_option_gives_as_many_segments_as_it_showed():
    app, session = start("rfm")
    app.session_state["prepare"] = "Compare skew options"
    shown = session.study.k(session.recipe)
    go(app, "prepare").button(key="use-none").click().run()
    assert len(session.segmentation.model.segments) == shown


def test_one_features_skew_leaves_the_others_alone():
    app, session = start("rfm")
    before = {each.column: each.step.skew for each in session.segmentation.model.space.inputs}
    go(app, "prepare").selectbox(key="skew-monetary").set_value("log").run()
    after = {each.column: each.step.skew for each in session.segmentation.model.space.inputs}
    assert after == before | {"monetary": "log"}


def test_quantity_and_price_can_take_over_from_an_amount():
    app, session = start(source("customer,date,amount,a,b\nA,2024-03-01,5,2,7.5\nA,2024-03-02,6,3,1.5\n"))
    assert run(app.selectbox(key="role-price").set_value("b").run()).selectbox(key="role-price").value == "b"
    run(app.selectbox(key="column-a").set_value("quantity").run())
    assert session.study.customers(session.recipe.reading).frame.monetary.tolist() == [19.5]


@pytest.mark.parametrize("seed", [2, 3])
def test_a_random_walk_through_ones_own_files_can_be_undone(shop, seed):
    walk(csv(shop[:2500]), steps=20, seed=seed)


@pytest.mark.parametrize("picked", ["the suggested number", "the highlighted one"])
def test_picking_the_suggested_k_is_a_choice(picked):
    app, session = start("rfm")
    suggested = session.study.k(session.recipe)
    for k in (suggested + 1, suggested) if picked == "the suggested number" else (None,):
        go(app, "choose_k").button_group[0].set_value(k).run()
    assert session.recipe.shaping.k == suggested
    next(button for button in app.button if button.label.startswith("Follow the suggestion")).click().run()
    assert session.recipe.shaping.k is None


def test_a_chance_to_buy_is_narrowed_in_percent():
    app, session = start("shop")
    go(app, "campaign").multiselect(key="where").set_value(["chance_to_buy"]).run()
    next(box for box in app.number_input if box.label.endswith("to")).set_value(50).run()
    chosen, chances = audience(session.study, session.recipe).chosen, session.segmentation.frame().chance_to_buy
    assert 0 < chosen.sum() < chances.count() and (chosen == (chances <= 0.5)).all()
    assert [box.value for box in app.number_input if "%" in box.label and box.label.endswith("to")] == [50]


def test_a_refused_sum_leaves_the_page_and_what_was_typed():
    app, session = start("bank")
    app.session_state["prepare"] = "Columns"
    parts = list(session.segmentation.model.space.columns[:2])
    go(app, "prepare").multiselect(key="sum-0-parts").set_value(parts)
    app.text_input(key="sum-0-name").set_value(parts[0])
    next(button for button in app.button if button.label == "Add").click().run()
    assert "already has a column" in session.messages[0].text and not app.error
    assert app.multiselect(key="sum-0-parts").value == parts


def test_a_name_of_the_greatest_length_is_shown_whole_and_not_taken_for_an_edit(table):
    app, session = start(csv(table))
    session.take(models.load, model_file(sg.segment(csv(table), names={1: "x" * LONGEST_NAME})))
    assert run(go(app, "segments")).text_input(key="name-1").value == "x" * LONGEST_NAME
    assert session.history.done[0].title == "loading “model.json”"


def test_undo_is_on_every_page_even_under_an_error():
    app, session = start("rfm")
    session.change(method="dbscan", eps=1e-9)
    assert go(app, "segments").error
    for page in PAGES:
        assert "Method" in go(app, page).button(key="undo").label
