import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from sample_data import generate
from segmentation import study as stages
from segmentation.methods.kmeans import KMeans
from segmentation.overtime.movement import month_by_month
from segmentation.reading.source import Source
from segmentation.recipe import Reading, Recipe
from segmentation.study import Study
from tests.helpers import HEADER, codes, labels, refuses, source

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_version_1_file_opens_whole_and_places_customers_as_it_did(tmp_path):
    model = sg.load_model(FIXTURES / "model_v1.json")
    expected = pd.read_csv(FIXTURES / "model_v1_customers.csv")
    scored = model.score(expected.drop(columns=["segment", "segment_name"])).customers
    pd.testing.assert_frame_equal(scored[["segment", "segment_name"]], expected[["segment", "segment_name"]])
    model.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads((FIXTURES / "model_v1.json").read_bytes())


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
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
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


def test_one_customers_orders_score_as_in_the_full_file(segmented, shop):
    for customer, segment in list(labels(segmented).items())[::200]:
        assert labels(segmented.model.score(shop[shop.customer_id == customer], as_of="2025-12-31")) == {
            customer: segment
        }


def test_last_months_answers_settle_this_months_doubts(shop):
    model = sg.segment(shop.assign(order_date=shop.order_date.dt.strftime("%d/%m/%Y")), k=3).model
    assert model.score(source(HEADER + "A,1,01/02/2026,5\n")).summary["as_of"] == "2026-02-01"


def test_refunds_count_when_scoring_even_if_the_fit_saw_none(shop):
    model = sg.segment(shop.drop(columns="status").assign(refunded_amount=None), k=3).model
    later = shop.assign(refunded_amount=1.5)
    assert model.score(later).customers.monetary.tolist() == sg.rfm(later).customers.monetary.tolist()


def test_a_window_keeps_its_length(shop):
    model = sg.segment(shop, k=4, as_of="2025-06-30", since="2025-01-01").model
    expected = sg.rfm(shop, since="2025-07-04").customers.monetary
    assert model.score(shop).customers.monetary.tolist() == expected.tolist()


def test_renamed_columns_are_matched_or_asked_for(segmented, shop, bank):
    assert labels(segmented.model.score(shop.rename(columns={"customer_id": "Kunde", "amount": "Betrag"}))) == labels(
        segmented
    )
    fitted, renamed = sg.segment(bank, k=4), bank.rename(columns={"app_logins": "App Logins", "web_logins": "browser"})
    with refuses('--column "web_logins=NAME"'):
        fitted.model.score(renamed)
    assert labels(fitted.model.score(renamed, columns={"web_logins": "browser"})) == labels(fitted)


def test_drift_short_history_and_another_currency_are_noticed(segmented, shop):
    assert not {"drift", "short_history"} & codes(segmented.model.score(generate.shop(1200, seed=99)))
    assert "drift" in codes(segmented.model.score(shop.assign(amount=shop.amount * 3)))
    assert "short_history" in codes(segmented.model.score(shop[shop.order_date > "2025-11-01"]))
    with refuses("in USD, but this file's are in JPY"):
        sg.segment(shop.assign(currency="USD"), k=3).model.score(shop.assign(currency="JPY"))


def test_movement_is_two_scorings(segmented, shop_file):
    before, after = (labels(segmented.model.score(shop_file, as_of=date)) for date in ("2025-09-30", "2025-11-30"))
    moved = segmented.model.movement(shop_file, "2025-09-30", "2025-11-30")
    frame = moved.frame().set_index("customer_id")
    assert frame.to_segment.to_dict() == after
    assert frame.from_segment.dropna().to_dict() == before
    assert set(frame.from_segment_name[frame.from_segment.isna()]) == {"Newcomer"}
    cell = moved.largest_move()
    assert len(moved.frame(cell)) == moved.moves.customers[cell]
    assert moved.frame(cell).to_spend.sum() == pytest.approx(moved.moves.money[cell])
    assert "email" in frame


