import gzip
import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import segmentation as sg
from segmentation.limits import DEMO
from segmentation.model.file import model_from_bytes
from segmentation.recipe import Reading
from segmentation.study import Study
from tests.helpers import HEADER, ROWS, labels, refuses, source
from tests.test_formats import workbook, zipped


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "segmentation", *map(str, arguments)], capture_output=True, text=True)


def test_the_command_line_gives_what_python_gives(shop_file, tmp_path):
    done = run(
        "segment",
        shop_file,
        "--out",
        tmp_path,
        "--k",
        5,
        "--skew-of",
        "monetary=log",
        "--weight",
        "frequency=2",
        "--merge",
        "4,5",
        "--name",
        "1=Top",
        "--left-out",
    )
    result = sg.segment(
        shop_file, k=5, skews={"monetary": "log"}, weights={"frequency": 2}, merge=[[4, 5]], names={1: "Top"}
    )
    written = pd.read_csv(tmp_path / "customers.csv", encoding="utf-8-sig")
    assert (done.returncode, done.stderr) == (0, "")
    assert "1. Top" in done.stdout
    assert dict(zip(written.customer_id, written.segment)) == labels(result)
    assert json.loads((tmp_path / "summary.json").read_bytes()) == result.summary
    assert len(pd.read_csv(tmp_path / "left_out.csv")) == len(result.left_out) > 0


def test_month_first_reaches_the_reader(tmp_path):
    (tmp_path / "in.csv").write_text(HEADER + "A,1,01/02/2024,5\n")
    assert "2 Jan 2024" in run("rfm", tmp_path / "in.csv", "--month-first", "--out", tmp_path / "out").stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--k", 99], "“k” cannot be 99"),
        (["--export", "pdf"], "no export “pdf”"),
        (["--as-of", "soon"], "valid date"),
        (["missing.csv"], "no file"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(arguments, said, shop_file, tmp_path):
    done = run("segment", shop_file, *arguments, "--out", tmp_path / "out")
    assert done.returncode == 2
    assert said in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


SMALL = replace(
    DEMO,
    file_bytes=1_000_000,
    unpacked_bytes=2_000_000,
    rows=1000,
    cells=3000,
    workbook_cells=100,
    columns=10,
    cell_length=50,
)
PAST_A_LIMIT = {
    "larger than the limit of 1 MB": b"x" * 1_000_001,
    "Unpacked.*2 MB": gzip.compress(b"0" * 2_000_001),
    "Unpacked, the input": zipped({"a.csv": b"0" * 2_000_001}),
    "more rows": "x\n" + "1\n" * 1001,
    "more cells than the limit of 3,000": HEADER + ROWS * 300,
    "more columns": ",".join("abcdefghijk") + "\n" + "1," * 10 + "1\n",
    "cell is longer": HEADER + ROWS.replace("B", "B" * 51),
    "for a workbook": workbook(S=[["x", "y"]] * 51),
}


@pytest.mark.parametrize("message", PAST_A_LIMIT)
def test_past_a_limit_the_refusal_names_it(message):
    with refuses(message):
        Study([source(PAST_A_LIMIT[message])], limits=SMALL).customers(Reading())


def test_an_oversized_model_is_refused():
    with refuses("model file is larger"):
        model_from_bytes(b" " * (DEMO.model_bytes + 1), DEMO)
