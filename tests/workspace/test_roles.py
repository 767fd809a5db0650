import numpy as np
import pytest

import segmentation as sg
from segmentation.workspace import choices, models, roles
from tests.analyst import csv, downloads, model_file, opened
from tests.helpers import refuses


def figures(analyst):
    return analyst.study.customers(analyst.recipe.reading).frame


@pytest.mark.parametrize("earned", ["cost", "profit"])
@pytest.mark.parametrize("wrong", ["profit", "cost", "amount", "refund"])
def test_a_wrong_role_and_back_gives_the_same_figures(shop, earned, wrong):
    analyst = opened(csv(shop.rename(columns={"cost": earned}).assign(points=np.arange(len(shop)) % 7 + 0.5)))
    before = figures(analyst)
    analyst.take(roles.give_role, "points", wrong)
    assert not figures(analyst).equals(before)
    analyst.take(roles.give_role, "points", None)
    assert "profit" in before and figures(analyst).equals(before)


def test_a_guessed_role_can_be_taken_away(shop):
    analyst = opened(csv(shop))
    analyst.take(roles.give_role, "cost", None)
    assert "profit" not in figures(analyst)


def test_a_guessed_paid_column_can_be_switched_off_and_stays_off_in_the_model(shop):
    flagged = csv(shop.assign(Paid=np.where(np.arange(len(shop)) % 3, "yes", "no")))
    analyst, whole = opened(flagged), sg.rfm(csv(shop)).customers.monetary
    assert figures(analyst).monetary.sum() < 0.8 * whole.sum()
    analyst.take(roles.give_role, "Paid", None)
    assert figures(analyst).monetary.equals(whole) and analyst.recipe.options() == {"no_role": ["Paid"]}
    assert sg.segment(flagged, no_role="Paid").model.score(flagged).customers.monetary.equals(whole)
    with refuses("no column “Payed”"):
        sg.rfm(flagged, no_role="Payed")


@pytest.mark.parametrize("answer", [{"only_currency": "EUR"}, {"rates": {"EUR": 0.8, "GBP": 1}}], ids=str)
def test_a_currency_answer_ends_with_its_column(shop, answer):
    mixed = shop.assign(currency=np.where(np.arange(len(shop)) % 3, "GBP", "EUR"), payout="USD")
    analyst = opened(csv(mixed))
    analyst.change(**answer)
    analyst.take(roles.choose_column, "currency", "payout")
    assert analyst.recipe.options() == {"currency": "payout"} and "also cleared" in analyst.said
    assert analyst.workspace.problem() is None
    analyst.take(roles.choose_column, "currency", "currency")
    assert analyst.recipe.options() == {"currency": "currency"} | answer and "brought back" in analyst.said


@pytest.mark.parametrize(
    "trip",
    [
        [(roles.choose_column, "amount", "cost"), (roles.choose_column, "amount", "amount")],
        [(choices.change, {"kind": "customers"}), (choices.change, {"kind": "orders"})],
    ],
    ids=["a role", "the kind of file"],
)
def test_features_and_narrowing_come_back_with_their_columns(shop, trip):
    analyst = opened(csv(shop))
    analyst.change(features=["monetary", "frequency", "profit"], where={"profit": "0.."})
    before = downloads(analyst.workspace)
    analyst.take(*trip[0])
    assert not analyst.recipe.exporting.where
    analyst.take(*trip[1])
    assert downloads(analyst.workspace)[::2] == before[::2]


def test_a_currency_that_no_row_has_is_a_question_with_answers(shop):
    with refuses("No amount is in the currency EUR.*Use only GBP.*: --only-currency GBP"):
        sg.rfm(csv(shop.assign(currency="GBP")), only_currency="EUR")


def test_a_role_in_a_customer_table_takes_out_only_the_feature_that_is_gone(table):
    analyst = opened(csv(table.assign(visits=np.arange(600) + 1000, age=np.arange(600) % 50 + 18)))
    analyst.change(features=["monetary", "visits", "age"], weights={"age": 2})
    analyst.take(roles.give_role, "visits", "customer")
    assert analyst.recipe.preparing.features == ("monetary", "age") and analyst.recipe.preparing.weights == {"age": 2}


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"sums": {"amount": ["amount", "cost"]}}, "already has a column “amount”"),
        ({"as_of": "2001-01-01"}, "No order falls in the chosen dates"),
        ({"rates": {"GBP": "abc"}}, "“GBP” cannot be 'abc'. Give a number."),
        ({"rates": {"GBP": "1.080,5"}}, "'1.080,5'. Write it without a thousands mark."),
        ({"rates": {"GBP": "0"}}, "Give a number above 0."),
        ({"rates": {"GBP": "1,085"}}, "cannot be '1,085'. Write 1.085 or 1085."),
    ],
)
def test_a_choice_that_cannot_work_changes_nothing(shop, options, reason):
    analyst = opened(csv(shop))
    before = analyst.history
    analyst.take(choices.change, options)
    assert analyst.history is before and reason in analyst.said and "=…" not in analyst.said


def test_a_model_in_another_currency_takes_a_rate(shop):
    analyst = opened(csv(shop.assign(currency="EUR", amount=shop.amount * 2)))
    saved = sg.segment(csv(shop.assign(currency="GBP")), k=3)
    analyst.take(models.load, model_file(saved))
    assert models.misfit(analyst.workspace).currencies == ("EUR",)
    analyst.change(rates={"EUR": 0.5})
    assert analyst.segmentation.frame().segment.equals(saved.customers.segment)
