"""A warehouse table read by a Plan: the SQL that ends in `customers`."""

import datetime as dt
from collections.abc import Sequence

from segmentation.customers.plan import Plan
from segmentation.customers.query import MILLIONTHS, MORE_MEASURES, RFM, customer_ctes
from segmentation.errors import SegmentationError
from segmentation.reading.vocabulary import MISSING, MISSING_IDS, NO, STATUS_PATTERNS
from segmentation.warehouse.syntax import aliased, double, name, table_name, text, texts


def customers_sql(plan: Plan, table: str, as_of: dt.date | None, columns: Sequence[str]) -> tuple[str, str]:
    """Common table expressions, and the name of the last: one row per customer, with `columns` among its own."""
    if plan.roles.kind == "customers":
        return _customer_table(plan, table, as_of, columns), "customers"
    ctes = [lines_sql(plan, table)]
    end = f"DATE '{as_of}'"
    if as_of is None:
        ctes.append(
            "as_of AS (SELECT MAX(order_day) AS last_day FROM typed_lines WHERE usable AND customer_id IS NOT NULL)"
        )
        end = "(SELECT last_day FROM as_of)"
    window = "" if plan.window_days is None else f" AND DATE_DIFF('day', order_day, {end}) <= {plan.window_days}"
    ctes += [f"order_lines AS (SELECT *, usable{window} AS counts FROM typed_lines)", customer_ctes(plan, end)]
    carried = [
        column for column in columns if _source(plan, column) in plan.columns and column not in (*RFM, *MORE_MEASURES)
    ]
    if not carried:
        return ",\n".join(ctes), "customers"
    joins = []
    for place, column in enumerate(carried):
        value = _text(_source(plan, column))
        joins.append(
            f"LEFT JOIN (SELECT {customer_id(plan)} AS customer_id, {value} AS latest, ROW_NUMBER() OVER (PARTITION BY "
            f"{customer_id(plan)} ORDER BY {name(str(plan.roles.date))} DESC NULLS LAST) "
            f"AS age FROM {table_name(table)} "
            f"WHERE {value} IS NOT NULL AND CAST({name(str(plan.roles.date))} AS DATE) <= {end}) AS detail_{place} "
            f"ON detail_{place}.customer_id = customers.customer_id AND detail_{place}.age = 1"
        )
    latest = ", ".join(f"detail_{place}.latest AS {name(column)}" for place, column in enumerate(carried))
    ctes.append(f"described AS (SELECT customers.*, {latest} FROM customers {' '.join(joins)})")
    return ",\n".join(ctes), "described"


def lines_sql(plan: Plan, table: str) -> str:
    """Ends in `typed_lines`, where `usable` says whether a line counts."""
    roles = plan.roles

    def of_order(value: str, only: str = "TRUE") -> str:
        if not plan.first_line_only:
            return value
        order = _text(str(roles.order))
        return (
            f"COALESCE({value}, CASE WHEN {order} IS NOT NULL AND {only} THEN MAX({value}) "
            f"OVER (PARTITION BY {order}) END)"
        )

    day = f"CAST({name(str(roles.date))} AS DATE)"
    figure = " * ".join(map(_number, filter(None, [roles.amount] if roles.amount else [roles.quantity, roles.price])))
    statuses = {f"status_{place}": column for place, column in enumerate(roles.statuses)}
    flags = {f"flag_{place}": column for place, column in enumerate(roles.flags)}
    cells = {
        "customer_id": of_order(customer_id(plan), f"{day} IS NULL"),
        "order_no": _text(roles.order) if roles.order else "CAST(NULL AS VARCHAR)",
        "order_day": of_order(day),
        "figure": figure,
        "quantity": roles.quantity and _number(roles.quantity),
        "refund": roles.refund and f"ABS({_number(roles.refund)})",
        "currency": roles.currency
        and (plan.rates or plan.only_currency)
        and of_order(f"UPPER({_text(roles.currency)})"),
        **{alias: of_order(f"LOWER({_text(column)})") for alias, column in (statuses | flags).items()},
    }
    states = {state: [f"{alias}_means = '{state}'" for alias in statuses] for state in ("void", "credit", "refunded")}
    states["credit"] += ["quantity < 0"] if roles.quantity else []
    for alias, column in flags.items():
        no, yes = f"{alias} IN {texts(sorted(NO))}", f"{alias} NOT IN {texts([*sorted(NO), *MISSING])}"
        flag = roles.flags[column]
        states["refunded" if flag == "refunded" else "void"].append(f"COALESCE({no if flag == 'paid' else yes}, FALSE)")
    void, credit, refunded = (f"({' OR '.join(tests) or 'FALSE'})" for tests in states.values())
    rate, in_scope = _rate(plan, "currency")
    in_scope += [f"MD5(customer_id) NOT IN {texts(plan.excluded_md5)}"] if plan.excluded_md5 else []
    typed = {
        "customer_id": f"CASE WHEN {' AND '.join(in_scope)} THEN customer_id END" if in_scope else "customer_id",
        "order_no": "order_no",
        "order_day": "order_day",
        "amount": _millionths(f"CASE WHEN {credit} THEN -ABS(figure) ELSE figure END", rate),
        "refund": _millionths("refund", rate) if roles.refund else "0",
        "refunded": refunded,
        "usable": f"order_day IS NOT NULL AND figure IS NOT NULL AND NOT {void}",
    }
    meanings = aliased({f"{alias}_means": _meaning(plan, alias) for alias in statuses})
    judged = f"(SELECT *, {meanings} FROM source_lines) AS judged" if statuses else "source_lines"
    return (
        f"source_lines AS (SELECT {aliased(cells)} FROM {table_name(table)}), "
        f"typed_lines AS (/* Money is in whole millionths, so sums are exact. */ SELECT {aliased(typed)} FROM {judged})"
    )


