"""The one definition of orders and of R, F and M. DuckDB runs it over files; transpiled, it runs in a warehouse.

It reads `net_lines`, and `periods(as_of, since)` with a row for each date at which the customers are wanted.
"""

import datetime as dt
from collections.abc import Iterable, Sequence

from segmentation.data.lines_sql import HAS_CUSTOMER, MILLIONTHS, order_key
from segmentation.data.sql import date
from segmentation.schema.plan import Plan

Period = tuple[dt.date, dt.date | None]


def periods_cte(periods: Iterable[Period]) -> str:
    rows = (
        f"SELECT {date(as_of)} AS as_of, {date(since) if since else 'CAST(NULL AS DATE)'} AS since"
        for as_of, since in periods
    )
    return f"periods AS ({' UNION ALL '.join(rows)})"


def money(figure: str) -> str:
    return f"CAST({figure} AS DOUBLE) / {MILLIONTHS}"


def tally_select(source: str, days: Sequence[str] = ("order_day",), figures: Sequence[str] = ()) -> str:
    """Lines, and the money in `figures`, by reason and day."""
    keys, sums = ", ".join(["reason", *days]), "".join(f", {money(f'SUM({each})')} AS {each}" for each in figures)
    return f"SELECT {keys}, COUNT(*) AS line_count{sums} FROM {source} GROUP BY {keys} ORDER BY {keys}"


def order_ctes(plan: Plan) -> list[str]:
    """Ends in `orders`: each as it stood on each as-of date. A purchase is one whose `net` is above zero."""

    def total(figure: str) -> str:
        return f"CAST(ROUND(SUM(CASE WHEN counts THEN {figure} ELSE 0 END)) AS BIGINT)"

    profit = ""
    if plan.roles.has_profit:
        unknown = "SUM(CASE WHEN counts AND profit IS NULL THEN 1 ELSE 0 END)"
        profit = f", CASE WHEN {unknown} = 0 THEN {total('profit')} END AS profit"
    # A day's rows without an order number are grouped too, and `copies` says how many orders they are.
    alike = ["booked_day", "counts", "SIGN(dated_lines.net)"]
    own_order = ", ".join(f"CASE WHEN order_key IS NULL THEN {cell} END" for cell in alike)
    return [
        f"""dated_lines AS (
  SELECT net_lines.*, {order_key(plan)} AS order_key, as_of,
    reason = 0 AND (since IS NULL OR booked_day >= since) AS counts
  FROM net_lines CROSS JOIN periods
  WHERE {HAS_CUSTOMER} AND (booked_day IS NULL OR booked_day <= as_of))""",
        f"""orders AS (
  /* An order is the rows of one customer that share an order number. A row without one is its own order. */
  SELECT as_of, customer_id, MIN(CASE WHEN counts THEN booked_day END) AS order_day,
    CASE WHEN order_key IS NULL THEN COUNT(*) ELSE 1 END AS copies,
    {total("GREATEST(gross, 0)")} AS sold, {total("net")} AS net{profit}
  FROM dated_lines
  GROUP BY as_of, customer_id, order_key, {own_order})""",
    ]


def customer_ctes(plan: Plan) -> list[str]:
    """Ends in `customers`: a row per customer and as-of date."""
    total_profit = profit = ""
    if plan.roles.has_profit:
        # One sale without its cost would make the whole customer look better than they are.
        total_profit = f"CASE WHEN COUNT(profit) = COUNT(*) THEN {money('SUM(profit)')} END AS profit,"
        profit = "profit, CASE WHEN monetary > 0 THEN profit / monetary END AS profit_margin,"
    bought_on = "CASE WHEN net > 0 THEN order_day END"
    return [
        *order_ctes(plan),
        f"""totals AS (
  SELECT as_of, customer_id, CAST(SUM(CASE WHEN net > 0 THEN copies ELSE 0 END) AS BIGINT) AS frequency,
    COUNT(DISTINCT {bought_on}) AS purchase_days, {total_profit}
    DATE_DIFF('day', MAX({bought_on}), as_of) AS recency_days,
    DATE_DIFF('day', MIN({bought_on}), as_of) AS tenure_days,
    {money("SUM(net)")} AS monetary, {money("SUM(sold)")} AS sold
  FROM orders
  GROUP BY as_of, customer_id)""",
        f"""customers AS (
  SELECT as_of, customer_id, recency_days, frequency, monetary, tenure_days, purchase_days, {profit}
    monetary / NULLIF(frequency, 0) AS average_order_value,
    CASE WHEN frequency > 0 THEN CAST(frequency AS DOUBLE) * 30 / GREATEST(tenure_days, 30) END AS orders_per_month,
    CASE WHEN frequency > 1 THEN CAST(tenure_days - recency_days AS DOUBLE) / (frequency - 1) END
      AS days_between_orders,
    (sold - monetary) / NULLIF(sold, 0) AS refund_share
  FROM totals)""",
    ]


def query(ctes: Iterable[str], select: str) -> str:
    return f"WITH {', '.join(ctes)} {select}"
