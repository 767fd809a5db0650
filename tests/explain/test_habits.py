import re

import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from sample_data import generate
from tests.helpers import codes
from tests.shops import SHOPS


@pytest.mark.parametrize(("seed", "k"), [(0, None), (1, 8), (2, 12)])
@pytest.mark.parametrize("shop", SHOPS)
def test_each_word_holds_for_four_members_in_five(shop, seed, k):
    orders = SHOPS[shop](seed)
    result = sg.segment(orders, k=k)
    everyone, segments = result.customers.query("segment > 0"), result.summary["segments"]
    days = orders.drop_duplicates(["customer_id", "order_date"]).groupby("customer_id").order_date
    gap = max(7, ((days.max() - days.min()).dt.days / (days.size() - 1).replace(0, np.nan)).median())
    recency, frequency = everyone.recency_days, everyone.frequency
    usual = everyone.monetary
    claims = {
        "New": everyone.tenure_days <= (365 if gap >= 240 else 90),
        "Active|Champions": recency <= (365 if gap >= 240 else np.clip(2.4 * gap, 30, 180)),
        "^Quiet": recency > np.clip(0.8 * gap, 14, 60),
        "Lapsed|Long-lost": recency > np.clip(2.4 * gap, 60, 730),
        "Long-lost": recency > 365,
        "one-time": everyone.purchase_days == 1,
        "Champions": frequency > 1,
        "^Champions": usual >= usual.quantile(0.79),
        "[Vv]ery big|[Tt]op": usual >= usual.quantile(0.89),
        "[Ss]mall": usual <= usual.quantile(0.61),
    }
    for segment in segments:
        name, members = segment["name"], everyone.segment == segment["segment"]
        assert (k or len(name) <= 36) and not re.search(r"\d|group", name)
        for words, holds in claims.items():
            assert not re.search(words, name) or holds[members].mean() >= 0.8, (name, words)
        assert "ig spenders" not in name or usual[members].median() >= max(usual.mean(), usual.median())
        assert_meaning_holds(segment["meaning"], everyone[members])
    assert len({frozenset(each["name"].lower().split()) for each in segments}) == len(segments)


def assert_meaning_holds(meaning, members):
    clauses = {
        r"(?:Most|Half) ordered in the last (\S+) day": lambda days: members.recency_days <= days,
        r"first ordered in the last (\S+) day": lambda days: members.tenure_days <= days,
        r"not ordered for (\S+) day": lambda days: members.recency_days >= days,
        r"spent (\S+) or more": lambda money: members.monetary >= money,
        r"spent (\S+) or less": lambda money: members.monetary <= money,
        r"spent ([\d,.]*\d)(?: to ([\d,.]*\d))?\.( |$)": lambda low, high=None: members.monetary.between(
            low, high or low
        ),
    }
    shares = [
        holds(*(float(each.replace(",", "")) for each in found.groups() if each and each.strip())).mean()
        for pattern, holds in clauses.items()
        if (found := re.search(pattern, meaning))
    ]
    assert len(shares) == 2 and min(shares) >= 0.5, meaning


def test_newcomers_to_a_growing_shop_are_called_new_but_not_in_a_short_file():
    orders = generate.orders(4000, seed=1, leaving=0.7, growth=6)
    assert "New customers" in set(sg.segment(orders).customers.segment_name)
    last_weeks = orders[orders.order_date > orders.order_date.max() - pd.Timedelta(days=50)]
    assert not sg.segment(last_weeks).customers.segment_name.str.contains("New").any()


@pytest.mark.parametrize("k", [None, 12])
def test_a_log_without_money_is_named_by_time_and_orders(k):
    segments = sg.segment(SHOPS["monthly"](0).drop(columns="amount"), amount="", k=k).summary["segments"]
    assert all(re.search("buyers|Champions|New customers", each["name"]) and each["meaning"] for each in segments)
    assert not re.search("group|High|Low|spen", " ".join(each["name"] for each in segments))


def test_a_huge_account_in_an_ordinary_segment_is_pointed_out(table):
    whale = table.head(1).assign(customer_id="whale", monetary=table.monetary.sum())
    assert "huge_account" in codes(sg.segment(pd.concat([table, whale]), k=4))
    assert "huge_account" not in codes(sg.segment(table.assign(monetary=table.monetary.clip(upper=500)), k=4))


def test_the_best_customers_merged_with_the_least_are_not_called_small(shop, segmented):
    merged = sg.segment(shop, merge=[(1, segmented.summary["k"])])
    best = merged.customers.loc[merged.customers.monetary.idxmax()]
    assert "mixed" in best.segment_name.lower()
