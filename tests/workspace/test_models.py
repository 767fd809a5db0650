import duckdb
import pytest

import segmentation as sg
from segmentation.reading.source import Source
from segmentation.warehouse.labelling import query_for_file
from segmentation.workspace import choices, files, models
from segmentation.workspace.history import History
from segmentation.workspace.link import Link
from segmentation.workspace.state import Workspace
from tests.analyst import Analyst, csv, downloads, model_file, opened
from tests.engines import load


@pytest.fixture(scope="module")
def saved(shop):
    return model_file(sg.segment(csv(shop), k=5, merge=[[2, 3]], as_of="2025-10-31"))


def at_work(shop):
    analyst = opened(csv(shop))
    analyst.change(k=3)
    analyst.take(choices.rename, 1, "Mine")
    return analyst


def test_a_model_that_does_not_fit_or_is_none_changes_nothing(shop, bank):
    analyst = at_work(shop)
    before = analyst.history
    for source, reason in ((model_file(sg.segment(bank)), "does not fit"), (Source("model.json", b"{}"), "model")):
        analyst.take(models.load, source)
        assert analyst.history is before and reason in analyst.said


@pytest.mark.parametrize("back", [Analyst.undo, lambda analyst: analyst.take(models.unload)], ids=["undo", "unload"])
def test_own_names_and_k_come_back_after_a_model(shop, saved, back):
    analyst = at_work(shop)
    before = downloads(analyst.workspace)
    analyst.take(models.load, saved)
    assert analyst.segmentation.is_scored and "Mine" not in analyst.members and "Yours come back" in analyst.said
    back(analyst)
    assert downloads(analyst.workspace) == before


def test_the_segments_to_contact_outlast_loading_a_model(shop):
    analyst = opened(csv(shop))
    analyst.take(choices.aim, [4])
    lists = downloads(analyst.workspace)[2]
    analyst.take(models.load, model_file(sg.segment(csv(shop))))
    assert analyst.segmentation.is_scored and downloads(analyst.workspace)[2] == lists


def test_an_answer_given_under_a_model_outlasts_it(shop, saved):
    analyst = at_work(shop)
    analyst.take(models.load, saved)
    analyst.change(as_of="2025-11-30")
    analyst.take(models.unload)
    assert analyst.recipe.options().items() >= {"as_of": "2025-11-30", "k": 3}.items()


def test_a_name_typed_under_a_model_outlasts_a_refit_and_the_way_back(shop):
    analyst = opened(csv(shop))
    analyst.take(models.load, model_file(sg.segment(csv(shop), k=5, merge=[[2, 3]])))
    analyst.take(choices.rename, 1, "Mine")
    before = analyst.members
    assert analyst.segmentation.is_scored
    analyst.change(refit=True)
    assert analyst.members["Mine"] == before["Mine"] and len(analyst.members) == len(before)
    analyst.take(models.use_saved)
    assert analyst.members == before and analyst.segmentation.is_scored


@pytest.mark.parametrize("way", ["in its place", "after removing it", "under other headers", "another date"])
def test_words_typed_over_a_model_stay_on_its_segment(shop, saved, way):
    analyst = opened(csv(shop))
    analyst.take(models.load, saved)
    analyst.take(choices.rename, 2, "Mine")
    analyst.take(choices.advise, 3, "Call them")
    others = shop.assign(customer_id="X" + shop.customer_id)
    if way == "another date":
        analyst.change(as_of="2024-12-31")
    elif way == "after removing it":
        analyst.take(files.remove, *analyst.workspace.sources)
        analyst.drop(csv(others))
    else:
        renamed = {"amount": "Total"} if way == "under other headers" else {}
        analyst.take(files.open_files, [csv(others.rename(columns=renamed))], analyst.workspace.sources)
    segments = analyst.segmentation.model.segments
    assert analyst.segmentation.is_scored and (segments[1].name, segments[2].action) == ("Mine", "Call them")


def test_a_model_loaded_after_the_file_reads_it_as_scoring_would(shop_file):
    result, analyst = sg.segment(shop_file, k=4, status=""), opened(Source.of(shop_file))
    analyst.change(as_of="2025-11-30")
    analyst.take(models.load, model_file(result))
    assert analyst.segmentation.frame().equals(result.model.score(shop_file, as_of="2025-11-30").customers)


def test_a_sample_keeps_a_model_that_fits_and_says_when_it_does_not(saved):
    analyst = Analyst()
    analyst.take(models.load, saved)
    analyst.take(files.open_sample, "shop")
    assert analyst.segmentation.is_scored and not analyst.messages
    analyst.take(files.open_sample, "iris")
    assert analyst.workspace.saved is None and "Unloaded the saved model" in analyst.said


def test_a_model_for_ones_own_file_can_be_loaded_while_a_sample_is_open(bank):
    analyst = opened("shop")
    analyst.take(models.load, model_file(sg.segment(bank)))
    assert "was closed" in analyst.said
    analyst.drop(csv(bank))
    assert analyst.segmentation.is_scored


@pytest.mark.parametrize("model_first", [True, False])
def test_a_link_made_with_a_model_brings_back_its_dates_and_names(shop, saved, model_first):
    sender = opened(csv(shop))
    sender.take(models.load, saved)
    sender.change(as_of="2025-12-15")
    sender.change(moved_from="2025-09-01", backtest_days=60, control=20)
    sender.take(choices.rename, 1, "Mine")
    receiver = Analyst(History(Workspace(awaited=Link.read(sender.workspace.link.query()))))
    steps = [(models.load, saved), (files.drop, [csv(shop)])]
    for step in steps if model_first else reversed(steps):
        receiver.take(*step)
    assert receiver.recipe == sender.recipe and downloads(receiver.workspace) == downloads(sender.workspace)


def test_a_links_names_do_not_go_to_another_models_segments(shop, saved, segmented):
    sender = opened(csv(shop))
    sender.take(models.load, saved)
    sender.change(moved_from="2025-09-01")
    sender.take(choices.rename, 1, "Mine")
    receiver = Analyst(History(Workspace(awaited=sender.workspace.link)))
    receiver.take(models.load, model_file(segmented))
    receiver.drop(csv(shop))
    assert receiver.segmentation.is_scored and "Mine" not in receiver.members
    assert receiver.recipe.reviewing == sender.recipe.reviewing


@pytest.mark.parametrize("refit", [False, True])
@pytest.mark.parametrize("kind", ["orders", "customers"])
def test_the_query_runs_on_the_open_files_headers(shop, table, kind, refit):
    headers = {"customer_id": "Client ID", "amount": "Total", "order_date": "Date", "monetary": "Total spend"}
    fitted = shop if kind == "orders" else table
    renamed, connection = fitted.rename(columns=headers | {"recency_days": "Recency"}), duckdb.connect()
    analyst = opened(csv(renamed))
    analyst.take(models.load, model_file(sg.segment(csv(fitted), k=4)))
    analyst.change(refit=refit)
    load(connection, "sales", renamed)
    found, shown = (
        connection.sql(query_for_file(analyst.study, analyst.recipe, "duckdb", "sales")).df(),
        analyst.members,
    )
    assert found.groupby("segment_name").customer_id.agg(frozenset).to_dict() == shown
