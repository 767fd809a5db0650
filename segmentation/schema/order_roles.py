"""Who bought, when, and which rows are one order."""

import numpy as np

from segmentation.reading.vocabulary import RANKS, VAGUE_CUSTOMERS, words
from segmentation.schema.evidence import AGAINST, EXACT, LOOSE, MARGIN, SURE, Evidence
from segmentation.schema.relations import FEW, constancy


def settle_date(evidence: Evidence) -> None:
    def points(name: str) -> float:
        header, sample = evidence.header(name, "date"), evidence.sample(name)
        if header == AGAINST or not (sample.is_date if header else sample.is_plain_date):
            return 0
        if header >= EXACT:
            return header
        is_sparse = sample.filled < len(evidence.table) / 4
        return (header or 2) - is_sparse + (MARGIN * 0.99 if _comes_first(evidence, name) else -0.01)

    evidence.settle("date", points)


def _comes_first(evidence: Evidence, name: str) -> bool:
    """An order is shipped and delivered soon after it is placed."""
    rows = evidence.relations.rows
    others = [other for other in evidence.free() if other != name and evidence.sample(other).is_plain_date]
    lags = [evidence.relations.days(other, rows) - evidence.relations.days(name, rows) for other in others]
    lags = [lag[~np.isnan(lag)] for lag in lags]
    return bool(lags) and all(len(lag) and ((lag >= 0) & (lag <= 90)).mean() > 0.95 and lag.any() for lag in lags)


def settle_email(evidence: Evidence) -> None:
    def points(name: str) -> float:
        header = evidence.header(name, "email")
        return (header or 2) if header != AGAINST and evidence.sample(name).is_email else 0

    evidence.settle("email", points)
    evidence.doubts.pop("email", None)


def named_customer(evidence: Evidence, name: str) -> float:
    """The points that a header, or being the email, gives a column."""
    header, sample, email = evidence.header(name, "customer"), evidence.sample(name), evidence.roles.get("email")
    if sample.empty:
        return 0
    if evidence.is_named(name, RANKS["name"]) and not evidence.preset.name:
        # An email tells namesakes apart, provided that nearly everyone has one.
        lacks_email = evidence.table.columns[email].blank & ~evidence.table.columns[name].blank if email else None
        if lacks_email is not None and lacks_email.mean() < 0.01:
            return 0
    if header >= EXACT or (header == LOOSE and could_be_key(evidence, name)):
        return header
    return 0


def settle_customer(evidence: Evidence) -> None:
    """With an ID's header, else by the email, else by the values."""
    email = evidence.roles.pop("email", None)
    free, evidence.roles["email"] = evidence.free(), email
    if not evidence.is_open("customer"):
        del evidence.roles["email"]
        evidence.settle("customer", lambda name: 0)
        evidence.roles["email"] = email
        return
    scores = {name: named_customer(evidence, name) for name in free}
    most = max((evidence.sample(name).distinct for name in free if scores[name] >= EXACT), default=0)
    for name in free:
        # "User ID" may be the cashier, and there are fewer of those than customers.
        if evidence.is_named(name, VAGUE_CUSTOMERS) and evidence.sample(name).distinct < most:
            scores[name] = min(scores[name], SURE)
    if email:
        scores[email] = max(scores.get(email, 0), EXACT)
    if max(scores.values(), default=0) < LOOSE and not evidence.preset.refusal:
        scores = {name: _customer_by_values(evidence, name) for name in free}
    evidence.choose("customer", _without_twins(evidence, scores))


def could_be_key(evidence: Evidence, name: str) -> bool:
    """A quantity or a country is none: one value fills much of such a column."""
    sample, rows = evidence.sample(name), evidence.relations.rows
    if sample.empty or sample.has_fractions or sample.is_plain_date or sample.is_yes_or_no:
        return False
    codes = evidence.relations.codes(name, rows)
    commonest = np.unique(codes[~np.isnan(codes)], return_counts=True)[1].max(initial=0)
    return bool(len(rows) <= 20 or commonest <= (0.2 if len(rows) > 200 else 0.5) * len(rows))


