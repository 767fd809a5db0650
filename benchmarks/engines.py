"""Labelling ten million lines where they live, against only adding them up there."""

from functools import partial

import duckdb

import segmentation as sg
from benchmarks.data import Data, invoice_lines
from benchmarks.measure import at_most, need, timed
from segmentation.customers.query import RFM
from segmentation.warehouse.engines import engine_for
from segmentation.warehouse.source import customers_sql
from tests.engines import load, postgres, spark

_PLAIN = (
    'SELECT "CustomerID", MAX("InvoiceDate") AS r, COUNT(DISTINCT "InvoiceNo") AS f, '
    'SUM("Quantity" * "UnitPrice") AS m '
    'FROM lines GROUP BY "CustomerID"'
)


def run(data: Data) -> None:
    lines = invoice_lines(1_000_000, 2.4).drop(columns="Description")
    lines.to_parquet(data.folder / "lines.parquet", row_group_size=500_000)
    model = sg.segment(lines).model
    as_of = model.learned.baseline.as_of
    ctes, last = customers_sql(model.learned.plan, "lines", as_of, RFM)
    bare = f"WITH {ctes} SELECT customer_id, {', '.join(RFM)} FROM {last}"
    for name, opened in (
        ("DuckDB", duckdb.connect),
        ("PostgreSQL", partial(postgres, need)),
        ("Spark", partial(spark, need)),
    ):
        with opened() as connection:
            if name == "Spark":
                connection.read.parquet(str(data.folder / "lines.parquet")).createOrReplaceTempView("lines")
            else:
                load(connection, "lines", lines)
            plain, adding = (
                timed(partial(engine_for(connection).write, query, "out", True), 2)[0] for query in (_PLAIN, bare)
            )
            labelling = timed(partial(model.label_table, connection, "lines", "out", True, as_of), 2)[0]
            at_most(
                f"{name}, {len(lines):,} lines: labels {labelling:.1f} s, RFM {adding:.1f} s",
                labelling / adding,
                2,
                "x",
            )
            print(f"  a GROUP BY that knows no refunds or orders takes {plain:.1f} s")
