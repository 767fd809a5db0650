import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from tests.helpers import codes, labels, refuses


@pytest.fixture(scope="module")
def channels(table):
    online = (table.monetary * 0.3).round(2)
    return table[["customer_id", "recency_days"]].assign(
        orders_online=table.frequency // 2,
        orders_offline=table.frequency - table.frequency // 2,
        value_online=online,
        value_offline=(table.monetary - online).round(2),
    )


def test_the_offered_sums_give_the_table_of_totals(table, channels):
    options = {}
    for code in ("amount_in_parts", "frequency_in_parts"):
        (note,) = (note for note in sg.rfm(channels, **options).as_read.notes if note.code == code)
        options |= note.choice.options
    result = sg.segment(channels, k=4, **options)
    assert labels(result) == labels(sg.segment(table, k=4)) == labels(result.model.score(channels))


def test_a_blank_part_is_nothing_and_text_is_refused():
    table = pd.DataFrame({"id": list("abc"), "x": [1, np.nan, np.nan], "y": [2.5, 4, np.nan], "z": ["1", "2", "many"]})
    assert sg.rfm(table, sums={"both": "x,y"}).customers.both.tolist() == pytest.approx([3.5, 4, np.nan], nan_ok=True)
    with refuses("“z” cannot be added up.*many"):
        sg.rfm(table, sums={"both": "x,z"})
    with refuses("already has a column"):
        sg.rfm(table, sums={"X": "x,y"})


def test_an_order_logs_sum_is_a_column_of_the_customers_whatever_its_name(shop):
    number = shop.customer_id.str[1:].astype(float)
    orders = shop.assign(app=number % 7, web=number % 11).dropna(subset="customer_id")
    found = sg.segment(orders, sums={"Total logins": "app,web"}, features=["Total logins", "monetary"], k=3).customers
    assert found["Total logins"].tolist() == (found.app + found.web).tolist()


def test_a_sum_that_is_of_no_use_says_so(shop):
    orders = shop.assign(tax=shop.index % 7 / 2)
    assert "unused_sum" in codes(sg.rfm(orders, sums={"Paid": "amount,tax"}, amount="amount"))
    assert "unused_sum" not in codes(sg.rfm(orders, sums={"Paid": "amount,tax"}, amount="Paid"))
