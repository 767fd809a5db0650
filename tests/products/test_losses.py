import numpy as np
import pytest

import segmentation as sg
from tests.products.shop import baskets


def discounted(margin=0.25):
    """Goods cost all but the `margin` of their full price. Some customers get deep discounts."""
    lines = baskets(2)
    random, full = np.random.default_rng(0), lines.pop("quantity") * lines.pop("unit_price")
    is_favoured = lines.customer_id.str[1:].astype(int) % 4 == 0
    rate = np.where(is_favoured, random.choice([0, 0.4, 0.7], len(lines)), random.choice([0, 0.1, 0.2], len(lines)))
    sales = (full * (1 - rate)).round(2)
    return lines.assign(sales=sales, discount=rate, profit=(sales - (1 - margin) * full).round(2)), full


def rescued(lines, is_cause):
    whole, rest = (each.groupby(lines.customer_id).sum() for each in (lines.profit, lines.profit.where(~is_cause, 0)))
    return int(((whole < 0) & (rest > 0)).sum())


@pytest.mark.parametrize(
    ("header", "written", "cause"),
    [
        ("discount", lambda rate, full: rate, "Lines discounted over 20%"),
        ("discount_percent", lambda rate, full: 100 * rate, "Lines discounted over 20%"),
        ("discount_amount", lambda rate, full: (full * rate).round(2), "Lines discounted over 20%"),
        ("discount", lambda rate, full: 100 * rate, "Lines with “discount” over 20"),
    ],
)
def test_the_discount_level_is_found_however_it_is_written(header, written, cause):
    lines, full = discounted()
    deep, rate = lines.discount > 0.2, lines.pop("discount")
    result = sg.segment(lines.assign(**{header: written(rate, full)}), k=3)
    expected = {"cause": cause, "amount": pytest.approx(-lines.profit[deep].sum()), "rescued": rescued(lines, deep)}
    assert result.summary["losses"] == [expected] and expected["rescued"] > 50
    assert result.report.document().actions[0].about == cause


def test_a_product_that_loses_money_is_named_and_discounts_that_pay_are_not_blamed():
    lines, _ = discounted(margin=0.9)
    is_bad = lines["product"] == "Item 7"
    lines["profit"] = lines.profit.where(~is_bad, -4 * lines.sales)
    lines["discount"] = lines.discount.where(~is_bad, 0)
    (loss,) = sg.segment(lines, k=3).summary["losses"]
    assert loss == {
        "cause": "Sales of “Item 7”",
        "amount": pytest.approx(-lines.profit[is_bad].sum()),
        "rescued": rescued(lines, is_bad),
    }


def test_losses_by_chance_get_no_cause():
    lines, _ = discounted()
    result = sg.segment(lines.assign(profit=np.random.default_rng(0).normal(3, 10, len(lines)).round(2)), k=3)
    assert (result.customers.profit < 0).sum() > 20 and result.summary["losses"] == []


def test_two_causes_are_both_given_and_the_larger_first():
    lines, _ = discounted()
    lines["profit"] = lines.profit.where(lines["product"] != "Item 7", -12 * lines.sales)
    lines["discount"] = lines.discount.where(lines["product"] != "Item 7", 0)
    losses = sg.segment(lines, k=3).summary["losses"]
    assert [each["cause"] for each in losses] == ["Sales of “Item 7”", "Lines discounted over 20%"]