def test_movement_between_two_tables(table):
    model = sg.segment(table, k=4).model
    frame = model.movement([table.iloc[:-10], table.iloc[5:]]).frame()
    assert (frame.from_segment.isna().sum(), (frame.to_segment_name == "Departed").sum(), len(frame)) == (
        10,
        5,
        len(table),
    )
    strangers = model.movement([table, table.assign(customer_id="x" + table.customer_id)])
    assert [note.code for note in strangers.moves.notes] == ["few_ids_match"]


def test_monthly_sizes_are_scorings(segmented, shop_file):
    sizes = month_by_month(Study([Source.of(shop_file)]), Reading(), segmented.report.model)
    june = segmented.model.score(shop_file, as_of="2025-06-30").customers.query("segment > 0")
    assert len(sizes) == 12
    assert sizes.iloc[5].to_dict() == june.segment.value_counts().to_dict()


def test_a_refit_keeps_names_and_colours_only_where_they_still_hold(shop):
    model = sg.segment(shop, k=5, as_of="2025-11-30", names={1: "Stars"}).model
    refitted = model.refit(shop).report
    assert (refitted.cards[0].name, refitted.cards[0].colour) == ("Stars", model.learned.segments[0].colour)
    assert len({card.colour for card in refitted.cards}) == len(refitted.segmentation.matches) == 5
    assert "Champions" in set(sg.segment(shop, k=5).model.refit(shop).customers.segment_name)
    assert "Champions" not in set(sg.segment(shop, k=5).model.refit(shop, as_of="2026-04-30").customers.segment_name)


def test_the_backtest_cannot_see_the_future(shop):
    tested = sg.backtest(shop, days=92)
    blind = sg.segment(shop[shop.order_date <= "2025-09-30"], as_of="2025-09-30")
    columns = ["customer_id", "segment", "segment_name"]
    pd.testing.assert_frame_equal(tested.customers[columns], blind.customers[columns])
    later = shop[(shop.order_date > "2025-09-30") & (shop.status == "completed") & shop.customer_id.isin(labels(blind))]
    assert tested.customers.later_spend.sum() == pytest.approx(later.amount.sum())
    assert tested.customers.later_orders.sum() == (later.amount > 0).sum()
    table = tested.report.backtest.table
    assert np.all((table.repurchase_low <= table.repurchase_rate) & (table.repurchase_rate <= table.repurchase_high))


def test_too_little_history_gets_a_message(shop):
    with refuses("too little history.*1 to 364 days"):
        sg.backtest(shop, days=400)


def test_the_focus_beats_plain_k_means_where_most_buy_once():
    orders = generate.orders(15_000, seed=21, leaving=0.8, growth=3)
    default, plain = (sg.backtest(orders, **options).report.backtest for options in ({}, {"focus": False, "k": 8}))
    assert default.gains.gini > max(plain.gains.gini, default.grid_gains.gini - 0.01)


def test_a_study_redoes_only_what_a_change_affects(shop_file, monkeypatch):
    calls = []

    def counted(real):
        return lambda *args: calls.append(real.__name__) or real(*args)

    for owner, name in (
        (stages, "read_table"),
        (stages, "read_lines"),
        (stages, "prepare"),
        (KMeans, "fit"),
        (stages, "build"),
    ):
        monkeypatch.setattr(owner, name, counted(getattr(owner, name)))
    study = Study([Source.of(shop_file)])

    def work(**options):
        calls.clear()
        study.segmentation(Recipe().changed(**options))
        return calls

    assert work().count("fit") == 11
    assert work(k=3) == ["build"]
    assert work(k=3, names={1: "Top"}) == work() == work(k=study.k(Recipe())) == []
    assert work(k=3, skew="log") == work(k=3, as_of="2025-06-30") == ["prepare", "fit", "build"]


def test_an_interrupted_sweep_keeps_its_finished_ks(table):
    def interrupt(share, text):
        raise KeyboardInterrupt

    sweep = Study([Source.of(table)]).sweep(Recipe())
    with pytest.raises(KeyboardInterrupt):
        sweep.run(True, interrupt)
    finished = dict(sweep.trusts)
    sweep.run(True, lambda share, text: None)
    assert 0 < len(finished) < len(sweep.trusts) == 11
    assert all(sweep.trusts[k] is trust for k, trust in finished.items())
