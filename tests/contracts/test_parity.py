"""A plan means the same for a file, for its pieces and for a warehouse table."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import duckdb
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import segmentation as sg
from segmentation.data.orders_sql import query
from segmentation.reading import pieces
from segmentation.warehouse.source import source_customers
from tests.engines import load
from tests.messy import messy_log

COLUMNS = [
    "recency_days",
    "frequency",
    "monetary",
    "tenure_days",
    "refund_share",
    "purchase_days",
    "profit",
    "country",
    "age",
]


def tidy(frame):
    return (
        frame.set_index("customer_id")[COLUMNS]
        .astype({"country": object} | dict.fromkeys(COLUMNS[:7], float))
        .sort_index()
    )


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10_000),
    as_of=st.sampled_from([None, "2024-10-31"]),
    since=st.sampled_from([None, "2024-03-01"]),
)
def test_a_messy_log_gives_the_same_customers_all_three_ways(seed, as_of, since):
    log, options = messy_log(seed)
    options |= {"as_of": as_of, "since": since}
    with tempfile.TemporaryDirectory() as folder:
        log.to_csv(path := Path(folder, "orders.csv"), index=False)
        whole = sg.rfm(path, **options)
        with patch.multiple(pieces, IN_MEMORY_BYTES=1, PIECE_BYTES=15_000):
            pieced = sg.rfm(path, **options)
            assert pieced.left_out[["Row", "Reason"]].to_dict() == whole.left_out[["Row", "Reason"]].to_dict()
    assert pieced.summary["receipt"] == whole.summary["receipt"]
    pd.testing.assert_frame_equal(tidy(pieced.as_read.frame), tidy(whole.as_read.frame))

    # The table holds statuses that the plan has never seen.
    plan, connection = whole.as_read.plan.model_copy(update={"statuses": {}}), duckdb.connect()
    load(connection, "log", log)
    steps = source_customers(plan, "log", whole.recipe.reading.as_of, COLUMNS)
    in_table = connection.sql(query(steps, "SELECT * FROM described")).df()
    pd.testing.assert_frame_equal(tidy(in_table), tidy(whole.as_read.frame))
