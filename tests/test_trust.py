import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs, make_moons

import segmentation as sg
from sample_data import generate
from segmentation.alternatives import compare_methods, compare_skews, findings
from segmentation.evaluate.describe import describe
from segmentation.evaluate.members import Members
from segmentation.methods.walkthrough import other_endings, two_moons, walk_through
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.study import Study


def frame(points):
    return pd.DataFrame(points).add_prefix("x")


def logged(table):
    points = np.log1p(table.iloc[:, 1:].to_numpy())
    return (points - points.mean(axis=0)) / points.std(axis=0)


def test_the_k_table_describes_the_segments_that_the_user_gets(table):
    points = logged(table)
    for row in sg.compare_k(table, skew="log", stability=False).iloc[[0, 4, 10]].itertuples():
        found = sg.segment(table, skew="log", k=row.k).customers.segment
        assert row.inertia == pytest.approx(
            np.square(points - pd.DataFrame(points).groupby(found).transform("mean")).sum().sum()
        )
        assert row.silhouette == pytest.approx(metrics.silhouette_score(points, found), abs=1e-4)
        assert row.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(points, found))
        assert row.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(points, found))
        assert row.smallest_share == found.value_counts(normalize=True).min()
        assert row.inertia <= 1.005 * KMeans(row.k, n_init=10, random_state=0).fit(points).inertia_


def test_a_large_file_gets_a_close_estimate_that_says_so():
    table = generate.rfm_table(14_000)
    result = sg.segment(table, skew="log", k=6)
    assert result.summary["silhouette_is_estimate"]
    assert result.summary["k_table"][4]["silhouette"] == pytest.approx(
        metrics.silhouette_score(logged(table), result.customers.segment), abs=0.005
    )


def test_iris_petals():
    result = sg.segment(frame(load_iris().data[:, 2:]), skew="none", scale="none", k=3)
    assert result.summary["elbow"] == 3
    assert [row["inertia"] for row in result.summary["k_table"][:3]] == pytest.approx(
        [86.390, 31.371, 19.477], abs=0.02
    )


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


def test_dbscan_follows_the_moons_and_names_its_noise():
    points, truth = make_moons(400, noise=0.05, random_state=0)
    found = sg.segment(
        frame(np.r_[points, [[9, 9]]]), method="dbscan", eps=0.2, min_samples=5, skew="none", scale="none"
    ).customers
    assert metrics.adjusted_rand_score(truth, found.segment[:-1]) == 1
    assert found.iloc[-1, 1:3].tolist() == [0, "Not in any group"]


def test_shares_count_the_buyers_who_are_in_no_group(table):
    result = sg.segment(table, method="dbscan")
    top, rest = result.report.slices[0], result.report.slices[-1]
    spend = result.customers.groupby("segment").monetary.sum() / table.monetary.sum()
    assert (top.revenue_share, rest.revenue_share) == pytest.approx((spend[1], spend[0]))


def test_a_handful_of_extremes_survive_the_sample():
    points = np.random.default_rng(0).lognormal(0, 0.4, (200_000, 3))
    points[:3, 0] += 600
    points[3:7, 1] += 300
    result = sg.segment(frame(points), purpose="unusual", k=5)
    assert sorted(result.customers.segment.value_counts())[:2] == [3, 4]
    assert set(result.unusual.customer_id[:7]) == set("1234567")
    assert result.unusual.what_is_unusual[0].startswith("X")


def test_the_vip_tier_holds_the_top_spenders(table):
    found = sg.segment(table, vip=2, k=4).customers
    assert set(found.query("segment == 1").index) == set(found.monetary.nlargest(12).index)
    assert found.segment.max() == 5


def test_merging_joins_exactly_those_segments(table):
    plain, merged = (sg.segment(table, k=5, **options).customers.segment for options in ({}, {"merge": [[2, 5]]}))
    assert metrics.adjusted_rand_score(plain.replace(5, 2), merged) == 1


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
            assert (members.frequency == 1).mean() <= 0.1, name
        if "one-time" in name:
            assert members.frequency.median() == 1, name


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("dominant_feature", {"weights": {"app_logins": 20}, "k": 4}),
        ("tiny_segment", {"skew": "none", "k": 6}),
        ("giant_segment", {"skew": "none", "k": 2}),
        ("correlated", {"features": ["app_logins", "twin", "cash_deposits"], "k": 4}),
        ("not_converged", {"max_iter": 1, "k": 6}),
        ("unstable", {"k": 12, "skew": "log"}),
        ("no_elbow", {"features": ["noise_1", "noise_2", "noise_3"]}),
        (
            "negative_silhouettes",
            {"method": "ward", "k": 9},
        ),
    ],
)
def test_each_health_check_fires_and_its_remedy_works(code, options, bank):
    noise = {f"noise_{n}": np.random.default_rng(n).normal(size=len(bank)) for n in (1, 2, 3)}
    extra = {"twin": bank.app_logins * 2 + bank.web_logins // 9, **noise} if "features" in options else {}
    study, recipe = Study([Source.of(bank.assign(**extra))]), Recipe().changed(**options)
    (note,) = (note for note in findings(study, recipe) if note.code == code)
    assert code not in {note.code for note in findings(study, recipe.changed(**note.choice.options))}


def test_the_defaults_pass_every_check(shop_file):
    assert findings(Study([Source.of(shop_file)]), Recipe()) == []


def test_comparisons(bank):
    study = Study([Source.of(bank)])
    outcomes = {outcome.skew: outcome for outcome in compare_skews(study, Recipe(), 5)}
    assert outcomes["none"].balance < 0.7 < outcomes["tukey"].balance
    assert outcomes["none"].worst_skewness > 5 > outcomes["tukey"].worst_skewness
    compared = compare_methods(study, Recipe(), "kmeans", "ward", 5)
    assert compared.agreement == pytest.approx(
        metrics.adjusted_rand_score(compared.first.placed.labels, compared.second.placed.labels)
    )


def test_other_columns_describe_segments(segmented):
    placed = segmented.report.placed
    channel = describe(placed, "signup_channel")
    assert channel.over_represented[:, channel.values.index("Referral")].any()
    assert not describe(placed, "accepts_marketing").over_represented.any()


def test_typical_borderline_and_random_members(segmented):
    members = Members(segmented.report.placed)
    typical, borderline, drawn = members.typical(2, 5), members.borderline(2, 5), members.random(2, 5, 0)
    assert (segmented.customers.segment[np.r_[typical, borderline, drawn]] == 2).all()
    assert (
        max(members.runner_up(row).closeness for row in typical)
        < 0.5
        < 0.9
        < min(members.runner_up(row).closeness for row in borderline)
    )
    assert set(drawn) != set(members.random(2, 5, 1))


def test_the_lesson():
    points = np.array([[0, 0], [0, 1], [4, 0], [4, 1.0]])
    frames = walk_through(points, points[[0, 2]])
    assert [(frame.action, frame.objective) for frame in frames] == [
        ("start", None),
        ("assign", 2),
        ("move", 1),
        ("done", 1),
    ]
    assert [end.objective for _, end in other_endings(points, 2)] == [1, 16]
    _, by_centres, by_density = two_moons()
    assert set(by_density) == {0, 1}
    assert metrics.adjusted_rand_score(by_centres, by_density) < 0.4
