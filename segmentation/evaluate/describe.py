"""Segments seen through a column that did not form them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from segmentation.features.prepare import choosable
from segmentation.methods.agreement import adjusted_rand, cross_table
from segmentation.model.segmentation import Placed
from segmentation.types import Floats, Mask
from segmentation.wording import number

_MOST_VALUES = 10


@dataclass(frozen=True)
class Description:
    """`counts` is segments × `values`. `agreement` is the adjusted Rand index between the column and the segments."""

    column: str
    values: list[str]
    counts: Floats
    agreement: float

    @property
    def shares(self) -> Floats:
        return self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)

    @property
    def lift(self) -> Floats:
        return self.shares / np.maximum(self.counts.sum(axis=0) / self.counts.sum(), 1e-12)

    @property
    def over_represented(self) -> Mask:
        """At least a fifth more common than overall, and by more than three standard errors."""
        overall = self.counts.sum(axis=0) / self.counts.sum()
        expected = self.counts.sum(axis=1, keepdims=True) * overall
        return (
            (self.lift >= 1.2) & (self.counts >= 5) & (self.counts - expected > 3 * np.sqrt(expected * (1 - overall)))
        )


def describable(placed: Placed) -> list[str]:
    """Columns that formed no segment, apart from emails and names, which differ for everyone."""
    customers, used = placed.customers, {*placed.model.columns, *placed.customers.rfm.columns()}
    varied = [
        name for name in choosable(customers) if name not in used and customers.frame[name].head(5_000).nunique() > 1
    ]
    return sorted(varied, key=lambda name: name in customers.measures)


def describe(placed: Placed, column: str) -> Description:
    cells = placed.customers.frame[column].iloc[placed.rows]
    labels, segments = placed.labels[placed.rows] - 1, len(placed.model.segments)
    if pd.api.types.is_numeric_dtype(cells):
        codes, values = _bands(cells.to_numpy(float))
    else:
        codes, found = pd.factorize(cells.fillna("(blank)"), sort=True)
        values = list(found)
    counts = cross_table(labels, codes, segments, len(values))
    agreement = adjusted_rand(counts)
    if len(values) > _MOST_VALUES + 1:
        order = np.argsort(-counts.sum(axis=0), kind="stable")
        counts = np.c_[counts[:, order[:_MOST_VALUES]], counts[:, order[_MOST_VALUES:]].sum(axis=1)]
        values = [*(values[place] for place in order[:_MOST_VALUES]), "(all others)"]
    present = counts.sum(axis=0) > 0
    return Description(column, [value for value, there in zip(values, present) if there], counts[:, present], agreement)


def _bands(numbers: Floats) -> tuple[np.ndarray, list[str]]:
    """A few values stand for themselves; many are cut into fifths."""
    known = numbers[~np.isnan(numbers)]
    edges = np.unique(known)
    if len(edges) <= _MOST_VALUES:
        names = [number(edge) for edge in edges]
    else:
        edges = np.unique(np.quantile(known, [0.2, 0.4, 0.6, 0.8, 1], method="lower"))
        names = [f"up to {number(edges[0])}", *(f"{number(a)} to {number(b)}" for a, b in pairwise(edges))]
    return np.searchsorted(edges, numbers), [*names, "(blank)"]
