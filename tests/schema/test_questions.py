"""A file is read right, or the right answer is among those offered, with what it would give."""

import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from segmentation.errors import Question
from tests.helpers import codes, read, rfm, source

_RANDOM = np.random.default_rng(0)
ORDERS = pd.DataFrame(
    {
        "order_id": range(500, 560),
        "customer_id": [f"C{n % 20}" for n in range(60)],
        "order_date": pd.Timestamp("2024-01-01") + pd.to_timedelta(range(60), "D"),
    }
)
PAID = _RANDOM.uniform(5, 90, 60).round(2)
WHOLE = _RANDOM.integers(20, 900, 60)


def totals(data, **options):
    found = sg.rfm(data, **options).customers
    return len(found), found.frequency.sum(), round(found.monetary.sum(), 2) if "monetary" in found else None


def answers(data):
    with pytest.raises(Question) as raised:
        sg.rfm(data)
    return {choice.label: choice.options for choice in raised.value.choices}


def offered(data):
    found = []
    for options in answers(data).values():
        try:
            found.append(totals(data, **options))
        except sg.SegmentationError, AttributeError:
            continue
    return found


@pytest.mark.parametrize("header", ["TotalCharges", "Cost", "Zq value", "Zq"])
def test_a_column_that_may_be_the_money_is_asked_about(header):
    assert list(answers(ORDERS.assign(**{header: WHOLE}))) == [
        f"Amount from “{header}” (20 customers, 60 orders, total {WHOLE.sum():,})",
        "Amount from no column (20 customers, 60 orders)",
    ]


@pytest.mark.parametrize(
    "column",
    [
        {"Loyalty value": WHOLE},
        {"Total points": WHOLE},
        {"Zq": np.where(ORDERS.index % 3, None, "12.5%")},
        {"Zq": np.where(ORDERS.index % 30, np.nan, 2.5)},
    ],
)
def test_points_percentages_and_a_blank_column_are_no_money(column):
    assert totals(ORDERS.assign(**column)) == (20, 60, None)


def test_a_figure_near_the_price_may_be_what_was_paid():
    paid = (PAID * _RANDOM.choice([1, 0.9, 0.8], 60)).round(2)
    assert (20, 60, round(paid.sum(), 2)) in offered(ORDERS.assign(price=PAID, Zq=paid))


def test_a_mostly_blank_column_is_not_offered_as_the_customer():
    data = ORDERS.rename(columns={"customer_id": "Shipping_Name"}).assign(
        amount=PAID, Billing_Name=np.where(ORDERS.index % 30, None, "Ann"), Zq=[f"Z{n % 23}" for n in range(60)]
    )
    assert not any("Billing" in label for label in answers(data))
    assert (20, 60, round(PAID.sum(), 2)) in offered(data)


def test_a_converted_column_is_offered_beside_mixed_currencies():
    is_yen = ORDERS.index % 3 == 0
    data = ORDERS.assign(amount=(PAID * np.where(is_yen, 150, 1)).round(2), currency=np.where(is_yen, "JPY", "USD"))
    assert offered(data.assign(Zq=PAID))[0] == (20, 60, round(PAID.sum(), 2))
    assert not any("Zq" in label for label in answers(data.assign(Zq=PAID[::-1])))


@pytest.mark.parametrize(
    ("header", "counts", "does_not"), [("is_test", "no", "yes"), ("Cancelled by shop", 0, 1), ("paid", "yes", None)]
)
def test_a_yes_or_no_that_may_undo_a_sale_is_asked_about(header, counts, does_not):
    stands = ORDERS.index % 7 > 0
    data = ORDERS.assign(amount=PAID, **{header: np.where(stands, counts, does_not)})
    assert {(20, 51, round(PAID[stands].sum(), 2)), (20, 60, round(PAID.sum(), 2))} <= set(offered(data))


def test_a_valid_flag_counts_and_a_constant_column_is_not_asked_about():
    stands = ORDERS.index % 7 > 0
    assert totals(ORDERS.assign(amount=PAID, valid=stands.astype(int), State="Latest"))[1] == 51


def test_a_refund_is_not_taken_off_an_amount_that_is_already_net():
    refund = np.where(ORDERS.index % 6, 0, 4.5)
    net = ORDERS.assign(gross=PAID, total_paid=PAID - refund, refunded_amount=refund)
    gross = ORDERS.assign(total_paid=PAID, left=PAID - refund, refunded_amount=refund)
    assert totals(net)[2] == totals(gross)[2] == round((PAID - refund).sum(), 2)


