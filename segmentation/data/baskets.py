"""What each customer spent on each value of the order lines' columns: products, categories, channels, places."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.data.customer_table import output_names
from segmentation.data.customers import Customers
from segmentation.data.lines import Lines
from segmentation.parallel import side_by_side
from segmentation.reading.column import Column
from segmentation.reading.identifiers import without_point_zero
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import BLANK
from segmentation.schema.line_columns import GOODS, Subject
from segmentation.schema.plan import Plan
from segmentation.types import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DISCOUNTED, FULL_PRICE = "With a discount", "At full price"
_ENTRIES_AT_ONCE = 250_000
_MONTH = 30


@dataclass(frozen=True)
class Basket:
    """`spend` is customers × `values`. In a log without money, every line counts as one."""

    column: str
    subject: Subject
    values: list[str]
    spend: csr_array
    # The same for profit, of products and categories, where the lines give it.
    profit: csr_array | None = None
    # Of order lines: everyone's spend by month × `values`, and each customer's by month. The latest month comes first.
    by_month: csr_array | None = None
    months: csr_array | None = None

    def entries(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Customer, value and spend, for some whole customers at a time, since all at once can outgrow memory."""
        starts, codes, spend = self.spend.indptr, self.spend.indices, self.spend.data
        cuts = np.searchsorted(starts, np.arange(0, max(1, starts[-1]), _ENTRIES_AT_ONCE))
        for first, last in pairwise([*cuts, len(starts) - 1]):
            cells = slice(starts[first], starts[last])
            yield np.repeat(np.arange(first, last), np.diff(starts[first : last + 1])), codes[cells], spend[cells]


@dataclass(frozen=True)
class _Sales:
    """The table's `rows` that count, and for each of them the `customer`'s place among the customers."""

    table: Table
    rows: Mask
    customer: Ints
    month: Ints
    # Only where an order's details stand on its first line.
    order: Ints | None
    spend: Floats
    profit: Floats | None


def baskets_of_lines(
    parts: Iterable[Lines], customers: Customers, subjects: Mapping[str, Subject]
) -> dict[str, Basket]:
    """Net lines of the customers' period, added up by each of these columns."""
    plan, baskets, months = customers.plan, dict[str, Basket](), None
    for lines in parts if subjects else ():
        rows = lines.in_use(*customers.period)
        sales = _Sales(
            lines.table,
            rows,
            lines.places_in(customers.frame.customer_id, rows),
            lines.ages(customers.period[0], rows) // _MONTH,
            lines.orders(rows) if plan.first_line_only else None,
            lines.money("net", rows),
            lines.money("profit", rows) if plan.roles.has_profit else None,
        )
        baskets = dict(zip(subjects, side_by_side(partial(_added, baskets, subjects, sales, customers), subjects)))
        shape = len(customers), int(sales.month.max(initial=0)) + 1
        months = _summed(sales.spend, sales.customer, sales.month, shape, months)
    return {name: replace(basket, months=months) for name, basket in baskets.items()}


def baskets_of_sums(customers: Customers, sums: Iterable[str]) -> dict[str, Basket]:
    """A sum's parts are to a customer table what a category is to order lines."""
    from scipy.sparse import csr_array

    plan, baskets = customers.plan, {}
    for name in (name for name in sums if name in plan.sums):
        spend = customers.frame[[output_names(plan)[part] for part in plan.sums[name]]].fillna(0).to_numpy(float)
        baskets[name] = Basket(name, "category", list(plan.sums[name]), csr_array(spend))
    return baskets


def _added(
    so_far: dict[str, Basket], subjects: Mapping[str, Subject], sales: _Sales, customers: Customers, name: str
) -> Basket:
    earlier, subject = so_far.get(name), subjects[name]
    column = kinds_of(sales.table, name, subject, customers.plan)
    codes = column.codes[sales.rows]
    if sales.order is not None:
        codes = _of_order(codes, ~column.blank[sales.rows], sales.order)
    texts, known = column.values.fill_null(BLANK), pa.array(earlier.values if earlier else [], pa.string())
    values = pc.unique(pa.concat_arrays([known, texts.take(pc.sort_indices(texts))]))
    codes, shape = pc.index_in(texts, values).take(codes).to_numpy(), (len(customers), len(values))
    spend = _summed(sales.spend, sales.customer, codes, shape, earlier and earlier.spend)
    months = int(sales.month.max(initial=0)) + 1
    by_month = _summed(sales.spend, sales.month, codes, (months, len(values)), earlier and earlier.by_month)
    basket = Basket(name, subject, values.to_pylist(), spend, by_month=by_month)
    if sales.profit is None or subject not in GOODS:
        return basket
    return replace(basket, profit=_summed(sales.profit, sales.customer, codes, shape, earlier and earlier.profit))


def _summed(figures: Floats, rows: Ints, columns: Ints, shape: tuple[int, int], before: csr_array | None) -> csr_array:
    """With what earlier pieces of the file gave."""
    from scipy import sparse

    if before is not None:
        shape = max(shape[0], before.shape[0]), max(shape[1], before.shape[1])
        before.resize(shape)
    if shape[0] * shape[1] <= len(figures):
        matrix = sparse.csr_array(np.bincount(rows * shape[1] + columns, figures, shape[0] * shape[1]).reshape(shape))
    else:
        matrix = sparse.csr_array((figures, (rows, columns)), shape)
    matrix = matrix if before is None else matrix + before
    # A sale and its refund must leave nothing, whichever came first.
    matrix.data.round(6, out=matrix.data)
    return matrix


def kinds_of(table: Table, name: str, subject: Subject, plan: Plan) -> Column:
    if subject != "discount":
        return without_point_zero(table.columns[name].text())
    numbers = table.numbers(name)
    figures = numbers.values(plan.decimal)
    words = pc.if_else(pa.array(np.abs(figures) > 0), DISCOUNTED, FULL_PRICE)
    # Where an order's discount stands on its first line only, the others take it from there.
    return numbers.column.recoded(pc.if_else(pa.array(np.isnan(figures) & plan.first_line_only), None, words))


def _of_order(codes: Ints, filled: np.ndarray, order: Ints) -> Ints:
    """A column that is filled once per order, as a shipping method is, holds for all of the order's lines."""
    times = np.bincount(order, filled)
    if filled.all() or not filled.any() or (times > 1).sum() > 0.02 * (times > 0).sum():
        return codes
    of_order = np.zeros(len(times), codes.dtype)
    of_order[order[filled]] = codes[filled]
    return np.where(filled | (times[order] == 0), codes, of_order[order])
