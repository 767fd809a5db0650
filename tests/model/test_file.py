import json
import re

import pandas as pd
import pytest

import segmentation as sg
from segmentation.model.migrations import VERSION
from tests.helpers import ROOT, labels, leaves, refuses

FIXTURES = ROOT / "tests" / "fixtures"


def test_a_version_1_file_opens_whole_and_places_customers_as_it_did(tmp_path):
    model = sg.load_model(FIXTURES / "model_v1.json")
    expected = pd.read_csv(FIXTURES / "model_v1_customers.csv")
    scored = model.score(expected.drop(columns=["segment", "segment_name"])).customers
    pd.testing.assert_frame_equal(scored[["segment", "segment_name"]], expected[["segment", "segment_name"]])
    model.save(tmp_path / "again.json")
    old, saved = (json.loads(path.read_bytes()) for path in (FIXTURES / "model_v1.json", tmp_path / "again.json"))
    assert (old.pop("version"), saved.pop("version")) == (1, VERSION)
    assert leaves(old).items() <= leaves(saved).items()
    assert sg.load_model(tmp_path / "again.json") == model


def test_a_version_2_file_opens_whole_and_forecasts_and_places_as_it_did(tmp_path):
    model = sg.load_model(FIXTURES / "model_v2.json")
    expected = pd.read_csv(FIXTURES / "model_v2_customers.csv")
    scored = model.score(expected.drop(columns=["segment", "segment_name", "chance_to_buy", "expected_spend"]))
    pd.testing.assert_frame_equal(scored.customers[expected.columns], expected, check_dtype=False)
    assert "kr" in scored.report.overview.cards[0].typical[-1][1] and "Takings" in set(scored.profiles.measure)
    model.save(tmp_path / "again.json")
    old, saved = (json.loads(path.read_bytes()) for path in (FIXTURES / "model_v2.json", tmp_path / "again.json"))
    assert (old.pop("version"), saved.pop("version")) == (2, VERSION)
    saved["recipe"]["reading"] |= saved["recipe"].pop("wording")
    assert leaves(old).items() <= leaves(saved).items()
    assert sg.load_model(tmp_path / "again.json") == model


def test_a_version_1_plan_keeps_its_currency_choices(shop, tmp_path):
    content = json.loads((FIXTURES / "model_v1.json").read_bytes())
    content["plan"]["roles"]["currency"], content["plan"]["rates"] = "currency", {"EUR": 2.0, "USD": 1.0}
    (tmp_path / "model.json").write_text(json.dumps(content))
    orders = shop.dropna().query("status == 'completed'").head(3).assign(amount=10, currency=["€", "usd", None])
    assert sg.load_model(tmp_path / "model.json").score(orders).customers.monetary.sum() == 30


def test_a_file_that_lacks_an_option_takes_its_default(segmented, tmp_path):
    segmented.model.save(tmp_path / "model.json")
    content = json.loads((tmp_path / "model.json").read_bytes())
    del content["recipe"]["preparing"]["cap"]
    (tmp_path / "model.json").write_text(json.dumps(content))
    assert sg.load_model(tmp_path / "model.json") == segmented.model


def test_the_file_is_small_names_no_one_and_still_remembers_an_exclusion(shop, tmp_path):
    sg.segment(shop, exclude=["C00017"]).model.save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text(encoding="utf-8")
    assert len(text) < 200_000
    assert not any(name in text for name in shop.customer_id.dropna().unique())
    assert "C00017" not in labels(sg.load_model(tmp_path / "model.json").score(shop))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:400], "cut short"),
        (lambda text: '{"k": 5}', "not a segmentation model"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer"),
        (lambda text: text.replace('"cap":', '"later_option": 1, "cap":'), "later_option.*Update the program"),
        (lambda text: text.replace('"rates"', '"x"'), "not a whole file of version 1"),
        (lambda text: re.sub(r'("centres": \[\s*\[)[^,]+', r"\g<1>1e308", text), "too far out"),
        (lambda text: text.replace('"#0077BB"', '"red; x"'), "damaged at 'segments.0.colour"),
        (lambda text: text.replace('"segment": 1', '"segment": 99'), "do not fit together"),
    ],
)
def test_a_bad_model_file_is_refused(change, message, tmp_path):
    (tmp_path / "model.json").write_text(change((FIXTURES / "model_v1.json").read_text()))
    with refuses(message):
        sg.load_model(tmp_path / "model.json")


def test_a_failed_save_leaves_the_old_file(segmented, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "model.json").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with refuses("No space left"):
        segmented.model.save(tmp_path / "model.json")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.json", "old")]
