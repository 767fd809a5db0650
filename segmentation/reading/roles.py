"""What the columns mean: the user's word first, then a saved model's, the shop's preset, the headers, the content."""

from collections.abc import Callable
from typing import Literal

from segmentation.errors import SegmentationError
from segmentation.reading import vocabulary
from segmentation.reading.glance import Glance
from segmentation.reading.presets import preset_for
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import RANKS, header_keys, key, words
from segmentation.recipe import Reading
from segmentation.types import Record
from segmentation.wording import listing, quoted


class Roles(Record):
    """In a customer table, `date` is the last purchase and `amount` the total spend."""

    kind: Literal["orders", "customers"]
    customer: str | None = None
    email: str | None = None
    order: str | None = None
    date: str | None = None
    amount: str | None = None
    quantity: str | None = None
    price: str | None = None
    status: str | None = None
    cancelled: str | None = None
    refund: str | None = None
    currency: str | None = None
    recency: str | None = None
    frequency: str | None = None

    def columns(self) -> dict[str, str]:
        return {role: column for role, column in self if column and role != "kind"}


class _Finder:
    def __init__(self, table: Table, reading: Reading, saved: Roles | None) -> None:
        self.table, self.reading, self.saved = table, reading, saved
        self.preset = preset_for(table.columns)
        self.glances = {name: Glance(column) for name, column in table.columns.items()}
        self.keys = {name: header_keys(name) for name in table.columns}
        if not {"r", "f", "m"} <= {bare for _, bare in self.keys.values()}:
            # A lone letter means recency or money only beside the other two.
            self.keys = {name: ("", "") if keys[1] in ("r", "f", "m") else keys for name, keys in self.keys.items()}
        self.chosen = {
            role: find_column(table, name)
            for role, name in reading
            if role in Roles.model_fields and role != "kind" and name
        }

    def pick(self, role: str, taken: dict[str, str | None], vocabulary_role: str = "") -> str | None:
        if getattr(self.reading, role, None) is not None:
            return self.chosen.get(role)
        free = [name for name in self.glances if name not in taken.values() and name not in self.chosen.values()]
        if role == "email":
            free = list(self.glances)
        if self.saved and (saved := getattr(self.saved, role)) in free:
            return saved
        if self.saved and not getattr(self.saved, role) and set(self.saved.columns().values()) <= self.glances.keys():
            return None
        if role in self.preset.roles:
            named = [name for header in self.preset.roles[role] for name in free if key(name) == key(header)]
            if named or not self.preset.roles[role]:
                return next(iter(named), None)
        return next((name for name in self._ranked(vocabulary_role or role, free) if self._fits(role, name)), None)

    def _ranked(self, role: str, free: list[str]) -> list[str]:
        ranks = {name: min(RANKS[role].get(k, 10_000) for k in self.keys[name]) for name in free}
        exact = sorted((name for name in free if ranks[name] < 10_000), key=ranks.__getitem__)
        wanted, unwanted = (set(part.split()) for part in vocabulary.LOOSE_NAMES.get(role, ("", "")))
        return exact + [name for name in free if words(name) & wanted and not words(name) & unwanted]

    def _fits(self, role: str, name: str) -> bool:
        glance = self.glances[name]
        if role == "date":
            return glance.is_date
        if role == "email":
            return glance.is_email
        if role == "status":
            return self.keys[name][1] not in ("state", "estado", "type", "transactiontype") or glance.has_statuses
        if role == "recency" and words(name) & {"months", "month", "weeks", "years", "score"}:
            return False
        if role == "refund":
            # A column of only 0 and 1 is a flag, not an amount.
            return glance.is_number and (set(glance.numbers) - {0} != {1} or "amount" in words(name))
        return glance.is_number if role in ("amount", "quantity", "price", "recency", "frequency") else not glance.empty

    def by_content(self, taken: dict[str, str | None], test: Callable[[Glance], bool]) -> list[str]:
        return [name for name, glance in self.glances.items() if name not in taken.values() and test(glance)]


def guess_roles(table: Table, reading: Reading, saved: Roles | None = None) -> Roles:
    finder = _Finder(table, reading, saved)
    as_orders = _order_roles(finder)
    same_columns = saved and saved.columns() and set(saved.columns().values()) <= table.columns.keys()
    kind = reading.kind or (saved.kind if saved and same_columns else finder.preset.kind or _kind(finder, as_orders))
    if kind == "orders":
        return Roles(kind="orders", **as_orders)
    return Roles(kind="customers", **_customer_roles(finder))


def find_column(table: Table, wanted: str) -> str:
    matches = [name for name in table.columns if name == wanted] or [n for n in table.columns if key(n) == key(wanted)]
    if not matches:
        columns = listing(map(quoted, table.columns), "or", most=30)
        raise SegmentationError(f"The file has no column {quoted(wanted)}.", f"Choose {columns}.")
    return matches[0]


