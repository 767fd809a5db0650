"""Which rows are cancelled, refunded or refunds themselves."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.customers.plan import Plan
from segmentation.customers.spreader import Spreader
from segmentation.errors import SegmentationError
from segmentation.reading.roles import Roles
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import MISSING, NO, status_meaning
from segmentation.recipe import Reading, State
from segmentation.types import Mask
from segmentation.wording import quoted


def read_statuses(
    table: Table, roles: Roles, reading: Reading, saved: Plan | None, spread: Spreader
) -> tuple[dict[str, State], dict[str, int], dict[str, Mask]]:
    """What each status means, how many rows have it, and the rows in each state."""
    meanings: dict[str, State] = dict(saved.statuses) if saved else {}
    rows: dict[str, int] = {}
    state = {name: np.zeros(len(table), bool) for name in ("refunded", "credit", "void")}
    if roles.status:
        status = table.columns[roles.status].text()
        status = spread.column(status.recoded(pc.utf8_lower(status.values)))
        if len(status.values) > 200:
            raise SegmentationError(
                f"{quoted(roles.status)} has too many different values to be an order status.",
                'Choose another column, or none with --status "".',
            )
        values = status.values.to_pylist()
        rows = {v: int(n) for v, n in zip(values, np.bincount(status.codes, minlength=len(values))) if v and n}
        chosen = {value.strip().lower(): meaning for value, meaning in reading.statuses.items()}
        meanings = {**{value: status_meaning(value) for value in sorted(rows)}, **meanings, **chosen}
        state = {name: status.where(pa.array([meanings.get(value) == name for value in values])) for name in state}
    if roles.cancelled:
        mark = spread.column(table.columns[roles.cancelled].text())
        state["void"] |= ~(mark.blank | mark.where(pc.is_in(pc.utf8_lower(mark.values), pa.array([*NO, *MISSING]))))
    return meanings, rows, state
