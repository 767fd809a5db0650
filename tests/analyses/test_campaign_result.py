import zipfile

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import segmentation as sg
from sample_data import generate
from segmentation.analyses.audience import audience
from segmentation.cli.commands import program
from tests.helpers import codes, refuses

DECEMBER = "2025-12-01", "2025-12-31"


@pytest.fixture(scope="module")
def sent():
    shop = generate.shop()
    groups, caused = generate.campaign(shop)
    return groups, pd.concat([shop, caused]), caused.amount.sum() / (groups.group != "control").sum()


def overall(*arguments, **options):
    return sg.measure(*arguments, *DECEMBER, **options).summary["campaign"]["overall"]


def test_the_known_effect_is_found_and_profit_is_after_costs(sent):
    groups, orders, true = sent
    found = overall(groups, orders, margin=40, contact_cost=0.5, voucher=2)
    assert found["verdict"] == "helped" and found["low"] < true < found["high"]
    size = found["contacted"]
    costs = 0.5 * size + 0.6 * 2 * found["contacted_bought"] * size
    assert found["extra_profit"] == pytest.approx(0.4 * found["lift"] * size - costs, abs=0.1)
    swapped = groups.assign(group=groups.group.map({"control": "contacted", "contacted": "control"}))
    assert overall(swapped, orders)["verdict"] == "harmed"


def test_both_days_count_and_no_order_is_no_spend():
    groups = pd.DataFrame({"customer_id": list("abcd"), "group": ["Mail", "Mail", "Control", "control"]})
    days = ["2025-11-30", "2025-12-01", "2025-12-31", "2026-01-01"]
    found = overall(
        groups, pd.DataFrame({"customer_id": list("aabc"), "order_date": days, "amount": [1, 20, 300, 4000]})
    )
    assert [found[name] for name in ("contacted_spend", "control_spend", "contacted_bought", "lift")] == [
        160,
        0,
        1,
        160,
    ]


@pytest.mark.parametrize("european", [False, True])
def test_from_the_lists_by_command(shop, shop_file, tmp_path, capsys, european):
    sg.segment(shop, as_of="2025-11-30", control=30, target=[1, 2, 3], european=european).save(
        tmp_path, export=["lists"]
    )
    dates, out = ["--from", DECEMBER[0], "--to", DECEMBER[1]], tmp_path / "result"
    arguments = ["measure", str(tmp_path / "lists.zip"), str(shop_file), *dates, "--export", "pptx,html,xlsx", "--out"]
    program.main([*arguments, str(out)], standalone_mode=False)
    assert "too small to tell" in capsys.readouterr().out
    assert pd.read_csv(out / "campaign.csv").segment.tolist()[1:] == [1, 2, 3]
    assert "too small to tell" in Presentation(out / "report.pptx").slides[1].shapes.title.text
    with refuses("holds segments"):
        program.main([*arguments, str(tmp_path)], standalone_mode=False)


def test_the_shapes_that_groups_come_in_give_one_result(sent, tmp_path):
    groups, orders, _ = sent
    plain = groups[["customer_id", "group"]]
    with zipfile.ZipFile(tmp_path / "lists.zip", "w") as archive:
        for name, folder in (("control", "control groups (do not contact)/"), ("contacted", "")):
            archive.writestr(
                f"{folder}00 x.csv",
                plain[plain.group == name].assign(segment=0).drop(columns="group").to_csv(index=False),
            )
        archive.writestr("01 empty.csv", "customer_id,segment\r\n")
    by_email = pd.DataFrame({"Email": plain.customer_id + "@EXAMPLE.com", "Variant": plain.group})
    expected = overall(plain, orders)
    for other in (plain[::-1], by_email, tmp_path / "lists.zip"):
        assert overall(other, orders) == pytest.approx(expected, abs=1e-4)


def test_segments_that_hold_back_different_shares_make_no_effect_of_it(shop):
    spend = shop[shop.order_date < DECEMBER[0]].groupby("customer_id").amount.sum()
    is_top, lots = spend > spend.quantile(0.8), np.random.default_rng(0).random(len(spend))
    groups = pd.DataFrame(
        {"segment": is_top + 1, "group": np.where(lots < np.where(is_top, 0.1, 0.8), "control", "sent")}
    )
    mixed = groups.reset_index()
    found = overall(mixed, shop)
    assert found["verdict"] == "too small to tell" and abs(found["contacted_bought"] - found["control_bought"]) < 0.1
    assert "unbalanced" not in codes(sg.measure(mixed, shop, *DECEMBER))
    assert "unbalanced" in codes(sg.measure(mixed.drop(columns="segment"), shop, *DECEMBER))


