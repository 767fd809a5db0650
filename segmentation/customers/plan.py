"""Every decision about a file, so that next month's file and a warehouse table are read the same way."""

import datetime as dt
import hashlib
from typing import Annotated, Literal

from pydantic import Field

from segmentation.reading.roles import Roles
from segmentation.recipe import State
from segmentation.types import Record

Per = Literal["line", "order"]


class Plan(Record):
    roles: Roles
    day_first: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    amount_per: Per | None = None
    refund_per: Per | None = None
    first_line_only: bool = False
    statuses: dict[str, State] = {}
    guests: tuple[str, ...] = ()
    excluded_md5: tuple[str, ...] = ()
    window_days: Annotated[int, Field(ge=0, le=4_000_000)] | None = None
    columns: dict[str, Literal["number", "text"]] = {}
    currency: str | None = None
    only_currency: str | None = None
    rates: dict[str, Annotated[float, Field(gt=0, le=1e9)]] = {}

    def window_start(self, as_of: dt.date) -> dt.date | None:
        """A model fitted on twelve months of history scores on twelve months."""
        return None if self.window_days is None else dt.date.fromordinal(max(1, as_of.toordinal() - self.window_days))


def fingerprint(customer_id: str) -> str:
    """Lets a model file remember an exclusion without naming anyone. MD5, because every warehouse has it."""
    return hashlib.md5(customer_id.encode(errors="replace"), usedforsecurity=False).hexdigest()
