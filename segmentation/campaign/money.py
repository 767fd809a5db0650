"""What a campaign costs, the lift at which it pays, and the lift that a control group can show."""

import math

import numpy as np

from segmentation.recipe import Costs

# Standard errors that a lift needs to be found four times in five, at the 5% level.
_POWER = 2.8


def margin_of(costs: Costs, in_file: float | None) -> float | None:
    return costs.margin / 100 if costs.margin else in_file if in_file and in_file > 0 else None


def planned_cost(costs: Costs, contacts: int, spend: float, buyers: float) -> float:
    """The offer goes to those who would have bought anyway, too."""
    return costs.contact_cost * contacts + costs.offer / 100 * spend + costs.voucher * buyers


def kept_of_extra(costs: Costs, margin: float, spend: float, buyers: float) -> float:
    """The part of extra full-price spend that is left after the goods and the offer."""
    return margin - costs.offer / 100 - (costs.voucher * buyers / spend if spend > 0 else 0)


def profit_at_margin(costs: Costs, margin: float, lift: float, purchases: float, bought: float) -> float:
    """Per contacted customer, from a margin on full prices.

    The orders hold what was paid, so the offer is already off `purchases` and `lift`. The goods cost as before.
    """
    given_away = purchases * costs.offer / (100 - costs.offer) + costs.voucher * bought
    return margin * lift - (1 - margin) * given_away


def detectable_lift(mean: float, variance: float, contacted: int, control: int) -> float:
    """As a share of the mean spend."""
    if not (contacted and control and mean > 0):
        return np.nan
    return _POWER * math.sqrt(variance * (1 / contacted + 1 / control)) / mean


def enough_control(mean: float, variance: float, customers: int, lift: float) -> float | None:
    """The share to hold back for that lift to show. None where even half would not do."""
    product = (_POWER / (lift * mean)) ** 2 * variance / customers
    return (1 - math.sqrt(1 - 4 * product)) / 2 if product <= 0.25 else None
