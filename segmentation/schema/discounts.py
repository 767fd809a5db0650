"""Whether a discount column holds money, a fraction or a percentage."""

import numpy as np

from segmentation.errors import Choice, Question
from segmentation.reading.table import Table
from segmentation.recipe import DiscountAs
from segmentation.schema.header_words import RATE_WORDS, has_word
from segmentation.schema.plan import Plan
from segmentation.schema.sample import sample_of
from segmentation.types import Floats
from segmentation.wording import number, quoted


def infer_discount_as(table: Table, plan: Plan) -> DiscountAs | None:
    """None while there is no discount to judge by."""
    name = str(plan.roles.discount)
    discounts = np.abs(table.numbers(name).rows(plan.decimal))
    quantities, prices = (np.abs(table.numbers(factor).rows(plan.decimal)) for factor in plan.roles.factors)
    rows = (discounts > 0) & (quantities * prices > 0)
    if not rows.any():
        return None
    discounts, gross = discounts[rows], (quantities * prices)[rows]
    if evident := evident_discount_as(table, name, discounts):
        return evident
    shares, kinds = discounts / gross, len(np.unique(discounts))
    # Money that is a rate of its line takes many values, and the rate few.
    if len(np.unique(shares.round(2))) * 2 < kinds:
        return "amount"
    if discounts.max() <= 1:
        return "fraction"
    if (shares > 1).mean() > 0.02:
        return "percent"
    if (discounts % 0.5 > 0).mean() > 0.3:
        return "amount"
    example = number(float(np.median(discounts)))
    raise Question(
        f"In {quoted(name)}, {example} could be money or a percentage.",
        "Say which.",
        Choice(f"{example} off the line", {"discount_as": "amount"}),
        Choice(f"{example}% off", {"discount_as": "percent"}),
        Choice("The price is already net of it", {"discount": ""}),
    )


def evident_discount_as(table: Table, name: str, discounts: Floats) -> DiscountAs | None:
    """What the header or a sign says, or values too large for a percentage."""
    sample = sample_of(table, name)
    if sample.share_like("%") > 0.5:
        return "percent"
    if has_word(name, RATE_WORDS) or "%" in name:
        return "fraction" if discounts.max() <= 1 else "percent"
    is_money = has_word(name, {"amount", "amt", "value", "total", "betrag", "montant", "importe", "valor"})
    has_sign = table.numbers(name).signs is not None and sample.share_like(r"\p{Sc}") > 0
    return "amount" if is_money or has_sign or discounts.max() > 100 else None