def test_several_segments_are_not_several_chances_of_a_false_alarm(shop):
    ids, random, alarms = shop.customer_id.dropna().unique(), np.random.default_rng(1), 0
    for _ in range(40):
        groups = pd.DataFrame({"customer_id": ids, "segment": np.arange(len(ids)) % 8 + 1})
        groups["group"] = np.where(random.random(len(ids)) < 0.3, "control", "sent")
        alarms += (sg.measure(groups, shop, *DECEMBER).table.verdict[1:] != "too small to tell").any()
    assert alarms <= 6  # Without the allowance, 13 are expected.


def test_it_stops_with_the_cause(sent):
    groups, orders, _ = sent
    with refuses("no control group"):
        overall(groups.assign(group="sent"), orders)
    with refuses("--control-group held"):
        overall(groups.replace({"group": {"control": "held"}}), orders)
    with refuses("orders end on 10 Dec 2025, 21 days before"):
        overall(groups, orders[orders.order_date <= "2025-12-10"])
    with refuses("IDs do not match"):
        overall(groups.assign(customer_id="X" + groups.customer_id), orders)
    with refuses("in the control group and among the contacted"):
        overall(pd.concat([groups, groups.assign(group="control")]), orders)
    with refuses("ends before it starts"):
        sg.measure(groups, orders, *DECEMBER[::-1])


@pytest.mark.parametrize("since", ["2024-01-01", DECEMBER[0]])
def test_ids_that_fail_in_one_group_alone_are_no_effect(sent, since):
    groups, orders, _ = sent
    groups, orders = (each.assign(customer_id=each.customer_id.str.replace("C0", "1")) for each in (groups, orders))
    orders, is_held = orders[orders.order_date >= since], groups.group == "control"
    assert overall(groups.assign(customer_id=groups.customer_id + np.where(is_held, ".0", "")), orders) == overall(
        groups, orders
    )
    with refuses("IDs of the control group"):
        overall(groups.assign(customer_id=np.where(is_held, "X", "") + groups.customer_id), orders)


def test_gaps_in_the_export_are_noticed(sent):
    groups, orders, _ = sent
    with refuses("orders end on 12 Dec"):
        overall(
            groups, pd.concat([orders[orders.order_date <= "2025-12-12"], orders[orders.order_date == DECEMBER[1]][:1]])
        )
    assert "days_without_orders" in codes(sg.measure(groups, orders[orders.order_date >= "2025-12-04"], *DECEMBER))
    assert "days_without_orders" not in codes(sg.measure(groups, orders, *DECEMBER))


def test_the_verdict_does_not_hide_a_loss(sent):
    assert "but made a loss" in sg.measure(*sent[:2], *DECEMBER, contact_cost=20).summary["campaign"]["sentence"]


def trade(contacted_price=75.0):
    """A product costs 60 and sells for 100. Of 1,000 contacted, 700 buy at the offer; of 1,000 held back, 200 buy."""
    groups = pd.DataFrame(
        {"customer_id": [f"{n:05}" for n in range(2000)], "group": ["sent"] * 1000 + ["control"] * 1000}
    )
    buyers = pd.concat([groups[:700].assign(amount=contacted_price), groups[1000:1200].assign(amount=100.0)])
    orders = buyers[["customer_id", "amount"]].assign(cost=60.0, order_id=np.arange(900))
    return groups, orders.assign(order_date=np.resize(pd.date_range(*DECEMBER), 900))


@pytest.mark.parametrize("margin", [None, 40])
@pytest.mark.parametrize("refunded", ["nothing", "under the order's number", "under their own"])
def test_the_offer_is_paid_once_whatever_is_refunded_of_earlier_orders(refunded, margin):
    groups, orders = trade()
    earlier = groups[["customer_id"]].assign(amount=90.0, cost=20.0, order_date=pd.Timestamp("2025-10-01"))
    earlier["order_id"] = earlier.index + 1000
    refunds = earlier[::2].assign(amount=-90.0, order_date=pd.Timestamp("2025-12-09"))
    refunds["order_id"] += 5000 * (refunded == "under their own")
    orders = pd.concat([earlier, orders, *([] if refunded == "nothing" else [refunds])])
    assert overall(groups, orders, offer=25, margin=margin)["extra_profit"] == pytest.approx(700 * 15 - 200 * 40)


def test_a_few_blank_costs_take_their_groups_margin_and_many_give_no_profit():
    groups, orders = trade()
    assert overall(groups, orders.assign(cost=orders.cost.mask(orders.order_id % 20 == 0)))["extra_profit"] == (
        pytest.approx(2500)
    )
    found = sg.measure(groups, orders.assign(cost=orders.cost.mask(orders.order_id % 2 == 0)), *DECEMBER)
    assert found.table.extra_profit.isna().all() and "unknown_profit" in codes(found)


