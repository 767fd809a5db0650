"""A simulated shop whose customers have known favourites, and whose fees have names that say nothing."""

import numpy as np
import pandas as pd

PRODUCTS = 60


def baskets(seed=0, customers=500, loyalty=0.7, units=(1, 4)):
    """Products come in six ranges of ten. A customer keeps to one range, and with `loyalty` adds their favourite."""
    random, rows = np.random.default_rng(seed), []
    prices = random.uniform(8, 30, PRODUCTS).round(2)
    for customer in range(customers):
        own_range = customer % 6 * 10 + np.arange(10) if loyalty else np.arange(PRODUCTS)
        favourite = own_range[customer // 6 % 10]
        for day in np.unique(random.integers(0, 360, random.integers(1, 7))):
            basket = {*random.choice(own_range, 2), *([favourite] if random.random() < loyalty else [])}
            rows += [(customer, day, product, random.integers(*units)) for product in sorted(basket)]
    lines = pd.DataFrame(rows, columns=["customer", "day", "product", "quantity"])
    return pd.DataFrame(
        {
            "customer_id": "C" + lines.customer.astype(str),
            "order_id": lines.customer * 1000 + lines.day,
            "order_date": (pd.Timestamp("2024-01-01") + pd.to_timedelta(lines.day, "D")).astype(str),
            "product": "Item " + lines["product"].astype(str),
            "quantity": lines.quantity,
            "unit_price": prices[lines["product"]],
        }
    )


def favourite_of(customer_ids):
    numbers = customer_ids.str[1:].astype(int)
    return "Item " + (numbers % 6 * 10 + numbers // 6 % 10).astype(str)


def with_line(lines, name, price, quantity=1, among=1.0, orders=1.0):
    """One more line, on a share of the `orders` of a share of the customers."""
    random, first = np.random.default_rng(1), lines.drop_duplicates("order_id")
    first = first[(first.customer_id.str[1:].astype(int) % 100 < 100 * among) & (random.random(len(first)) < orders)]
    drawn = (each(random, len(first)) if callable(each) else each for each in (price, quantity))
    extra = first.assign(product=name, **dict(zip(("unit_price", "quantity"), drawn)))
    return pd.concat([lines, extra], ignore_index=True)
