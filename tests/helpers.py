import os
import re
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

import segmentation as sg
from segmentation.cli.options import error_lines
from segmentation.reading.source import Source

ROOT = Path(__file__).parent.parent
HEADER = "customer_id,order_id,order_date,amount\n"
ROWS = "A,1,2024-01-15,1234.50\nB,2,2024-02-03,80\nA,3,2024-03-20,15.50\n"
CUSTOMERS = {"A": (11, 2, 1250), "B": (57, 1, 80)}


def source(content, name="file.csv"):
    if isinstance(content, list):
        return [source(each, f"{place}.csv") for place, each in enumerate(content)]
    return (
        content
        if isinstance(content, pd.DataFrame)
        else Source(name, content.encode() if isinstance(content, str) else content)
    )


def read(content, **options):
    """Reads as of 31 March 2024, and checks the receipt."""
    found = sg.rfm(source(content), **({"as_of": "2024-03-31"} | options))
    receipt = found.as_read.receipt
    parts = [receipt.used, *receipt.left_out]
    assert sum(part.rows for part in parts) == receipt.rows
    assert sum(part.amount or 0 for part in parts) == pytest.approx(receipt.amount or 0, abs=0.001, rel=1e-12)
    return found


def rfm(content, **options):
    frame = read(content, **options).customers
    return {
        row.customer_id: (None if pd.isna(row.recency_days) else row.recency_days, row.frequency, row.monetary)
        for row in frame.itertuples()
    }


def left_out(content, **options):
    return {entry.reason: (entry.rows, entry.amount) for entry in read(content, **options).as_read.receipt.left_out}


def codes(result):
    return {note["code"] for note in result.summary["notes"]}


@contextmanager
def refuses(pattern):
    """The pattern is looked for in what the command line would print."""
    with pytest.raises(sg.SegmentationError) as raised:
        yield
    printed = "\n".join(error_lines(raised.value))
    assert re.search(pattern, printed, re.DOTALL), printed


def labels(result):
    return result.customers.set_index("customer_id").segment.to_dict()


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def leaves(content, path=()):
    if not isinstance(content, dict | list):
        return {path: content}
    parts = content.items() if isinstance(content, dict) else enumerate(content)
    return {key: value for name, part in parts for key, value in leaves(part, (*path, name)).items()}
