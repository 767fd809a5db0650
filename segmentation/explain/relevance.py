"""What is no finding, however clear: a blank, a number that only names, and the segments' own figures again."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.data.baskets import FULL_PRICE
from segmentation.data.customers import Customers
from segmentation.explain.breakdowns import POOLED
from segmentation.explain.persona import is_personal
from segmentation.reading.vocabulary import BLANK, PHONE_WORDS, answer, are_answers, words
from segmentation.schema.line_columns import holds_product_codes
from segmentation.types import Floats, Mask

_ROWS_COMPARED = 20_000
_SAYS_NOTHING = {BLANK.lower(), FULL_PRICE.lower(), POOLED, "unknown", "other", "none", "n/a", "null", "not set"}
_PHONE_NUMBER = re.compile(r"\+?(\d[ ()./-]*){7,}|\(\d[\d ()./-]{7,}")
# A header with one of these tells of the orders, so a weaker likeness to the segments' figures gives it away.
_ORDER_FIGURES = set(
    "total totals sum order orders item items units quantity qty spend spent revenue sales value amount ltv clv aov "
    "lifetime repeat returning first last purchases transactions".split()
)


def is_yes_or_no(values: list[str]) -> bool:
    return are_answers(value for value in values if value != BLANK)


def says_something(values: list[str], are_goods: bool = False) -> Mask:
    """Of a yes/no column the yes. A product may go by a barcode, but any other long number is a phone's or an ID."""
    if is_yes_or_no(values):
        return np.array([bool(answer(value)) for value in values], bool)
    if are_goods:
        return np.array(values, object) != BLANK
    return np.array([not (each.lower() in _SAYS_NOTHING or _PHONE_NUMBER.fullmatch(each)) for each in values], bool)


def only_names(customers: Customers, column: str) -> bool:
    """Whether a customer's column holds codes: a product's, a phone's, or a few long numbers that stand for kinds."""
    if holds_product_codes(column):
        return True
    if not customers.holds_numbers(column) or is_personal(customers, column):
        return False
    numbers = customers.frame[column].dropna().to_numpy(float)
    if not len(numbers) or (numbers % 1).any():
        return False
    low, middle, high = np.quantile(numbers, [0.1, 0.5, 0.9], method="nearest")
    is_of_one_length = len(f"{low:.0f}") == len(f"{high:.0f}")
    is_phone = middle >= (1e5 if words(column) & PHONE_WORDS else 1e8 if is_of_one_length else 1e9)
    return bool(is_phone or (middle >= 1e5 and middle % 100 and (numbers == middle).mean() > 0.2))


@dataclass(frozen=True)
class Restating:
    """That the top spenders bought the most items, or that those with several orders are repeat customers."""

    customers: Customers
    formed_by: Collection[str]

    def is_true_of(self, column: str, figures: Floats) -> bool:
        """`figures` has one for each customer. Income may follow spend as closely as it likes."""
        if is_personal(self.customers, column):
            return False
        if self._counts_orders(figures):
            return True
        ranks = pd.Series(figures[self._rows]).rank().to_numpy()
        about_orders = self.customers.has_rfm and bool(words(column) & _ORDER_FIGURES)
        for feature in self._feature_ranks:
            known = ~(np.isnan(ranks) | np.isnan(feature))
            own, other = ranks[known], feature[known]
            if not len(own) or not np.ptp(own) or not np.ptp(other):
                continue
            alike = np.corrcoef(own, other)[0, 1]
            # Ties hold a correlation down, so it is also set against the strongest that they allow.
            strongest = np.corrcoef(np.sort(own), np.sort(other)[:: 1 if alike > 0 else -1])[0, 1]
            if abs(alike) > (0.3 if about_orders else 0.8) or (abs(alike) > 0.3 and alike / strongest > 0.95):
                return True
        return False

    def _counts_orders(self, figures: Floats) -> bool:
        """Orders of some kind: never more than all of a customer's, though many have only one."""
        if not (column := self.customers.rfm_in_units.frequency):
            return False
        orders, known = self.customers.frame[column].to_numpy(float), ~np.isnan(figures)
        is_count = not (figures[known] % 1).any() and figures[known].min(initial=0) >= 0 and (figures > 2).any()
        return bool(is_count and (orders == 1).mean() > 0.2 and (figures > orders).mean() < 0.02)

    @cached_property
    def _rows(self) -> Mask:
        """Picked by their IDs, so that row order cannot decide."""
        step = len(self.customers) // _ROWS_COMPARED + 1
        ids = self.customers.frame.customer_id.to_numpy(object)
        return pd.util.hash_array(ids, categorize=False) % step == 0

    @cached_property
    def _feature_ranks(self) -> list[Floats]:
        names = [*self.formed_by, *self.customers.rfm.columns(), "average_order_value"]
        numeric = [name for name in dict.fromkeys(names) if name in self.customers.measures]
        return list(self.customers.frame.loc[self._rows, numeric].rank().to_numpy(float).T)
