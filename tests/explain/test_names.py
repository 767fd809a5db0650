import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import segmentation as sg
from sample_data import generate
from tests.helpers import codes


@pytest.mark.parametrize("options", [{}, {"k": 12}, {"method": "rfm"}, {"skew": "none"}], ids=str)
@pytest.mark.parametrize(("leaving", "idle_days"), [(0.25, 0), (0.9, 0), (0.25, 200)])
def test_names_are_true_in_absolute_terms(options, leaving, idle_days):
    table = generate.rfm_table(1500, leaving=leaving)
    found = sg.segment(table.assign(recency_days=table.recency_days + idle_days), **options).customers
    assert found.segment_name.nunique() == found.segment.nunique()
    for name, members in found.groupby("segment_name"):
        if name.startswith(("Recent", "New", "Active", "Champions", "Fairly recent")):
            assert members.recency_days.median() <= 90, name
        if any(word in name for word in ("Champions", "Loyal", "regulars", "repeat")):
            assert (members.frequency == 1).mean() <= 0.2, name
        if "one-time" in name:
            assert members.frequency.median() == 1, name


def test_a_date_window_makes_nobody_new(shop):
    names = set(sg.segment(shop, since="2025-10-01").customers.segment_name)
    assert "No purchase in the period" in names
    assert not [name for name in names if name.startswith("New") or "one-time" in name]


def five_groups():
    """Four corners and a middle that they all touch, as in the teaching table of a mall's customers."""
    centres, sizes = [(25, 20), (25, 80), (55, 50), (87, 17), (87, 82)], [23, 22, 81, 35, 39]
    points, _ = make_blobs(sizes, centers=centres, cluster_std=[8, 8, 7, 10, 10], random_state=0)
    return pd.DataFrame(points.round(), columns=["Annual Income (k$)", "SPENDING_SCORE"])


def test_small_groups_that_touch_are_found_and_their_names_differ_in_more_than_word_order():
    summary = sg.segment(five_groups()).summary
    assert (summary["k"], summary["verdict"]) == (5, "natural clusters")
    names = [each["name"] for each in summary["segments"]]
    assert len({frozenset(re.findall(r"\w+", name.lower())) for name in names}) == 5
    assert not [name for name in names if re.search(r"[(…]|[A-Z]{2}|group", name)]
    assert {each["action"] for each in summary["segments"]} == {""}


def test_one_segment_with_nine_in_ten_is_warned_of():
    points, _ = make_blobs([475, 25], centers=[(0, 0), (30, 30)], random_state=0)
    assert "giant_segment" in codes(sg.segment(pd.DataFrame(points, columns=["x", "y"])))


def test_typed_advice_stands_as_typed_and_outlasts_saving_and_a_refit(shop, tmp_path):
    sg.segment(shop, advice={1: "Call them: a = b"}).model.save(tmp_path / "model.json")
    model = sg.load_model(tmp_path / "model.json")
    for result in (model.score(shop), model.refit(shop[:-50])):
        assert result.summary["segments"][0]["action"] == "Call them: a = b"


def households():
    random, kind = np.random.default_rng(0), np.arange(900) % 3
    return pd.DataFrame(
        {
            "Age": random.normal(np.array([28, 42, 66])[kind], 4).round(),
            "Income": random.normal(np.array([25, 50, 90])[kind], 6).round() * 1000,
            "Children": np.where(kind == 1, random.integers(1, 4, 900), 0),
            "NumWebPurchases": random.poisson(np.array([12, 5, 1])[kind]),
            "Education": np.where(kind == 2, "Doctorate", random.choice(["School", "College"], 900)),
            "Gender": np.where(kind == 0, "Female", random.choice(["Female", "Male"], 900, p=[0.3, 0.7])),
        }
    )


def test_a_persona_is_named_and_shown_by_who_they_are():
    result = sg.segment(households(), k=3)
    cards = {card.name.split(",")[0]: card for card in result.report.overview.cards}
    assert set(cards) == {"Younger", "Older", "With children"}
    assert cards["Younger"].name.endswith("many web purchases")
    older = result.customers[result.customers.segment == cards["Older"].number]
    assert list(cards["Older"].typical)[:3] == [
        ("Age", f"{older.Age.median():g}"),
        ("Income", f"{older.Income.median():,.0f}"),
        ("Education", "Doctorate (100%)"),
    ]


def test_a_category_is_spoken_as_a_person_would():
    def names(column, k):
        return set(sg.segment(households(), features=[column], k=k).customers.segment_name)

    assert names("Gender", 2) == {"Women", "Men"}
    assert names("Education", 3) == {"Education: School", "Education: College", "Education: Doctorate"}
