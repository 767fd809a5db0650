"""Which rows are cancelled, refunded or refunds themselves."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.customers.plan import Plan
from segmentation.customers.spreader import Spreader
from segmentation.errors import SegmentationError
from segmentation.reading.column import Column
from segmentation.reading.presets import preset_for
from segmentation.reading.roles import Roles
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import MISSING, NO, status_meaning
from segmentation.recipe import Reading, State
from segmentation.types import Mask
from segmentation.wording import quoted


def read_statuses(
    table: Table, roles: Roles, reading: Reading, before: Plan, spread: Spreader
) -> tuple[dict[str, State], dict[str, int], dict[str, Mask]]:
    """What each status means, how many rows have it, and the rows that any status column puts in each state."""

    def lowered(name: str) -> Column:
        column = table.columns[name].text()
        return spread.column(column.recoded(pc.utf8_lower(column.values)))

    chosen = {value.strip().lower(): meaning for value, meaning in reading.statuses.items()}
    meanings = preset_for(table.columns).statuses | before.statuses | chosen
    rows: Counter[str] = Counter()
    state = {name: np.zeros(len(table), bool) for name in ("refunded", "credit", "void")}
    for name in roles.statuses:
        status = lowered(name)
        if len(status.values) > 200:
            raise SegmentationError(
                f"{quoted(name)} has too many different values to be an order status.",
                'Choose another column, or none with --status "".',
            )
        values = status.values.to_pylist()
        rows.update({v: int(n) for v, n in zip(values, np.bincount(status.codes, minlength=len(values))) if v and n})
        meanings = {value: status_meaning(value) for value in sorted(rows)} | meanings
        for meaning, mask in state.items():
            mask |= status.where(pa.array([meanings.get(value) == meaning for value in values]))
    for name, flag in roles.flags.items():
        mark = lowered(name)
        says_no = mark.where(pc.is_in(mark.values, pa.array(sorted(NO))))
        says_yes = ~(says_no | mark.blank | mark.where(pc.is_in(mark.values, pa.array(MISSING))))
        state["refunded" if flag == "refunded" else "void"] |= says_no if flag == "paid" else says_yes
    return meanings, dict(rows), state
