"""Weighs a table as an order log and as a customer table, and asks about whatever stays close."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from segmentation.errors import Choice, Question, SegmentationError
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import GENERAL_DATES, LIFETIME_SPEND, RANKS
from segmentation.recipe import ROLES, Kind, Reading
from segmentation.schema import order_roles
from segmentation.schema.consent import consent_columns
from segmentation.schema.customer_roles import lifetime_columns, settle_customer_table
from segmentation.schema.evidence import EXACT, LOOSE, MARGIN, SURE, Evidence
from segmentation.schema.header_words import has_word
from segmentation.schema.line_columns import settle_goods, settle_line_price
from segmentation.schema.money_roles import settle_money
from segmentation.schema.plan import Plan
from segmentation.schema.profit import settle_profit
from segmentation.schema.roles import Roles
from segmentation.schema.status_roles import flag_columns, settle_statuses
from segmentation.wording import listing, quoted


@dataclass(frozen=True)
class Guess:
    """The best reading, which is filled in even where it must be asked about."""

    roles: Roles
    question: SegmentationError | None = None
    # Another column that might have been the amount.
    runner_up: str | None = None
    # Without an order number, whether a customer's day is one order. None is a doubt.
    day_is_order: bool | None = False
    # What to call the columns of a lifetime-value table.
    labels: dict[str, str] = field(default_factory=dict)


class UnsureColumns(Question):
    """Its first choice holds the best candidates."""


def guess_roles(table: Table, reading: Reading, saved: Plan | None = None) -> Guess:
    """A joined list adds contact details, goods and costs, and other roles only where the main file falls short."""
    if table.joined:
        describing = dict.fromkeys(name for name, role in ROLES.items() if role.describes)
        with suppress(SegmentationError):  # An option names a joined column.
            guess = _guess(Evidence(table.own, reading.model_copy(update=describing), saved))
            if guess.roles.kind == "orders" and guess.roles.money and not guess.question:
                return replace(guess, roles=_with_joined(Evidence(table, reading, saved), guess.roles))
    return _guess(Evidence(table, reading, saved))


def _with_joined(evidence: Evidence, roles: Roles) -> Roles:
    evidence.roles = dict.fromkeys(roles.labels) | roles.essential.columns()
    if not roles.email:
        order_roles.settle_email(evidence)
    if not roles.has_profit:
        settle_profit(evidence, ("cost",))
    settle_line_price(evidence)
    settle_goods(evidence)
    return roles.model_copy(update={**evidence.roles, "consents": consent_columns(evidence)})


def _guess(evidence: Evidence) -> Guess:
    reading = evidence.reading
    kind = reading.kind or (evidence.saved.roles.kind if evidence.saved else evidence.preset.kind)
    if not kind and (reading.order or reading.quantity or reading.price):
        kind = "orders"
    if kind == "customers":
        return _as_customers(evidence)
    runner_up = _settle_orders(evidence)
    lead = MARGIN if kind else _lead_of_orders(evidence)
    if lead <= -MARGIN:
        return _as_customers(evidence.afresh())
    more_statuses = settle_statuses(evidence)
    order_roles.settle_lone_order(evidence)
    settle_profit(evidence)
    flags, consents = flag_columns(evidence), consent_columns(evidence)
    day_is_order = False if evidence.roles["order"] else order_roles.several_products_a_day(evidence)
    settle_line_price(evidence)
    settle_goods(evidence)
    roles = Roles(kind="orders", more_statuses=more_statuses, flags=flags, consents=consents, **evidence.roles)
    return Guess(roles, _question(evidence, roles, is_log=lead >= MARGIN), runner_up, day_is_order)


def _as_customers(evidence: Evidence) -> Guess:
    settle_customer_table(evidence)
    settle_profit(evidence, ("profit",))
    return Guess(
        Roles(kind="customers", consents=consent_columns(evidence), **evidence.roles), labels=lifetime_columns(evidence)
    )


def _settle_orders(evidence: Evidence) -> str | None:
    order_roles.settle_date(evidence)
    order_roles.settle_email(evidence)
    order_roles.settle_customer(evidence)
    order_roles.settle_order(evidence)
    if evidence.roles["date"] or evidence.roles["order"] or evidence.reading.kind or _customer_repeats(evidence):
        return settle_money(evidence)
    evidence.settle("amount", lambda name: evidence.header(name, "amount") if evidence.sample(name).is_number else 0)
    return None


def _customer_repeats(evidence: Evidence) -> bool:
    customer = evidence.roles["customer"]
    return customer is not None and evidence.sample(customer).repeats


def _lead_of_orders(evidence: Evidence) -> float:
    """The points for an order log, less those for a customer table."""
    roles, table = evidence.roles, evidence.table
    customer, date, money = roles["customer"], roles["date"], roles["amount"] or roles.get("price")
    is_named, repeats = evidence.points["customer"] >= LOOSE, _customer_repeats(evidence)
    has_money = bool(money) and not evidence.is_named(money, LIFETIME_SPEND) and "amount" not in evidence.doubts
    names_orders = "date" in evidence.given or (
        evidence.is_named(date, RANKS["date"]) and not evidence.is_named(date, GENERAL_DATES)
    )
    summaries = [
        role
        for role in ("recency", "last_purchase", "frequency")
        if any(evidence.is_named(name, RANKS[role]) for name in table.columns)
    ]
    figures = [
        name for name in evidence.free() if evidence.sample(name).is_number and not evidence.sample(name).is_label
    ]
    is_sign_up = bool(date) and has_word(str(date), {"created", "creation"}) and (len(table) > 30 or bool(figures))
    unreadable_date = not date and any(
        evidence.is_named(name, RANKS["date"].keys() - {"day", "time", "data"}) for name in table.columns
    )
    by_values = bool(customer) and not is_named and evidence.points["customer"] >= SURE
    for_orders = [
        # A date beside a key that repeats.
        (5, date and repeats and is_named),
        (3, date and repeats and by_values),
        (1.5, date and repeats and not is_named and not by_values),
        (2.5, names_orders and (has_money or repeats)),
        (2.5, date and has_money and not names_orders and not is_sign_up and evidence.points["date"] >= EXACT),
        (3.5, evidence.points["order"] >= EXACT and (date or has_money)),
        (2.5, date and not table.has_header),
        (3.5, not date and has_money and is_named and (repeats or unreadable_date)),
        (2, not date and repeats and by_values and not summaries and not _has_unique_key(evidence)),
    ]
    for_customers = [
        (4.5 if not repeats else 6 if not (roles["order"] or names_orders) else 0, summaries),
        (2.5, not date),
        (1.5, date and not repeats),
        (1.5, date and repeats and not is_named and _has_unique_customer(evidence)),
        # Figures that an order log would have no use for.
        (min(2.5, 1.25 * len(figures)), date and not is_named and table.has_header and not roles["order"]),
    ]
    lead = sum(points for points, holds in for_orders if holds)
    lead -= sum(points for points, holds in for_customers if holds)
    may_be_log = date and not is_named and not summaries and not _has_unique_customer(evidence)
    return max(lead, 0) if may_be_log and _has_returning_key(evidence) else lead


def _has_returning_key(evidence: Evidence) -> bool:
    """Under a header that says nothing, and with too many values for a town or a channel."""
    samples = (evidence.sample(name) for name in evidence.table.columns if evidence.header(name, "customer") == 0)
    return any(each.is_label and each.repeats and each.distinct > max(30, len(evidence.table) / 20) for each in samples)


def _has_unique_key(evidence: Evidence) -> bool:
    samples = map(evidence.sample, evidence.table.columns)
    return any(sample.is_label and sample.is_unique for sample in samples)


def _has_unique_customer(evidence: Evidence) -> bool:
    return any(
        evidence.is_named(name, {"id", *RANKS["name"]}) and evidence.sample(name).is_unique for name in evidence.free()
    )


def _question(evidence: Evidence, roles: Roles, is_log: bool) -> SegmentationError | None:
    """One question for every role that is missing or in doubt."""
    if not roles.customer and evidence.preset.refusal:
        return SegmentationError(evidence.preset.refusal, "Export a report with a customer ID or email.")
    words = {"customer": "the customer", "date": "the order's date", "amount": "the amount", "currency": "the currency"}
    missing = [role for role in ("customer", "date") if not getattr(roles, role)]
    doubts = {role: names for role, names in evidence.doubts.items() if role in words}
    if is_log and not missing and not doubts:
        return None
    problems = ["These look like orders." if is_log else "Each row could be an order, or a customer."]
    if missing:
        problems.append(f"No column could be read as {listing((words[role] for role in missing), 'or')}.")
    for role, names in doubts.items():
        if role == "amount" and roles.price:
            product = f"{quoted(roles.quantity)} × {quoted(roles.price)}"
            problems.append(f"The amount could be {product}, or {listing(map(quoted, names), 'or')} alone.")
        else:
            problems.append(f"{words[role].capitalize()} could be {listing(map(quoted, names), 'or')}.")
    kinds: dict[str, Kind] = {} if is_log else {"kind": "orders"}
    choices = [] if missing else _answers(roles, doubts, kinds)
    if not is_log or "date" in missing:
        choices.append(Choice("Each row is a customer", {"kind": "customers"}))
    advice = f"Say which column is which. The columns are {listing(map(quoted, evidence.table.columns), most=20)}."
    return UnsureColumns(" ".join(problems), advice, *choices, options=(*missing, *doubts))


def _answers(roles: Roles, doubts: dict[str, list[str]], kinds: dict[str, Kind]) -> list[Choice]:
    """The best candidates, and then the same with each other way of reading the money."""
    keys = {
        role: getattr(roles, role)
        for role in ("customer", "date", "currency")
        if role in doubts or (kinds and getattr(roles, role))
    }
    ways: list[tuple[str, dict[str, str | None]]] = []
    if roles.price:
        ways.append(
            (f"{quoted(roles.quantity)} × {quoted(roles.price)}", {"quantity": roles.quantity, "price": roles.price})
        )
    amounts = doubts.get("amount", [roles.amount] if roles.amount else [])
    ways += [(quoted(name), {"amount": name}) for name in amounts]
    if "amount" in doubts or not ways:
        ways.append(("none", {"amount": "", "price": ""}))
    who = f"Orders of {quoted(roles.customer)} on {quoted(roles.date)}" if keys else ""
    return [
        Choice(f"{who}; amount: {way}" if who else f"Amount: {way}", {**kinds, **keys, **money}) for way, money in ways
    ]
