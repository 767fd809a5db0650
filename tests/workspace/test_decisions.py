import numpy as np
import pytest

import segmentation as sg
from segmentation.analyses import columns
from segmentation.analyses.method_comparison import compare_methods
from segmentation.analyses.overview import overview
from segmentation.analyses.rules import rules
from segmentation.workspace import choices
from segmentation.workspace.reporting import report_of
from tests.analyst import csv, opened


def overlap(one, other):
    return len(one & other) / len(one | other)


@pytest.fixture
def decided():
    analyst = opened("rfm")
    analyst.change(k=6)
    analyst.take(choices.rename, 1, "Mine")
    analyst.take(choices.rename, 6, "Lost")
    analyst.take(choices.merge, [3, 4])
    return analyst


def test_a_name_is_given_once(decided):
    before = decided.history
    decided.take(choices.rename, 2, "mine")
    assert "is taken" in decided.said and decided.history is before


def test_names_and_merges_follow_their_customers(decided):
    before = decided.members
    decided.change(vip=1)
    after = decided.members
    assert len(after) == len(before) + 1 and not decided.messages
    assert all(overlap(before[name], after[name]) > 0.6 for name in ("Mine", "Lost"))


def test_a_name_without_a_successor_is_said_and_comes_back(decided):
    before = decided.members
    decided.change(k=2)
    lost = {"Mine", "Lost"} - decided.members.keys()
    assert lost and decided.said.startswith("Set aside") and all(name in decided.said for name in (*lost, "merge"))
    decided.change(k=6)
    assert decided.members == before
    assert decided.said.startswith("Back in use") and all(name in decided.said for name in (*lost, "merge"))


def test_what_is_set_aside_can_be_discarded(decided):
    decided.change(k=2)
    for decision in decided.workspace.aside:
        decided.take(choices.discard, decision)
        assert not decided.messages
    kept = {"Mine", "Lost"} & decided.members.keys()
    decided.change(k=6)
    assert len(decided.members) == 6 and {"Mine", "Lost"} & decided.members.keys() == kept != {"Mine", "Lost"}


@pytest.mark.parametrize("sample", ["shop", "rfm"])
def test_typed_words_go_only_to_a_segment_that_is_mostly_their_customers(sample):
    analyst = opened(sample)
    analyst.change(k=8)
    for number in range(1, 9):
        analyst.take(choices.rename, number, f"Typed {number}")
        analyst.take(choices.advise, number, f"Typed {number}")
    before, carried = analyst.members, 0
    for k in range(2, 8):
        analyst.change(k=k)
        after = analyst.members
        for segment in analyst.segmentation.model.segments:
            for text in {segment.name, segment.action} & before.keys():
                carried += 1
                assert len(before[text] & after[segment.name]) > len(after[segment.name]) / 2
    assert carried > 10


def test_separating_merged_segments_keeps_names_typed_since(decided):
    decided.take(choices.rename, 2, "Later")
    before = decided.members
    decided.take(choices.unmerge)
    after = decided.members
    assert len(after) == 6 and all(after[name] == before[name] for name in ("Mine", "Lost"))
    assert after["Later"] <= before["Later"]


def test_the_rules_used_are_the_rules_shown(decided):
    def shown():
        return sorted(leaf.text for leaf in rules(decided.study, decided.recipe).leaves)

    before = shown()
    decided.change(use_rules=True)
    assert shown() == before
    groups = decided.members
    pair = [groups.pop(decided.segmentation.model.names[number]) for number in (2, 3)]
    decided.take(choices.merge, [2, 3])
    assert set(decided.members.values()) == {*groups.values(), pair[0] | pair[1]} and shown() == before


def test_methods_are_compared_whatever_was_typed_or_merged(decided):
    decided.take(choices.advise, 5, "Call them")
    decided.change(use_rules=True)
    decided.take(choices.merge, [2, 3])
    compared = compare_methods(decided.study, decided.recipe, "kmeans", "ward", 3)
    assert compared.scores().Segments.tolist() == [3, 3]


