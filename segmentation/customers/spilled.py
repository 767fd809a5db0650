"""An order log that does not fit in memory: its typed lines go to a temporary folder, where DuckDB adds them up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as parquet

from segmentation.customers.currency import MixedCurrencies
from segmentation.customers.ledger import Ledger
from segmentation.customers.lines import Lines, read_lines
from segmentation.customers.plan import Plan
from segmentation.customers.receipt import Entry
from segmentation.errors import SegmentationError
from segmentation.reading.roles import Roles
from segmentation.reading.table import Table
from segmentation.recipe import Reading
from segmentation.wording import count, quoted


def ledger_from_pieces(tables: Iterable[Table], roles: Roles, reading: Reading, saved: Plan | None) -> Ledger:
    """What the first piece settles, such as day against month, holds for the rest."""
    scratch = TemporaryDirectory(prefix="segmentation-")
    whole: Lines | None = None
    strays: Counter[str] = Counter()
    currencies: Counter[str] = Counter()
    files: dict[str, int] = {}
    rows = 0
    for number, table in enumerate(tables):
        if missing := [name for name in roles.columns().values() if name not in table.columns]:
            raise SegmentationError(
                f"{quoted(table.file_names[0])} has no column {quoted(missing[0])}.",
                "Give files with the same columns.",
            )
        lines = read_lines(table, roles, reading, whole.plan if whole else saved)
        reading = reading.model_copy(update={"day_first": lines.plan.day_first})
        strays.update(stray.reason for stray in table.strays)
        currencies.update({lines.plan.currency: len(table)} if lines.plan.currency else {})
        if len(currencies) > 1:
            raise MixedCurrencies(currencies)
        file = files.setdefault(table.file_names[0], len(files))
        parquet.write_table(_as_text(lines, whole or lines, rows, file), Path(scratch.name, f"{number:06}.parquet"))
        rows += len(table)
        notes = tuple({note.code: note for note in (*lines.notes, *(whole.notes if whole else ()))}.values())
        identical = lines.identical + (whole.identical if whole else 0)
        whole = replace(
            whole or lines, typed=pa.table({}), dictionaries={}, plan=lines.plan, notes=notes, identical=identical
        )
    assert whole
    ledger = Ledger(whole, [Entry(reason, number, None) for reason, number in strays.items()], scratch=scratch)
    if len(files) > 1:
        _refuse_overlap(ledger)
    return ledger


def _as_text(lines: Lines, first: Lines, rows_before: int, file: int) -> pa.Table:
    """Codes mean nothing outside their piece."""
    own = {name: column for column, name in lines.carried.items()}
    decoded = {
        name: lines.dictionaries[name].take(cells) if name in lines.dictionaries else cells
        for name, cells in zip(lines.typed.column_names, lines.typed.columns)
    }
    size = len(lines.typed)
    carried = {
        column: decoded[own[name]] if name in own else pa.nulls(size, pa.string())
        for column, name in first.carried.items()
    }
    typed = {name: cells for name, cells in decoded.items() if name not in lines.carried}
    return pa.table(
        typed | carried | {"line": np.arange(rows_before, rows_before + size), "file": np.full(size, file, np.int32)}
    )


def _refuse_overlap(ledger: Ledger) -> None:
    found = ledger.run(
        "SELECT COUNT(*) FROM (SELECT 1 FROM typed WHERE reason = 0 "
        "GROUP BY hash(customer_id, order_no, moment, amount) HAVING MIN(file) < MAX(file))"
    )
    if twice := found[0][0].as_py():
        raise SegmentationError(
            f"The files overlap: {count(twice, 'order line')} stand in more than one, and "
            "they are too large to reconcile.",
            "Export periods that do not overlap, or one file.",
        )