def customer_id(plan: Plan) -> str:
    """As in a file: trimmed, unwrapped, emails in lower case, and a guest known by their email."""
    roles = plan.roles
    if not roles.customer:
        raise SegmentationError(
            "The model was made from a table without a customer ID.", "Fit it on a file that has one."
        )
    raw = f"TRIM(CAST({name(roles.customer)} AS VARCHAR))"
    own = (
        f"CASE WHEN {raw} IN {texts(['', *MISSING_IDS, *plan.guests])} THEN NULL WHEN "
        f"{raw} LIKE '%_@_%' THEN LOWER({raw}) "
        f"WHEN {raw} LIKE '''%' THEN SUBSTRING({raw}, 2) WHEN {raw} LIKE '=\"%\"' THEN "
        f"SUBSTRING({raw}, 3, LENGTH({raw}) - 3) ELSE {raw} END"
    )
    if not roles.email or roles.email == roles.customer:
        return own
    return f"COALESCE({own}, CASE WHEN {_text(roles.email)} LIKE '%_@_%' THEN LOWER({_text(roles.email)}) END)"


def _text(column: str) -> str:
    return f"NULLIF(TRIM(CAST({name(column)} AS VARCHAR)), '')"


def _number(column: str) -> str:
    return f"CAST({name(column)} AS DOUBLE)"


def _source(plan: Plan, column: str) -> str:
    return column if column in plan.columns else column.removesuffix("_original")


def _millionths(figure: str, rate: str) -> str:
    return f"COALESCE(CAST(ROUND({figure} * {f'({rate} * {MILLIONTHS})' if rate else MILLIONTHS}) AS BIGINT), 0)"


def _rate(plan: Plan, currency: str) -> tuple[str, list[str]]:
    """The exchange rate, and the conditions for a row to be in a known currency."""
    if plan.roles.currency and plan.rates:
        cases = " ".join(f"WHEN {text(code)} THEN {double(rate)}" for code, rate in plan.rates.items())
        return f"CASE {currency} {cases} END", [f"{currency} IN {texts(plan.rates)}"]
    return "", [f"{currency} = {text(plan.only_currency)}"] if plan.roles.currency and plan.only_currency else []


def _meaning(plan: Plan, alias: str) -> str:
    """The statuses seen at the fit, then the reader's own patterns for any new one."""
    seen = {
        state: [status for status, own in plan.statuses.items() if own == state] for state in plan.statuses.values()
    }
    cases = [f"WHEN {alias} IN {texts(statuses)} THEN '{state}'" for state, statuses in seen.items()]
    spelled = f"REPLACE(REPLACE(REPLACE({alias}, ' ', ''), '_', ''), '-', '')"
    cases += [f"WHEN REGEXP_MATCHES({spelled}, {text(pattern)}) THEN '{state}'" for state, pattern in STATUS_PATTERNS]
    return f"CASE {' '.join(cases)} ELSE 'counts' END"


def _customer_table(plan: Plan, table: str, as_of: dt.date | None, columns: Sequence[str]) -> str:
    roles, cells = plan.roles, []
    rate, in_scope = _rate(plan, f"UPPER({_text(roles.currency or '')})")
    in_scope += [f"MD5({customer_id(plan)}) NOT IN {texts(plan.excluded_md5)}"] if plan.excluded_md5 else []
    for column in columns:
        source = _source(plan, column)
        if column == "recency_days" and roles.date:
            day = f"CAST({name(roles.date)} AS DATE)"
            end = f"DATE '{as_of}'" if as_of else f"(SELECT MAX({day}) FROM {table_name(table)})"
            value = f"CASE WHEN {day} <= {end} THEN DATE_DIFF('day', {day}, {end}) END"
        elif plan.columns.get(source) == "text":
            value = _text(source)
        else:
            value = _number(source) + (f" * {rate}" if rate and source == roles.amount else "")
        cells.append(f"{value} AS {name(column)}")
    where = f" WHERE {' AND '.join(in_scope)}" if in_scope else ""
    return (
        f"customers AS (SELECT {customer_id(plan)} AS customer_id, {', '.join(cells)} FROM {table_name(table)}{where})"
    )