@pytest.mark.parametrize("groups_have_emails", [False, True])
@pytest.mark.parametrize("written", [None, "N"], ids=["as a guest", "under a new ID"])
def test_a_persons_orders_are_theirs_under_any_id(written, groups_have_emails):
    groups, orders = trade()
    earlier = groups[["customer_id"]].assign(amount=90.0, cost=20.0, order_date=pd.Timestamp("2025-10-01"))
    orders = pd.concat([orders, earlier.assign(order_id=earlier.index + 1000)], ignore_index=True)
    orders["email"] = "P" + orders.customer_id + "@example.com"
    groups = groups.assign(email="p" + groups.customer_id + "@example.com") if groups_have_emails else groups
    ids = orders.customer_id.mask(orders.order_id < 350, written and written + orders.customer_id)
    assert overall(groups, orders.assign(customer_id=ids))["lift"] == pytest.approx(52.5 - 20)


def test_an_address_in_both_groups_credits_neither():
    groups, orders = trade()
    guest = orders[:1].assign(customer_id=None, order_id=9999, amount=5000.0)
    found = overall(
        groups.assign(email="none@example.com"), pd.concat([orders, guest]).assign(email="none@example.com")
    )
    assert found["lift"] == pytest.approx(52.5 - 20)


def test_ids_that_lost_their_leading_zeros_are_matched_or_refused():
    groups, orders = trade()

    def bare(frame):
        return frame.assign(customer_id=frame.customer_id.astype(int).astype(str))

    for files in ((bare(groups), orders[1:]), (groups, bare(orders[1:]))):
        found = sg.measure(*files, *DECEMBER)
        assert found.table.lift[0] == pytest.approx(52.425 - 20) and "leading_zeros" in codes(found)
    with refuses("only without their leading zeros"):
        overall(groups, pd.concat([orders[:300], bare(orders[300:])]))


@pytest.fixture(scope="module")
def after_a_campaign(tmp_path_factory):
    """Orders with a large effect in November and none in December, and a way to make December's lists."""
    shop, folder = generate.orders(6000, 5), tmp_path_factory.mktemp("lists")

    def lists(orders, as_of, **options):
        result = sg.segment(orders, as_of=as_of, k=4, control=30, **options)
        result.save(folder, export=["lists"])
        return result

    sent = lists(shop, "2025-10-31", campaign="Standing")
    contacted = sent.customers.customer_id[audience(sent.study, sent.recipe).contacted]
    caused = pd.DataFrame({"customer_id": contacted, "order_date": pd.Timestamp("2025-11-20"), "amount": 80.0})
    orders = pd.concat([shop, caused.assign(order_id=-caused.index - 1)])
    return orders, lambda **options: lists(orders, "2025-11-30", **options) and folder / "lists.zip"


def test_one_campaigns_effect_is_not_charged_to_the_next(after_a_campaign):
    orders, lists = after_a_campaign
    fresh = sg.measure(lists(), orders, *DECEMBER)
    assert (
        set(fresh.table.verdict) == {"too small to tell"}
        and len(fresh.table) > 1
        and not codes(fresh) & {"standing_holdout"}
    )


def test_a_standing_holdout_is_measured_without_what_earlier_campaigns_changed(after_a_campaign):
    orders, lists = after_a_campaign
    standing = lists(campaign="Standing")
    unknown, dated = (sg.measure(standing, orders, *DECEMBER, held_since=day) for day in (None, "2025-11-01"))
    assert unknown.table.verdict.tolist() == dated.table.verdict.tolist() == ["too small to tell"]
    assert "standing_holdout" in codes(unknown)
    assert (dated.table.high - dated.table.low)[0] < (unknown.table.high - unknown.table.low)[0]
    # Taken for a fresh draw, it has the bias.
    assert "harmed" in set(sg.measure(standing, orders, *DECEMBER, held_since=DECEMBER[0]).table.verdict)
    assert "narrowed_holdout" in codes(sg.measure(lists(campaign="Standing", target=[1, 2]), orders, *DECEMBER))


def test_a_tills_address_makes_no_strangers_orders_a_members():
    groups, orders = trade()
    strangers = orders[:100].assign(customer_id="S" + orders.customer_id, order_id=orders.order_id + 1000)
    orders = pd.concat(
        [orders[:1].assign(email="pos@example.com"), orders[1:], strangers.assign(email="pos@example.com")]
    )
    assert overall(groups, orders.assign(email=orders.email.fillna(orders.customer_id + "@example.com")))["lift"] == (
        pytest.approx(52.5 - 20)
    )


@pytest.mark.parametrize("ids", ["row numbers", "blank"])
def test_addresses_hold_where_the_groups_ids_are_no_use(ids):
    groups, orders = (each.assign(email=each.customer_id + "@example.com") for each in trade())
    useless = groups.customer_id.to_numpy()[::-1] if ids == "row numbers" else groups.customer_id[::2]
    found = overall(groups.assign(customer_id=useless), orders)
    assert (found["contacted"], found["lift"]) == pytest.approx((1000, 52.5 - 20))