def _customer_by_values(evidence: Evidence, name: str) -> float:
    """A customer comes back on other days. A product does too, but keeps its price; a town holds many customers."""
    table, sample, date = evidence.table, evidence.sample(name), evidence.roles.get("date")
    is_a_name = evidence.is_named(name, RANKS["name"])
    if (evidence.header(name, "customer") == AGAINST and not is_a_name) or not could_be_key(evidence, name):
        return 0
    leads = not table.has_header and name == next(iter(table.columns))
    one_day, groups = evidence.relations.constancy(name, date, as_days=True) if date else (0, int(sample.repeats))
    if groups and one_day > 0.9:
        return 0 if groups >= FEW or not leads else SURE
    if not groups:
        return SURE if leads and len(table) < 30 else 0.2 if is_a_name or leads else 0
    is_crowded = sample.distinct < 50 and sample.filled > 20 * sample.distinct
    points = 1.0 + leads + (0 if is_crowded else 1.2 * (sample.is_label or evidence.is_named(name, ["id"])))
    for other in evidence.free():
        if other != name and evidence.sample(other).distinct > 5:
            points = min(points, _limit_from(evidence, name, other))
    # Of equals, the finer key is offered first.
    return points and points + 0.05 * sample.distinct / sample.filled


def _limit_from(evidence: Evidence, name: str, other: str) -> float:
    """The most points that a key can have, seeing how another column goes with it."""
    relations, sample = evidence.relations, evidence.sample(other)
    if sample.has_fractions:
        fixed, groups = relations.constancy(name, other)
        return 0.5 if groups >= FEW and fixed > 0.8 else EXACT
    if not sample.repeats or not could_be_key(evidence, other):
        return EXACT
    within, groups = relations.constancy(other, name)
    if groups < FEW:
        return EXACT
    date, is_finer = evidence.roles.get("date"), sample.distinct > 1.05 * evidence.sample(name).distinct
    if date and relations.constancy(other, date, as_days=True)[0] > 0.9:
        # An order has one customer. A coarser key may be a delivery round instead.
        return EXACT if within > 0.9 else 0 if is_finer else 0.4
    return 0.5 if is_finer and sample.is_label and within > 0.98 else EXACT


def _without_twins(evidence: Evidence, scores: dict[str, float]) -> dict[str, float]:
    """An ID and its name divide the rows alike, so there is nothing to ask."""
    best = max(scores, key=lambda name: scores[name], default=None)
    if best is None or scores[best] >= EXACT:
        return scores

    def is_twin(name: str) -> bool:
        return all(evidence.relations.constancy(one, other)[0] > 0.98 for one, other in ((name, best), (best, name)))

    return {name: points for name, points in scores.items() if name == best or (points > 0 and not is_twin(name))}


def settle_order(evidence: Evidence) -> None:
    """Each value of an order number has one customer and one day."""
    customer, date, relations = evidence.roles["customer"], evidence.roles["date"], evidence.relations

    def points(name: str) -> float:
        header, sample = evidence.header(name, "order"), evidence.sample(name)
        is_vague = evidence.is_named(name, ("name", "number", "no", "reference", "ref"))
        if sample.empty or (header == AGAINST and not is_vague):
            return 0
        if header >= EXACT:
            return 0 if _counts_orders(evidence, name) else header
        if not (customer and date and could_be_key(evidence, name)) or sample.filled < 0.8 * len(evidence.table):
            return 0
        one_day, groups = relations.constancy(name, date, as_days=True)
        if not groups:
            return LOOSE if header == LOOSE and sample.is_label else 0
        if one_day < 0.9 or relations.constancy(name, customer)[0] < 0.9 or groups < min(FEW, len(evidence.table) / 10):
            return 0
        # Of two such keys, the one that joins more lines is the order. The other is a shipment or a line.
        return EXACT + (1 - sample.distinct / sample.filled) / 2

    evidence.settle("order", points)
    evidence.doubts.pop("order", None)