def test_a_payments_file_may_have_several_rows_for_an_order():
    payments = pd.DataFrame({"order_id": [*ORDERS.order_id, 501], "payment_value": [*PAID, 5]})
    assert totals([ORDERS, payments]) == totals([payments[::-1], ORDERS]) == (20, 60, round(PAID.sum() + 5, 2))


def test_lines_and_payments_together_are_refused():
    payments = pd.DataFrame({"order_id": [*ORDERS.order_id, 501], "payment_value": [*PAID, 5]})
    lines = pd.DataFrame({"order_id": [*ORDERS.order_id] * 2, "product": ["a"] * 60 + ["b"] * 60, "price": 5.5})
    with pytest.raises(sg.SegmentationError, match="not with both") as raised:
        sg.rfm([ORDERS, lines, payments])
    assert not raised.value.choices


def test_a_log_without_dates_is_no_customer_table():
    with pytest.raises(Question, match="the order's date"):
        sg.rfm(ORDERS.drop(columns="order_date").assign(order_dow=ORDERS.index % 7))


def test_a_donor_table():
    gifts = 1 + _RANDOM.poisson(4, 400)
    table = pd.DataFrame(
        {
            "CONTROL_NUMBER": _RANDOM.permutation(190_000)[:400],
            "Zq": 100 + _RANDOM.permutation(500)[:400],
            "MONTHS_SINCE_LAST_GIFT": _RANDOM.integers(4, 30, 400),
            "LIFETIME_GIFT_COUNT": gifts,
            "LIFETIME_GIFT_AMOUNT": gifts * _RANDOM.integers(5, 30, 400),
            "CHILDREN_COUNT": _RANDOM.integers(0, 4, 400),
        }
    )
    found = sg.rfm(table).as_read
    assert found.plan.roles.customer == "CONTROL_NUMBER" and "Zq" not in found.measures
    assert found.rfm.columns() == ("MONTHS_SINCE_LAST_GIFT", "LIFETIME_GIFT_COUNT", "LIFETIME_GIFT_AMOUNT")


def test_paypals_ledger():
    content = """Date,Name,Type,Status,Gross,Net,From Email Address,To Email Address,Address Status,Balance Impact
03/15/2024,Ann,Website Payment,Completed,80.00,77.10,ann@example.com,us@example.com,Non-Confirmed,Credit
03/15/2024,Ann,Invoice Sent,Paid,80.00,80.00,us@example.com,ann@example.com,,Memo
03/16/2024,Bo,PayPal Here Payment,Completed,12.00,11.50,,us@example.com,,Credit
03/17/2024,Ink,Express Checkout Payment,Completed,-9.00,-9.00,us@example.com,ink@example.com,,Debit
03/18/2024,,Bank Deposit to PP Account,Pending,50.00,50.00,,us@example.com,,Credit
03/19/2024,Ann,Payment Refund,Completed,-30.00,-30.00,us@example.com,ann@example.com,,Debit
"""
    assert rfm(content) == {"ann@example.com": (16, 1, 50), "Bo": (15, 1, 12)}
    assert rfm(content.replace("Gross", "GROSS")) == rfm(content)
    with pytest.raises(Question, match="Zq Transfer"):
        read(content.replace("PayPal Here Payment", "Zq Transfer"))


def test_a_quickbooks_report_with_headings_and_subtotals():
    content = """Type,Date,Num,Name,Qty,Sales Price,Amount,Balance
Parts,,,,,,,
Nails,,,,,,,
Invoice,03/15/2024,71,Oak Ltd,2,3.00,6.00,6.00
Total Nails,,,,2,,6.00,6.00
Glue,,,,,,,
Invoice,03/15/2024,71,Oak Ltd,1,9.00,9.00,9.00
Invoice,03/15/2024,72,Oak Ltd,2,9.00,18.00,27.00
Credit Memo,03/20/2024,5,Oak Ltd,-1,9.00,-9.00,18.00
Total Glue,,,,2,,18.00,18.00
Total Parts,,,,4,,24.00,24.00
"""
    assert rfm(content) == {"Oak Ltd": (16, 2, 24)}
    found = sg.rfm(source(content))
    assert [each["reason"] for each in found.summary["receipt"]["left_out"]] == ["not_data"] and "preset" in codes(
        found
    )


@pytest.mark.parametrize(
    "emails",
    [
        np.where(ORDERS.index % 4, None, ORDERS.customer_id + "@example.com"),
        ORDERS.order_id.astype(str) + "@example.com",
    ],
    ids=["on few rows", "new on every row"],
)
def test_an_email_is_not_taken_over_a_key_that_serves_better(emails):
    data = ORDERS.rename(columns={"customer_id": "Zq"}).assign(amount=PAID, email=emails)
    assert (20, 60, round(PAID.sum(), 2)) in offered(data)


