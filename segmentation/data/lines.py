"""The file's rows beside their net lines, for questions about its other columns."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.data.lines_sql import MILLIONTHS
from segmentation.data.tally import with_window
from segmentation.reading.column import Column
from segmentation.reading.dates import DAY
from segmentation.reading.table import Table
from segmentation.types import Floats, Ints, Mask


@dataclass(frozen=True)
class Lines:
    """Some or all of the file, row for row. In `net_lines`, customers and orders are codes; `ids` holds the IDs."""

    table: Table
    net_lines: pa.Table
    ids: pa.Array

    def reasons(self, as_of: dt.date = dt.date.max, since: dt.date | None = None) -> Ints:
        """Why each row is left out of that period, or 0."""
        return with_window(np.asarray(self.net_lines["reason"]), np.asarray(self.net_lines["booked_day"]), as_of, since)

    @property
    def customers(self) -> Column:
        codes = self.net_lines["customer_id"].fill_null(len(self.ids)).to_numpy()
        return Column(pa.concat_arrays([self.ids, pa.nulls(1, self.ids.type)]), codes)

    @property
    def moments(self) -> Floats:
        """In seconds. A line without a time of its own has its order's day, or else NaN."""
        written = self.net_lines["moment"].to_numpy()
        of_order = self.net_lines["order_day"].cast(pa.int32()).cast(pa.float64()).to_numpy() * DAY
        return np.where(written != 0, written, of_order)

    def in_use(self, as_of: dt.date, since: dt.date | None) -> Mask:
        reason, day = self.net_lines["reason"], self.net_lines["booked_day"]
        counts = pc.and_(pc.equal(reason, pa.scalar(0, reason.type)), pc.less_equal(day, as_of))
        return np.asarray((pc.and_(counts, pc.greater_equal(day, since)) if since else counts).fill_null(False))

    def places_in(self, ids: pd.Series, rows: Mask) -> Ints:
        """For each of these rows, its customer's place among the IDs."""
        place_of_id = pc.index_in(self.ids, pa.array(ids).cast(self.ids.type)).fill_null(0)
        return np.asarray(place_of_id.take(self.net_lines["customer_id"].filter(rows)))

    def ages(self, as_of: dt.date, rows: Mask) -> Ints:
        """The days from when each row's money counts."""
        days = np.asarray(self.net_lines["booked_day"].filter(rows).cast(pa.int32()))
        return (as_of - dt.date(1970, 1, 1)).days - days

    def orders(self, rows: Mask) -> Ints:
        """A number for each order number. A line without one is an order of its own."""
        numbers = self.net_lines["order_no"].filter(rows).cast(pa.int64())
        return pd.factorize(np.asarray(pc.coalesce(numbers, pa.array(-1 - np.arange(len(numbers))))))[0]

    def money(self, cell: str, rows: Mask) -> Floats:
        """`net` or `profit`, with nothing where it is not known."""
        return np.asarray(self.net_lines[cell].filter(rows).fill_null(0)).round() / MILLIONTHS
