"""A Table's cells, typed as the Plan says and ready for `lines_sql`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.data.lines_sql import marks_of
from segmentation.reading.column import Column
from segmentation.reading.dates import DAY, parse_dates
from segmentation.reading.identifiers import unwrapped, without_point_zero
from segmentation.reading.table import Table
from segmentation.schema.currency import currency_cells
from segmentation.schema.identity import customer_ids
from segmentation.schema.plan import Plan
from segmentation.types import Floats, Ints, Mask


@dataclass(frozen=True)
class Cells:
    """The customer, the order and the details are codes into `dictionaries`, which are cheaper to group by."""

    table: pa.Table
    dictionaries: dict[str, pa.Array]

    def decoded(self) -> pa.Table:
        """Codes mean nothing outside their own Table."""
        return decoded(self.table, self.dictionaries)


def decoded(table: pa.Table, dictionaries: dict[str, pa.Array]) -> pa.Table:
    columns = zip(table.column_names, table.columns)
    return pa.table(
        {name: dictionaries[name].take(cells) if name in dictionaries else cells for name, cells in columns}
    )


def details_of(plan: Plan) -> dict[str, str]:
    """The cells that describe a customer, and the column that each comes from."""
    return {f"detail_{place}": name for place, name in enumerate(plan.columns)}


def read_cells(table: Table, plan: Plan, first_line: int = 0) -> Cells:
    roles, size = plan.roles, len(table)
    ids = customer_ids(table, plan)
    coded = {"customer_id": ids}
    if roles.order:
        coded["order_no"] = without_point_zero(table.ids(roles.order))
    coded |= {cell: detail_cells(table, plan, name) for cell, name in details_of(plan).items()}
    spelled = {cell: table.columns[name].text() for cell, name in marks_of(plan).items()}
    if currency := currency_cells(table, roles):
        spelled["currency"] = currency
    if plan.excluded_md5:
        spelled["customer_text"] = ids
    moments, bad_date = read_moments(table, plan)
    undated = np.isnan(moments)
    moments[undated] = 0
    seconds = moments.astype(np.int64)
    cells = {
        "order_no": pa.nulls(size, pa.string()),
        "currency": pa.nulls(size, pa.string()),
        **{cell: _nullable(column.codes, column.blank) for cell, column in coded.items()},
        **{cell: _dictionary(column) for cell, column in spelled.items()},
        "order_day": _nullable((seconds // DAY).astype(np.int32), undated).cast(pa.date32()),
        "moment": seconds,
        "line": np.arange(first_line, first_line + size, dtype=np.int32),
        "bad_date": bad_date,
        "superseded": np.zeros(size, bool),
    }
    bad_figure = np.zeros(size, bool)
    # Without these, a line still has its amount.
    optional = {roles.profit, roles.cost, roles.line_price, roles.line_total, None if roles.price else roles.quantity}
    for role, name in roles.figures.items():
        numbers = table.numbers(name)
        cells[role] = _nullable(numbers.rows(plan.decimal), numbers.blank)
        if name not in optional:
            bad_figure |= numbers.unreadable
    return Cells(pa.table(cells | {"bad_figure": bad_figure}), {cell: column.values for cell, column in coded.items()})


def source_cells(table: Table, plan: Plan, files: Ints) -> dict[str, np.ndarray]:
    """What tells two exports' copies of a line apart: its `file`, and a number that stands for its `product`."""
    product = np.zeros(len(table), np.uint64)
    if plan.roles.product:
        column = without_point_zero(table.columns[plan.roles.product].text())
        product = column.per_row(pd.util.hash_array(column.values.fill_null("").to_numpy(zero_copy_only=False)))
    return {"file": files, "product": product}


def read_moments(table: Table, plan: Plan) -> tuple[Floats, Mask]:
    """Each row's date in seconds, and the rows that hold something other than a date."""
    name = str(plan.roles.date)
    moments, unreadable = table.dates(name).rows(plan.day_first is not False)
    if len(table.file_names) > 1 and unreadable.any():
        # One of several exports may have been saved on a computer set to the other order.
        for file in np.unique(table.files):
            rows = table.files == file
            dates = parse_dates(table.columns[name].take(rows))
            if dates.proof:
                moments[rows], unreadable[rows] = dates.rows(dates.proof[0])
    return moments, unreadable


def detail_cells(table: Table, plan: Plan, name: str) -> Column:
    if plan.columns[name] == "number":
        numbers = table.numbers(name)
        return Column(pa.array(numbers.values(plan.decimal), from_pandas=True), numbers.column.codes)
    column = table.columns[name]
    return table.ids(name) if name == plan.roles.email else column.recoded(unwrapped(column.values))


def _dictionary(column: Column) -> pa.Array:
    return pa.DictionaryArray.from_arrays(
        _nullable(column.codes, column.blank), column.values.fill_null(""), safe=False
    )


def _nullable(values: np.ndarray, null: Mask) -> pa.Array:
    """Without a copy."""
    validity = pa.py_buffer(np.packbits(~null, bitorder="little")) if null.any() else None
    buffers = [validity, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