def test_an_understood_header_settles_the_customer_and_a_first_name_does_not():
    names = [f"N{n % 13}" for n in range(60)]
    data = ORDERS.rename(columns={"customer_id": "Buyers hash"}).assign(amount=PAID, Zq=names)
    assert totals(data)[0] == 20
    assert totals(data.rename(columns={"Buyers hash": "Phone", "Zq": "First name"}))[0] == 20


def test_a_count_of_orders_is_no_order_number():
    data = ORDERS.drop(columns="order_id").assign(amount=PAID, order_number=3 + ORDERS.index % 20 % 2)
    assert totals(data)[1] == 60


def test_a_table_with_sign_up_dates_and_towns_is_not_taken_for_orders():
    table = pd.DataFrame({"id": range(100, 160), "created_at": ORDERS.order_date, "amount": PAID})
    assert sg.rfm(table).as_read.plan.roles.kind == "customers"
    towns = table.rename(columns={"created_at": "Zq", "amount": "Qz"}).assign(Zz=ORDERS.customer_id)
    assert any("customer list" in label for label in answers(towns))


def test_a_discount_comes_off_once():
    rate, units = np.resize([0, 10, 20], 60), np.resize([1, 2, 3, 4], 60)
    lines = ORDERS.assign(quantity=units, unit_price=PAID, discount_pct=rate)
    net = (units * PAID * (1 - rate / 100)).sum()
    assert totals(lines.assign(Zq=units * PAID))[2] == pytest.approx(net, abs=0.01)
    marked_down = lines.rename(columns={"unit_price": "list_price"}).assign(selling_price=PAID * (1 - rate / 100))
    assert totals(marked_down)[2] == pytest.approx(net, abs=0.01)


def test_an_orders_total_comes_before_its_line_totals_and_counts_once():
    lines = pd.concat([ORDERS.assign(item_total=PAID, product="a"), ORDERS.assign(item_total=4.5, product="b")])
    total = (1.2 * (PAID + 4.5)).round(2)
    assert totals(lines.assign(Total=np.r_[total, total]))[2] == round(total.sum(), 2)
    exported_twice = ORDERS.assign(total_amount=PAID).iloc[[*range(60), 7, 8]]
    assert totals(exported_twice) == (20, 60, round(PAID.sum(), 2))


def test_ebays_other_entries_are_no_sales():
    content = """Transaction date,Type,Order number,Buyer username,Net amount,Gross transaction amount
2024-03-01,Order,1-1,ann,17.20,20.00
2024-03-02,Shipping label,1-1,ann,-4.00,-4.00
2024-03-03,Refund,1-1,ann,-4.50,-5.00
"""
    assert rfm(content) == {"ann": (30, 1, 15)}


@pytest.mark.parametrize("header", ["Total incl. tax", "Amount after discount"])
def test_a_total_is_no_tax_for_mentioning_one(header):
    assert totals(ORDERS.assign(price=(PAID / 1.2).round(2), **{header: PAID}))[2] == round(PAID.sum(), 2)


@pytest.mark.parametrize("header", ["Paid Search", "Free Returns", "Test Group"])
def test_a_yes_or_no_about_something_else_raises_no_question(header):
    assert totals(ORDERS.assign(amount=PAID, **{header: ORDERS.index % 7 > 0}))[1] == 60


def test_a_purchase_orders_number_or_a_ledger_account_is_not_the_customer():
    data = ORDERS.rename(columns={"customer_id": "Customer"}).assign(amount=PAID)
    assert totals(data.assign(**{"Customer Ref": [f"PO{n}" for n in range(60)]}))[0] == 20
    ledger = data.rename(columns={"Customer": "Patient"}).assign(Account=np.resize(["Fees", "Goods", "Rent"], 60))
    assert (20, 60, round(PAID.sum(), 2)) in offered(ledger)


def test_shared_addresses_make_a_customer_list_no_log_and_no_key():
    emails = [f"p{n % 57}@example.com" for n in range(60)]
    table = pd.DataFrame({"C_ID": [f"K{n}" for n in range(60)], "email": emails, "age": WHOLE % 70})
    assert sg.rfm(table).as_read.plan.roles.customer == "C_ID"
    born = table.assign(email=ORDERS.customer_id + "@example.com", Zq=ORDERS.order_date)
    assert "This is a customer list (60 customers)" in answers(born)


def test_two_currency_columns_are_offered_in_the_files_order():
    data = ORDERS.assign(amount=PAID, **dict.fromkeys(["Zd", "Za", "Zc", "Zb"], "EUR"))
    assert [options["currency"] for options in answers(data).values()] == ["Zd", "Za", "Zc", "Zb"]
