"""Different currencies are never added up."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from segmentation.customers.plan import Plan
from segmentation.errors import Choice, Question
from segmentation.reading.column import Column, blank_to_null
from segmentation.reading.numbers import Numbers, currency_code
from segmentation.recipe import Reading
from segmentation.types import Floats, Mask
from segmentation.wording import count, listing

_SHARED_SIGNS = {"$": ("USD", "CAD", "AUD", "NZD", "MXN"), "¥": ("JPY", "CNY")}


class MixedCurrencies(Question):
    def __init__(self, rows: dict[str, int]) -> None:
        found = listing(f"{code} ({count(number, 'row')})" for code, number in rows.items())
        first, second = list(rows)[:2]
        super().__init__(
            f"The amounts are in different currencies, which cannot be added up: {found}.",
            f"Keep one with --only-currency {first}, or give a rate for each, as in --rate "
            f"{first}=1 --rate {second}=0.5.",
            *(Choice(f"Use only {code}", {"only_currency": code, "rates": {}}) for code in list(rows)[:6]),
        )
        self.currencies = tuple(rows)


@dataclass(frozen=True)
class Exchange:
    rate: Floats | float = 1.0
    other_currency: Mask | None = None
    currency: str | None = None
    only_currency: str | None = None
    rates: tuple[tuple[str, float], ...] = ()


def currency_of_signs(amounts: Numbers) -> Column | None:
    return None if amounts.signs is None else Column(blank_to_null(amounts.signs), amounts.column.codes)


def exchange(currency: Column | None, counting: Mask, reading: Reading, saved: Plan | None) -> Exchange:
    """`counting` marks the rows whose money counts: a failed payment in yen is no reason to stop."""
    if currency is None:
        return Exchange()
    currency = currency.text()
    currency = currency.recoded(pa.array([v and currency_code(v) for v in currency.values.to_pylist()], pa.string()))
    codes = currency.values.to_pylist()
    tally = np.bincount(currency.codes[counting], minlength=len(codes))
    rows = {codes[i]: int(tally[i]) for i in np.argsort(-tally, kind="stable") if tally[i] and codes[i]}
    source = reading if reading.only_currency or reading.rates or saved is None else saved
    only = source.only_currency and currency_code(source.only_currency)
    rates = {currency_code(code): rate for code, rate in source.rates.items()}
    if only and not rates:
        if rows and only not in rows and source is reading:
            raise Question(f"No amount is in the currency {only}.", f"Choose {listing(rows, 'or')}.")
        other = currency.where(pa.array([code != only and (code is not None or len(rows) > 1) for code in codes]))
        return Exchange(np.where(other, 0.0, 1.0), other, only, only_currency=only)
    if rates and rows.keys() <= rates.keys():
        rate = np.array([rates.get(code, 0.0) for code in codes])[currency.codes]
        return Exchange(rate, counting & (rate == 0), rates=tuple(rates.items()))
    same_money = len(rows) == 2 and any(
        set(rows) - {sign} <= set(names) for sign, names in _SHARED_SIGNS.items() if sign in rows
    )
    if len(rows) > 1 and not same_money:
        raise MixedCurrencies(rows)
    if rates and rows:
        raise MixedCurrencies({**rows, **dict.fromkeys(rates, 0)})
    foreign = currency.where(pa.array([code is not None and bool(rows) and code not in rows for code in codes]))
    return Exchange(np.where(foreign, 0.0, 1.0) if foreign.any() else 1.0, currency=max(rows, key=len, default=None))
