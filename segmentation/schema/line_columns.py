"""What an order's lines say of the goods: the product, its category and its price, and the other kinds of line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from segmentation.reading.numbers import parse_numbers
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import ID_WORDS, LINE_TOTALS, RANKS, header_keys, key, words
from segmentation.schema.evidence import Evidence
from segmentation.schema.header_words import ADD_ONS, DISCOUNTS, Naming, has_word, naming_by_words
from segmentation.schema.kinds import is_code
from segmentation.schema.money_roles import named_quantity
from segmentation.schema.plan import Plan
from segmentation.schema.relations import FEW, Relations, constancy
from segmentation.schema.sample import sample_of
from segmentation.types import Floats

Subject = Literal["product", "category", "discount", "other"]
GOODS = ("product", "category")
_CATEGORY_WORDS = set(
    "category categorie categoria kategorie subcategory department aisle brand collection warengruppe genre "
    "类别 品类".split()
)
_PRODUCT_CODE_WORDS = {"sku", "stockcode", "upc", "ean", "asin", "isbn"}
_CODE_WORDS = ID_WORDS | _PRODUCT_CODE_WORDS | {"code"}
_ATTRIBUTE_WORDS = set("color colour size variant option vendor supplier weight condition".split())
# These tell what became of an order, and nothing of its customer.
_CLERICAL_WORDS = set(
    "status fulfillment fulfilled taxable requires currency note notes comment captured tax taxes unnamed risk "
    "street address phone zip postal postcode employee".split()
)
_BARE_NAMES = [{word} for word in "name title label bezeichnung titel nom nombre nome naam 名称".split()]
_MOST_COLUMNS = 16
# Postage, tax and discounts part an order's total from the sum of its lines, but seldom by more than this factor.
_NEAR_THE_TOTAL = 1.5


def settle_goods(evidence: Evidence) -> None:
    """The product is the finest column of names or, without one, of codes. The category is the broadest."""
    table = evidence.table
    # A customer list's “first product” is not what the line sold.
    people = set(filter(None, (evidence.roles["customer"], evidence.roles["email"])))
    of_lines = [name for name in evidence.free() if table.joined.get(name) not in people]

    def candidates(subject: Subject) -> list[str]:
        return [name for name in of_lines if _subject_in(table, name) == subject == subject_of(table, name)]

    def as_product(name: str) -> tuple[bool, bool, int]:
        return not has_word(name, _ATTRIBUTE_WORDS), not words(name) & _CODE_WORDS, sample_of(table, name).distinct

    def as_category(name: str) -> tuple[bool, bool, int]:
        return "category" in key(name), not words(name) & _CODE_WORDS, -sample_of(table, name).distinct

    ranks: dict[Subject, Callable[[str], tuple[bool, bool, int]]] = {"product": as_product, "category": as_category}
    for role, rank in ranks.items():
        evidence.settle_on(role, max(candidates(role), key=rank, default=None))


def settle_line_price(evidence: Evidence) -> None:
    """Where the amount is the order's total: the column that, times any quantity, adds up to about that total."""
    roles, reading = evidence.roles, evidence.reading
    price = total = None
    if roles["amount"] and (orders := _orders_with_one_total(evidence)) is not None:
        evidence.take("quantity", roles["quantity"] or _units(evidence))
        price, total = _line_value(evidence, orders, roles["quantity"])
    if reading.line_price or reading.line_total:
        evidence.take("line_price", evidence.given.get("line_price"))
        evidence.take("line_total", evidence.given.get("line_total"))
        return
    if evidence.saved and {evidence.saved.roles.line_price, evidence.saved.roles.line_total} & set(evidence.free()):
        price = total = None
    evidence.settle_on("line_price", price)
    evidence.settle_on("line_total", total)


def _units(evidence: Evidence) -> str | None:
    """A quantity that had no use beside the amount. One with a minus would have had."""
    counts = (name for name in named_quantity(evidence) if not evidence.table.numbers(name).negative.any())
    return None if evidence.reading.quantity == "" else next(counts, None)


def _figures(evidence: Evidence, name: str, rows: np.ndarray) -> Floats:
    return parse_numbers(evidence.table.columns[name].take(rows)).rows()


def _orders_with_one_total(evidence: Evidence) -> pd.DataFrame | None:
    """Some orders of several lines, by row, each with its `total`. None if the lines have amounts of their own."""
    roles, relations = evidence.roles, evidence.relations
    if not (key_column := roles["order"] or (roles["date"] and roles["customer"])):
        return None
    rows, groups = relations.groups(key_column)
    order = groups if roles["order"] else groups * 1e6 + np.nan_to_num(relations.days(str(roles["date"]), rows))
    lines = pd.DataFrame({"order": order, "amount": _figures(evidence, str(roles["amount"]), rows)}, rows)
    lines = lines[lines.order.duplicated(keep=False) & ~(lines.amount < 0)]
    amounts = lines.amount.where(lines.amount != 0).groupby(lines.order)
    has_one_total = (amounts.transform("min") == amounts.transform("max")) & (amounts.transform("max") > 0)
    if not (evidence.reading.amount_per == "order" or has_one_total.mean() >= 0.5):
        return None
    return lines.assign(total=amounts.transform("max"))[has_one_total]


