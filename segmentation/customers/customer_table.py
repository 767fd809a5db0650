"""A table that already has one row per customer."""

import datetime as dt

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.customers.carried import as_carried
from segmentation.customers.currency import currency_of_signs, exchange
from segmentation.customers.customers import RESERVED, Customers, Rfm, free_name
from segmentation.customers.identity import identify
from segmentation.customers.kinds import is_code, is_measure
from segmentation.customers.ledger import last_day
from segmentation.customers.plan import Plan
from segmentation.customers.receipt import (
    REASONS,
    Entry,
    Receipt,
    first_reason,
    in_order,
    left_out_rows,
    refuse_broken_rows,
    stray_entries,
    unreadable_cells,
)
from segmentation.customers.repeats import row_hashes
from segmentation.errors import Choice, Note, Question, SegmentationError
from segmentation.reading.column import Column
from segmentation.reading.conventions import Conventions
from segmentation.reading.dates import DAY, EPOCH, to_date
from segmentation.reading.presets import preset_for
from segmentation.reading.roles import Roles
from segmentation.reading.table import Table
from segmentation.recipe import Reading
from segmentation.types import Floats, Ints, Mask
from segmentation.wording import count, listing, quoted


def read_customers(table: Table, roles: Roles, reading: Reading, saved: Plan | None) -> Customers:
    if not reading.skip_unreadable:
        refuse_broken_rows(table)
    before = saved or Plan(roles=roles)
    conventions = Conventions(table, reading, before.day_first, before.decimal)
    identity = identify(table, roles, reading, saved) if roles.customer else None
    notes = [*table.notes, *(identity.notes if identity else ())]
    ids = _ids(table, identity.ids if identity else None, notes)
    columns: dict[str, Floats | pd.Series] = {}
    unreadable: dict[str, SegmentationError] = {}

    def check(name: str, source: str, bad: Mask, what: str) -> None:
        question = unreadable_cells(table, source, bad, what)
        if question and not reading.skip_unreadable:
            unreadable[name] = question
        if bad.any():
            first = int(np.argmax(bad))
            example = f"{quoted(table.columns[source].cell(first))} in {table.place(first)}"
            text = (
                f"In {quoted(source)}, {count(int(bad.sum()), 'value')} could not be read as {what}, such "
                f"as {example}, and count as missing."
            )
            notes.append(Note("unreadable", text, warning=True))

    names = _output_names(table, roles)
    known = {reading.columns.get(name, name): kind for name, kind in before.columns.items()}
    as_of = reading.as_of
    if roles.date:
        moment, bad = conventions.dates(roles.date)
        check("recency_days", roles.date, bad, "a date")
        columns["recency_days"], as_of = _recency(moment, roles.date, as_of)
    for source, name in names.items():
        is_number = known[source] == "number" if source in known else is_measure(source, table.columns[source])
        if source in (roles.recency, roles.frequency, roles.amount) or (is_number and source != roles.date):
            columns[name], bad = conventions.numbers(source)
            check(name, source, bad, "a number")
        else:
            columns[name] = as_carried(table.columns[source], source, roles).cells().to_pandas()
    rfm = Rfm(
        recency="recency_days" if roles.date else names.get(roles.recency or ""),
        frequency=names.get(roles.frequency or ""),
        monetary=names.get(roles.amount or ""),
    )
    for name in rfm.columns():
        if name in unreadable:
            raise unreadable[name]

    currency = None
    if roles.amount:
        currency = (
            table.columns[roles.currency] if roles.currency else currency_of_signs(conventions.parsed(roles.amount))
        )
    change = exchange(currency, np.ones(len(table), bool), reading, saved)
    if rfm.monetary:
        columns[rfm.monetary] = columns[rfm.monetary] * change.rate
    duplicate = _repeated(table, identity.ids, reading) if identity else None
    excluded = identity.excluded if identity else None
    reasons = first_reason(
        len(table), {"duplicate": duplicate, "excluded": excluded, "other_currency": change.other_currency}
    )
    frame = pd.DataFrame({"customer_id": ids.to_pandas(), **columns}, copy=False)
    receipt = _receipt(table, reasons, frame[rfm.monetary].to_numpy() if rfm.monetary else None)
    if reasons.any():
        frame = frame[reasons == 0].reset_index(drop=True)
    if frame.empty:
        raise SegmentationError("No customers are left to use.", "Exclude fewer IDs, or choose another currency.")
    numeric = [name for name, values in columns.items() if isinstance(values, np.ndarray)]
    if not numeric:
        raise SegmentationError(
            "The file has no numeric column, and no orders either: its columns are "
            f"{listing(map(quoted, table.columns), most=6)}.",
            "Use an order export with dates and amounts, or a customer table with amounts or counts.",
        )
    codes = [name for name in numeric if name not in rfm.columns() and is_code(name, frame[name].to_numpy())]
    plan = Plan(
        roles=roles,
        day_first=conventions.day_first,
        decimal=conventions.decimal,
        guests=identity.guests if identity else (),
        excluded_md5=identity.excluded_md5 if identity else (),
        currency=change.currency,
        only_currency=change.only_currency,
        rates=dict(change.rates),
        columns={source: "number" if name in numeric else "text" for source, name in names.items()},
    )
    return Customers(
        frame=frame,
        rfm=rfm,
        measures=tuple(name for name in numeric if name not in codes),
        codes=tuple(codes),
        plan=plan,
        receipt=receipt,
        left_out=lambda most: left_out_rows(table, reasons, most),
        notes=(*notes, *conventions.notes.values(), *_notes(table, rfm), *receipt.warnings()),
        as_of=as_of,
        has_ids=identity is not None,
        unreadable=unreadable,
    )


