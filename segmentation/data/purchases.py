"""Who bought which product on which day: the net lines, added up so that a split order or line cannot matter."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.data.baskets import Basket, kinds_of
from segmentation.data.customers import Customers
from segmentation.data.lines import Lines
from segmentation.parallel import side_by_side
from segmentation.reading.vocabulary import BLANK
from segmentation.schema.line_columns import PriceTag
from segmentation.types import Floats, Ints, Mask

_FIGURES = ("spend", "profit", "listed", "units")


@dataclass(frozen=True)
class Purchases:
    """An entry per customer, product and day, sorted so. `product` is a place in `names`, and `age` is in days.

    `listed` is the worth of the `units` by their own price, since `spend` may be a share of the order's total.
    """

    names: list[str]
    customers: int
    customer: Ints
    product: Ints
    age: Ints
    spend: Floats
    profit: Floats
    listed: Floats
    units: Floats

    def where(self, rows: Mask) -> Purchases:
        places, names = np.flatnonzero(rows), ("customer", "product", "age", *_FIGURES)
        return replace(self, **dict(zip(names, side_by_side(lambda name: getattr(self, name)[places], names))))

    def as_of(self, age: int) -> Purchases:
        """As they stood that many days ago."""
        earlier = self.where(self.age >= age)
        return replace(earlier, age=earlier.age - age)

    @cached_property
    def starts_pair(self) -> Mask:
        """Marks the first entry of each customer and product."""
        starts = np.ones(len(self.customer), bool)
        starts[1:] = (self.customer[1:] != self.customer[:-1]) | (self.product[1:] != self.product[:-1])
        return starts

    @cached_property
    def pair(self) -> Ints:
        return np.cumsum(self.starts_pair) - 1

    @cached_property
    def kept(self) -> Purchases:
        """The sales, without those that the customer later returned in full."""
        return self.where((self.spend > 0) & (np.bincount(self.pair, self.spend).round(6) > 0)[self.pair])

    def sample(self, customers: Ints, most: int) -> Ints:
        """About so many of these customers, picked by the days of their purchases so that row order cannot decide."""
        days = np.bincount(self.customer, self.age, self.customers)[customers]
        picked = pd.util.hash_array(days) % (len(customers) // most + 1) == 0
        return customers[picked] if picked.sum() >= most / 4 else customers

    def per_product(self, figures: np.ndarray | None = None) -> Floats:
        return np.bincount(self.product, figures, len(self.names)).astype(float, copy=False)


def purchases_of(parts: Iterable[Lines], customers: Customers, basket: Basket, tag: PriceTag) -> Purchases:
    """Of the customers' period, with the values of the basket's column as the products."""
    names = pa.array(basket.values, pa.string())
    entries = [_entries(lines, customers, basket, names, tag) for lines in parts]

    def whole(name: str) -> np.ndarray:
        return entries[0][name] if len(entries) == 1 else np.concatenate([each[name] for each in entries])

    ages = int(whole("age").max(initial=0)) + 1
    keys = whole("pair") * ages + whole("age")
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    pair, age = np.divmod(keys[order[starts]], ages)
    customer, product = np.divmod(pair, len(names))
    sums = side_by_side(lambda name: np.add.reduceat(whole(name)[order], starts).round(6), _FIGURES)
    return Purchases(basket.values, len(customers), customer, product, age, *sums)


def _entries(lines: Lines, customers: Customers, basket: Basket, names: pa.Array, tag: PriceTag) -> dict:
    rows, plan = lines.in_use(*customers.period), customers.plan
    column = kinds_of(lines.table, basket.column, basket.subject, plan)
    product = pc.index_in(column.values.fill_null(BLANK), names).to_numpy()[column.codes[rows]]
    spend = lines.money("net", rows)

    def figures(name: str) -> Floats:
        return np.abs(lines.table.numbers(name).rows(plan.decimal)[rows])

    units = np.nan_to_num(figures(tag.quantity), nan=1) if tag.quantity else np.ones(len(spend))
    listed = figures(tag.total) if tag.total else figures(tag.price) * units if tag.price else spend
    return {
        "pair": lines.places_in(customers.frame.customer_id, rows).astype(np.int64) * len(names) + product,
        "age": lines.ages(customers.period[0], rows),
        "spend": spend,
        "profit": lines.money("profit", rows) if plan.roles.has_profit else np.zeros(len(spend)),
        "listed": np.where(np.isnan(listed), spend, listed) * (spend > 0),
        "units": units * (spend > 0),
    }


def discounted_lines(parts: Iterable[Lines], customers: Customers, column: str) -> pd.DataFrame:
    """Each line's `customer`, `spend` and `profit`, beside its `discount` as the file writes it."""
    frames = []
    for lines in parts:
        rows = lines.in_use(*customers.period)
        cells = {
            "customer": lines.places_in(customers.frame.customer_id, rows),
            "spend": lines.money("net", rows),
            "profit": lines.money("profit", rows),
            "discount": np.abs(np.nan_to_num(lines.table.numbers(column).rows(customers.plan.decimal)[rows])),
        }
        frames.append(pd.DataFrame(cells))
    return pd.concat(frames, ignore_index=True)
