import numpy as np
import pytest

from segmentation.analyses.health import health_checks
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.study.study import Study


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("dominant_feature", {"weights": {"app_logins": 20}, "k": 4}),
        ("tiny_segment", {"skew": "none", "k": 6}),
        ("giant_segment", {"skew": "none", "k": 2}),
        ("correlated", {"features": ["app_logins", "twin", "cash_deposits"], "k": 4}),
        ("not_converged", {"max_iter": 1, "k": 6}),
        ("unstable", {"k": 11}),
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
    (note,) = (note for note in health_checks(study, recipe) if note.code == code)
    assert code not in {note.code for note in health_checks(study, recipe.changed(**note.choice.options))}


def test_the_defaults_pass_every_check(shop_file):
    assert health_checks(Study([Source.of(shop_file)]), Recipe()) == []
