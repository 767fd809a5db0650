import numpy as np

import segmentation as sg
from segmentation.analyses.members import Members
from tests.evaluate.test_suggestion import frame


def test_a_handful_of_extremes_survive_the_sample():
    points = np.random.default_rng(0).lognormal(0, 0.4, (200_000, 3))
    points[:3, 0] += 600
    points[3:7, 1] += 300
    result = sg.segment(frame(points), purpose="unusual", k=5)
    assert sorted(result.customers.segment.value_counts())[:2] == [3, 4]
    assert set(result.unusual.customer_id[:7]) == set("1234567")
    assert result.unusual.what_is_unusual[0].startswith("X")


def test_typical_borderline_and_random_members(segmented):
    members = Members(segmented.report.segmentation.placed)
    typical, borderline, drawn = members.typical(4, 5), members.borderline(4, 5), members.random(4, 5, 0)
    assert (segmented.customers.segment[np.r_[typical, borderline, drawn]] == 4).all()
    assert (
        max(members.runner_up(row).closeness for row in typical)
        < 0.5
        < 0.9
        < min(members.runner_up(row).closeness for row in borderline)
    )
    assert set(drawn) != set(members.random(2, 5, 1))


def test_the_most_typical_members_are_like_the_cards_typical_customer(segmented):
    members, figures = Members(segmented.report.segmentation.placed), ["recency_days", "frequency", "monetary"]
    for segment, own in segmented.customers.query("segment > 0").groupby("segment"):
        typical = segmented.customers.loc[members.typical(segment, 3), figures]
        assert (typical >= own[figures].quantile(0.25)).all(axis=None)
        assert (typical <= own[figures].quantile(0.75)).all(axis=None)
