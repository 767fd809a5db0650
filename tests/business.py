"""One generated business, and the ways in which exports write it down."""

import numpy as np
import pandas as pd

from tests.shops import simulated

WAYS_TO_REFUND = ("column", "row", "row without its cost", "status", "status and row", "column and row")


def sales(seed, customers=260):
    """A row per order line. `returned` is the share of its order that was refunded: none, a quarter or all."""
    random, orders = np.random.default_rng(seed), simulated(customers, 30, 540, seed).drop(columns="amount")
    orders = orders.sort_values("order_date", kind="stable").assign(order_id=np.arange(len(orders)) + 10_000)
    orders["returned"] = random.choice([0, 0.25, 1], len(orders), p=[0.88, 0.05, 0.07])
    orders["status"] = np.where((orders.returned == 0) & (random.random(len(orders)) < 0.04), "cancelled", "paid")
    lines = orders.loc[orders.index.repeat(random.integers(1, 4, len(orders)))].reset_index(drop=True)
    taste = np.where(lines.groupby("customer_id").order_id.transform("nunique") > 4, 0, 4)
    product = (taste + lines.order_id % 4 + lines.groupby("order_id").cumcount()).to_numpy() % 12
    prices, margins = 4 * random.integers(2, 40, 12), random.choice([0.25, 0.5, 0.75], 12)
    quantity = random.integers(1, 4, len(lines))
    return lines.assign(
        customer_id="C" + lines.customer_id,
        product=[f"Item {chr(65 + each)}" for each in product],
        category=np.array(["Tea", "Coffee", "Cups"])[product // 4],
        amount=(quantity * prices[product]).astype(float),
        cost=quantity * prices[product] * (1 - margins[product]),
    )


def export(lines, refunds="row", margin="cost"):
    """Only a full refund can be a status, so where that is the way, the others are rows."""
    returned, lines = lines.returned, lines.drop(columns="returned")
    if margin == "profit":
        lines = lines.assign(cost=lines.amount - lines.cost).rename(columns={"cost": "profit"})
    is_row = (returned > 0) & ("row" in refunds) | (returned == 0.25) & (refunds == "status")
    rows = lines[is_row].assign(amount=-lines.amount * returned, **{margin: -lines[margin] * returned})
    if refunds == "row without its cost":
        rows[margin] = rows[margin].mask(returned == 1)
    if "column" in refunds:
        lines, rows = lines.assign(refunded_amount=lines.amount * returned), rows.assign(refunded_amount=0.0)
    if "status" in refunds:
        lines = lines.assign(status=lines.status.mask(returned == 1, "refunded"))
    return pd.concat([lines, rows]).sort_values("order_id", kind="stable", ignore_index=True)


def with_order_totals(lines, where):
    """The order's total on `every` line, only the `first` or `first, then zeros`, beside each line's price."""
    total = lines.groupby("order_id").amount.transform("sum")
    lines = lines.assign(refunded_amount=total * lines.returned, order_total=total, unit_price=lines.amount)
    if where == "first":
        lines.loc[lines.order_id.duplicated(), ["order_total", "refunded_amount", "status"]] = None
    elif where == "first, then zeros":
        lines.loc[lines.order_id.duplicated(), ["order_total", "refunded_amount"]] = 0
    return lines.drop(columns=["returned", "amount"])
