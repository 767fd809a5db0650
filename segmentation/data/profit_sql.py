"""How profit follows spend: the parts of `net_lines_sql` that a cost or profit column adds.

`margin` is that column's figure on the line, and `sale_margin` and `any_margin` over its order. Any other margin is
profit as a share of spend.
"""

from segmentation.schema.plan import Plan


def earnings(plan: Plan) -> dict[str, str]:
    """Before any refund: what the line `earned`, and the order's profit as a share of its sales."""
    margin = "margin"
    if plan.cost_per == "order":
        margin = (
            "CASE WHEN sold = 0 THEN any_margin / order_lines WHEN gross >= 0 THEN sale_margin * (gross / sold) END"
        )
    earned, order_earned = margin, "sale_margin"
    if plan.roles.cost:
        # Goods that come back take their cost with them.
        earned, order_earned = f"gross - CASE WHEN gross < 0 THEN -1 ELSE 1 END * ({margin})", "(sold - sale_margin)"
    return {
        "earned": earned,
        "order_margin": f"COALESCE({order_earned} / NULLIF(sold, 0), 0)",
        "is_undone": "sold > 0 AND GREATEST(zeroed, order_refund, credited) >= sold",
    }


def sale_profit() -> str:
    """Of a line that is no refund row. It follows spend, so a sale that was refunded earns and costs nothing."""
    return (
        "CASE WHEN is_undone THEN GREATEST(net, 0) * order_margin "
        "WHEN gross > 0 AND net > 0 THEN earned * (net / gross) "
        "WHEN gross = 0 AND NOT refunded THEN COALESCE(earned, 0) ELSE 0 END"
    )


def credit_margin() -> str:
    """The share of a negative row that is lost profit, as far as the row and its order tell.

    Without a cost of its own, one on the day of the sale is a discount, and a later one returns goods.
    """
    return (
        "CASE WHEN is_undone THEN order_margin * (sold / GREATEST(credited, sold)) "
        "WHEN gross < 0 AND earned IS NOT NULL THEN earned / gross "
        "WHEN sold > 0 AND order_day = first_day THEN 1 WHEN sold > 0 THEN order_margin END"
    )


def margins_of_sales() -> list[str]:
    """For refunds under a number of their own: the margin of the customer's sales of each size, and of them all."""
    buyers = "SELECT customer_id FROM refunds WHERE sold = 0 AND (COALESCE(credit_margin, 0) <= 0 OR credit_margin = 1)"
    earned = "CASE WHEN gross < 0 THEN gross * credit_margin ELSE COALESCE(earned, 0) END"
    return [
        f"same_sales AS (SELECT customer_id AS same_buyer, sold - credited AS same_sold, SUM({earned}) AS same_earned, "
        "SUM(gross) AS same_gross FROM own_money WHERE reason = 0 AND sold > credited "
        f"AND (gross <= 0 OR earned IS NOT NULL) AND customer_id IN ({buyers}) "
        "GROUP BY customer_id, sold - credited HAVING SUM(gross) > 0)",
        "all_sales AS (SELECT same_buyer AS any_buyer, SUM(same_earned) / SUM(same_gross) AS usual_margin "
        "FROM same_sales GROUP BY same_buyer)",
    ]


def refund_profit() -> str:
    """A row that refunds a whole sale has that sale's margin, if its own is blank, zero or lacks its minus."""
    same = "same_earned / same_gross"
    margin = (
        f"CASE WHEN sold > 0 OR (credit_margin NOT IN (0, 1) AND COALESCE(credit_margin * {same}, 0) >= 0) "
        f"THEN credit_margin ELSE COALESCE({same}, credit_margin, usual_margin, 0) END"
    )
    return f"CASE WHEN gross > 0 THEN profit ELSE counted * {margin} END"