def _line_value(evidence: Evidence, orders: pd.DataFrame, quantity: str | None) -> tuple[str | None, str | None]:
    """The unit price, or else the line total."""
    rows = orders.index.to_numpy()
    units = np.nan_to_num(np.abs(_figures(evidence, quantity, rows)), nan=1) if quantity else np.ones(len(rows))

    def naming(name: str, is_total: bool) -> Naming:
        if evidence.is_named(name, LINE_TOTALS):
            return Naming.KNOWN if is_total else Naming.SILENT
        price = Naming.KNOWN if key(name) == "itemcost" else evidence.header(name, "price")
        return Naming.SILENT if is_total else max(price, Naming.SILENT)

    def misfit(values: Floats) -> float:
        """The typical factor between an order's total and the sum of its lines, in logs."""
        sums = pd.Series(np.nan_to_num(values), rows).groupby(orders.order).transform("sum")
        return float(np.median(np.abs(np.log(np.maximum(sums / orders.total, 1e-9)))))

    found = []
    for name in evidence.free() if len(rows) else ():
        if not evidence.sample(name).is_number or has_word(name, ADD_ONS | DISCOUNTS):
            continue
        values = _figures(evidence, name, rows)
        is_the_orders = constancy(orders.order.to_numpy(), values)[0] > 0.9
        for is_total in (False, True):
            named, miss = naming(name, is_total), misfit(values * (1 if is_total else units))
            may_be_money = evidence.header(name, "price") != Naming.OTHER or evidence.header(name, "amount") > 0
            adds_up = miss < np.log(_NEAR_THE_TOTAL)
            if named or (adds_up and may_be_money and not is_the_orders and len(rows) >= FEW):
                found.append((not adds_up, name in evidence.table.joined, round(miss, 2), -named, is_total, name))
    if not found:
        return None, None
    *_, is_total, name = min(found)
    return (None, name) if is_total else (name, None)


def line_columns(table: Table, plan: Plan) -> dict[str, Subject]:
    """The columns that sort the lines into kinds: the plan's product and category, and any other with few values."""
    roles = plan.roles
    goods: dict[str, Subject] = {name: role for role in GOODS if (name := getattr(roles, role))}  # type: ignore[misc]
    taken = {*roles.used, *plan.columns, *roles.consents} - {roles.discount}
    found = {name: subject for name in table.columns if name not in taken and (subject := subject_of(table, name))}
    relations, names = Relations(table), [*goods, *(name for name in found if found[name] == "category")]

    def is_code_of_goods(name: str) -> bool:
        if not words(name) & _CODE_WORDS:
            return False
        codes = relations.codes(name, relations.rows)
        others = (relations.codes(other, relations.rows) for other in names if other != name)
        is_twin = (min(constancy(each, codes)[0], constancy(codes, each)[0]) > 0.8 for each in others)
        return found[name] == "product" or any(is_twin)

    further: dict[str, Subject] = {
        name: "other" if subject == "product" or (subject == "category" and not roles.category) else subject
        for name, subject in found.items()
        if not is_code_of_goods(name)
    }
    columns = {name: subject for name in table.columns if (subject := (goods | further).get(name))}
    return dict(sorted(columns.items(), key=lambda pair: pair[1] == "other")[:_MOST_COLUMNS])


@dataclass(frozen=True)
class PriceTag:
    """The columns that say what an item itself cost, whether or not the amount is made from them."""

    price: str | None
    quantity: str | None
    total: str | None


def price_tag(table: Table, plan: Plan) -> PriceTag:
    def known_as(role: str) -> str | None:
        named = (name for name in table.columns if RANKS[role].keys() & set(header_keys(name)))
        return next((name for name in named if name not in plan.roles.used and sample_of(table, name).is_number), None)

    roles = plan.roles
    price = roles.line_price or roles.price or known_as("price")
    return PriceTag(price, roles.quantity or known_as("quantity"), roles.line_total)


def holds_product_codes(name: str) -> bool:
    return bool(words(name) & _PRODUCT_CODE_WORDS or (words(name) & _CODE_WORDS and _named_subject(name) == "product"))


def is_of_goods(table: Table, name: str) -> bool:
    """Whether the column came from a product list."""
    return name in table.joined and _named_subject(table.joined[name]) != "other"


def _subject_in(table: Table, name: str) -> Subject:
    """In a product list, a bare “Name” is the product's. A second one has a number after it."""
    is_name = {word for word in words(name) if not word.isdigit()} in _BARE_NAMES
    return _named_subject(table.joined[name] if is_name and is_of_goods(table, name) else name)


def _named_subject(name: str) -> Subject:
    is_product = naming_by_words(name, "product") > Naming.SILENT or key(name) == "lineitemname"
    if has_word(name, _CATEGORY_WORDS) or (is_product and has_word(name, {"type", "group", "line", "family"})):
        return "category"
    return "product" if is_product else "other"


def subject_of(table: Table, name: str) -> Subject | None:
    """None for a column that does not sort the lines into kinds."""
    sample, subject = sample_of(table, name), _subject_in(table, name)
    if sample.empty or sample.is_plain_date or words(name) & _CLERICAL_WORDS:
        return None
    if has_word(name, DISCOUNTS) and sample.is_number and not has_word(name, {"code", "id", "price", "after"}):
        return "discount" if sample.numbers.any() else None
    if sample.is_number and not sample.is_yes_or_no:
        is_coded = subject == "category" or (subject == "product" and (words(name) & _CODE_WORDS or sample.is_label))
        if sample.has_fractions or not (is_coded or is_code(name, sample.numbers)):
            return None
    kinds = sample.distinct + (sample.filled < len(table))
    if kinds < 2 or sample.distinct > max(12, sample.filled / 2) or sample.is_email:
        return None
    if subject != "other" and not sample.is_yes_or_no:
        return subject
    return None if words(name) & {*ID_WORDS, "name"} and sample.distinct > 200 else "other"
