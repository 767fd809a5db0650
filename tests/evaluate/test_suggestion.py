import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import segmentation as sg
from sample_data import generate
from segmentation.evaluate.suggestion import find_elbow


def frame(points):
    return pd.DataFrame(points).add_prefix("x")


@pytest.mark.parametrize("sizes", [[300] * 2, [100] * 5, [900, 150, 50], [60] * 9, [25] * 3], ids=str)
def test_real_clusters_are_counted(sizes):
    angles = np.arange(len(sizes)) * 2 * np.pi / len(sizes) + 0.3
    points, _ = make_blobs(sizes, centers=np.c_[np.cos(angles), np.sin(angles)] * 4 * len(sizes), random_state=1)
    summary = sg.segment(frame(points)).summary
    assert (summary["k"], summary["verdict"], summary["elbow"]) == (len(sizes), "natural clusters", len(sizes))


@pytest.mark.parametrize(("rows", "width"), [(30, 2), (200, 1), (1000, 2), (3000, 6)])
def test_one_cloud_has_no_natural_clusters(rows, width):
    summary = sg.segment(frame(np.random.default_rng(rows).normal(size=(rows, width)))).summary
    assert "natural clusters" not in {row["verdict"] for row in summary["k_table"]}
    assert 4 <= summary["k"] <= 8


def test_whole_numbers_are_not_natural_clusters():
    assert sg.segment(generate.rfm_table(3000, leaving=0.8)).summary["verdict"] == "a reproducible split"


def test_a_round_cloud_is_unstable_and_has_no_elbow():
    summary = sg.segment(frame(np.random.default_rng(0).normal(size=(1500, 6))), k=4).summary
    assert (summary["verdict"], summary["elbow"]) == ("unstable", None)


def test_a_group_too_small_for_the_sample_does_not_stop_the_suggestion():
    table = generate.rfm_table(20_000)
    table.loc[[11, 12, 13], "monetary"] = 2e5, 6e5, 2e6
    assert 4 <= sg.segment(table, skew="none").summary["k"] <= 8


def test_four_groups_around_a_fifth_have_their_elbow_at_five():
    centres, sizes = [(25, 20), (25, 80), (55, 50), (87, 17), (87, 82)], [23, 22, 81, 35, 39]
    points, _ = make_blobs(sizes, centers=centres, cluster_std=[9, 9, 8, 12, 12], random_state=0)
    assert sg.segment(frame(points)).summary["elbow"] == 5
    assert find_elbow(np.array([400, 269, 158, 109, 66, 55, 45, 37, 32, 29, 26, 23.0])) == 5


@pytest.mark.parametrize("seed", range(6))
def test_an_unstable_k_is_not_suggested_beside_a_reproducible_one(seed):
    summary = sg.segment(generate.orders(500, seed, leaving=0.02), focus=False).summary
    usable = [row for row in summary["k_table"] if 4 <= row["k"] <= 8 and row["smallest_share"] >= 0.03]
    assert summary["verdict"] != "unstable" or {row["verdict"] for row in usable} == {"unstable"}
