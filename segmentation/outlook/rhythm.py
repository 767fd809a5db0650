"""How often customers come back, each by their own rhythm and the shop's as a whole."""

import numpy as np
import pandas as pd

from segmentation.types import Floats

_FEWEST_RETURNERS = 10


def purchase_days(frame: pd.DataFrame, orders: str = "frequency") -> Floats:
    """A table that knows only the number of orders has to make do with that."""
    is_known = pd.api.types.is_numeric_dtype(frame.get("purchase_days"))
    return frame["purchase_days" if is_known else orders].to_numpy(float)


def usual_gaps(frame: pd.DataFrame) -> Floats:
    """Each customer's mean time between days with an order. Blank until they have bought on a second day."""
    span = frame.tenure_days.to_numpy(float) - frame.recency_days.to_numpy(float)
    repeats = np.minimum(purchase_days(frame) - 1, span)
    return span / np.where(repeats > 0, repeats, np.nan)


def knows_rhythm(frame: pd.DataFrame) -> bool:
    return all(pd.api.types.is_numeric_dtype(frame.get(name)) for name in ("tenure_days", "recency_days", "frequency"))


def shop_gap(frame: pd.DataFrame) -> float | None:
    """The typical returning customer's, where the first order's date is known."""
    return typical_gap(usual_gaps(frame)) if knows_rhythm(frame) else None


def typical_gap(gaps: Floats) -> float | None:
    gaps = gaps[~np.isnan(gaps)]
    return float(np.median(gaps)) if len(gaps) >= _FEWEST_RETURNERS else None


def is_yearly(gap: float) -> bool:
    return gap >= 240


def days_overdue(frame: pd.DataFrame) -> Floats:
    """Days past their usual gap, for those who have been silent for twice that gap.

    It takes orders on three days over four weeks to have a rhythm: a burst of orders in one week is none.
    """
    gaps, recency = usual_gaps(frame), frame.recency_days.to_numpy(float)
    has_rhythm = (purchase_days(frame) >= 3) & (frame.tenure_days - recency >= 28)
    return np.where(has_rhythm & (recency > 2 * gaps), np.round(recency - gaps), 0)
