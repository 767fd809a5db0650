import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from tests.business import sales, with_order_totals
from tests.helpers import codes, left_out, read, rfm

HEADER = "customer_id,order_id,order_date,amount,{},status,refunded_amount\n"
KEPT = "A,9,2024-01-05,50,{kept},paid,0\n"
FULL_REFUNDS = {
    "status": "A,1,2024-01-10,100,{sale},refunded,0\n",
    "column": "A,1,2024-01-10,100,{sale},paid,100\n",
    "column, with postage": "A,1,2024-01-10,60,{sale},paid,100\nA,1,2024-01-10,40,1,paid,0\n",
    "column, after a discount": "A,1,2024-01-10,100,{sale},paid,90\nA,1,2024-01-10,-10,,paid,0\n",
    "row, after a discount": "A,1,2024-01-10,100,{sale},paid,0\nA,1,2024-01-10,-10,,paid,0\n"
    "A,{number},2024-01-20,-90,,paid,0\n",
    "status and row, after a discount": "A,1,2024-01-10,100,{sale},refunded,0\nA,1,2024-01-10,-10,,refunded,0\n"
    "A,{number},2024-01-20,-90,,paid,0\n",
    "row, with a free gift": "A,1,2024-01-10,100,{sale},paid,0\nA,1,2024-01-10,0,5,paid,0\n"
    "A,{number},2024-01-20,-100,,paid,0\n",
    "row that repeats the profit": "A,1,2024-01-10,100,{sale},paid,0\nA,{number},2024-01-20,-100,{sale},paid,0\n",
    "row": "A,1,2024-01-10,100,{sale},paid,0\nA,{number},2024-01-20,-100,{credit},paid,0\n",
    "row with a blank": "A,1,2024-01-10,100,{sale},paid,0\nA,{number},2024-01-20,-100,,paid,0\n",
    "row with a zero": "A,1,2024-01-10,100,{sale},paid,0\nA,{number},2024-01-20,-100,0,paid,0\n",
    "row without a minus": "A,1,2024-01-10,100,{sale},paid,0\nA,{number},2024-01-20,100,{sale},refund,0\n",
    "status and row": "A,1,2024-01-10,100,{sale},refunded,0\nA,{number},2024-01-20,-100,{credit},paid,0\n",
    "column and row": "A,1,2024-01-10,100,{sale},paid,100\nA,{number},2024-01-20,-100,{credit},paid,100\n",
    "status, of unknown cost": "A,1,2024-01-10,100,,refunded,0\n",
}


@pytest.mark.parametrize("number", ["1", "R1"])
@pytest.mark.parametrize(("margin", "kept", "sale", "credit"), [("cost", 45, 60, 60), ("profit", 5, 40, -40)])
@pytest.mark.parametrize("way", FULL_REFUNDS)
def test_a_full_refund_earns_and_costs_nothing(way, margin, kept, sale, credit, number):
    rows = (KEPT + FULL_REFUNDS[way]).format(kept=kept, sale=sale, credit=credit, number=number)
    (found,) = read(HEADER.format(margin) + rows).customers.itertuples()
    assert (found.monetary, found.profit) == (50, 5)


@pytest.mark.parametrize(
    ("rows", "profit"),
    [
        ("A,1,2024-01-10,100,60,paid,25\n", 30),
        ("A,1,2024-01-10,100,60,paid,0\nA,1,2024-01-20,-25,,paid,0\n", 30),
        ("A,1,2024-01-10,100,60,paid,0\nA,R,2024-01-20,-25,,paid,0\n", 30),
        ("A,1,2024-01-10,100,60,paid,0\nA,R,2024-01-20,-25,5,paid,0\n", 20),
        ("A,1,2024-01-10,100,60,paid,0\nA,1,2024-01-10,-25,,paid,0\n", 15),
    ],
    ids=["column", "row", "row of its own", "row with its cost", "a discount line"],
)
def test_profit_follows_a_partial_refund(rows, profit):
    (found,) = read(HEADER.format("cost") + rows).customers.itertuples()
    assert (found.monetary, found.profit) == (75, profit)


