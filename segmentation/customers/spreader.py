"""Some exports write an order's status, date or currency on its first line only."""

import numpy as np

from segmentation.reading.column import Column
from segmentation.types import Floats, Ints, Mask


class Spreader:
    """Fills blanks from another line of the same order, and remembers whether it had to."""

    def __init__(self, order: Column | None) -> None:
        self.order, self.was_needed = order, False

    def column(self, column: Column, only: Mask | bool = True) -> Column:
        donors = self._donors(column.blank, column.blank & only)
        self.was_needed |= donors is not None
        return column if donors is None else Column(column.values, column.codes[donors])

    def numbers(self, values: Floats, counts_as_spread: bool = True) -> Floats:
        donors = self._donors(np.isnan(values), np.isnan(values))
        self.was_needed |= donors is not None and counts_as_spread
        return values if donors is None else values[donors]

    def _donors(self, blank: Mask, wanting: Mask) -> Ints | None:
        if self.order is None or not wanting.any():
            return None
        filled = np.flatnonzero(~blank & ~self.order.blank)
        donor = np.full(len(self.order.values), -1, np.int32)
        donor[self.order.codes[filled]] = filled
        donors = donor[self.order.codes]
        taking = wanting & (donors >= 0)
        return np.where(taking, donors, np.arange(len(blank))) if taking.any() else None
