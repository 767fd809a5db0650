import numpy as np
import pytest

from segmentation.campaign.lift import Draws

RUNS = 300
# Three standard errors above one in twenty.
MOST_MISSES = 0.05 * RUNS + 3 * np.sqrt(0.05 * 0.95 * RUNS)


def campaigns(size, held, effect):
    """Most buy nothing and a few buy a great deal. Yields what is measured, and the contacted customers' true lift."""
    random = np.random.default_rng(size)
    for run in range(RUNS):
        worth = random.lognormal(3, 1.3, size)
        spend = worth * (random.random(size) < 0.3) * random.lognormal(0, 0.8, size)
        is_control = random.permutation(size) < held
        extra = effect(spend, random) * ~is_control
        yield Draws.of(spend + extra, is_control, worth[:, None], run).lift(), extra[~is_control].mean()


@pytest.mark.parametrize(("size", "held"), [(40, 4), (200, 20), (3000, 30)])
def test_a_campaign_that_was_never_sent_is_rarely_called_one(size, held):
    verdicts = [lift.verdict for lift, _ in campaigns(size, held, lambda spend, random: 0)]
    assert 1 <= RUNS - verdicts.count("too small to tell") <= MOST_MISSES


@pytest.mark.parametrize(
    "effect",
    [
        lambda spend, random: 0.3 * spend,
        lambda spend, random: 60 * (random.random(len(spend)) < 0.1),
        lambda spend, random: -spend * (random.random(len(spend)) < 0.6),
        lambda spend, random: -0.3 * spend,
        lambda spend, random: spend * random.choice([-1, 0.5], len(spend)),
    ],
    ids=["a larger basket", "further orders", "most stop buying", "a smaller basket", "some stop, some buy more"],
)
def test_the_interval_holds_the_true_lift(effect):
    assert sum(not lift.low <= true <= lift.high for lift, true in campaigns(1000, 100, effect)) <= MOST_MISSES


def test_what_was_known_before_narrows_the_interval():
    random = np.random.default_rng(0)
    before = random.lognormal(3, 1, 2000)
    spend, is_control = before * random.uniform(0.5, 1.5, 2000), np.arange(2000) < 400
    adjusted, plain = (Draws.of(spend, is_control, known).lift() for known in (before[:, None], np.zeros((2000, 0))))
    assert adjusted.high - adjusted.low < 0.6 * (plain.high - plain.low)
    assert plain.lift == pytest.approx(spend[400:].mean() - spend[:400].mean())


@pytest.mark.parametrize("spend", [[0, 0, 0, 0, 0, 0], [0, 50, 60, 70, 80, 90]])
def test_a_handful_of_customers_get_no_interval(spend):
    lift = Draws.of(np.array(spend, float), np.arange(6) < 1, np.zeros((6, 0))).lift()
    assert (lift.low, lift.high, lift.verdict) == (None, None, "too small to tell")


@pytest.mark.parametrize("unit", [1e-4, 20_000, 1e9])
def test_the_currency_changes_nothing(unit):
    random = np.random.default_rng(0)
    before = random.lognormal(3, 1, (2000, 2))
    spend, is_control = before[:, 0] * (random.random(2000) < 0.3), np.arange(2000) < 400
    plain, scaled = (Draws.of(spend * factor, is_control, before * factor).lift() for factor in (1, unit))
    assert [end / unit for end in vars(scaled).values()] == pytest.approx(list(vars(plain).values()))
