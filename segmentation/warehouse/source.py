"""A warehouse table read by a Plan: the SQL that ends in one row per customer."""

import datetime as dt
from collections.abc import Mapping, Sequence

from segmentation.data.columns import order_measures
from segmentation.data.customer_table import output_names
from segmentation.data.lines_sql import exchange_rate, is_excluded, is_other_currency, lines_ctes, unknown_currency
from segmentation.data.net_lines_sql import net_lines_ctes
from segmentation.data.order_log import detail_names
from segmentation.data.orders_sql import customer_ctes, periods_cte
from segmentation.data.sql import aliased, date, name
from segmentation.errors import SegmentationError
from segmentation.schema.plan import Plan
from segmentation.warehouse import cells
from segmentation.wording import quoted

# Common table expressions, each column's value, and the FROM clause that gives a row per customer.
_Customers = tuple[list[str], dict[str, str], str]


def source_lines(plan: Plan, source: str, more: Mapping[str, str] | None = None) -> list[str]:
    """Ends in `lines`."""
    return [*cells.cells_ctes(plan, source, more or {}), *lines_ctes(plan, list(more or ()))]


def source_customers(
    plan: Plan, source: str, as_of: dt.date | None, columns: Sequence[str], in_file: Mapping[str, str] | None = None
) -> list[str]:
    """Ends in `described`: `customer_id`, and the `columns` under quoted names. `in_file` has the plan's for them."""
    own = {column: (in_file or {}).get(column, column) for column in columns}
    read = _customer_table if plan.roles.kind == "customers" else _order_log
    ctes, values, rows = read(plan, source, as_of, list(own.values()))
    described = aliased({name(column): values[own[column]] for column in columns})
    return [*ctes, f"described AS (SELECT customers.customer_id, {described} FROM {rows})"]


def _order_log(plan: Plan, source: str, as_of: dt.date | None, columns: Sequence[str]) -> _Customers:
    names, plan = detail_names(plan), plan.needed_for(columns)
    details = _details(plan, names, [column for column in columns if column not in order_measures(plan)])
    more = dict(details.values()) | ({"moment": cells.moment(plan)} if details else {})
    values = {column: f"customers.{column}" for column in columns if column in order_measures(plan)}
    joins = []
    for column, (cell, _) in details.items():
        order = f"PARTITION BY customer_id ORDER BY moment DESC NULLS LAST, {cell} DESC"
        joins.append(
            f"LEFT JOIN (SELECT customer_id, {cell}, ROW_NUMBER() OVER ({order}) AS age FROM dated_lines "
            f"WHERE {cell} IS NOT NULL) AS latest_{cell} "
            f"ON latest_{cell}.customer_id = customers.customer_id AND latest_{cell}.age = 1"
        )
        values[column] = f"latest_{cell}.{cell}"
    ctes = [
        *source_lines(plan, source, more),
        *net_lines_ctes(plan, list(more)),
        _period(plan, as_of),
        *customer_ctes(plan),
    ]
    return ctes, values, f"customers {' '.join(joins)}"


def _period(plan: Plan, as_of: dt.date | None) -> str:
    if as_of:
        return periods_cte([(as_of, plan.window_start(as_of))])
    since = "NULL" if plan.window_days is None else f"MAX(order_day) - {min(plan.window_days, 100_000)}"
    return f"periods AS (SELECT MAX(order_day) AS as_of, CAST({since} AS DATE) AS since FROM lines WHERE reason = 0)"


def _details(plan: Plan, names: Mapping[str, str], columns: Sequence[str]) -> dict[str, tuple[str, str]]:
    """For each of these columns, a cell's name and its SQL. `names` says what each header is called."""
    headers, details = {column: header for header, column in names.items()}, {}
    for place, column in enumerate(columns):
        if (header := headers.get(column)) is None:
            raise SegmentationError(f"The model does not say where {quoted(column)} comes from.", "Fit it again.")
        is_number = plan.columns[header] == "number"
        details[column] = (
            f"detail_{place}",
            cells.number(plan, header) if is_number else cells.unwrapped(cells.trimmed(plan, header)),
        )
    return details


def _customer_table(plan: Plan, source: str, as_of: dt.date | None, columns: Sequence[str]) -> _Customers:
    plan = plan.needed_for(columns)
    roles, names = plan.roles, output_names(plan)
    from_date = roles.date and "recency_days" in columns
    details = _details(plan, names, [column for column in columns if not (from_date and column == "recency_days")])
    values = {column: cell for column, (cell, _) in details.items()}
    if from_date:
        end = date(as_of) if as_of else "(SELECT MAX(order_day) FROM cells)"
        values["recency_days"] = f"CASE WHEN order_day <= {end} THEN DATE_DIFF('day', order_day, {end}) END"
    if plan.currencies and (spend := names.get(roles.amount or "", "")) in values:
        rate = exchange_rate(plan, "currency")
        values[spend] = (
            f"CASE WHEN ({rate}) IS NULL AND {values[spend]} <> 0 THEN {unknown_currency('currency')} "
            f"ELSE {values[spend]} * COALESCE({rate}, 0) END"
        )
    left_out = f"COALESCE({is_excluded(plan, 'customer_id')} OR {is_other_currency(plan, 'currency')}, FALSE)"
    return cells.cells_ctes(plan, source, dict(details.values())), values, f"cells AS customers WHERE NOT {left_out}"
