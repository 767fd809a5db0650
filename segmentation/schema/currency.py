"""Which currencies the amounts are in. Different ones are never added up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd
import pyarrow.compute as pc

from segmentation.errors import Choice, Question
from segmentation.reading.column import Column, blank_to_null
from segmentation.reading.numbers import MONEY
from segmentation.reading.table import Table
from segmentation.recipe import Reading
from segmentation.schema.plan import NO_CURRENCY, Plan
from segmentation.schema.roles import Roles
from segmentation.schema.sample import ColumnSample
from segmentation.wording import count, listing, quoted

_SPELLINGS = {
    "€": "EUR",
    "EURO": "EUR",
    "EUROS": "EUR",
    "£": "GBP",
    "US$": "USD",
    "R$": "BRL",
    "￥": "¥",
    "元": "¥",
}
_NAMES = (
    "dollar|euro|pound|sterling|yen|yuan|renminbi|franc|peso|real|reais|rupee|rupiah|krona|krone|zloty|rouble|ruble|"
    "lira|won|rand|dirham|人民币|美元|欧元"
)
_WAYS_TO_PAY = "(?i)^(pix|ach|cod|upi|eft|atm|pos|bnk|chk|btc)$"
_SHARED_SIGNS = {"$": ("USD", "CAD", "AUD", "NZD", "MXN"), "¥": ("JPY", "CNY")}


class RatesNeeded(Question):
    """An exchange rate for each of the `currencies` answers it."""

    def __init__(self, problem: str, advice: str, currencies: Iterable[str], *choices: Choice) -> None:
        super().__init__(problem, advice, *choices, options=("rates",))
        self.currencies = tuple(currencies)


class MixedCurrencies(RatesNeeded):
    def __init__(self, rows: Mapping[str, int]) -> None:
        found = listing(f"{code} ({count(number, 'row')})" for code, number in rows.items())
        super().__init__(
            f"The amounts are in different currencies, which cannot be added up: {found}.",
            "Keep one currency, or give a rate for each.",
            rows,
            *_one_currency(rows),
        )


def _one_currency(rows: Mapping[str, int]) -> list[Choice]:
    return [Choice(f"Use only {code}", {"only_currency": code, "rates": {}}) for code in list(rows)[:6] if rows[code]]


def converted_amounts(table: Table, roles: Roles, others: Iterable[str]) -> Iterator[Choice]:
    """Other money columns that stand to the amount at one rate for each currency."""
    if not (roles.amount and (currency := currency_cells(table, roles))):
        return
    for name in others:
        rates = (pd.Series(table.numbers(name).rows()) / table.numbers(roles.amount).rows()).groupby(currency.codes)
        if rates.median().max() > 1.02 * rates.median().min() and not (rates.std() > 0.15 * rates.median()).any():
            yield Choice(f"Use {quoted(name)}, which is in one currency", {"amount": name, "currency": ""})


def is_currency(sample: ColumnSample, is_named: bool) -> bool:
    """Whether a column holds currencies, rather than ways to pay. Under such a header, any three letters do."""
    pattern = rf"(?i)^({MONEY}|.*\b({_NAMES})s?\b.*{'|[a-z]{3}' if is_named else ''})$"
    return sample.share_like(pattern) - sample.share_like(_WAYS_TO_PAY) >= (0.6 if is_named else 1)


def currency_code(written: str) -> str:
    return _SPELLINGS.get(written.strip().upper(), written.strip().upper())


def currency_cells(table: Table, roles: Roles) -> Column | None:
    """The currency column or, without one, the signs written beside the amounts."""
    if roles.currency:
        return table.columns[roles.currency].text()
    money = roles.money
    if money and (signs := table.numbers(money).signs) is not None:
        return table.numbers(money).column.recoded(blank_to_null(pc.utf8_upper(signs)))
    return None


def with_currencies(plan: Plan, spellings: Mapping[str | None, int], reading: Reading, saved: Plan | None) -> Plan:
    """`spellings` counts the rows whose money counts: a failed payment in yen is no reason to stop."""
    tally: Counter[str] = Counter()
    for spelling, number in spellings.items():
        if spelling and number:
            tally[currency_code(spelling)] += number
    rows = dict(tally.most_common())
    answers = reading if reading.only_currency or reading.rates or saved is None else saved
    rates = {currency_code(code): rate for code, rate in answers.rates.items()}
    only = currency_code(answers.only_currency) if answers.only_currency and not rates else None
    if only and rows and only not in rows and answers is reading:
        raise Question(f"No amount is in the currency {only}.", f"Choose {listing(rows, 'or')}.", *_one_currency(rows))
    if rates and not rows.keys() <= rates.keys():
        raise MixedCurrencies(rows | {code: 0 for code in rates if code not in rows})
    codes = {code: code for code in (*rows, *rates, *filter(None, [only]))}
    if not (rates or only):
        if len(rows) > 1 and not _is_sign_and_code(set(rows)):
            raise MixedCurrencies(rows)
        codes = {code: max(rows, key=len) for code in rows}
    aliases = {spelling: codes[code] for spelling, code in _SPELLINGS.items() if code in codes}
    blank = reading.blank_currency and currency_code(reading.blank_currency)
    if not blank and len(set(codes.values())) == 1 and len(rows.keys() | codes.values()) <= 1 + (not only):
        blank = next(iter(codes.values()))
    blank = blank or (saved.blank_currency if saved else None)
    if codes and spellings.get(None) and blank not in (*codes, *rows, NO_CURRENCY):
        raise Question(
            f"The currency is blank on {count(spellings[None], 'row')}.",
            "Say which currency those amounts are in.",
            *(Choice(f"They are in {code}", {"blank_currency": code}) for code in list(rows or codes)[:6]),
            Choice("Leave them out", {"blank_currency": NO_CURRENCY}),
        )
    return plan.model_copy(
        update={
            "currencies": (saved.currencies if saved and answers is saved and (rates or only) else {})
            | codes
            | aliases,
            "currency": None if rates else only or next(iter(codes.values()), None),
            "only_currency": only,
            "blank_currency": blank,
            "rates": rates,
        }
    )


def _is_sign_and_code(codes: set[str]) -> bool:
    return len(codes) == 2 and any(
        codes - {sign} <= set(names) for sign, names in _SHARED_SIGNS.items() if sign in codes
    )
