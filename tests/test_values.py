import csv
import datetime as dt
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import HEADER, codes, left_out, read, refuses, rfm


def amounts(*cells, **options):
    content = "customer;date;amount\n" + "".join(f"C{n};2024-03-01;{cell}\n" for n, cell in enumerate(cells))
    return [spend for _, _, spend in rfm(content, **options).values()]


def days(*cells, **options):
    content = "customer;date;amount\n" + "".join(f"C{n};{cell};5\n" for n, cell in enumerate(cells))
    return [str(dt.date(2024, 3, 31) - dt.timedelta(recency)) for recency, _, _ in rfm(content, **options).values()]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *(
            (cell, 1234.5)
            for cell in [
                "1,234.50",
                "1.234,50",
                "1'234.50",
                "1’234.50",
                "1 234,50",
                "1\u202f234,5",
                "$1,234.50",
                "1.234,50 €",
                "R$ 1.234,50",
                "CHF 1'234.50",
                "1234.5元",
                "1.2345e3",
                "１２３４.５",
                "+1234.5",
            ]
        ),
        *((cell, -22.5) for cell in ["-$22.50", "$-22.50", "(22.50)", "($22.50)", "22.50-", "−22,50", "22,50- €"]),
        ("$1\u00a0096", 1096),
        ("$1,096", 1096),
        ("1.096 €", 1096),
        ("1,23,456.00", 123456),
        ("12,-", 12),
        ("12.5%", 12.5),
        ("0,123", 0.123),
        (".5", 0.5),
    ],
)
def test_numbers(cell, value):
    assert amounts("7", cell) == [7, value]


def test_the_whole_column_settles_a_doubtful_number():
    assert amounts("1,234", "5,5") == [1.234, 5.5]
    assert amounts("1,234", "5.5") == [1234, 5.5]
    assert amounts("1.234", "1.000.000") == [1234, 1e6]


def test_another_column_settles_a_doubtful_number():
    assert rfm("customer;date;amount;tax\nA;2024-03-01;1.234;19,5\n")["A"][2] == 1234


def test_a_number_that_nothing_settles_is_asked_about():
    with refuses("“1,234”.*--decimal point"):
        amounts("1,234", "80")
    assert amounts("1,234", "80", decimal="point") == [1234, 80]
    assert amounts("1,234", "80", decimal="comma") == [1.234, 80]


@pytest.mark.parametrize(
    "cell",
    [
        *[
            "2024-03-14",
            "2024/3/14",
            "20240314",
            "14/03/2024",
            "3/14/24",
            "14.03.24",
            "14-Mar-2024",
            "March 14th, 2024",
            "Mar 14, 2024 11:30:00 PM",
        ],
        *[
            "14. März 2024",
            "14 mars 2024",
            "14 de marzo de 2024",
            "14 de março de 2024",
            "2024年3月14日",
            "2024年03月14日 23时30分",
            "14MAR24:17:58:34",
        ],
        *[
            "Thu, 14 Mar 2024 23:30:00 -0500",
            "Thu Mar 14 23:30:00 UTC 2024",
            "2024-03-14T23:30:00.123-05:00",
            "2024-03-14 00:30:00 +0900",
            "3/14/2024 11:30 pm",
        ],
        *["45365", "45365.99", "1710459000", "1710459000000", "20240314233000", "2024-03-14 23:30 UTC"],
    ],
)
def test_dates(cell):
    assert days(cell) == ["2024-03-14"]
    assert days("2024-01-31", cell) == ["2024-01-31", "2024-03-14"]


def test_one_late_date_settles_the_order():
    assert days(*["01/02/2024"] * 500, "13/02/2024")[0] == "2024-02-01"
    assert days(*["01/02/2024"] * 500, "02/13/2024")[0] == "2024-01-02"


def test_the_ship_date_settles_the_order_but_is_not_used():
    assert rfm("Customer,Ship Date,Order Date,Sales\nA,14/03/2024,01/03/2024,5\n") == {"A": (30, 1, 5)}


def test_dates_that_nothing_settles_are_asked_about():
    with refuses("--day-first or --month-first"):
        days("01/02/2024", "02/03/2024")
    assert days("01/02/2024", day_first=False) == ["2024-01-02"]


def test_each_file_may_have_its_own_date_order():
    found = rfm([HEADER + "A,1,14/03/2024,5\nB,2,01/03/2024,5\n", HEADER + "C,3,03/15/2024,5\nD,4,03/02/2024,5\n"])
    assert [recency for recency, _, _ in found.values()] == [17, 30, 16, 29]


def test_two_digit_years_in_front():
    assert days("24-01-15", "24-02-03", "24-03-20") == ["2024-01-15", "2024-02-03", "2024-03-20"]


def test_dates_that_excel_half_converted():
    cells = [f"2024-0{day}-03" for day in range(1, 7)] + [f"{day}/03/2024" for day in range(13, 19)]
    assert days(*cells)[:6] == [f"2024-03-0{day}" for day in range(1, 7)]


def test_many_unreadable_values_stop_with_column_count_and_example():
    content = HEADER + "A,1,2024-03-01,5\n" * 100 + "B,2,soon,5\n" * 9
    with refuses("“order_date”, 9 values of 109 .* “soon” in row 102"):
        read(content)
    assert left_out(content, skip_unreadable=True) == {"unreadable": (9, 45)}


def test_a_few_unreadable_values_are_listed_and_warned_of():
    found = read(HEADER + "A,1,2024-03-01,5\n" * 20 + "\nB,2,2024-03-01,about 5\nB,3,2024-03-01,n/a\n")
    assert found.left_out[["Row", "Reason"]].to_numpy().tolist() == [
        [23, "Date or amount cannot be read"],
        [24, "No amount"],
    ]
    assert {"unreadable", "no_amount"} <= codes(found)


ORDER = st.tuples(
    st.sampled_from(["007", "7", "NA", "Zoë; Ltd", 'The "A", B']), st.integers(0, 800), st.integers(-99_999, 9_999_999)
)


@given(
    orders=st.lists(ORDER, min_size=1, max_size=25),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), ("\u00a0", ","), ("'", ".")]),
    spelling=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%d %b %Y", "%Y%m%d"]),
    header=st.sampled_from(
        [("Customer ID", "Order Date", "Amount"), ("Kunde", "Datum", "Betrag"), ("客户编号", "下单时间", "金额")]
    ),
    titles=st.integers(0, 3),
    order=st.permutations(range(3)),
)
def test_one_table_in_any_dialect(
    orders, separator, line_end, encoding, quoting, marks, spelling, header, titles, order
):
    orders, end = [*orders, ("Last", 0, 150)], dt.date(2024, 3, 31)
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([["Sales report"]] * titles + [[header[place] for place in order]])
    for customer, age, cents in orders:
        money = f"{cents / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
        writer.writerow([(customer, (end - dt.timedelta(age)).strftime(spelling), money)[place] for place in order])
    expected = {}
    for customer in {customer for customer, _, _ in orders}:
        ages = [age for who, age, cents in orders if who == customer and cents > 0]
        expected[customer] = (
            min(ages, default=None),
            len(ages),
            sum(c for who, _, c in orders if who == customer) / 100,
        )
    assert rfm(text.getvalue().encode(encoding)) == expected