def _order_roles(finder: _Finder) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for role in (
        "customer",
        "order",
        "date",
        "amount",
        "quantity",
        "price",
        "status",
        "cancelled",
        "refund",
        "currency",
    ):
        found[role] = finder.pick(role, found)
    found["email"] = finder.pick("email", found)
    if finder.reading.quantity and finder.reading.price and not finder.reading.amount:
        found["amount"] = None
    if found["amount"] and found["quantity"] and found["price"] and not finder.reading.amount:
        # A loosely named total is less sure than quantity × price.
        found["amount"] = found["amount"] if set(finder.keys[found["amount"]]) & RANKS["amount"].keys() else None
    if found["email"] and finder.reading.customer is None and _is_only_a_name(finder, found["customer"]):
        found["customer"] = found["email"]
    _fill_from_content(finder, found)
    if found["price"] and not found["amount"] and not found["quantity"]:
        found["amount"] = found["price"]
    if found["amount"]:
        found["quantity"] = found["price"] = None
        if "net" in words(found["amount"]) and not finder.reading.refund:
            found["refund"] = None
        if words(found["amount"]) & {"base", "converted"} and not words(found["currency"] or "") & {
            "base",
            "converted",
        }:
            found["currency"] = finder.chosen.get("currency")
    return found


def _is_only_a_name(finder: _Finder, customer: str | None) -> bool:
    return customer is None or (finder.keys[customer][1] in RANKS["name"] and not finder.preset.name)


def _fill_from_content(finder: _Finder, found: dict[str, str | None]) -> None:
    """Only where a single column qualifies. With several, the user is asked."""
    reading, headerless = finder.reading, not finder.table.has_header
    if not found["date"] and reading.date is None:
        unwanted = set(vocabulary.LOOSE_NAMES["date"][1].split())
        dates = [name for name in finder.by_content(found, lambda g: g.is_plain_date) if not words(name) & unwanted]
        found["date"] = dates[0] if len(dates) == 1 else None
    if not found["customer"] and reading.customer is None and not finder.preset.name:
        named = [name for name in finder.by_content(found, lambda g: not g.empty) if key(name) in RANKS["name"]]
        plain_ids = [name for name in finder.by_content(found, lambda g: g.repeats) if key(name) == "id"]
        found["customer"] = next(iter(finder.by_content(found, lambda g: g.is_email) + plain_ids + named), None)
    if not found["date"]:
        return
    if not found["amount"] and not found["price"] and reading.amount is None:
        amounts = finder.by_content(found, lambda g: g.has_fractions)
        numbers = finder.by_content(found, lambda g: g.is_number)
        last_of_three = numbers[-1:] if headerless and len(finder.glances) <= 4 else []
        candidates = [
            name
            for name in amounts or last_of_three
            if not words(name) & set(vocabulary.LOOSE_NAMES["amount"][1].split())
        ]
        found["amount"] = candidates[0] if len(candidates) == 1 else None
    if headerless:
        # Of two ID columns, the one with more values numbers the orders.
        ids = finder.by_content(found, lambda g: g.could_identify)
        if not found["customer"] and len(ids) in (1, 2):
            ids.sort(key=lambda name: (finder.glances[name].distinct, finder.glances[name].is_number))
            found["customer"] = ids.pop(0)
        if len(ids) == 1 and found["customer"] and reading.order is None:
            more = finder.glances[ids[0]].distinct >= finder.glances[found["customer"]].distinct
            found["order"] = ids[0] if more else None


def _customer_roles(finder: _Finder) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for role, names in (
        ("customer", ""),
        ("recency", ""),
        ("date", "last_purchase"),
        ("frequency", ""),
        ("amount", "monetary"),
    ):
        found[role] = finder.pick(role, found, names)
    found["email"], found["currency"] = finder.pick("email", found), finder.pick("currency", found)
    if not found["customer"] and finder.reading.customer is None:
        ids = [name for name in finder.by_content(found, lambda g: not g.repeats) if key(name) in ("id", "uid", "uuid")]
        first = next(iter(finder.glances))
        glance = finder.glances[first]
        labels = not glance.is_number and not glance.is_date and glance.distinct == len(finder.table)
        leading = (
            [first] if first not in found.values() and not glance.repeats and (labels or "id" in words(first)) else []
        )
        found["customer"] = next(iter(ids + [found["email"]] * bool(found["email"]) + leading), None)
    if found["recency"] and not finder.reading.date:
        found["date"] = None
    return found


def _kind(finder: _Finder, found: dict[str, str | None]) -> str:
    customer = found["customer"]
    repeats = customer is not None and finder.glances[customer].repeats
    has_money = bool(found["amount"] or found["price"])
    if finder.reading.order or finder.reading.quantity or finder.reading.price:
        return "orders"
    summaries = any(
        set(keys) & RANKS[role].keys()
        for keys in finder.keys.values()
        for role in ("recency", "last_purchase", "frequency")
    )
    if summaries and not repeats:
        return "customers"
    if found["date"]:
        named = bool(set(finder.keys[found["date"]]) & RANKS["date"].keys()) or bool(finder.reading.date)
        lifetime = found["amount"] is not None and bool(
            set(finder.keys[found["amount"]]) & set(vocabulary.LIFETIME_SPEND.split())
        )
        is_log = repeats or found["order"] or (has_money and not lifetime and (named or not finder.table.has_header))
        return "orders" if is_log else "customers"
    dated = any(set(keys) & RANKS["date"].keys() - {"day", "time", "data"} for keys in finder.keys.values())
    return "orders" if has_money and (repeats or found["order"] or (dated and customer)) else "customers"
