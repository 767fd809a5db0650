import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from tests.helpers import codes, read


@pytest.fixture(scope="module")
def lines():
    random = np.random.default_rng(0)
    price, quantity = random.uniform(5, 50, 300).round(2), random.integers(1, 6, 300)
    lines = pd.DataFrame({"customer_id": np.arange(300) % 40, "order_id": np.arange(300) % 120, "quantity": quantity})
    lines = lines.assign(order_date="2024-02-01", amount=(price * quantity).round(2))
    return lines, (price * random.uniform(0.4, 1.3, 300)).round(2)


@pytest.mark.parametrize("written", ["unit_cost", "cost of one", "cost of the line", "profit"])
def test_every_way_to_write_it_gives_the_same_profit(lines, written):
    lines, unit = lines
    profit = lines.amount - unit * lines.quantity
    column = {
        "unit_cost": {"unit_cost": unit},
        "cost of one": {"cost": unit},
        "cost of the line": {"cost": (unit * lines.quantity).round(2)},
        "profit": {"Profit": profit.round(2)},
    }[written]
    found = sg.rfm(lines.assign(**column)).customers.set_index("customer_id")
    expected = profit.groupby(lines.customer_id.astype(str)).sum()
    np.testing.assert_allclose(found.profit[expected.index], expected, atol=1e-6)
    np.testing.assert_allclose(found.profit_margin, found.profit / found.monetary)


def test_returns_cancellations_and_missing_costs():
    found = read(
        "customer_id,order_id,order_date,amount,status,cogs\n"
        "A,1,2024-01-15,100,paid,60\nA,2,2024-01-16,-50,paid,30\nA,3,2024-01-17,70,cancelled,10\n"
        "A,4,2024-01-18,20,refunded,5\nB,5,2024-02-03,80,paid,\nB,6,2024-02-04,10,paid,4\n"
    ).customers
    assert found.profit.tolist() == pytest.approx([20, np.nan], nan_ok=True)


def test_a_shipping_cost_or_a_lifetime_figure_is_no_profit(lines):
    lines, unit = lines
    found = sg.rfm(lines.assign(shipping_cost=unit, profit=lines.customer_id * 1.5))
    assert not found.summary["columns"].keys() & {"profit", "cost"}


def test_losses_are_listed(segmented, tmp_path):
    segmented.save(tmp_path)
    losers, customers = pd.read_csv(tmp_path / "loss_making.csv"), segmented.customers
    assert losers.profit.tolist() == pytest.approx(sorted(customers.profit[customers.profit < 0]))
    for each in segmented.summary["segments"]:
        members = customers[customers.segment == each["segment"]]
        assert each["profit"] == pytest.approx(members.profit.sum())


def test_a_cost_that_is_the_price_is_no_cost(lines):
    lines, _ = lines
    assert "profit" not in sg.rfm(lines.assign(cost=(lines.amount / lines.quantity).round(2))).customers


def test_segments_are_not_ranked_on_the_few_whose_profit_is_known(shop):
    result = sg.segment(shop.assign(cost=shop.cost.where(shop.category != "Tea")), k=4)
    assert {each["profit"] for each in result.summary["segments"]} == {None} and "unknown_profit" in codes(result)
    assert "with a known profit" in " ".join(result.report.document().findings)


def test_advice_does_not_lead_with_what_loses_money(shop):
    def advice(cost):
        return " ".join(
            each["action"] for each in sg.segment(shop.assign(cost=cost), mix="category", k=4).summary["segments"]
        )

    assert "“Tasting box”" in advice(shop.amount * 0.1)
    assert "“Tasting box”" not in advice(shop.amount * np.where(shop.category == "Gifts", 1.05, 0.1))
