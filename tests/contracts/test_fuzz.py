"""Whatever goes in, only SegmentationError may come out. `--hypothesis-profile long` runs for minutes."""

import json
import zlib
from base64 import urlsafe_b64encode
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segmentation as sg
from segmentation.api import Model
from segmentation.limits import LOCAL
from segmentation.model.file import model_from_bytes
from segmentation.reading.column import Column
from segmentation.reading.dates import parse_dates
from segmentation.reading.numbers import parse_numbers
from segmentation.recipe import Recipe
from segmentation.workspace import link
from tests.helpers import ROOT, read, source
from tests.reading.test_table import SAME
from tests.schema.test_presets import SHOPS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


PIECES = [
    *"0123456789,.;-+/: '\"()%$€eT\n\t年月日٣²１",
    "2024",
    "12",
    "31",
    "Mar",
    "PM",
    "1e999",
    "9" * 19,
    "nan",
    "Total",
    "0000",
]


CELL = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 10**20) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


FILES = [
    each.encode() if isinstance(each, str) else each
    for each in (*SAME.values(), *SHOPS.values())
    if isinstance(each, str | bytes)
]


MODEL = (ROOT / "tests" / "fixtures" / "model_v1.json").read_bytes()


@given(st.lists(CELL | st.text(max_size=12), min_size=1, max_size=8))
def test_numbers_and_dates(cells):
    column = Column.of(pa.array(cells))
    assert not np.isinf(parse_numbers(column).rows("comma")).any()
    assert len(parse_dates(column).rows(True)[0]) == len(cells)


@given(
    st.lists(
        st.lists(CELL | st.sampled_from(["customer", "date", "amount", "2024-03-01", "A", "5"]), max_size=5), max_size=8
    ),
    st.sampled_from(",;\t "),
)
def test_header_finding(rows, separator):
    content = "\n".join(separator.join(row) for row in rows)
    with suppress(sg.SegmentationError):
        assert len(read(content, as_of=None).customers)
        assert sg.segment(source(content)).summary["k"]


@given(
    st.sampled_from(FILES),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3) | CELL.map(str.encode)),
        min_size=1,
        max_size=3,
    ),
)
def test_damaged_files(content, edits):
    for where, length, inserted in edits:
        at = int(where * len(content))
        content = content[:at] + inserted + content[at + length :]
    with suppress(sg.SegmentationError):
        assert len(read(content, as_of=None).customers)


@given(st.data())
def test_model_files(shop, data):
    content = part = json.loads(MODEL)
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (part[key] and isinstance(part[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        part = part[key]
    part[key] = data.draw(JSON)
    with suppress(sg.SegmentationError), np.errstate(all="ignore"):
        model = Model(model_from_bytes(json.dumps(content).encode(), LOCAL))
        assert model.score(shop.head(40)).summary["segments"]
        assert model.sql("postgres", "orders")


@given(
    st.dictionaries(st.sampled_from([name for _, stage in Recipe() for name, _ in stage]), JSON, max_size=2) | JSON,
    st.integers(0, 3),
    st.text(max_size=2),
)
def test_links(options, cut, added):
    packed = urlsafe_b64encode(zlib.compress(json.dumps(options).encode())).decode()
    with suppress(sg.SegmentationError):
        recipe = link.Link.read({"file": "own", "choices": packed[: len(packed) - cut] + added}).recipe
        assert link.Link.read(link.Link(recipe, "shop").query()).recipe == recipe
