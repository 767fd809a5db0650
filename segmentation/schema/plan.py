"""Every decision about a file, so that next month's file and a warehouse table are read the same way."""

import datetime as dt
import hashlib
from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import Field

from segmentation.recipe import CostPer, Decimal, DiscountAs, Per, Rate, RecencyUnit, State
from segmentation.schema.roles import Roles
from segmentation.types import Record

CellType = Literal["number", "date", "text"]
# As `blank_currency`: rows without a currency are left out.
NO_CURRENCY = "NONE"


class Plan(Record):
    roles: Roles
    # Headers as the file writes them, where tidying changed them.
    headers: dict[str, str] = {}
    # Every header of the file, so that a later one can tell a new column from one that was passed over.
    seen: tuple[str, ...] = ()
    # The columns that describe a customer.
    columns: dict[str, CellType] = {}
    # Those that came from a joined list.
    joined: tuple[str, ...] = ()
    # Each added column, and its parts.
    sums: dict[str, tuple[str, ...]] = {}

    # For columns whose header would mislead.
    labels: dict[str, str] = {}
    recency_unit: RecencyUnit = "days"
    # Columns of grades, such as 1 to 5, that stand for recency, frequency or spend.
    scores: tuple[str, ...] = ()

    day_first: bool | None = None
    dates_are_numbers: bool = False
    decimal: Decimal | None = None
    window_days: Annotated[int, Field(ge=0, le=4_000_000)] | None = None

    amount_per: Per | None = None
    refund_per: Per | None = None
    discount_per: Per | None = None
    # Of the cost or, without one, the profit.
    cost_per: CostPer | None = None
    discount_as: DiscountAs | None = None
    # Without order numbers, all of a customer's rows on one day are one order.
    day_is_order: bool = False
    # An order's date, status or amount stands on one of its lines, and is blank on the others.
    first_line_only: bool = False
    # Or the order's amount stands on one line, and the others have a zero.
    zero_on_later_lines: bool = False
    statuses: dict[str, State] = {}
    # How the yes/no columns spell a no, in lower case.
    noes: tuple[str, ...] = ()

    # 17850.0 is customer 17850.
    strips_point_zero: bool = False
    guests: tuple[str, ...] = ()
    excluded_md5: tuple[str, ...] = ()

    # Each spelling, in capitals, with its code.
    currencies: dict[str, str] = {}
    currency: str | None = None
    only_currency: str | None = None
    blank_currency: str | None = None
    rates: dict[str, Rate] = {}

    @property
    def shares_totals(self) -> bool:
        """Whether an order's amount may have to be shared among its lines."""
        return bool(self.roles.money) and (
            self.amount_per == "order" or self.first_line_only or self.zero_on_later_lines
        )

    def window_start(self, as_of: dt.date) -> dt.date | None:
        """A model fitted on twelve months of history scores on twelve months."""
        return None if self.window_days is None else dt.date.fromordinal(max(1, as_of.toordinal() - self.window_days))

    def needed_for(self, columns: Collection[str]) -> Plan:
        """Without the roles that only describe, so that a warehouse table need not have their columns."""
        idle = [] if {"profit", "profit_margin"} & set(columns) else ["profit", "cost"]
        idle += ["email"] if self.roles.email in self.joined else []
        return self.model_copy(update={"roles": self.roles.essential.without(*idle)})

    def with_window(self, since: dt.date | None, as_of: dt.date) -> Plan:
        return self.model_copy(update={"window_days": None if since is None else max(0, (as_of - since).days)})


def fingerprint(customer_id: str) -> str:
    """Lets a model file remember an exclusion without naming anyone. MD5, because every warehouse has it."""
    return hashlib.md5(customer_id.encode(errors="replace"), usedforsecurity=False).hexdigest()
