import pytest
from sklearn import metrics

from segmentation.analyses.method_comparison import compare_methods
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.study.study import Study


def test_comparisons(bank):
    study = Study([Source.of(bank)])
    compared = compare_methods(study, Recipe(), "kmeans", "ward", 5)
    assert compared.agreement == pytest.approx(
        metrics.adjusted_rand_score(compared.first.placed.labels, compared.second.placed.labels)
    )
