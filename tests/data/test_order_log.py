import datetime as dt

import pandas as pd
import pytest

import segmentation as sg
from segmentation.recipe import Reading
from tests.helpers import HEADER, ROWS, codes, left_out, read, refuses, rfm


def test_more_measures_from_an_order_log():
    rows = "A,1,2024-01-01,100\nA,2,2024-01-21,50\nA,3,2024-03-01,50\nA,R,2024-03-05,-20\n"
    found = read("customer,order,date,amount\n" + rows).as_read.frame.iloc[0]
    assert found.iloc[4:].to_dict() == {
        "average_order_value": 60,
        "tenure_days": 90,
        "orders_per_month": 1,
        "days_between_orders": 30,
        "refund_share": 0.1,
        "purchase_days": 3,
    }


STATUS = "customer_id,order_id,order_date,amount,status\n"


def test_lines_of_one_order_are_one_purchase_on_its_first_day():
    assert rfm(HEADER + "A,1,2024-03-02,5\nA,1,2024-03-01,6\nA,,2024-01-01,1\nA,,2024-01-01,1\n") == {"A": (30, 3, 13)}


def test_money_is_summed_exactly():
    assert rfm(HEADER + "A,,2024-03-01,0.1\n" * 3 + "A,,2024-03-01,-0.3\n")["A"][2] == 0


def test_the_as_of_date_is_the_last_row_in_use():
    content = STATUS + "A,1,2024-01-10,9,paid\nA,2,2024-02-01,9,failed\n,3,2024-03-01,9,paid\n"
    assert read(content, as_of=None).summary["as_of"] == "2024-01-10"


def test_a_date_window():
    assert rfm(HEADER + ROWS, as_of="2024-02-10", since="2024-02-01") == {"A": (None, 0, 0), "B": (7, 1, 80)}
    assert left_out(HEADER + ROWS, as_of="2024-02-10", since="2024-02-01") == {
        "after_as_of": (1, 15.5),
        "before_window": (1, 1234.5),
    }


def test_a_far_off_date_is_asked_about():
    with refuses("typing error.*--as-of 2024-03-20"):
        read(HEADER + ROWS + "C,4,2042-03-01,5\n", as_of=None)


def test_a_pooled_id_is_pointed_out_and_can_be_excluded():
    content = HEADER + "".join(f"{'99999' if n > 9 else f'C{n}'},{n},2024-03-01,5\n" for n in range(40))
    assert "pooled_id" in codes(read(content))
    assert left_out(content, exclude=["99999"]) == {"excluded": (30, 150)}


def test_customer_details_come_from_the_latest_row_that_has_them():
    content = (
        "customer,date,amount,Email,Country,Product,Colour,Segment,segment\n"
        "A,2024-03-01,5,,Spain,Mug,red,Retail,x\nA,2024-01-01,5,Old@x.org,Peru,Mug,blue,Retail,x\n"
        "B,2024-01-01,5,b@x.org,,Cup,red,Trade,y\n"
    )
    details = read(content).customers.iloc[0, 4:].to_dict()
    assert details == {"Email": "old@x.org", "Country": "Spain", "Segment": "Retail", "segment_original": "x"}


@pytest.fixture(scope="module")
def log(segmented):
    return segmented.study.data.order_log(Reading())


def test_customers_at_several_dates_are_those_of_each_date(log):
    periods = [(dt.date(2025, 3, 31), None), (dt.date(2025, 9, 30), dt.date(2025, 1, 1))]
    for period, customers in zip(periods, log.customers_at(periods), strict=True):
        pd.testing.assert_frame_equal(customers.frame, log.customers(*period).frame)


def test_orders_are_the_purchases(log):
    customers = log.customers().frame.set_index("customer_id").query("frequency > 0")
    orders = log.orders(dt.date(2025, 12, 31))
    assert orders.query("net > 0").groupby("customer_id").copies.sum().to_dict() == customers.frequency.to_dict()
    assert orders.net.sum() == pytest.approx(log.customers().frame.monetary.sum())


def test_outcomes_hold_later_refunds_but_no_earlier_order():
    rows = "A,1,2024-01-10,100\nA,1,2024-02-10,-30\nA,2,2024-02-11,50\n"
    rows += "B,3,2024-01-31,5\nB,3,2024-02-01,7\nB,4,2024-03-01,9\n"
    outcomes = read(HEADER + rows).study.data.order_log(Reading()).outcomes(dt.date(2024, 2, 1), dt.date(2024, 2, 29))
    assert outcomes.to_dict("index") == {"A": {"orders": 1, "spend": 20}, "B": {"orders": 0, "spend": 7}}


def test_lines_keep_the_files_own_columns():
    content = "customer,order,date,product,amount\nA,1,2024-03-01,Mug,5\nA,1,2024-03-01,Cup,6\n,2,2024-03-02,Mug,7\n"
    basket = (found := read(content)).study.data.baskets(found.recipe.reading)["product"]
    assert dict(zip(basket.values, basket.spend.sum(axis=0))) == {"Cup": 6, "Mug": 5}


def test_each_column_knows_what_it_is(shop):
    number = shop.customer_id.str[1:].astype(float)
    columns = sg.rfm(shop.assign(age=20 + number % 50, zip=10_000 + number, joined="2020-01-31")).as_read.columns
    kinds = {name: columns[name].kind for name in ("age", "zip", "joined", "country", "email")}
    assert kinds == {"age": "number", "zip": "id", "joined": "date", "country": "category", "email": "id"}
    assert (columns["monetary"].origin, columns["monetary"].unit, columns["age"].origin) == ("orders", "money", "file")
