import numpy as np
from sklearn import metrics
from sklearn.datasets import make_blobs, make_moons

import segmentation as sg
from tests.evaluate.test_suggestion import frame


def test_dbscan_follows_the_moons_and_names_its_noise():
    points, truth = make_moons(400, noise=0.05, random_state=0)
    found = sg.segment(
        frame(np.r_[points, [[9, 9]]]), method="dbscan", eps=0.2, min_samples=5, skew="none", scale="none"
    ).customers
    assert metrics.adjusted_rand_score(truth, found.segment[:-1]) == 1
    assert found.iloc[-1, 1:3].tolist() == [0, "Not in any group"]


def test_a_rule_counts_those_in_no_group_too(table):
    result = sg.segment(table, method="dbscan", eps=0.3)
    assert "Not in any group" in set(result.customers.segment_name)
    assert result.rules.customers.sum() == len(table)


def test_the_default_radius_parts_groups_that_touch():
    points, _ = make_blobs(600, centers=[(0, 0), (4, 0), (2, 3.5)], random_state=0)
    shares = [each["share"] for each in sg.segment(frame(points), method="dbscan").summary["segments"]]
    assert sum(share > 0.15 for share in shares) == 3


def test_one_mass_is_called_that():
    result = sg.segment(frame(np.random.default_rng(0).normal(size=(800, 5))), method="dbscan")
    assert any("one dense mass" in note["text"] for note in result.summary["notes"])