def test_another_as_of_date_drops_the_dates_of_the_movement(shop):
    analyst = opened(csv(shop))
    analyst.change(moved_from="2025-11-01", moved_to="2025-12-01")
    analyst.change(as_of="2025-06-30")
    assert analyst.recipe.options() == {"as_of": "2025-06-30"}


def test_merging_twice_joins_the_segments_on_screen():
    analyst = opened("rfm")
    analyst.change(k=8)
    for pair in ([1, 2], [2, 5]):
        sizes = [card.customers for card in overview(analyst.study, analyst.recipe).cards]
        analyst.take(choices.merge, pair)
        expected = [size for number, size in enumerate(sizes, 1) if number not in pair] + [
            sum(sizes[n - 1] for n in pair)
        ]
        assert sorted(card.customers for card in overview(analyst.study, analyst.recipe).cards) == sorted(expected)


def test_a_merge_leaves_the_other_names_alone():
    analyst = opened("rfm")
    analyst.change(k=8)
    analyst.take(choices.rename, 1, "Mine")
    before = {
        card.customers: card.name for card in overview(analyst.study, analyst.recipe).cards if card.number not in (3, 8)
    }
    analyst.take(choices.merge, [3, 8])
    assert (
        before.items() < {card.customers: card.name for card in overview(analyst.study, analyst.recipe).cards}.items()
    )


def test_advice_and_the_segments_to_contact_follow_their_customers():
    analyst = opened("shop")
    before = analyst.segmentation.placed.labels
    analyst.take(choices.advise, 1, "Call them")
    analyst.take(choices.aim, [int(before.max())])
    analyst.change(vip=0.2, k=int(before.max()) + 1)
    assert "The campaign now goes to" in analyst.said
    after, (advised,) = analyst.segmentation.placed.labels, analyst.recipe.naming.advice
    assert (before[after == advised] == 1).mean() > 0.5
    assert (before[np.isin(after, analyst.recipe.exporting.target)] == before.max()).mean() > 0.5
    analyst.take(choices.advise, advised, "")
    assert not analyst.recipe.naming.advice and not analyst.messages


def test_the_segments_to_contact_never_become_those_in_no_segment():
    analyst = opened("rfm")
    analyst.take(choices.aim, [1])
    analyst.change(method="dbscan", eps=0.15, min_samples=20)
    assert (analyst.segmentation.placed.labels == 0).mean() > 0.5
    assert 0 not in analyst.recipe.exporting.target and analyst.said


def test_an_edit_of_the_table_of_columns_changes_label_and_use():
    analyst = opened("shop")

    def edit(column, **cells):
        analyst.take(choices.edit_column, column, cells)
        return columns.column_table(analyst.study, analyst.recipe).set_index("Column").loc[column]

    assert edit("country", Label="Market", Use=columns.IGNORED).tolist()[1:] == ["Market", columns.IGNORED]
    assert "country" not in report_of(analyst.workspace)[0].overview.traits.breakdowns
    assert edit("category", Use=columns.FORMS).Use == columns.FORMS and analyst.segmentation.model.mix
    assert edit("category", Use=columns.DESCRIBES).Use == columns.DESCRIBES and analyst.segmentation.model.by_outlook


def test_a_refit_at_a_lower_k_keeps_typed_words_from_other_customers(table):
    typed = {number: f"Typed {number}" for number in range(1, 9)}
    saved = sg.segment(table, k=8, names=typed, advice=typed)
    before = saved.customers.segment_name
    for k in (2, 3, 4):
        refitted = saved.model.refit(table, k=k)
        for segment in refitted.model.learned.segments:
            for text in {segment.name, segment.action} & set(typed.values()):
                assert (before[refitted.customers.segment == segment.number] == text).mean() > 0.5
