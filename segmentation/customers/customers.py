"""One row per customer, and the account of how the file became those rows."""

import datetime as dt
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from segmentation.customers.plan import Plan
from segmentation.customers.receipt import Receipt
from segmentation.errors import Note, SegmentationError
from segmentation.types import Mask, Record

RESERVED = ("customer_id", "segment", "segment_name")


class Rfm(Record):
    """Which columns hold days since the last purchase, purchases and spend."""

    recency: str | None = None
    frequency: str | None = None
    monetary: str | None = None

    def columns(self) -> tuple[str, ...]:
        return tuple(column for _, column in self if column)


@dataclass(frozen=True)
class Customers:
    """`measures` are the numeric columns; `codes` and text columns describe segments unless the user chooses them."""

    frame: pd.DataFrame
    rfm: Rfm
    measures: tuple[str, ...]
    plan: Plan
    receipt: Receipt
    left_out: Callable[[int | None], pd.DataFrame]
    notes: tuple[Note, ...] = ()
    codes: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    as_of: dt.date | None = None
    first_day: dt.date | None = None
    has_ids: bool = True
    unreadable: Mapping[str, SegmentationError] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def no_purchase(self) -> Mask:
        if not self.rfm.frequency:
            return np.zeros(len(self), bool)
        return (self.frame[self.rfm.frequency] == 0).to_numpy()

    @property
    def history_days(self) -> int | None:
        return (self.as_of - self.first_day).days if self.as_of and self.first_day else None

    @property
    def has_rfm(self) -> bool:
        """All three, with recency in days rather than as a score from 1 to 5."""
        return len(self.rfm.columns()) == 3 and (self.as_of is not None or self.frame[self.rfm.recency].max() > 10)

    def exported(self, features: tuple[str, ...] = ()) -> pd.DataFrame:
        """The ID, the features, then the other columns. Optional measures appear only as features."""
        others = [name for name in self.frame.columns[1:] if name not in features and name not in self.optional]
        return self.frame[["customer_id", *features, *others]]


def free_name(name: str, taken: Container[str]) -> str:
    """A user's column keeps its name unless the product needs that name for its own."""
    while name in taken:
        name += "_original"
    return name
