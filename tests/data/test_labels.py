import re

import pytest

import segmentation as sg
from tests.helpers import codes, labels, refuses


def test_a_label_reaches_names_rules_and_profiles_and_the_next_month(bank):
    options = {"features": ["app_logins", "branch_visits"], "k": 4}
    result = sg.segment(bank, labels={"app_logins": "phone use"}, **options)
    assert labels(result) == labels(sg.segment(bank, **options))
    for each in (result, result.model.score(bank)):
        for texts in (each.customers.segment_name, each.rules.rule, each.profiles.measure):
            assert texts.str.contains("phone use", case=False).any() and not texts.str.contains("logins").any()
    assert "no_such_column" in codes(sg.segment(bank, labels={"nothing": "x"}, **options))


@pytest.mark.parametrize(
    ("change", "options", "sign"),
    [
        (lambda shop: shop.assign(currency="GBP"), {}, "£"),
        (lambda shop: shop.assign(amount="€" + shop.amount.astype(str)), {}, "€"),
        (lambda shop: shop.rename(columns={"amount": "Amount (USD)"}), {}, "$"),
        (lambda shop: shop, {"currency_sign": "kr"}, "kr\u00a0"),
    ],
)
def test_money_carries_its_sign(shop, change, options, sign):
    result = sg.segment(change(shop), k=4, **options)
    assert result.report.overview.cards[0].typical[-1][1].startswith(sign)
    for text in (" ".join(result.rules.rule), " ".join(result.report.document().findings)):
        assert re.search(f"(over|up to|about) {re.escape(sign)}\\d", text)


def test_a_year_has_no_thousands_mark(table):
    result = sg.segment(table.assign(Year_Birth=1950 + table.index % 50), features=["Year_Birth", "monetary"], k=4)
    said = f"{list(result.rules.rule)} {[card.typical for card in result.report.overview.cards]}"
    assert re.search(r"birth (over|up to) 19\d\d", said) and not re.search(r"1,9\d\d'", said)
    assert result.customers.segment_name.str.contains("Younger|Older").any()


@pytest.mark.parametrize("texts", [{"app_logins": "Use", "web_logins": "use"}, {"app_logins": "Web logins"}])
def test_two_columns_with_one_label_are_told_apart(bank, texts):
    result = sg.segment(bank, features=["app_logins", "web_logins", "branch_visits"], labels=texts, k=4)
    assert result.profiles.measure.str.lower().nunique() == 3
    assert len(set(result.report.segmentation.model.space.axes)) == 3


def test_a_feature_can_be_named_by_its_label_if_that_is_its_alone(bank):
    options = {"features": ["Use", "branch_visits"], "k": 3}
    assert sg.segment(bank, labels={"app_logins": "Use"}, **options).summary["features"][0] == "app_logins"
    with refuses("Several columns have the label"):
        sg.segment(bank, labels={"app_logins": "Use", "web_logins": "Use"}, **options)


def test_a_files_column_is_told_from_our_own_of_the_same_label(shop):
    customers = sg.rfm(shop.assign(Orders=shop.customer_id.str[1:].astype(float) % 9)).as_read
    assert (customers.label("frequency"), customers.label("Orders")) == ("Orders", "Orders (in the file)")
