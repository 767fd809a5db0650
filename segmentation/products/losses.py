"""Where money is lost: above which discount, and on which products."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.data.baskets import Basket
from segmentation.reading.vocabulary import BLANK
from segmentation.types import Floats

_MOST_LEVELS, _MOST_PRODUCTS, _FEWEST_LINES = 100, 5, 10
# A cause must account for this much of what the loss-making lines, or products, lose.
_LEAST_PART = 0.25


@dataclass(frozen=True)
class Loss:
    """What some lines lose together, and how many loss-making accounts would earn money without them."""

    amount: float
    rescued: int


def discount_loss(lines: pd.DataFrame, profits: Floats) -> tuple[float, Loss] | None:
    """The discount above which the lines lose most. `profits` are the customers' own, blank where unknown."""
    lines = lines[~np.isnan(profits[lines.customer])]
    levels = np.unique(np.r_[0, lines.discount])
    if len(levels) > _MOST_LEVELS:
        levels = np.unique([float(f"{level:.2g}") for level in np.quantile(levels, np.linspace(0, 1, _MOST_LEVELS))])
    # A line lies above the levels before its band.
    band = np.searchsorted(levels, lines.discount)
    above = np.bincount(band, lines.profit, len(levels) + 1)[::-1].cumsum()[::-1][1:].round(6)
    level = float(levels[above.argmin()])
    deep = lines[lines.discount > level]
    if len(deep) < _FEWEST_LINES or -above.min() <= _LEAST_PART * -lines.profit.clip(upper=0).sum():
        return None
    if len(deep) == len(lines):  # With nothing sold at less, the discount explains nothing.
        return None
    return level, _loss(np.bincount(deep.customer, deep.profit, len(profits)).astype(float), profits)


def product_profits(basket: Basket, profits: Floats) -> pd.Series:
    """Of the products that lose money, by their places among the basket's values, the worst first."""
    assert basket.profit is not None
    totals = pd.Series((~np.isnan(profits) @ basket.profit).round(6))
    return totals[(totals < 0) & (np.array(basket.values, object) != BLANK)].sort_values(kind="stable")


def product_loss(basket: Basket, profits: Floats) -> tuple[list[str], Loss] | None:
    """The few worst products, if much of the loss is theirs."""
    assert basket.profit is not None
    losing = product_profits(basket, profits)
    worst = losing[losing <= 0.1 * losing.min()].head(_MOST_PRODUCTS)
    if worst.empty or worst.sum() > _LEAST_PART * losing.sum():
        return None
    return [basket.values[place] for place in worst.index], _loss(basket.profit[:, worst.index].sum(axis=1), profits)


def _loss(from_cause: Floats, profits: Floats) -> Loss:
    is_rescued = (profits < 0) & ((profits - from_cause).round(4) > 0)
    return Loss(float(-from_cause[~np.isnan(profits)].sum()), int(is_rescued.sum()))
