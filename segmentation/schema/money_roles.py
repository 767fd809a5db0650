"""What was paid: an amount, or a quantity and a price less a discount; and the refund and currency that go with it."""

import numpy as np

from segmentation.reading.vocabulary import LIFETIME_SPEND, LINE_TOTALS, ORDER_TOTALS, header_keys, words
from segmentation.schema.currency import is_currency
from segmentation.schema.evidence import Evidence
from segmentation.schema.header_words import ADD_ONS, CONVERTED_WORDS, DISCOUNTS, RATE_WORDS, Naming, has_word
from segmentation.schema.order_roles import product_columns
from segmentation.schema.relations import FEW, MOSTLY

_MOST_CANDIDATES = 16
_BEFORE_DISCOUNT = {"gross", "subtotal", "list", "original", "regular", "retail", "msrp", "mrp", "brutto", "before"}
_AFTER_DISCOUNT = {"net", "netto", "final", "discounted", "after", "paid"}
# These usually name something else, and are what was paid where nothing else is.
_LAST_RESORTS = {"charge", "cost", "price", "rate", "fee", "subtotal", "payment", "bill", "premium", "income", "due"}


def settle_money(evidence: Evidence) -> list[str]:
    """Returns the other columns that might have been the amount."""
    evidence.settle("quantity", named_quantity)
    if not evidence.is_open("amount") and evidence.settle("amount"):
        evidence.take("price", None)
    elif not evidence.is_open("price") and evidence.settle("price"):
        evidence.take("amount", None)
    elif evidence.reading.amount == "" and evidence.is_open("price"):
        evidence.take("amount", None)
        evidence.settle("price", _price)
    else:
        evidence.take("price", None)
        rules = _converted_amount, _known_amount, _understood_amount, _price, _only_figure
        if evidence.settle("amount", *rules, or_ask=_any_money):
            _settle_total_or_unit_price(evidence)
    _settle_price_and_quantity(evidence)
    _settle_discount(evidence)
    settle_currency(evidence)
    _settle_refund(evidence)
    return [name for name in _money_like(evidence) if not _is_price(evidence, name)]


def named_quantity(evidence: Evidence) -> list[str]:
    return [name for name in evidence.named("quantity", Naming.PARTLY) if evidence.sample(name).is_number]


def _converted_amount(evidence: Evidence) -> list[str]:
    """Beside a currency column, it needs no exchange rates."""
    named = evidence.named("amount", Naming.PARTLY, _figures(evidence))
    converted = [name for name in named if conversion_marks(name) and _twin(evidence, name)]
    return converted[:1] if converted and _currency_columns(evidence) else []


def _known_amount(evidence: Evidence) -> list[str]:
    named = evidence.named("amount", among=_figures(evidence))
    named = [name for name in named if not evidence.is_named(name, LIFETIME_SPEND)]
    # An order's total holds the postage too, and its number lets it count once.
    totals = [
        name for name in named if (order := evidence.roles.get("order")) and _is_order_total(evidence, order, name)
    ]
    return _as_paid(evidence, (totals or named)[:1])


def _is_order_total(evidence: Evidence, order: str, name: str) -> bool:
    repeats = evidence.is_named(name, ["total"]) and evidence.relations.is_fixed_by(order, name, MOSTLY)
    return repeats or evidence.is_named(name, ORDER_TOTALS)


def _understood_amount(evidence: Evidence) -> list[str]:
    """A header that is only partly understood is a rival, unless it turns out to be a part or a unit price."""
    named = [n for n in evidence.named("amount", Naming.PARTLY, _figures(evidence)) if not _is_price(evidence, n)]
    named = [name for name in named if not evidence.is_named(name, LIFETIME_SPEND)]
    is_sure = any(evidence.header(name, "amount") >= Naming.UNDERSTOOD for name in named)
    return _as_paid(evidence, named) if is_sure else []


