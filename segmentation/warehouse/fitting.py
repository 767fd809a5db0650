"""Fit where the data lives: the engine adds up the orders, and only customers come back."""

import datetime as dt
from dataclasses import replace

import pandas as pd

from segmentation.customers.currency import exchange
from segmentation.customers.customers import Customers
from segmentation.customers.ledger import last_day
from segmentation.customers.lines import require_roles
from segmentation.customers.plan import Plan
from segmentation.errors import SegmentationError
from segmentation.model.model import Model
from segmentation.reading.source import Source
from segmentation.reading.typed import read_frame
from segmentation.reading.vocabulary import status_meaning
from segmentation.recipe import Reading, Recipe
from segmentation.study import Study
from segmentation.warehouse.engines import Engine
from segmentation.warehouse.source import customer_id, customers_sql, lines_sql
from segmentation.warehouse.syntax import name, table_name

MOST_CUSTOMERS = 1_000_000
_SAMPLE_LINES = 100_000


class _Fetched(Study):
    def __init__(self, customers: Customers) -> None:
        super().__init__([])
        self._customers = customers

    def customers(self, reading: Reading) -> Customers:
        return self._customers


def fit_in(engine: Engine, table: str, recipe: Recipe, most: int = MOST_CUSTOMERS) -> Model:
    reading, source = recipe.reading, table_name(table)
    first_rows = engine.fetch(f"SELECT * FROM {source} LIMIT 2000")
    roles = Study([Source(table, first_rows)]).roles(reading)
    if roles.kind == "customers":
        order = f"MD5({customer_id(Plan(roles=roles))})"
        return (
            Study([Source(table, engine.fetch(f"SELECT * FROM {source} ORDER BY {order} LIMIT {most}"))])
            .segmentation(recipe)
            .model
        )
    require_roles(list(first_rows.columns), roles)
    reading = reading.model_copy(
        update={"kind": "orders", **{r: c for r, c in roles.columns().items() if r != "status"}}
    )
    # The reader judges the export's habits, such as a total on every line, on all the orders of some customers.
    lines = int(engine.fetch(f"SELECT COUNT(*) AS n FROM {source}").iloc[0, 0])
    where = (
        (
            f" WHERE COALESCE(MD5(CAST({name(roles.order or roles.customer or '')} AS VARCHAR)), '') < "
            f"'{16**6 * _SAMPLE_LINES // lines:06x}'"
        )
        if lines > _SAMPLE_LINES
        else ""
    )
    sample = Study([Source(table, engine.fetch(f"SELECT * FROM {source}{where}"))]).ledger(reading)
    plan = _on_every_row(engine, source, sample.lines.plan, reading)
    days = engine.fetch(
        f"WITH {lines_sql(plan, table)} SELECT order_day, COUNT(*) AS n FROM typed_lines "
        "WHERE usable AND customer_id IS NOT NULL GROUP BY order_day ORDER BY order_day"
    )
    as_of = reading.as_of or last_day(days.set_index("order_day").n)
    plan = plan.model_copy(update={"window_days": reading.since and max(0, (as_of - reading.since).days)})
    shape = sample.customers(dt.date.max)
    columns = [
        *shape.measures,
        *(c for c in recipe.preparing.features or () if c in plan.columns and c not in shape.measures),
    ]
    ctes, last = customers_sql(plan, table, as_of, columns)
    frame = engine.fetch(
        f"WITH {ctes} SELECT customer_id, {', '.join(map(name, columns))} FROM {last} ORDER "
        f"BY MD5(customer_id) LIMIT {most}"
    )
    if frame.empty:
        raise SegmentationError("No order falls in the chosen dates.", "Check as_of and since.")
    frame = frame.astype(dict.fromkeys(shape.measures, float))
    first_day = max(days.order_day.iloc[0], reading.since or dt.date.min)
    found = replace(
        shape, frame=frame, plan=plan, as_of=as_of, first_day=first_day, receipt=replace(shape.receipt, rows=lines)
    )
    return _Fetched(found).segmentation(recipe).model


def _on_every_row(engine: Engine, source: str, plan: Plan, reading: Reading) -> Plan:
    """A rare status or currency may be missing from the sample."""
    roles = plan.roles
    columns = [column for column in (*roles.statuses, roles.currency) if column]
    if not columns:
        return plan
    seen = engine.fetch(f"SELECT DISTINCT {', '.join(map(name, columns))} FROM {source}")
    counting = pd.Series(True, seen.index)
    for column in roles.statuses:
        statuses = seen[column].astype("str").str.strip().str.lower()
        plan = plan.model_copy(
            update={"statuses": {s: status_meaning(s) for s in sorted(statuses.dropna()) if s} | plan.statuses}
        )
        counting &= statuses.map(plan.statuses) != "void"
    if roles.currency:
        exchange(read_frame(seen[[roles.currency]]).columns[0], counting.to_numpy(), reading, None)
    return plan
