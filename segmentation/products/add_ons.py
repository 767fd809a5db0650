"""Tells fees and extras from goods by how they are bought. Their names play no part.

Each sign is measured against the shop's other products. A product that is mistaken for an add-on only goes unoffered.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentation.data.purchases import Purchases
from segmentation.types import Floats, Ints, Mask


def find_add_ons(purchases: Purchases, are_products: bool = True) -> Mask:
    """Categories have no price or quantity of their own to judge by."""
    sales = purchases.where((purchases.spend > 0) & (purchases.listed > 0) & (purchases.units > 0))
    if not len(sales.product):
        return np.zeros(len(purchases.names), bool)
    signs = _Signs(sales)
    found = signs.is_negligible() | signs.rides_along() | signs.is_never_alone()
    return found | signs.has_open_price() | signs.is_flat_charge() if are_products else found


@dataclass(frozen=True)
class _Signs:
    """A visit is a customer's day."""

    sales: Purchases

    def is_negligible(self) -> Mask:
        """Parcel insurance or a bag: a far smaller part of the visit than a product usually is."""
        return (self._relative(self._share_of_visit) < 0.2) & (self._main_item_rate <= 0.15)

    def rides_along(self) -> Mask:
        """Postage: whoever pays it does so on most visits. Unlike a staple, it comes once or at a changing price."""
        sales, first = self.sales, self.sales.starts_pair
        customer_of_visit = np.zeros(self._visit.max() + 1, int)
        customer_of_visit[self._visit] = sales.customer
        visits = np.bincount(customer_of_visit, minlength=sales.customers)
        chances, repeats = visits[sales.customer[first]] - 1, np.bincount(sales.pair) - 1
        returned = chances > 0
        if not returned.any():
            return np.zeros(len(sales.names), bool)
        rates, product = repeats[returned] / chances[returned], sales.product[first][returned]
        buyers = np.bincount(product, minlength=len(sales.names))
        rate = np.bincount(product, rates, len(buyers)) / np.maximum(buyers, 1)
        usual = np.median(rate[buyers > 0])
        is_like_a_fee = (self._single_unit_rate >= 0.85) | (self._price_spread > 0.1 + 2 * self._usual_price_spread)
        return (rate >= 0.6) & (rate >= 2 * usual) & (self._main_item_rate <= 0.15) & is_like_a_fee

    def is_never_alone(self) -> Mask:
        """Gift wrap or a delivery fee, in a shop where goods are often bought on their own."""
        is_alone = np.bincount(self._visit)[self._visit] == 1
        expected = self._sales_per_product * self._usual(self._mean(is_alone))
        return expected >= 30 * (self.sales.per_product(is_alone) + 0.5)

    def has_open_price(self) -> Mask:
        """A tip or a manual entry: any amount, in a shop where goods have their prices."""
        return self._price_spread > max(0.6, 5 * self._usual_price_spread)

    def is_flat_charge(self) -> Mask:
        """Carriage or a handling charge: always one, and not dear, in a shop where goods often go several at a time."""
        singly, sales, usually = self._single_unit_rate, self._sales_per_product, (self.sales.units == 1).mean()
        is_odd = ((singly >= 0.85) & (sales >= 3) & (usually <= 0.35)) | (
            (singly >= 0.97) & (sales >= 30) & (usually <= 0.6)
        )
        return is_odd & (self._relative(self.sales.listed) < 8)

    @cached_property
    def _sales_per_product(self) -> Floats:
        return self.sales.per_product()

    def _mean(self, figures: np.ndarray) -> Floats:
        return (self.sales.per_product(figures) / np.maximum(self._sales_per_product, 1)).round(9)

    def _usual(self, figures: Floats) -> float:
        """The products' median, weighted by their sales."""
        return float(np.quantile(figures, 0.5, weights=self._sales_per_product, method="inverted_cdf"))

    def _relative(self, figures: Floats) -> Floats:
        """Each product's geometric mean, against the median of all sales."""
        return np.exp(self._mean(np.log(figures / np.median(figures))))

    @cached_property
    def _visit(self) -> Ints:
        return pd.factorize(self.sales.customer * (self.sales.age.max() + 1) + self.sales.age)[0]

    @cached_property
    def _share_of_visit(self) -> Floats:
        """An export with a row per order lists one item, so what was paid can be more than what is listed."""
        paid, listed = (np.bincount(self._visit, figures) for figures in (self.sales.spend, self.sales.listed))
        return self.sales.listed / np.maximum(paid, listed)[self._visit]

    @cached_property
    def _main_item_rate(self) -> Floats:
        return self._mean(self._share_of_visit.round(9) > 0.5)

    @cached_property
    def _single_unit_rate(self) -> Floats:
        return self._mean(self.sales.units == 1)

    @cached_property
    def _price_spread(self) -> Floats:
        """The mean absolute deviation of the log of the unit price."""
        logs = np.log(self.sales.listed / self.sales.units)
        return self._mean(np.abs(logs - self._mean(logs)[self.sales.product]))

    @cached_property
    def _usual_price_spread(self) -> float:
        return self._usual(self._price_spread)
