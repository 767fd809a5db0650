import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

import segmentation as sg
from segmentation.analyses.skew_options import compare_skews


def test_heavy_tails_rule_out_no_handling_and_like_scores_are_said_to_be_the_same(bank):
    table = sg.compare_skews(bank, k=4).set_index("skew")
    assert table.recommended.sum() == 1 and table.recommended.iloc[0] and not table.recommended["none"]
    assert f"{table.largest_share['none']:.0%} of customers" in table.faults["none"]
    assert table.same_as["tukey"] in ("quantile", table.same_as["quantile"])
    chosen = sg.segment(bank, k=4, skew="log").summary["segments"]
    assert table.segments["log"] == [each["name"] for each in chosen]


def test_where_every_option_agrees_that_is_the_answer():
    points, _ = make_blobs(300, centers=[(10, 90), (50, 10), (90, 50)], random_state=0)
    result = sg.segment(pd.DataFrame(points, columns=["x", "y"]))
    assert "makes no difference" in compare_skews(result.study, result.recipe, 3).headline()


def test_automatic_is_not_recommended_where_it_leaves_a_giant():
    """A separate group causes the skew, so Automatic leaves the features as they are."""
    random = np.random.default_rng(0)
    points = np.r_[random.normal(10, 1, (900, 2)), random.normal(300, 30, (100, 2))]
    result = sg.segment(pd.DataFrame(points, columns=["x", "y"]), k=4)
    compared = compare_skews(result.study, result.recipe, 4)
    assert compared.best.skew != "auto" and "With “Automatic”, one segment holds 90%" in compared.reason()


def test_only_the_segments_in_use_have_numbers_and_colours(shop):
    result = sg.segment(shop, k=5, names={1: "Gold"})
    automatic, *others = compare_skews(result.study, result.recipe, 5).outcomes
    assert automatic.names[0] == "1. Gold" and automatic.colours == result.model.learned.colours
    assert {each.colours for each in others} == {None}
