"""Ways to pick one product for each customer. A pick is a place among the products' names, or NONE."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
lazy from scipy.sparse import csr_array

from segmentation.data.purchases import Purchases
from segmentation.types import Floats, Ints, Mask

NONE = -1
# EASE's ridge penalty, and the products and customers that it learns from.
_PENALTY, _MOST_PRODUCTS, _MOST_CUSTOMERS = 200, 1_000, 20_000
_SCORED_AT_ONCE = 2_000
# A product that misses this many sales for each one that it makes, at its earlier pace, has gone from the range.
_MISSED_SALES = 20


@dataclass(frozen=True)
class Picker:
    """A day's weight halves with every `horizon` days of its age."""

    purchases: Purchases
    is_excluded: Mask
    horizon: int

    @cached_property
    def best_sellers(self) -> Ints:
        """All that may be offered, the most bought of late first."""
        sales, purchases = self.purchases.kept, self.purchases
        pays = (purchases.per_product(purchases.profit).round(6) >= 0) & (purchases.per_product(purchases.spend) > 0)
        by_name = pc.sort_indices(purchases.names).to_numpy().astype(int)
        offered = by_name[(self._is_still_sold() & pays & ~self.is_excluded)[by_name]]
        return offered[np.argsort(-sales.per_product(self._weights)[offered].round(9), kind="stable")]

    def best_seller(self, customers: Ints) -> Ints:
        return self._at_rank(np.zeros(len(customers), int))

    def favourite(self, customers: Ints) -> Ints:
        """What they bought on most days. Of equals, the better seller."""
        return self._favourite(customers, least_days=1)

    def reordered_favourite(self, customers: Ints) -> Ints:
        """The same, of what they came back for. Where most buy once, a single order says little."""
        return self._favourite(customers, least_days=2)

    def _favourite(self, customers: Ints, least_days: int) -> Ints:
        customer, rank, days, weights = self._kept_pairs
        counts = np.flatnonzero((rank != NONE) & (days >= least_days))
        customer, weights, rank = customer[counts], weights[counts], rank[counts]
        picks = np.full(self.purchases.customers, len(self.best_sellers))
        highest = np.zeros(len(picks))
        np.maximum.at(highest, customer, weights)
        is_highest = weights == highest[customer]
        np.minimum.at(picks, customer[is_highest], rank[is_highest])
        return self._at_rank(picks[customers])

    def best_seller_not_had(self, customers: Ints) -> Ints:
        """With a customer's ranks in order, the first that is missing is the number that stand at their own place."""
        had = self._had[customers]
        had.sort_indices()
        row = np.repeat(np.arange(len(customers)), np.diff(had.indptr))
        stands_in_place = had.indices == np.arange(had.nnz) - had.indptr[row]
        return self._at_rank(np.bincount(row[stands_in_place], minlength=len(customers)))

    def bought_by_similar(self, customers: Ints) -> Ints:
        """Of what they have not had, the highest score by EASE (Steck, 2019)."""
        had, ranks = self._had[:, :_MOST_PRODUCTS], np.full(len(customers), len(self.best_sellers))
        if not had.nnz:
            return self._at_rank(ranks)
        learned_from = had[self.purchases.sample(np.arange(had.shape[0]), _MOST_CUSTOMERS)]
        precision = np.linalg.inv((learned_from.T @ learned_from).toarray() + _PENALTY * np.eye(had.shape[1]))
        weights = (-precision / np.diag(precision)).astype(np.float32)
        # A product rules itself out, whatever the others say for it.
        np.fill_diagonal(weights, -np.inf)
        for start in range(0, len(customers), _SCORED_AT_ONCE):
            some = slice(start, start + _SCORED_AT_ONCE)
            scores = had[customers[some]] @ weights
            best = scores.argmax(axis=1)
            ranks[some] = np.where(scores[np.arange(len(best)), best] > 0, best, len(self.best_sellers))
        return self._at_rank(ranks)

    @cached_property
    def _kept_pairs(self) -> tuple[Ints, Ints, Ints, Floats]:
        """For each customer and product: the customer, the product's rank, its days and their weight."""
        sales = self.purchases.kept
        first = np.flatnonzero(sales.starts_pair)
        weights = np.bincount(sales.pair, self._weights).astype(float).round(12)
        return sales.customer[first], self._ranks[sales.product[first]], np.bincount(sales.pair), weights

    @cached_property
    def _weights(self) -> Floats:
        # Past 30 horizons, all days weigh the same rather than nothing.
        ages = self.purchases.kept.age
        return np.exp2(-np.minimum(np.arange(ages.max(initial=0) + 1) / self.horizon, 30))[ages]

    def _is_still_sold(self) -> Mask:
        """Time is counted in the shop's sales, so that a holiday takes nothing off the range."""
        recent = self.purchases.kept.where(self.purchases.kept.age < self.horizon)
        last_sold = np.full(len(recent.names), self.horizon)
        np.minimum.at(last_sold, recent.product, recent.age)
        shop_sales = np.r_[0, np.bincount(recent.age, minlength=self.horizon).cumsum()]

        def has_dried_up(days: Ints) -> Mask:
            """In each product's last so many days."""
            lately = recent.per_product(recent.age < days[recent.product])
            pace = (recent.per_product() - lately) / np.maximum(len(recent.age) - shop_sales[days], 1)
            return pace * shop_sales[days] >= _MISSED_SALES * (lately + 1)

        last_third = np.full(len(last_sold), self.horizon // 3)
        return (last_sold < self.horizon) & ~has_dried_up(last_sold) & ~has_dried_up(last_third)

    @cached_property
    def _ranks(self) -> Ints:
        ranks = np.full(len(self.purchases.names), NONE)
        ranks[self.best_sellers] = np.arange(len(self.best_sellers))
        return ranks

    def _at_rank(self, ranks: Ints) -> Ints:
        return np.r_[self.best_sellers, NONE][ranks]

    @cached_property
    def _had(self) -> csr_array:
        """Customers × best sellers. What was returned or came free has been had, too."""

        purchases, first = self.purchases, self.purchases.starts_pair
        customer, rank = purchases.customer[first], self._ranks[purchases.product[first]]
        cells = customer[rank != NONE], rank[rank != NONE]
        return csr_array((np.ones(len(cells[0]), np.float32), cells), (purchases.customers, len(self.best_sellers)))