def _price(evidence: Evidence) -> list[str]:
    """A figure of about its size beside it may be what was paid, or what it cost."""
    named = [n for n in evidence.named("price", Naming.PARTLY, _figures(evidence)) if _is_price(evidence, n)]
    named = [name for name in named if not has_word(name, _BEFORE_DISCOUNT)] or named
    if not named or evidence.header(named[0], "price") == Naming.PARTLY:
        return []
    prices = named[:1] if evidence.header(named[0], "price") == Naming.KNOWN else named
    relations, quantity = evidence.relations, evidence.roles["quantity"]
    worth = relations.numbers(prices[0]) * (relations.numbers(quantity) if quantity else 1)

    def is_rival(name: str) -> bool:
        ratio = relations.numbers(name)[worth > 0] / worth[worth > 0]
        is_near = len(ratio) >= FEW and ((ratio > 0.3) & (ratio < 1.3)).mean() > MOSTLY
        return bool(is_near) or evidence.header(name, "amount") > Naming.SILENT

    others = [n for n in _money_like(evidence) if not (_is_price(evidence, n) or evidence.is_named(n, LIFETIME_SPEND))]
    return _as_paid(evidence, [*prices, *filter(is_rival, others)])


def _only_figure(evidence: Evidence) -> list[str]:
    """With cents or a currency sign, and nothing else that could be the money. Without a header, any figure."""
    found = _money_like(evidence)
    is_sure = not evidence.table.has_header or any(_has_cents(evidence, name) for name in found)
    rivals = [name for name in _any_money(evidence) if evidence.header(name, "amount") != Naming.OTHER]
    return _as_paid(evidence, rivals if evidence.table.has_header else found or rivals) if is_sure else []


def _any_money(evidence: Evidence) -> list[str]:
    def may_be(name: str) -> bool:
        if evidence.header(name, "amount") == Naming.OTHER:
            return has_word(name, _LAST_RESORTS) and not has_word(name, {"id", "no", "number", "code"})
        return not evidence.sample(name).is_padded and not evidence.sample(name).is_serial

    figures = [name for name in _figures(evidence) if not evidence.sample(name).is_sparse]
    return list(dict.fromkeys([*_money_like(evidence), *filter(may_be, figures)]))[:_MOST_CANDIDATES]


def _money_like(evidence: Evidence) -> list[str]:
    """By a word of its header, or by its cents."""
    figures = [name for name in _figures(evidence) if not evidence.sample(name).is_sparse]
    named = [*evidence.named("amount", Naming.PARTLY, figures), *evidence.named("price", Naming.PARTLY, figures)]
    silent = [name for name in figures if evidence.header(name, "amount") == Naming.SILENT]
    return list(dict.fromkeys([*named, *(name for name in silent if _has_cents(evidence, name))]))


def _has_cents(evidence: Evidence, name: str) -> bool:
    return evidence.sample(name).has_fractions or evidence.sample(name).share_like(r"\p{Sc}") > 0.5


def _figures(evidence: Evidence) -> list[str]:
    """The free columns whose values could be money. "Amount" is also a number of items."""

    def is_figure(name: str) -> bool:
        sample = evidence.sample(name)
        if not sample.is_number or sample.is_plain_date or is_percentage(evidence, name):
            return False
        if evidence.header(name, "amount") == Naming.KNOWN:
            return bool(sample.numbers.any()) or len(evidence.table) <= FEW
        return not sample.is_yes_or_no

    figures = list(filter(is_figure, evidence.free()))
    large = [name for name in figures if not evidence.relations.is_count(name)]
    has_rival = any(max(evidence.header(name, role) for role in ("amount", "price")) > Naming.SILENT for name in large)
    return [name for name in figures if name in large or (not has_rival and evidence.header(name, "amount") > 0)]


def is_percentage(evidence: Evidence, name: str) -> bool:
    return "%" in name or evidence.sample(name).share_like("%") > 0.5


def _is_price(evidence: Evidence, name: str) -> bool:
    is_total = has_word(name, {"total", "extended", "line"}) and not has_word(name, {"unit"})
    return evidence.header(name, "price") > Naming.SILENT and not is_total


def _as_paid(evidence: Evidence, names: list[str]) -> list[str]:
    """Each column's line total in its place, and then that one's total. Rivals that lead to one column are one."""
    found: dict[str, None] = {}
    for name in names:
        found |= dict.fromkeys(_totals(evidence, _line_total(evidence, name)))
        if len(found) > 1:
            break  # It is a question now, and the search for sums is slow.
    return list(found)