def test_a_refund_row_is_set_only_against_a_sale_that_was_already_marked():
    rows = "A,1,2024-01-10,50,paid\nA,R1,2024-02-10,-50,paid\nA,2,2024-03-10,50,refunded\nA,3,2024-03-11,50,paid\n"
    content = "customer_id,order_id,order_date,amount,status\n" + rows
    assert rfm(content)["A"][2] == 50
    assert rfm(content + "A,R2,2024-03-12,-50,paid\n")["A"][2] == 50
    assert rfm(content + "A,R2,2024-03-12,-50,paid\nA,R3,2024-03-13,-50,paid\n")["A"][2] == 0


def test_a_shared_total_stays_exact_and_belongs_to_the_orders_first_day():
    rows = "A,1,2024-03-01,100,Mug\nA,1,2024-03-01,100,Cup\nA,1,2024-04-02,100,Pot\n"
    content = "customer_id,order_id,order_date,order_total,product\n" + rows
    assert rfm(content) == {"A": (30, 1, 100)}
    assert left_out(content) == {"repeated_total": (0, 200)}


def by_product(orders, **options):
    return sg.segment(orders, k=3, **options).traits.query("column == 'product'").groupby("value").spend.sum().to_dict()


@pytest.fixture(scope="module")
def lines():
    return sales(1).query("status == 'paid'").assign(returned=0).drop(columns="cost")


@pytest.mark.parametrize("where", ["every", "first"])
@pytest.mark.parametrize("header", ["Unit selling price", "prijs", "xq", "line_total"])
def test_a_lines_price_is_found_by_what_it_adds_up_to(lines, header, where):
    orders = with_order_totals(lines, where).rename(columns={"unit_price": header})
    orders = orders.assign(list_price=lambda table: table[header] * 2.5, weight=np.arange(len(orders)) % 7 + 0.5)
    assert by_product(orders) == pytest.approx(lines.groupby("product").amount.sum().to_dict())


def test_a_price_is_multiplied_by_the_quantity_and_a_line_total_is_not(lines):
    orders = with_order_totals(lines, "every").assign(quantity=lines.index % 3 + 1)
    for frame, role in (
        (orders.assign(unit_price=lines.amount / orders.quantity), "line_price"),
        (orders, "line_total"),
    ):
        frame = frame.rename(columns={"unit_price": "xq"})
        assert sg.rfm(frame).summary["columns"][role] == "xq"
        assert by_product(frame) == pytest.approx(lines.groupby("product").amount.sum().to_dict())


def test_without_a_price_it_says_that_totals_are_shared_equally(lines):
    orders = with_order_totals(lines, "every")
    assert "no_line_price" in codes(sg.rfm(orders.drop(columns="unit_price")))
    assert "no_line_price" in codes(sg.rfm(orders, line_price="")) - codes(sg.rfm(orders))


def test_an_orders_discount_comes_off_its_lines_by_their_value():
    orders = pd.DataFrame({"order_id": np.arange(60), "order_date": pd.date_range("2024-01-01", periods=60)})
    orders = orders.assign(customer_id=orders.order_id % 23, quantity=1, discount_amount=10.0 * (orders.order_id % 5))
    both = pd.concat([orders.assign(product="Sofa", unit_price=990), orders.assign(product="Cushion", unit_price=10)])
    assert by_product(both)["Cushion"] == pytest.approx(60 * 10 - orders.discount_amount.sum() / 100)


@pytest.mark.parametrize(
    ("refunds", "spend"), [([-140, -140], 0), ([-35, -35], 105), ([-70, -70], 0), ([-35, -5], 100)]
)
def test_a_refunds_total_repeats_as_the_orders_does(refunds, spend):
    rows = "".join(f"A,1,2024-03-01,{total},{item}\n" for total, item in zip([140, 140, *refunds], ["Mug", "Cup"] * 2))
    assert rfm("customer_id,order_id,order_date,order_total,product\n" + rows)["A"][2] == spend
