import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from sample_data import generate
from segmentation.analyses.backtest import beside_today
from tests.helpers import labels, refuses


def test_the_backtest_cannot_see_the_future(shop):
    tested = sg.backtest(shop, days=92)
    blind = sg.segment(shop[shop.order_date <= "2025-09-30"], as_of="2025-09-30", horizon=92)
    columns = ["customer_id", "segment", "segment_name"]
    pd.testing.assert_frame_equal(tested.customers[columns], blind.customers[columns])
    later = shop[(shop.order_date > "2025-09-30") & (shop.status == "completed") & shop.customer_id.isin(labels(blind))]
    assert tested.customers.later_spend.sum() == pytest.approx(later.amount.sum())
    assert tested.customers.later_orders.sum() == (later.amount > 0).sum()
    table = pd.DataFrame(tested.summary["backtest"]["segments"])
    assert np.all((table.repurchase_low <= table.repurchase_rate) & (table.repurchase_rate <= table.repurchase_high))


def test_too_little_history_gets_a_message(shop):
    with refuses("too little history.*1 to 364 days"):
        sg.backtest(shop, days=400)


def test_the_outlook_beats_plain_k_means_where_most_buy_once():
    orders = generate.orders(15_000, seed=21, leaving=0.8, growth=3)
    default, plain = (sg.backtest(orders, **options).summary["backtest"] for options in ({}, {"focus": False, "k": 8}))
    assert default["gini"] > max(plain["gini"], default["grid_gini"] - 0.01)


def test_the_backtest_uses_no_order_before_the_first_day_chosen(shop):
    since = "2025-03-01"
    tested, trimmed = sg.backtest(shop, since=since, k=3), sg.backtest(shop[shop.order_date >= since], k=3)
    assert tested.customers.frequency.sum() == trimmed.customers.frequency.sum()


def test_beside_todays_segments_a_name_a_number_and_a_colour_mean_the_same(shop):
    result = sg.segment(shop, names={2: "Silver"}, merge=[(4, 5)])
    test, today = beside_today(result.study, result.recipe, 90), result.model.learned.segments
    assert test.looks() == ([each.title for each in today], [each.colour for each in today])
    assert [f"{row.segment}. {row.name}" for row in test.table.itertuples()] == test.looks()[0]
    then = result.model.score(shop, as_of=test.cut).customers.query("segment > 0")
    assert test.table.customers.tolist() == then.groupby("segment").size().tolist()
    assert test.gains.gini == sg.backtest(shop, 90).summary["backtest"]["gini"]


def test_a_backtest_of_its_own_takes_typed_names_and_advice(shop):
    summary = sg.backtest(shop, names={1: "Gold"}, advice={1: "Ring them"}).summary
    assert summary["backtest"]["segments"][0]["name"] == summary["segments"][0]["name"] == "Gold"
    assert summary["segments"][0]["action"] == "Ring them"
