import json

import pandas as pd
import pytest

import segmentation as sg
from segmentation.recipe import ROLES
from segmentation.schema.roles import Roles
from tests.business import export, sales, with_order_totals
from tests.helpers import labels


@pytest.fixture(scope="module")
def orders():
    return export(sales(2))


def goods(result):
    return {role: result.summary["columns"].get(role) for role in ("product", "category")}


def test_every_role_can_be_given_in_some_kind_of_file():
    assert {role for kind in ("orders", "customers") for role in Roles(kind=kind).labels} == ROLES.keys()


def test_a_name_comes_before_its_code_and_the_broadest_category_is_taken(orders):
    orders = orders.assign(sku="S-" + orders["product"].str[-1], product_colour=(orders.index % 20).astype(str) + "x")
    result = sg.segment(orders.assign(subcategory=orders.category + (orders.index % 2).astype(str)), k=3)
    assert goods(result) == {"product": "product", "category": "category"}
    assert set(result.traits.column) == {"product", "category", "subcategory", "product_colour"}


def test_a_product_under_an_unknown_header_can_be_named_and_is_saved(orders, tmp_path):
    orders = orders.rename(columns={"product": "vare", "category": "slag"})
    assert goods(sg.segment(orders, k=3)) == {"product": None, "category": None}
    sg.segment(orders, k=3, product="vare", category="slag").model.save(tmp_path / "model.json")
    scored = sg.load_model(tmp_path / "model.json").score(orders, extras="products")
    assert goods(scored) == {"product": "vare", "category": "slag"}
    assert scored.customers.next_product.isin(orders.vare).all()


def test_no_product_stays_no_product_next_month(orders):
    model = sg.segment(orders, k=3, product="", category="").model
    assert goods(model.score(orders)) == {"product": None, "category": None}


def test_a_later_file_can_do_without_the_goods():
    orders = with_order_totals(sales(2), "first")
    fitted = sg.segment(orders, k=3)
    assert labels(fitted.model.score(orders.drop(columns=["product", "category", "unit_price"]))) == labels(fitted)
    assert "unit_price" not in fitted.model.sql("duckdb", "orders")


def test_a_product_list_gives_the_goods_and_their_price():
    lines = sales(2).query("status == 'paid'").assign(returned=0)
    lines["amount"] = lines.groupby("product").amount.transform("min")
    orders = with_order_totals(lines, "every").assign(product_id="P" + lines["product"].str[-1])
    products = orders[["product_id", "product", "category", "unit_price"]].drop_duplicates()
    result = sg.segment([orders.drop(columns=["product", "category", "unit_price"]), products], k=3)
    assert goods(result) == {"product": "product", "category": "category"}
    found = result.traits.query("column == 'category'").groupby("value").spend.sum()
    pd.testing.assert_series_equal(found, lines.groupby("category").amount.sum(), check_names=False)


def test_a_mix_follows_its_category_to_another_header(orders):
    fitted = sg.segment(orders, mix="category", k=3)
    renamed = orders.rename(columns={"category": "slag"})
    for options in ({"category": "slag"}, {"columns": {"category": "slag"}}):
        assert labels(fitted.model.score(renamed, **options)) == labels(fitted)


def test_a_version_2_mix_keeps_sharing_equally_where_it_knew_no_price(tmp_path):
    orders = with_order_totals(sales(2), "every").rename(columns={"unit_price": "prijs"})
    fitted = sg.segment(orders, mix="product", k=3, line_price="", line_total="", horizon=3000)
    fitted.model.save(path := tmp_path / "model.json")
    content = json.loads(path.read_bytes())
    for role in ("line_price", "line_total"):
        del content["recipe"]["reading"][role]
    path.write_text(json.dumps(content | {"version": 2}))
    assert labels(sg.load_model(path).score(orders)) == labels(fitted)