def _ids(table: Table, given: Column | None, notes: list[Note]) -> pa.Array:
    if given is not None and not given.blank.any():
        return given.cells()
    numbers = pa.array(np.arange(1, len(table) + 1)).cast(pa.string())
    if given is None:
        notes.append(Note("no_id", "The table has no customer ID, so customers are numbered by row."))
        return numbers
    notes.append(Note("blank_id", f"{count(int(given.blank.sum()), 'customer')} without an ID go by their row number."))
    return pc.coalesce(given.cells(), pc.binary_join_element_wise("row", numbers, " "))


def _output_names(table: Table, roles: Roles) -> dict[str, str]:
    """In a file that this product wrote, the segment columns are last time's result."""
    earlier = (
        {"segment": "previous_segment", "segment_name": "previous_segment_name"}
        if set(RESERVED) <= table.columns.keys()
        else {}
    )
    taken = {*RESERVED, *(["recency_days"] if roles.date else [])}
    names = {}
    for source in table.columns:
        if source != roles.customer or (source == roles.email and source != "customer_id"):
            names[source] = free_name(earlier.get(source, source), taken | (table.columns.keys() - {source}))
    return names


def _recency(moment: Floats, column: str, as_of: dt.date | None) -> tuple[Floats, dt.date]:
    days = np.floor(moment / DAY)
    rows_by_day = pd.Series(days).value_counts().sort_index().rename(index=to_date)
    if rows_by_day.empty:
        raise SegmentationError(f"{quoted(column)} holds no dates.", "Choose the column with the last purchase date.")
    if as_of and as_of < rows_by_day.index[-1] and (days > (as_of - EPOCH).days).mean() > max(0.01, 3 / len(days)):
        raise SegmentationError(
            f"{quoted(column)} has purchases after the as-of date, and a customer table cannot be turned back in time.",
            f"Use {rows_by_day.index[-1]} or later, or an order log.",
        )
    as_of = as_of or last_day(rows_by_day)
    recency = (as_of - EPOCH).days - days
    return np.where(recency < 0, np.nan, recency), as_of


def _repeated(table: Table, ids: Column, reading: Reading) -> Mask | None:
    """Equal rows count once. Rows that disagree about one customer are a question."""
    rows = np.flatnonzero((np.bincount(ids.codes)[ids.codes] > 1) & ~ids.blank)
    if not len(rows):
        return None
    content = row_hashes([column.take(rows) for column in table.columns.values()])
    twins = pd.DataFrame({"id": ids.codes[rows], "content": content}, index=rows)
    versions = twins.drop_duplicates()
    clashing = versions[versions.duplicated("id", keep=False)].sort_values("id", kind="stable")
    if len(clashing) and not reading.keep_last:
        first, second = clashing.index[:2]
        raise Question(
            f"Each row should be one customer, but {count(clashing.id.nunique(), 'ID')} stand on several rows with "
            f"different values, such as {quoted(ids.cell(first))} in {table.place(first)} and {table.place(second)}.",
            'Keep the last row of each with --keep-last, number the rows with --customer "", or use --kind orders.',
            Choice("Keep each customer's last row", {"keep_last": True}),
            Choice("Treat every row as a customer", {"customer": ""}),
            Choice("Each row is an order", {"kind": "orders"}),
        )
    repeated = np.zeros(len(table), bool)
    repeated[rows] = twins.duplicated("id", keep="last")
    return repeated


def _receipt(table: Table, reasons: Ints, spend: Floats | None) -> Receipt:
    def money(rows: Mask | slice) -> float | None:
        return None if spend is None else round(float(np.nansum(spend[rows])), 4)

    tally = np.bincount(reasons)
    entries = [
        Entry(reason, int(rows), money(reasons == code))
        for code, (reason, rows) in enumerate(zip(REASONS, tally))
        if rows or not code
    ]
    left_out = in_order([*stray_entries(table), *entries[1:]])
    return Receipt(len(table) + len(table.strays), money(slice(None)), entries[0], left_out)


def _notes(table: Table, rfm: Rfm) -> list[Note]:
    notes = preset_for(table.columns).notes()
    if rfm.frequency and rfm.monetary and not rfm.recency:
        notes.append(
            Note(
                "no_recency",
                "The table has no last-purchase date, so segments cannot tell recent customers from lapsed ones.",
            )
        )
    return notes