def _line_total(evidence: Evidence, name: str) -> str:
    """A line total comes before its unit price, unless a discount has yet to come off it."""
    quantity, others = evidence.roles["quantity"], [each for each in _any_money(evidence) if each != name]
    pairs = [pair for other in others for pair in ((other, name), (name, other))]
    for count in [quantity] if quantity else _counts(evidence):
        for total, price in pairs:
            if count not in (total, price) and evidence.relations.is_product(total, count, price):
                is_gross = evidence.header(total, "amount") < Naming.KNOWN or has_word(total, _BEFORE_DISCOUNT)
                return price if quantity and is_gross and _discounts(evidence) else total
    return name


def _totals(evidence: Evidence, part: str) -> list[str]:
    """The total paid comes before any of its parts."""
    figures = [name for name in evidence.free() if evidence.sample(name).is_number]
    taken_off, totals = [name for name in figures if has_word(name, DISCOUNTS)], _any_money(evidence)
    added = [n for n in figures if n not in taken_off and (n in totals or n == part or has_word(n, ADD_ONS))]
    for total in totals:
        if total != part and part in (parts := evidence.relations.parts_of(total, added, taken_off)):
            rest_is_known = all(has_word(name, ADD_ONS | DISCOUNTS) for name in parts if name != part)
            # Under a header such as "Amount", the part may be what was paid, and the rest a discount.
            is_doubt = evidence.header(total, "amount") < Naming.KNOWN == evidence.header(part, "amount")
            return [total, part] if is_doubt and not rest_is_known else [total]
    return [part]


def _settle_total_or_unit_price(evidence: Evidence) -> None:
    money, named = str(evidence.roles["amount"]), evidence.roles["quantity"]
    counts = [named] if named else _counts(evidence)
    is_total = has_word(money, {"total"}) or evidence.is_named(money, LINE_TOTALS | ORDER_TOTALS)
    if not counts or is_total or "" in (evidence.reading.price, evidence.reading.quantity):
        return
    order = evidence.roles.get("order")
    if order and evidence.sample(money).distinct > 1 and evidence.relations.is_fixed_by(order, money, MOSTLY):
        return
    count, is_price = counts[0], _is_price(evidence, money)
    is_quantity = bool(named) or evidence.header(count, "amount") > Naming.SILENT
    if not (is_quantity or is_price) and evidence.header(money, "amount") >= Naming.UNDERSTOOD:
        return
    grows = evidence.relations.grows_with(money, count, product_columns(evidence))
    if grows is None and not is_quantity:
        grows = True if evidence.relations.growth(money, count)[1] > 0.4 else None
    if grows or (grows is None and not is_price and evidence.header(money, "amount") > Naming.SILENT):
        return
    if not is_quantity or (grows is None and not is_price):
        evidence.doubts.setdefault("amount", [money])
    evidence.roles |= {"amount": None, "price": money, "quantity": count}


def _counts(evidence: Evidence) -> list[str]:
    """Columns that may be a quantity, though no header says so. One headed "Amount" comes first."""

    def may_count(name: str) -> bool:
        sample = evidence.sample(name)
        is_unnamed = evidence.header(name, "amount") > 0 or evidence.header(name, "quantity") == Naming.SILENT
        is_plain = sample.is_number and not sample.is_padded and sample.numbers.max() > 1
        return is_unnamed and bool(is_plain) and evidence.relations.is_count(name)

    counted = [
        name for name in evidence.free() if has_word(name, {"count", "items", "hours"}) and "order" not in words(name)
    ]
    return list(filter(may_count, dict.fromkeys([*evidence.named("amount", Naming.SILENT), *counted])))


def _settle_price_and_quantity(evidence: Evidence) -> None:
    roles = evidence.roles
    if roles["price"] and not roles["quantity"]:
        roles |= {"amount": roles["price"], "price": None}
    # Beside an amount, a quantity only gives the sign.
    is_guessed = roles["quantity"] and "quantity" not in evidence.given
    if is_guessed and not roles["price"] and not evidence.table.numbers(str(roles["quantity"])).negative.any():
        evidence.take("quantity", None)


def _discounts(evidence: Evidence) -> list[str]:
    """Money comes before a rate."""
    found = [name for name in evidence.named("discount", Naming.PARTLY) if evidence.sample(name).numbers.any()]
    return sorted(found, key=lambda name: has_word(name, RATE_WORDS))


