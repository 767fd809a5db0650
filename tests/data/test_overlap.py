import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from segmentation.reading import pieces
from tests.business import export, sales
from tests.helpers import HEADER, left_out, rfm


def test_an_order_in_two_exports_counts_once_with_its_newer_status():
    header = "customer_id,order_id,order_date,amount,status\n"
    older = header + "A,1,2024-01-15,10,paid\nB,2,2024-02-03,5,paid\nB,2,2024-02-03,5,paid\nC,3,2024-02-04,7,pending\n"
    newer = header + "B,2,2024-02-03,5,paid\nB,2,2024-02-03,5,paid\nC,3,2024-02-04,7,cancelled\nA,4,2024-03-20,1,paid\n"
    expected = {"A": (11, 2, 11), "B": (57, 1, 10), "C": (None, 0, 0)}
    assert rfm([older, newer]) == rfm([newer, older]) == expected
    assert left_out([older, newer])["duplicate"] == (3, 17)


def test_an_export_cut_in_mid_order_loses_nothing():
    first, second = HEADER + "B,2,2024-02-03,3\nB,2,2024-02-03,4\nA,1,2024-03-01,10\n", HEADER + "A,1,2024-03-01,20\n"
    assert rfm([first, second])["A"] == (30, 1, 30)


def exports(change):
    """The business as one file, and as two exports of which the older has some of its last orders otherwise."""
    whole = export(sales(3, 120))
    if change == "order discount":
        whole = whole[whole.amount > 0].assign(quantity=1, discount_amount=whole.order_id % 4 * 0.75)
        whole = whole.rename(columns={"amount": "unit_price"})
    elif change in ("mostly single lines", "amount edited"):
        several = (whole.order_id % 12 == 0) & (change != "amount edited")
        whole = whole[~whole.order_id.duplicated() | several].rename(columns={"amount": "Grand Total"})
    older = whole[whole.order_date < "2016-02-01"]
    is_changed = (older.order_date >= "2015-06-01") & (older.order_id % 3 == 0)
    if change == "guest registered":
        older = older.assign(customer_id=older.customer_id.mask(is_changed, "guest" + older.customer_id))
    elif change == "line removed":
        removed = older[is_changed].drop_duplicates("order_id").assign(product="Item Z", amount=12.5)
        older = pd.concat([older, removed]).sort_values("order_id", kind="stable")
    elif change == "products renamed":
        older = older.assign(product="Old " + older["product"])
    elif change == "another exchange rate":
        older = older.assign(amount=older.amount * np.where(older.order_date >= "2015-06-01", 1.01, 1))
    elif change == "amount edited":
        older = older.assign(**{"Grand Total": older["Grand Total"] + 1.0 * (older.order_date >= "2015-06-01")})
    return whole, older, whole[whole.order_date >= "2015-06-01"]


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        "order discount",
        "mostly single lines",
        "guest registered",
        "line removed",
        "amount edited",
        "products renamed",
        "another exchange rate",
    ],
)
def test_an_order_in_two_exports_is_whole_as_the_newer_has_it(change, in_pieces, tmp_path, monkeypatch):
    whole, *parts = exports(change)
    expected, files = rfm(whole, as_of=None), [tmp_path / name / "orders.csv" for name in ("older", "newer")]
    for part, path in zip(parts, files):
        path.parent.mkdir()
        part.to_csv(path, index=False)
    monkeypatch.setattr(pieces, "IN_MEMORY_BYTES", 1 if in_pieces else 10**9)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 15_000)
    for order in (files, files[::-1]):
        found = sg.rfm(order).customers.set_index("customer_id").sort_index()
        assert found.frequency.to_dict() == {name: figures[1] for name, figures in expected.items()}
        assert found.monetary.to_dict() == pytest.approx({name: figures[2] for name, figures in expected.items()})


def test_refunds_in_a_file_of_their_own_replace_no_sale():
    orders, refunds = HEADER + "A,1,2024-03-01,10\nB,2,2024-03-02,7\n", HEADER + "A,1,2024-03-01,-4\n"
    assert rfm([orders, refunds]) == {"A": (30, 1, 6), "B": (29, 1, 7)}


def test_equal_rows_without_a_number_are_as_many_as_the_fuller_file_has():
    header, row = "customer_id,order_date,amount\n", "A,2024-03-01,10\n"
    assert rfm([header + 2 * row, header + row + "B,2024-03-02,5\n"]) == {"A": (30, 2, 20), "B": (29, 1, 5)}


def test_a_price_is_still_multiplied_when_most_rows_stand_twice():
    lines = sales(4, 120).drop_duplicates("order_id")[["customer_id", "order_id", "order_date", "amount"]]
    lines = lines.rename(columns={"amount": "price"}).assign(quantity=lines.order_id % 3 + 1)
    assert sg.rfm([lines[:-20], lines[20:]]).customers.monetary.sum() == (lines.price * lines.quantity).sum()


def test_of_exports_that_end_together_the_one_with_more_refunds_is_newer():
    older = HEADER + "A,1,2024-01-05,100\nB,2,2024-01-06,50\nA,3,2024-01-20,30\n"
    assert rfm([older + "A,1,2024-01-05,-100\n", older])["A"] == (71, 1, 30)


def test_the_one_order_that_two_exports_share_may_have_been_edited():
    header = "customer_id,order_id,order_date,product,amount\n"
    older = header + "A,1,2024-01-05,Hat,10\nA,1,2024-01-05,Bag,20\nB,2,2024-01-10,Hat,10\n"
    assert rfm([older, header + "B,2,2024-01-10,Hat,20\nC,3,2024-01-20,Bag,20\n"])["B"][2] == 20
    assert rfm([older, header + "B,2,2024-01-10,Bag,20\nC,3,2024-01-20,Bag,20\n"])["B"][2] == 30


def test_a_file_whose_rows_were_dealt_into_two_loses_nothing():
    whole = export(sales(3, 120), "column")
    is_first = np.random.default_rng(0).random(len(whole)) < 0.5
    assert rfm([whole[is_first], whole[~is_first]], as_of=None) == rfm(whole, as_of=None)


@pytest.mark.parametrize("months_in_each", [2, 99])
def test_an_export_every_month_is_one_log(months_in_each):
    whole = export(sales(3, 120))
    month = whole.order_date.dt.year * 12 + whole.order_date.dt.month
    files = [whole[month.between(last - months_in_each + 1, last)] for last in month.unique()]
    assert rfm(files[::2] + files[1::2], as_of=None) == rfm(whole, as_of=None)
