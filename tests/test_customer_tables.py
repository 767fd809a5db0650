import pandas as pd
import pytest

import segmentation as sg
from tests.helpers import codes, labels, left_out, read, refuses, source


def test_a_last_purchase_date_becomes_recency():
    found = read("Customer,Last Order Date,Orders,Total Spent\nA,2024-03-01,2,10\nB,,0,0\n").customers
    assert found.recency_days.fillna(-1).tolist() == [30, -1]


def test_ids_flags_and_codes_are_not_features(bank):
    extra = {
        "zip": 10_000 + bank.index * 7,
        "phone": 5_550_000 + bank.index,
        "region": bank.index % 3 + 1,
        "opted": bank.index % 2,
        "row": bank.index,
        "constant": 5,
    }
    result = sg.segment(bank.assign(customer_id=bank.index * 3 + 100, **extra), k=3)
    assert result.summary["features"] == list(bank.columns[1:-1])
    assert set(extra) <= set(result.customers)
    assert "constant" in codes(result)


def test_a_table_without_an_id_is_numbered():
    assert read("x,y\n5,2\n3,4\n").customers.customer_id.tolist() == ["1", "2"]


@pytest.mark.parametrize("last", ["Total,6,60", ",6,60", "Summe,,60"])
def test_a_totals_row_is_no_customer(last):
    assert read(f"customer,orders,spend\nA,1,10\nB,2,20\nC,3,30\n{last}\n").customers.customer_id.tolist() == list(
        "ABC"
    )


def test_a_sign_up_date_and_a_repeated_row_do_not_make_an_order_log():
    rows = ["1,2023-01-01,2024-03-01,2,10"] * 2 + [f"{n},2023-03-01,2024-03-21,7,5" for n in (2, 3, 4)]
    found = read("\n".join(["Customer ID,Created At,Last Order Date,Orders,Total Spent", *rows])).customers
    assert found[["recency_days", "Orders"]].to_numpy().tolist() == [[30, 2]] + [[10, 7]] * 3


def test_a_pivot_tables_last_rows_are_no_customers():
    rows = "".join(f"{name},2024-03-01,2,10\n" for name in "ABCD") + "Grand Total,2024-03-01,8,40\nAverage,,2,10\n"
    assert read("Customer,Last Order Date,Orders,Total Spent\n" + rows).customers.customer_id.tolist() == list("ABCD")


def test_a_company_called_total_is_a_customer():
    assert len(read("customer,orders,spend\nA,1,10\nTotal,2,20\nC,3,30\nTotal Energies,4,5\n").customers) == 4


def test_repeated_customers():
    table = "customer,recency,frequency,monetary\n" + "".join(f"C{n},{n},1,10\n" for n in range(30))
    assert left_out(table + "C1,1,1,10\n") == {"duplicate": (1, 10)}
    with refuses("“C1” in row 3 and row 32.*--keep-last"):
        read(table + "C1,5,2,30\n")
    assert read(table + "C1,5,2,30\n", keep_last=True).customers.iloc[-1].tolist() == ["C1", 5, 2, 30]


def test_shopify_customers_have_no_recency_and_non_buyers_stay_apart():
    rows = "".join(f"'{n:03},c{n}@x.org,{n * n},{n % 5}\n" for n in range(40))
    result = sg.segment(source("Customer ID,Email,Total Spent,Total Orders\n" + rows), k=3)
    assert "no_recency" in codes(result)
    assert result.customers.query("segment == 0").segment_name.tolist() == ["No purchase"] * 8
    assert result.customers.customer_id[7] == "007"


@pytest.mark.parametrize("which", ["log", "table"])
def test_the_export_uploaded_again_gives_the_same_segments(which, segmented, bank, tmp_path):
    first = segmented if which == "log" else sg.segment(bank, extras=["distances", "membership"])
    first.save(tmp_path)
    again = sg.segment(tmp_path / "customers.csv")
    columns = ["customer_id", "segment", "segment_name"]
    pd.testing.assert_frame_equal(again.customers[columns], first.customers[columns])


def test_missing_values_are_filled_or_set_aside(table):
    gappy = table.assign(monetary=table.monetary.mask(table.index < 7))
    filled, aside = sg.segment(gappy, k=4), sg.segment(gappy, k=4, missing="aside")
    assert min(labels(filled).values()) == 1
    assert aside.customers.query("segment == 0").segment_name.tolist() == ["Missing values"] * 7
    assert all("7 customers" in each.summary["notes"][-1]["text"] for each in (filled, aside))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("name,city\nAnn,Rome\nBo,Oslo\n", {}, "no numeric column"),
        ("x,y\n1.5,2\n1.5,2\n", {}, "nothing to tell the customers apart"),
        ("x,y\n1.5,2\n1.5,2\n3,4\n", {"k": 3}, "3 segments cannot be made from 2 customers"),
        ("x,y\n1.5,2\n3,4\n", {"weights": {"x": 0, "y": 0}}, "weight is zero"),
        ("x,y\n1.5,2\n3,4\n", {"reduce": "pca", "components": 3}, "at most 2"),
        ("x,y\n1.5,2\n3,4\n", {"method": "rfm"}, "needs recency"),
        ("x,y\n1.5,2\n3,4\n", {"vip": 1}, "spend column"),
        ("x,y\n1.5,2\n3,4\n", {"method": "dbscan", "eps": 0.01}, "only noise.*Raise the radius"),
        ("id,y\n1,2.5\n3,4\n", {"features": ["id"]}, "ID, not a feature"),
        ("x,y\n1.5,2\n3,4\n", {"skew": "cube"}, "cannot be 'cube'"),
    ],
)
def test_what_cannot_work_says_why(content, options, message):
    with refuses(message):
        sg.segment(source(content), **options)


@pytest.mark.parametrize("rows", [2, 3, 7, 8])
@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "ward"])
def test_a_tiny_table_works(rows, method, table, tmp_path):
    result = sg.segment(table.head(rows), method=method)
    result.save(tmp_path, export=["xlsx", "html", "pptx", "lists"])
    assert [row["k"] for row in result.summary["k_table"]] == list(range(2, max(rows, 3)))
    assert result.customers.segment.nunique() == result.summary["k"]