def _settle_discount(evidence: Evidence) -> None:
    if evidence.roles["price"]:
        evidence.settle("discount", _discount_not_yet_taken_off)
    else:
        evidence.take("discount", None)


def _discount_not_yet_taken_off(evidence: Evidence) -> list[str]:
    """A price is net if it says so, or is below another figure on just the rows with a discount."""
    price, found, numbers = str(evidence.roles["price"]), _discounts(evidence), evidence.relations.numbers

    def is_list_price(name: str) -> bool:
        is_lower, has_discount = numbers(price) < numbers(name), np.nan_to_num(numbers(found[0])) != 0
        return bool(np.where(has_discount, is_lower, numbers(price) == numbers(name)).mean() > 0.98)

    is_net = has_word(price, _AFTER_DISCOUNT) or (
        found and any(map(is_list_price, evidence.named("price", Naming.PARTLY)))
    )
    return [] if is_net else found


def settle_currency(evidence: Evidence) -> None:
    evidence.settle("currency", _currency_of_the_money, or_ask=lambda _: [])


def _currency_of_the_money(evidence: Evidence) -> list[str]:
    """ "Converted Amount" goes with "Converted Currency", and "Amount USD" with none."""
    if not (money := evidence.roles.get("amount") or evidence.roles.get("price")):
        return []
    # A unit in the header of the only amount may be a leftover.
    marks = conversion_marks(money) if _twin(evidence, money) or has_word(money, {"converted", "base"}) else set()
    free = evidence.free()
    found = [name for name in _currency_columns(evidence) if name in free and conversion_marks(name) == marks]
    best = [name for name in found if words(name) & words(money)] or evidence.named("currency", among=found)
    return best[:1] or found


def _currency_columns(evidence: Evidence) -> list[str]:
    def find() -> list[str]:
        named = evidence.named("currency", Naming.SILENT, evidence.table.columns)
        few = (name for name in named if len(evidence.table.columns[name].values) <= 250)
        return [name for name in few if is_currency(evidence.sample(name), evidence.header(name, "currency") > 0)]

    return evidence.table.remembered(("currencies", len(evidence.table.columns)), find)


def _settle_refund(evidence: Evidence) -> None:
    amount, refund = evidence.roles["amount"], evidence.settle("refund", _refund_not_yet_taken_off)
    if evidence.saved and evidence.saved.roles.amount == amount:
        evidence.take("refund_of", evidence.saved.roles.refund_of)
    elif refund and amount and conversion_marks(amount) and not conversion_marks(refund):
        evidence.take("refund_of", _twin(evidence, amount))
    evidence.settle("adjusted")


def _refund_not_yet_taken_off(evidence: Evidence) -> list[str]:
    """One in the amount's own currency or, failing that, one that its twin column can convert."""
    amount = evidence.roles["amount"] or ""
    if not (amount or evidence.roles["price"]) or "net" in words(amount):
        return []

    def is_money(name: str) -> bool:
        sample = evidence.sample(name)
        is_flag = sample.is_yes_or_no and "amount" not in words(name) and (not sample.is_number or sample.numbers.any())
        return (sample.empty or sample.is_number) and not is_flag

    found = list(filter(is_money, evidence.named("refund")))
    same = [name for name in found if conversion_marks(name) == conversion_marks(amount)]
    found = same or [name for name in found if not (conversion_marks(name) and amount and _twin(evidence, amount))]
    others = (name for name in evidence.free() if name not in found and evidence.sample(name).is_number)
    is_net = amount and found and any(evidence.relations.is_left_of(name, amount, found[0]) for name in others)
    return [] if is_net else found


def conversion_marks(header: str) -> set[str]:
    return words(header) & CONVERTED_WORDS


def _twin(evidence: Evidence, amount: str) -> str | None:
    """The same amount in another currency."""

    def bare(header: str) -> set[str]:
        return words(header) - CONVERTED_WORDS - {"purchased", "local", "original", "in"} or {header_keys(header)[1]}

    twins = [name for name in evidence.table.columns if name != amount and bare(name) == bare(amount)]
    return next((name for name in twins if evidence.sample(name).is_number), None)
