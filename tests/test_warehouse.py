import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot

import segmentation as sg
from segmentation.recipe import Recipe
from segmentation.warehouse import fitting
from segmentation.warehouse.engines import engine_for
from segmentation.warehouse.syntax import table_name
from tests.engines import load, postgres, spark
from tests.helpers import labels, need, refuses

AMOUNT = 'the "net" sum, it\'s `all`'
READING = {"amount": AMOUNT, "order": "order"}


@pytest.fixture(scope="module")
def orders(shop):
    """Guests with an email, padded IDs, rows without an order number, two currencies, and awkward column names."""
    frame = shop.rename(columns={"amount": AMOUNT, "order_id": "order"}).astype({"order": "str"})
    frame.loc[frame.index % 50 == 1, "customer_id"] = "Guest"
    frame.loc[frame.index % 50 == 2, "customer_id"] = " " + frame.customer_id
    frame.loc[frame.index % 9 == 3, "order"] = None
    frame["Delivery Status"] = np.select(
        [frame.index % 41 == 0, frame.index % 43 == 0], ["Returned", "Cancelled"], "Delivered"
    )
    frame["paid"], frame["quantity"] = frame.index % 37 > 0, np.where(frame.index % 53, 1, -1)
    return frame.assign(currency=np.where(frame.index % 7, "usd", "EUR"), refund=np.where(frame.index % 31, 0, 4.5))


@pytest.fixture(scope="module")
def first_line_only(shop):
    lines = shop[shop.amount > 0].iloc[:, :5].dropna().rename(columns={"amount": "order_total"})
    return pd.concat([lines.assign(item="a"), lines.assign(item="b", status=None)], ignore_index=True)


@pytest.fixture(scope="module", params=["duckdb", "postgres", "spark"])
def database(request, orders, first_line_only, bank):
    opened = {"duckdb": duckdb.connect, "postgres": postgres, "spark": spark}[request.param]
    with opened(*[need] * (request.param != "duckdb")) as connection:
        for table, frame in {"select": orders, "totals": first_line_only, "bank": bank}.items():
            load(connection, table, frame)
        yield connection


def stored(connection, table):
    found = engine_for(connection).fetch(f"SELECT * FROM {table_name(table)}")
    return {row.customer_id: (row.segment, row.segment_name) for row in found.itertuples()}


def expected(result):
    return {row.customer_id: (row.segment, row.segment_name) for row in result.customers.itertuples()}


@pytest.mark.parametrize(
    "options",
    [
        {"names": {1: 'It\'s a \\ 100% "test" */ --'}},
        {"skew": "log", "vip": 2, "cap": 1, "since": "2025-01-01", "exclude": ["C00017"]},
        {"use_rules": True, "rates": {}, "only_currency": "USD"},
        {"method": "rfm", "as_of": "2025-06-30"},
        {"method": "ward", "k": 4},
        {"method": "kmedoids", "k": 5, "features": ["frequency", "recency_days"], "skew": "none"},
        {
            "features": ["monetary", "days_between_orders", "refund_share", "orders_per_month", "country"],
            "missing": "aside",
            "k": 5,
        },
    ],
    ids=str,
)
def test_the_engine_gives_the_products_label_for_every_customer(database, orders, options):
    result = sg.segment(orders, **READING, **({"rates": {"USD": 1, "EUR": 1.25}} | options))
    result.model.label_table(database, "select", into="segments", replace=True, as_of=options.get("as_of"))
    assert stored(database, "segments") == expected(result)


def test_a_customer_table_with_factors(database, bank):
    result = sg.segment(bank, reduce="varimax", component_skew="tukey", k=5)
    result.model.label_table(database, "bank", into="segments", replace=True)
    assert stored(database, "segments") == expected(result)


def test_fitting_in_the_engine_gives_the_same_segments(database, first_line_only):
    result = sg.segment(first_line_only)
    assert (result.report.model.plan.amount_per, result.report.model.plan.first_line_only) == ("order", True)
    sg.fit_table(database, "totals").label_table(database, "totals", into="segments", replace=True)
    assert stored(database, "segments") == expected(result)


def test_only_a_reproducible_sample_comes_back(database, first_line_only, monkeypatch):
    monkeypatch.setattr(fitting, "_SAMPLE_LINES", 2000)
    here = duckdb.connect()
    load(here, "totals", first_line_only[::-1])
    models = [fitting.fit_in(engine_for(each), "totals", Recipe().changed(k=4), most=300) for each in (database, here)]
    assert models[0].baseline.customers == 300
    assert models[0].placement == models[1].placement


def test_a_table_is_replaced_only_when_asked_and_never_by_half(database, bank, segmented):
    model = sg.segment(bank, k=3).model
    model.label_table(database, "bank", into="kept")
    before = stored(database, "kept")
    with refuses("replace=True"):
        model.label_table(database, "bank", into="kept")
    with refuses("no_such_table"):
        model.label_table(database, "no_such_table", into="kept", replace=True)
    with refuses("order_id|email"):
        segmented.model.label_table(database, "bank", into="kept", replace=True)
    with refuses("table that they are made from"):
        model.label_table(database, "bank", into="BANK", replace=True)
    assert stored(database, "kept") == before


def test_mixed_currencies_are_refused_there_too(database):
    with refuses("different currencies"):
        sg.fit_table(database, "select", **READING)


def test_a_lost_connection_leaves_no_table(bank):
    with postgres(need) as connection:
        import psycopg

        load(connection, "bank", bank)
        lost = psycopg.connect(connection.info.dsn)
        connection.execute(f"SELECT pg_terminate_backend({lost.info.backend_pid}, 5000)")
        with refuses("connection is still open"):
            sg.segment(bank, k=3).model.label_table(lost, "bank", into="half")
        assert connection.execute("SELECT to_regclass('half')").fetchone() == (None,)


def test_a_status_first_seen_in_the_warehouse_is_judged_like_one_in_a_file(shop, segmented):
    later, connection = shop.replace({"status": {"cancelled": "Payment failed"}}), duckdb.connect()
    load(connection, "orders", later)
    found = connection.sql(segmented.model.sql("duckdb", "orders")).df()
    assert dict(zip(found.customer_id, found.segment)) == labels(segmented)


def test_dbscan_offers_its_rules(table):
    model = sg.segment(table, method="dbscan").model
    with refuses("cannot express.*--use-rules.*agree for"):
        model.sql("duckdb", "t")
    assert "distances" not in model.sql("duckdb", "t", use_rules=True)


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_the_dialects_that_are_not_run_parse_back(dialect, segmented):
    query = sqlglot.parse_one(segmented.model.sql(dialect, "shop.orders"), read=dialect)
    assert query.named_selects == ["customer_id", "segment", "segment_name"]
