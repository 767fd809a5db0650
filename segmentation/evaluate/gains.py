"""How much of the revenue the best groups hold."""

from dataclasses import dataclass

import numpy as np

from segmentation.types import Floats, Ints


@dataclass(frozen=True)
class Gains:
    """Running shares of customers and of revenue, over groups taken from best to worst."""

    customers: Floats
    revenue: Floats
    variance_explained: float

    @classmethod
    def of(cls, groups: Ints, spend: Floats, known: Floats) -> Gains:
        """Groups are ranked by their mean of what was `known` beforehand. By the outcome, even noise would gain."""
        sizes = np.bincount(groups)
        sums, promise = (np.bincount(groups, values)[sizes > 0] for values in (spend, known))
        sizes = sizes[sizes > 0]
        order = np.argsort(-promise / sizes, kind="stable")
        customers, revenue = (np.r_[0, part[order].cumsum() / (part.sum() or 1)] for part in (sizes, sums))
        between = np.average(np.square(sums / sizes - spend.mean()), weights=sizes)
        return cls(customers, revenue, float(between / (spend.var() or 1)))

    @property
    def gini(self) -> float:
        return float(2 * np.trapezoid(self.revenue, self.customers) - 1)
