"""An order log's rows as typed lines, each used or left out for a reason."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from segmentation.customers import repeats
from segmentation.customers.carried import as_carried, customer_columns
from segmentation.customers.currency import currency_of_signs, exchange
from segmentation.customers.identity import identify
from segmentation.customers.plan import Per, Plan
from segmentation.customers.query import MILLIONTHS
from segmentation.customers.receipt import CODE, first_reason, refuse_broken_rows, unreadable_cells
from segmentation.customers.spreader import Spreader
from segmentation.customers.statuses import read_statuses
from segmentation.errors import Note, SegmentationError
from segmentation.reading.conventions import Conventions
from segmentation.reading.dates import DAY
from segmentation.reading.header import known_count
from segmentation.reading.identifiers import identifiers
from segmentation.reading.presets import preset_for
from segmentation.reading.roles import Roles
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import LOOSE_NAMES, words
from segmentation.recipe import Reading
from segmentation.types import Floats, Ints, Mask
from segmentation.wording import listing, quoted

_LARGEST_AMOUNT = 9e12


@dataclass(frozen=True)
class Lines:
    """In `typed`, the customer, the order and the carried columns are codes into `dictionaries`."""

    typed: pa.Table
    dictionaries: dict[str, pa.Array]
    carried: dict[str, str]
    plan: Plan
    status_rows: dict[str, int]
    identical: int
    notes: tuple[Note, ...]


def read_lines(table: Table, roles: Roles, reading: Reading, saved: Plan | None) -> Lines:
    require_roles(list(table.columns), roles)
    if not reading.skip_unreadable:
        refuse_broken_rows(table)
    assert roles.date
    before = saved or Plan(roles=roles)
    conventions = Conventions(table, reading, before.day_first, before.decimal)
    identity = identify(table, roles, reading, saved)
    order = identifiers(table.columns[roles.order], roles.order) if roles.order else None
    moment, bad_date = conventions.dates(roles.date)
    amounts, refunds, bad_money = _money(conventions, roles)

    spread = Spreader(order)
    ids = spread.column(identity.ids, only=np.isnan(moment) & ~bad_date)
    moment = spread.numbers(moment)
    statuses, status_rows, state = read_statuses(table, roles, reading, before, spread)
    if state["credit"].any():
        amounts = np.where(state["credit"], -np.abs(amounts), amounts)
    duplicate = repeats.in_another_file(table, ids.codes, order, moment, amounts, state["void"] | state["refunded"])
    money_column = roles.amount or roles.price or ""
    currency = table.columns[roles.currency] if roles.currency else currency_of_signs(conventions.parsed(money_column))
    counting = ~(ids.blank | state["void"] | np.isnan(amounts))
    change = exchange(currency and spread.column(currency), counting, reading, saved)

    faults = {roles.date: bad_date & np.isnan(moment), **bad_money}
    for name, bad in faults.items():
        what = "a date" if name == roles.date else "a number"
        if not reading.skip_unreadable and (question := unreadable_cells(table, name, bad & ~state["void"], what)):
            raise question
    reasons = first_reason(
        len(table),
        {
            "duplicate": duplicate,
            "excluded": identity.excluded,
            "no_customer": ids.blank,
            "other_currency": change.other_currency,
            "void": state["void"],
            "unreadable": np.logical_or.reduce(list(faults.values())),
            "no_date": np.isnan(moment),
            "no_amount": np.isnan(spread.numbers(amounts, counts_as_spread=False)),
        },
    )
    used = reasons == 0

    def per(name: str | None, figures: Floats | None, earlier: Per | None) -> Per | None:
        if not name or figures is None or order is None:
            return None
        return earlier or repeats.stated_per(table, name, np.where(used, figures, 0), order, ids.codes)

    # A customer whose only order was cancelled is still a customer.
    known = used | (reasons > CODE["other_currency"])
    carry = [name for name in table.columns if name in reading.columns.values() or name in before.columns]
    carry = list(dict.fromkeys([*carry, *customer_columns(table, roles, ids.codes, order, known)]))
    same_amount = before.roles.amount == roles.amount
    plan = Plan(
        roles=roles,
        day_first=conventions.day_first,
        decimal=conventions.decimal,
        amount_per=per(roles.amount, amounts, reading.amount_per or (before.amount_per if same_amount else None)),
        refund_per=per(roles.refund, refunds, before.refund_per if same_amount else None),
        first_line_only=spread.was_needed,
        statuses=statuses,
        guests=identity.guests,
        excluded_md5=identity.excluded_md5,
        currency=change.currency,
        only_currency=change.only_currency,
        rates=dict(change.rates),
        columns=dict.fromkeys(carry, "text"),
        window_days=before.window_days,
    )
    carried = {f"carried_{i}": as_carried(table.columns[name], name, roles) for i, name in enumerate(carry)}
    undated = np.isnan(moment)
    seconds = _whole(moment)
    typed = {
        "customer_id": _nullable(ids.codes, ~known),
        "order_no": _nullable(order.codes, order.blank) if order else pa.nulls(len(table), pa.int32()),
        "order_day": _nullable((seconds // DAY).astype(np.int32), undated).cast(pa.date32()),
        "amount": _whole(amounts * (change.rate * MILLIONTHS)),
        "refund": np.zeros(len(table), np.int8)
        if refunds is None
        else _whole(np.abs(refunds) * (change.rate * MILLIONTHS)),
        "refunded": state["refunded"],
        "reason": reasons,
        "moment": seconds,
        "line": np.arange(len(table), dtype=np.int32),
        **{name: _nullable(column.codes, column.blank) for name, column in carried.items()},
    }
    dictionaries = {"customer_id": ids, **({"order_no": order} if order else {}), **carried}
    return Lines(
        typed=pa.table(typed),
        dictionaries={name: column.values for name, column in dictionaries.items()},
        carried=dict(zip(carried, carry)),
        plan=plan,
        status_rows=status_rows,
        identical=repeats.identical_lines(table, used),
        notes=(*table.notes, *_notes(table, plan), *conventions.notes.values(), *identity.notes),
    )


def require_roles(headers: list[str], roles: Roles) -> None:
    columns = f"The columns are {listing(map(quoted, headers), most=20)}."
    if not roles.customer:
        problem = preset_for(headers).refusal or "These look like orders, but no column says who the customer is."
        raise SegmentationError(
            problem, f"Export a report with a customer ID or email, or name it with --customer. {columns}"
        )
    if not roles.date:
        raise SegmentationError(
            "These look like orders, but no column could be read as the order's date.",
            f"Name it with --date, or use --kind customers if each row is a customer. {columns}",
        )
    if not roles.amount and not (roles.quantity and roles.price):
        raise SegmentationError(
            "These look like orders, but no column could be read as the amount.",
            f"Name it with --amount, or give --quantity and --price. {columns}",
        )


def _money(conventions: Conventions, roles: Roles) -> tuple[Floats, Floats | None, dict[str, Mask]]:
    names = [roles.amount] if roles.amount else [roles.quantity, roles.price]
    read = {name: conventions.numbers(name) for name in (*names, roles.refund) if name}
    factors = [read[name][0] for name in names if name]
    amounts = factors[0] if len(factors) == 1 else factors[0] * factors[1]
    if roles.quantity:
        # A return is a negative quantity, whichever sign its price or amount has.
        returned = conventions.parsed(roles.quantity).negative
        amounts[returned] = -np.abs(amounts[returned])
    bad = {name: unreadable for name, (_, unreadable) in read.items()}
    for name, figures in ((names[-1], amounts), *([(roles.refund, read[roles.refund][0])] if roles.refund else [])):
        absurd = np.abs(figures) > _LARGEST_AMOUNT
        figures[absurd] = np.nan
        bad[name or ""] |= absurd
    return amounts, read[roles.refund][0] if roles.refund else None, bad


def _notes(table: Table, plan: Plan) -> list[Note]:
    notes = preset_for(table.columns).notes()
    if len(table.file_names) > 1:
        notes.append(Note("files", f"{len(table.file_names)} files or sheets were read as one log."))
    if not plan.roles.order:
        notes.append(Note("no_order_number", "There is no order number, so each row counts as an order."))
    amount, discounts = plan.roles.amount, [name for name in table.columns if "discount" in words(name)]
    money_words = LOOSE_NAMES["amount"][0] | LOOSE_NAMES["price"][0]
    if amount and not (words(amount) & money_words or known_count([amount])):
        notes.append(Note("amount", f"{quoted(amount)} was taken as the amount, though its name does not say so."))
    if plan.roles.price and discounts:
        text = f"Spend is quantity times price. {quoted(discounts[0])} is not taken off, as the price may be net of it."
        notes.append(Note("discount", text, warning=True))
    if plan.amount_per == "order":
        notes.append(
            Note(
                "order_total", f"{quoted(plan.roles.amount)} repeats on an order's lines, so it counts once per order."
            )
        )
    return notes


def _whole(values: Floats) -> Ints:
    """Rounds in place, since copies of a long column are what takes the time. Blanks become 0."""
    values[~((values < 9.1e18) & (values > -9.1e18))] = 0
    return np.rint(values, out=values).astype(np.int64)


def _nullable(values: Ints, null: Mask) -> pa.Array:
    validity = pa.py_buffer(np.packbits(~null, bitorder="little")) if null.any() else None
    buffers = [validity, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
