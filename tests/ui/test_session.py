import numpy as np
import pytest

import segmentation as sg
from segmentation.analyses import columns
from segmentation.analyses.overview import overview
from segmentation.analyses.rules import rules
from segmentation.reading.source import Source
from segmentation.ui.campaign import Campaign
from segmentation.ui.session import Session


def test_a_new_file_resets_what_no_longer_applies():
    session = Session()
    session.open_sample("bank")
    session.change(features=["app_logins"], k=3, skew="log")
    session.rename(1, "Mine")
    session.open_sample("rfm")
    assert session.recipe.options() == {"skew": "log"}


def members(session):
    session.catch_up()
    return session.segmentation.frame().groupby("segment_name").customer_id.agg(frozenset).to_dict()


def overlap(one, other):
    return len(one & other) / len(one | other)


@pytest.fixture
def decided():
    session = Session()
    session.open_sample("rfm")
    session.change(k=6)
    for step in (lambda: session.rename(1, "Mine"), lambda: session.rename(6, "Lost"), lambda: session.merge([3, 4])):
        session.catch_up()
        step()
    session.catch_up()
    return session


def test_a_name_is_given_once(decided):
    decided.rename(2, "mine")
    assert "is taken" in decided.messages[0]


def test_names_and_merges_follow_their_customers(decided):
    before = members(decided)
    decided.change(vip=1)
    after = members(decided)
    assert len(after) == len(before) + 1 and not decided.messages
    assert all(overlap(before[name], after[name]) > 0.6 for name in ("Mine", "Lost"))


def test_a_name_without_a_successor_is_said_and_comes_back(decided):
    before = members(decided)
    decided.change(k=2)
    lost = {"Mine", "Lost"} - members(decided).keys()
    assert lost and all(name in decided.messages[0] for name in lost)
    decided.change(k=6)
    assert members(decided) == before


def test_undoing_merges_keeps_names_typed_since(decided):
    decided.rename(2, "Later")
    before = members(decided)
    decided.undo_merges()
    after = members(decided)
    assert len(after) == 6 and all(after[name] == before[name] for name in ("Mine", "Lost"))
    assert after["Later"] <= before["Later"]


def test_the_rules_used_are_the_rules_shown(decided):
    def shown():
        decided.catch_up()
        return sorted(leaf.text for leaf in rules(decided.study, decided.recipe).leaves)

    before = shown()
    decided.change(use_rules=True)
    assert shown() == before
    groups = members(decided)
    pair = [groups.pop(decided.segmentation.model.names[number]) for number in (2, 3)]
    decided.merge([2, 3])
    assert set(members(decided).values()) == {*groups.values(), pair[0] | pair[1]} and shown() == before


def test_a_name_typed_under_a_model_outlasts_a_refit_and_the_way_back(shop_file):
    session = Session()
    session.open([Source.of(shop_file)])
    session.use_model(sg.segment(shop_file, k=5, merge=[[2, 3]]).model.learned)
    session.rename(1, "Mine")
    before = members(session)
    assert session.segmentation.is_scored
    session.change(refit=True)
    assert members(session)["Mine"] == before["Mine"] and len(members(session)) == len(before)
    session.use_model(session.saved)
    assert members(session) == before and session.segmentation.is_scored


def test_a_wrong_upload_leaves_the_work_as_it_was(decided):
    before = members(decided)
    decided.open([Source("holiday.png", b"\x89PNG\r\n\x1a\n" + bytes(200))])
    assert members(decided) == before and "holiday.png" in decided.messages[0]


def test_another_as_of_date_drops_the_dates_of_the_movement(shop_file):
    session = Session()
    session.open([Source.of(shop_file)])
    session.change(moved_from="2025-11-01", moved_to="2025-12-01")
    session.change(as_of="2025-06-30")
    assert session.recipe.options() == {"as_of": "2025-06-30"}


def test_merging_twice_joins_the_segments_on_screen():
    session = Session()
    session.open_sample("rfm")
    session.change(k=8)
    for pair in ([1, 2], [2, 5]):
        sizes = [card.customers for card in overview(session.study, session.recipe).cards]
        session.merge(pair)
        session.catch_up()
        expected = [size for number, size in enumerate(sizes, 1) if number not in pair] + [
            sum(sizes[n - 1] for n in pair)
        ]
        assert sorted(card.customers for card in overview(session.study, session.recipe).cards) == sorted(expected)


def test_a_merge_leaves_the_other_names_alone():
    session = Session()
    session.open_sample("rfm")
    session.change(k=8)
    session.rename(1, "Mine")
    session.catch_up()
    before = {
        card.customers: card.name for card in overview(session.study, session.recipe).cards if card.number not in (3, 8)
    }
    session.merge([3, 8])
    session.catch_up()
    assert (
        before.items() < {card.customers: card.name for card in overview(session.study, session.recipe).cards}.items()
    )


def test_a_model_loaded_after_the_file_reads_it_as_scoring_would(shop_file):
    model, session = sg.segment(shop_file, k=4, status="").model, Session()
    session.open([Source.of(shop_file)])
    session.change(as_of="2025-11-30")
    session.use_model(model.learned)
    assert session.segmentation.frame().equals(model.score(shop_file, as_of="2025-11-30").customers)


def test_advice_and_the_segments_to_contact_follow_their_customers():
    session = Session()
    session.open_sample("shop")
    before = session.segmentation.placed.labels
    session.advise(1, "Call them")
    session.catch_up()
    session.change(target=[int(before.max())])
    session.catch_up()
    session.change(vip=0.2, k=int(before.max()) + 1)
    session.catch_up()
    after, (advised,) = session.segmentation.placed.labels, session.recipe.naming.advice
    assert (before[after == advised] == 1).mean() > 0.5
    assert (before[np.isin(after, session.recipe.exporting.target)] == before.max()).mean() > 0.5
    session.advise(advised, "")
    session.catch_up()
    assert not session.recipe.naming.advice


def test_an_edit_of_the_table_of_columns_changes_label_and_use():
    session = Session()
    session.open_sample("shop")

    def edit(column, **cells):
        session.change(**columns.edited(session.study, session.recipe, column, cells))
        session.catch_up()
        return columns.column_table(session.study, session.recipe).set_index("Column").loc[column]

    assert edit("country", Label="Market", Use=columns.IGNORED).tolist()[1:] == ["Market", columns.IGNORED]
    assert "country" not in session.report()[0].overview.traits.breakdowns
    assert edit("category", Use=columns.FORMS).Use == columns.FORMS and session.segmentation.model.mix
    assert edit("category", Use=columns.DESCRIBES).Use == columns.DESCRIBES and session.segmentation.model.by_outlook


def test_the_generated_campaign_stays_out_of_another_files_reports():
    session = Session()
    session.open_sample("rfm")
    session.set_campaign(Campaign.generated())
    assert "campaign" not in session.report()[0].summary()
