"""Seeded order logs with the untidiness of real exports."""

import numpy as np
import pandas as pd

STATUSES = ["Completed", "paid", " Shipped ", "CANCELLED", "Annulée", "Refunded", "Refund", "Partially refunded", None]


def messy_log(seed, typed=True):
    """A log and the options that read it. With `typed`, the IDs may be floating-point numbers."""
    random, size = np.random.default_rng(seed), 600

    def sometimes(values, share, other):
        return pd.Series(values).mask(random.random(size) < share, other)

    order = np.sort(random.integers(0, 330, size))
    who, day = random.integers(100, 190, 330)[order], random.integers(0, 400, 330)[order]
    log = pd.DataFrame(
        {
            "order_id": sometimes(order.astype(str), 0.08, random.choice(["N/A", "-", None], size)),
            "customer_id": pd.Series(who.astype(str)) + random.choice(["", "", "\t", "\u00a0"], size),
            "email": sometimes([f"C{each}@Example.com" for each in who], 0.1, "none"),
            "order_date": pd.Timestamp("2024-01-01") + pd.to_timedelta(day * 1440 + np.arange(size), "min"),
            "status": random.choice(STATUSES, 330, p=[0.4, 0.2, 0.1, *[0.05] * 6])[order],
            "currency": random.choice(["€", "EUR", "eur", "USD", "US$"], 330)[order],
            "country": np.array(["FR", "DE ", "'ES"])[who % 3],
            "age": 20 + who % 47,
        }
    )
    log["order_date"] = sometimes(log.order_date, 0.02, pd.Timestamp(random.choice(["1970-01-01", "1900-01-01"])))
    log["customer_id"] = sometimes(log.customer_id, 0.06, random.choice(["Guest", "NULL", None], size))
    if typed and random.random() < 0.3:
        log["customer_id"] = sometimes(who.astype(float), 0.05, np.nan)
    money = sometimes(random.integers(-20, 300, size) / 4, 0.03, np.nan)
    if random.random() < 0.5:
        log["quantity"], log["unit_price"] = random.choice([1, 2, 3, -1], size, p=[0.5, 0.3, 0.15, 0.05]), money
    else:
        log["amount"] = money
    if random.random() < 0.5:
        log["refunded_amount"] = np.where(random.random(size) < 0.05, random.integers(1, 500, size) / 100, 0)
    if random.random() < 0.4:
        later_lines = log.order_id.duplicated() & log.order_id.str.isdecimal()
        log.loc[later_lines, ["status", "currency"]] = None
    log["cogs"] = pd.Series(np.arange(size) % 23 * 0.625).mask(order % 29 == 0)
    options = [{"only_currency": "EUR"}, {"rates": {"EUR": 1, "USD": 0.75}}][random.integers(2)]
    return log, options | {
        "blank_currency": "USD",
        "exclude": [str(each) for each in who[:: random.integers(150, 700)]],
    }
