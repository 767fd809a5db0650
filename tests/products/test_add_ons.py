import numpy as np
import pytest

import segmentation as sg
from tests.products.shop import baskets, with_line


def add_ons(lines, **options):
    read = sg.rfm(lines, **options)
    data, reading = read.study.data, read.recipe.reading
    return set(np.array(data.baskets(reading)["product"].values)[data.add_ons(reading, "product")])


FEES = {
    "a trifle on some orders": {"price": 0.9, "orders": 0.4},
    "postage for those abroad": {"price": 18, "among": 0.1, "orders": 0.9},
    "postage by weight": {"price": lambda r, n: r.choice([6, 12, 25], n), "quantity": lambda r, n: r.integers(1, 3, n)},
    "a manual entry": {"price": lambda r, n: r.lognormal(3, 1.5, n).round(2) + 0.01, "orders": 0.05},
    "a flat charge now and then": {"price": 50, "orders": 0.03},
}


@pytest.mark.parametrize("fee", FEES)
def test_a_fee_is_found_under_any_name(fee):
    assert add_ons(with_line(baskets(units=(1, 9)), "Zeta", **FEES[fee])) == {"Zeta"}


def test_goods_with_a_fees_name_and_a_staple_are_no_add_ons():
    lines = baskets().replace({"product": {"Item 3": "Postage", "Item 4": "Bank charges"}})
    assert add_ons(with_line(lines, "Milk", 6, quantity=lambda r, n: r.integers(1, 4, n), orders=0.8)) == set()


def test_an_export_with_a_row_per_order_shows_a_fee_by_its_own_price():
    lines = with_line(baskets(), "Zeta", 0.9, orders=0.4)
    total = (lines.quantity * lines.unit_price).groupby(lines.order_id).transform("sum").round(2)
    assert add_ons(lines.assign(total=total).drop_duplicates("order_id", keep="last")) == {"Zeta"}


@pytest.mark.parametrize("dropped", [["quantity"], ["quantity", "unit_price"]], ids=str)
def test_a_fee_as_dear_as_the_goods_is_never_bought_alone(dropped):
    lines = baskets(loyalty=0)
    lines = lines[~lines.order_id.duplicated() | (lines.order_id % 3 == 0)]
    lines = with_line(lines, "Zeta", 15, orders=0.3).drop(columns=dropped).rename(columns={"unit_price": "amount"})
    assert add_ons(lines, **({} if "amount" in lines else {"amount": ""})) == {"Zeta"}
