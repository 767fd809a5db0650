"""How the user wants columns and money spoken of, and which columns not at all."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from segmentation.data.columns import FORECASTS
from segmentation.data.customers import Customers
from segmentation.errors import Note
from segmentation.reading.vocabulary import key
from segmentation.recipe import Wording
from segmentation.schema.plan import Plan
from segmentation.wording import listing, quoted

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹", "BRL": "R$", "KRW": "₩"}
_IN_HEADER = r"(?i)[\s_(\[](usd|eur|gbp|chf|cny|brl|mxn|cad|aud|inr|jpy|[$€£¥₹])[)\]]?$"


def ignoring(customers: Customers, names: Collection[str]) -> Customers:
    found, notes = _find_columns(customers, names, "ignore")
    return replace(customers, ignored=frozenset(found.values()), remarks=(*customers.remarks, *notes))


def labelled(customers: Customers, wording: Wording) -> Customers:
    found, notes = _find_columns(customers, wording.labels, "label")
    typed = {column: " ".join(wording.labels[name].split()) for name, column in found.items()}
    return replace(
        customers,
        labels=_told_apart(customers, typed),
        currency_sign=currency_sign(customers.plan, wording),
        remarks=(*customers.remarks, *notes),
    )


def _find_columns(customers: Customers, names: Collection[str], purpose: str) -> tuple[dict[str, str], list[Note]]:
    known = [*customers.columns, *customers.plan.seen, *FORECASTS] if names else []
    spelled = {key(name): name for name in reversed(known)} | {name: name for name in known}
    found = {name: column for name in names if (column := spelled.get(name) or spelled.get(key(name)))}
    if not (unknown := [quoted(name) for name in names if name not in found]):
        return found, []
    return found, [
        Note("no_such_column", f"The file has no column {listing(unknown, 'or')} to {purpose}.", warning=True)
    ]


def _told_apart(customers: Customers, typed: dict[str, str]) -> dict[str, str]:
    """No two columns have one label. A tidied header goes back to how it was written, and any other label gains it."""
    labels = {name: info.label for name, info in customers.columns.items()} | typed
    own = {name for name, info in customers.columns.items() if info.origin != "file"} - typed.keys()

    def clashing() -> list[str]:
        times = Counter(text.casefold() for text in labels.values())
        return [name for name, text in labels.items() if times[text.casefold()] > 1 and name not in own]

    labels |= {name: name for name in clashing() if name not in typed}
    labels |= {name: f"{labels[name]} ({name if name in typed else 'in the file'})" for name in clashing()}
    labels |= {name: f"{name} ({place})" for place, name in enumerate(clashing(), 1)}
    return {name: text for name, text in labels.items() if name in typed or text != customers.columns[name].label}


def currency_sign(plan: Plan, wording: Wording) -> str:
    """The user's, or by the amounts' own currency, the one that others were converted to, or the amount's header."""
    if wording.currency_sign is not None:
        return wording.currency_sign.strip()
    unconverted = [code for code, rate in plan.rates.items() if rate == 1]
    in_header = None if plan.rates else re.search(_IN_HEADER, plan.roles.money or "")
    code = plan.currency or (unconverted[0] if len(unconverted) == 1 else in_header[1].upper() if in_header else "")
    return _SIGNS.get(code, code)
