"""The one definition of R, F and M. DuckDB runs it over files; transpiled, it runs in a warehouse.

It reads `order_lines(customer_id, order_no, order_day, amount, refund, refunded, counts)`.
"""

from segmentation.customers.plan import Plan

# Money is counted in whole millionths, so that sums are exact and row order cannot change a cent.
MILLIONTHS = 1_000_000
RFM = ("recency_days", "frequency", "monetary")
MORE_MEASURES = ("average_order_value", "tenure_days", "orders_per_month", "days_between_orders", "refund_share")


def customer_ctes(plan: Plan, as_of: str) -> str:
    """Common table expressions that end in `customers`. `as_of` is SQL."""
    sale = "CASE WHEN counts AND amount > 0 THEN amount ELSE 0 END"
    credit = "CASE WHEN counts AND amount < 0 THEN -amount ELSE 0 END"
    zeroed = "CASE WHEN counts AND refunded AND amount > 0 THEN amount ELSE 0 END"
    refund = "CASE WHEN counts THEN refund ELSE 0 END"
    per_order = plan.amount_per == "order"

    def total(figure: str, once: bool, when: str = "") -> str:
        repeated = f"order_no IS NOT NULL{when}"
        return f"CASE WHEN {repeated} THEN MAX({figure}) ELSE SUM({figure}) END" if once else f"SUM({figure})"

    def money(figure: str) -> str:
        return f"CAST({figure} AS DOUBLE) / {MILLIONTHS}"

    # Equal rows without an order number are grouped too, and `copies` says how many orders they are.
    unnumbered = [
        "order_day",
        "amount",
        "counts",
        *(["refund"] if plan.roles.refund else []),
        *(["refunded"] if plan.roles.marks_refunds else []),
    ]
    own_order = ", ".join(f"CASE WHEN order_no IS NULL THEN order_lines.{name} END" for name in unnumbered)
    return f"""
orders AS (
  /* An order is the rows of one customer that share an order number. A row without one is its own order. */
  SELECT customer_id, MIN(CASE WHEN counts THEN order_day END) AS order_day,
    CASE WHEN order_no IS NULL THEN COUNT(*) ELSE 1 END AS copies,
    {"SUM(CASE WHEN counts THEN amount ELSE 0 END)" if per_order else 0} AS written,
    {total(sale, per_order)} AS sold,
    {total(credit, per_order, " AND MAX(amount) <= 0")} AS credited,
    {total(zeroed, per_order) if plan.roles.marks_refunds else 0} AS zeroed,
    {total(refund, plan.refund_per == "order") if plan.roles.refund else 0} AS refund
  FROM order_lines
  WHERE customer_id IS NOT NULL AND (order_day IS NULL OR order_day <= {as_of})
  GROUP BY customer_id, order_no, {own_order}
),
net_orders AS (
  /* A refund lowers spend once, whether it is a negative row, a status or a refund column. */
  SELECT *,
    CASE WHEN zeroed > 0 AND zeroed = sold THEN 0 ELSE sold - GREATEST(credited, zeroed, refund) END AS net,
    CASE WHEN zeroed > 0 AND credited = 0 THEN zeroed WHEN sold = 0 AND credited > 0 THEN credited END AS unpaired
  FROM orders
),
paired AS (
  /* A refund row under its own number does not count if a sale of that amount was already marked refunded. */
  SELECT customer_id,
    SUM(CASE WHEN net > 0 THEN copies ELSE 0 END) AS purchases,
    MIN(CASE WHEN net > 0 THEN order_day END) AS first_day, MAX(CASE WHEN net > 0 THEN order_day END) AS last_day,
    SUM(written) AS written, SUM(sold) AS sold, SUM(credited) AS credited,
    SUM(net) + LEAST(
      SUM(CASE WHEN zeroed > 0 THEN COALESCE(unpaired, 0) ELSE 0 END),
      SUM(CASE WHEN zeroed = 0 THEN COALESCE(unpaired, 0) ELSE 0 END)
    ) AS net
  FROM net_orders
  GROUP BY customer_id{", CAST(unpaired AS DOUBLE) / copies" if plan.roles.marks_refunds else ""}
),
totals AS (
  SELECT customer_id, CAST(SUM(purchases) AS BIGINT) AS frequency,
    DATE_DIFF('day', MAX(last_day), {as_of}) AS recency_days,
    DATE_DIFF('day', MIN(first_day), {as_of}) AS tenure_days,
    {money("SUM(net)")} AS monetary, {money("SUM(sold)")} AS sold,
    {money("SUM(written) - SUM(sold) + SUM(credited)" if per_order else "0")} AS repeated_total,
    {money("SUM(sold) - SUM(credited) - SUM(net)")} AS refunded
  FROM paired
  GROUP BY customer_id
),
customers AS (
  SELECT customer_id, recency_days, frequency, monetary, tenure_days, repeated_total, refunded,
    monetary / NULLIF(frequency, 0) AS average_order_value,
    CASE WHEN frequency > 0 THEN CAST(frequency AS DOUBLE) * 30 / GREATEST(tenure_days, 30) END AS orders_per_month,
    CASE WHEN frequency > 1 THEN CAST(tenure_days - recency_days AS DOUBLE) / (frequency - 1) END
      AS days_between_orders,
    (sold - monetary) / NULLIF(sold, 0) AS refund_share
  FROM totals
)"""