def _counts_orders(evidence: Evidence, name: str) -> bool:
    """ "order_number" can be how many orders a customer has placed."""
    relations, customer, date = evidence.relations, evidence.roles["customer"], evidence.roles["date"]
    sample = evidence.sample(name)
    if not customer or not sample.is_number or sample.is_label or not sample.repeats:
        return False
    if not evidence.sample(customer).repeats:
        return relations.constancy(name, customer)[0] < 0.5
    if not date:
        return False
    rows, customers = relations.groups(customer)
    orders = customers * (len(rows) + 1.0) + np.nan_to_num(relations.codes(name, rows), nan=len(rows))
    one_day, groups = constancy(orders, relations.days(date, rows))
    return groups >= FEW and one_day < 0.5


def settle_lone_order(evidence: Evidence) -> None:
    """Where every row is an order, its number changes no figure, but must not pass for a detail of the customer."""
    if evidence.roles["order"] or not evidence.is_open("order") or several_products_a_day(evidence) is not False:
        return
    for name in evidence.free():
        sample = evidence.sample(name)
        may_be = evidence.header(name, "order") != AGAINST or evidence.is_named(name, ("name", "number", "no"))
        if (
            may_be
            and sample.is_label
            and sample.is_unique
            and not sample.is_row_number
            and sample.share_like(r"^\S*\d\S*$") == 1
        ):
            evidence.take("order", name, SURE)
            return


def product_columns(evidence: Evidence) -> list[str]:
    """The user's, else those named as such, the finest first, or else any free key that repeats."""
    if "product" in evidence.given:
        return [evidence.given["product"]]
    keys = [
        name
        for name in evidence.free()
        if evidence.sample(name).distinct > 1 and not evidence.sample(name).has_fractions
    ]
    named = [
        name for name in keys if evidence.header(name, "product") == LOOSE and not evidence.relations.is_count(name)
    ]
    unnamed = [
        name
        for name in keys
        if not named
        and evidence.header(name, "customer") == 0
        and evidence.sample(name).repeats
        and evidence.sample(name).is_label
    ]
    return sorted(named or unnamed, key=lambda name: -evidence.sample(name).distinct)[:3]


def several_products_a_day(evidence: Evidence) -> bool | None:
    """Whether rows without an order number are plainly product lines. None if they may be."""
    customer, date, relations = evidence.roles["customer"], evidence.roles["date"], evidence.relations
    if not (customer and date):
        return False
    rows, customers = relations.groups(customer)
    days = np.nan_to_num(relations.days(date, rows))
    visits = customers * 1e6 + days
    if len(np.unique(visits)) > 0.9 * len(visits):
        return False
    verdict: bool | None = False
    for name in product_columns(evidence):
        one_product, several = constancy(visits, relations.codes(name, rows))
        share = (1 - one_product) * several / len(np.unique(visits))
        if share < 0.15:
            continue
        moments = relations.moments(date, rows)
        at_one_moment = (moments % 86_400).any() and constancy(visits, moments)[0] > 0.8
        is_product = "product" in evidence.given or evidence.header(name, "product") == LOOSE
        if is_product or at_one_moment or _has_a_price(evidence, name):
            return True
        if evidence.sample(name).distinct >= FEW and several >= FEW and not words(name) & {"time", "hour"}:
            verdict = None
    return verdict


def _has_a_price(evidence: Evidence, name: str) -> bool:
    money = evidence.roles.get("price") or evidence.roles.get("amount")
    fixed, groups = evidence.relations.constancy(name, money) if money else (0, 0)
    return groups >= FEW and fixed > 0.8
