"""Typed order lines in DuckDB, asked for the customers as of any day."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet

from segmentation.customers.customers import RESERVED, Customers, Rfm, free_name
from segmentation.customers.lines import Lines
from segmentation.customers.query import MILLIONTHS, MORE_MEASURES, RFM, customer_ctes
from segmentation.customers.receipt import CODE, REASONS, Entry, Receipt, in_order, left_out_rows
from segmentation.errors import Choice, Note, Question, SegmentationError
from segmentation.reading.table import Table
from segmentation.wording import count, day, quoted

ORDER_LOG_RFM = Rfm(recency="recency_days", frequency="frequency", monetary="monetary")
_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


@cache
def _engine() -> duckdb.DuckDBPyConnection:
    """No spill folder: customer data must not reach the disk. What a cursor registers, only that cursor sees."""
    return duckdb.connect(config={**_OFFLINE, "temp_directory": ""})


@dataclass(frozen=True)
class Ledger:
    """With `scratch`, the lines are Parquet files in that folder, with text in place of codes, and `table` is None."""

    lines: Lines
    strays: Sequence[Entry]
    table: Table | None = None
    scratch: TemporaryDirectory[str] | None = None
    notes: tuple[Note, ...] = ()

    def customers(self, as_of: dt.date | None = None, since: dt.date | None = None) -> Customers:
        as_of = as_of or last_day(self.days)
        since = since or self.lines.plan.window_start(as_of)
        days = self.days.index[(self.days.index <= as_of) & (self.days.index >= (since or dt.date.min))]
        if not len(days):
            known = f"from {day(self.days.index[0])} to {day(self.days.index[-1])}"
            raise SegmentationError(
                f"No order falls in the chosen dates: the file runs {known}.", "Choose dates within that."
            )
        frame = self._measures(as_of, since)
        receipt = self._receipt(as_of, since, frame)
        frame = frame.drop(columns=["repeated_total", "refunded"])
        names = [*RESERVED, *RFM, *MORE_MEASURES]
        for name in self.lines.carried.values():
            names.append(free_name(name, names))
        frame = frame.rename(columns=dict(zip(self.lines.carried, names[len(names) - len(self.lines.carried) :])))
        notes = [*self.lines.notes, *self.notes, *receipt.warnings(), *_pooled(frame)]
        if self.lines.identical:
            text = (
                f"{count(self.lines.identical, 'line')} exactly repeat another line. They were "
                "kept, as shops do list an item twice."
            )
            notes.append(Note("identical_lines", text))
        return Customers(
            frame=frame,
            rfm=ORDER_LOG_RFM,
            measures=(*RFM, *MORE_MEASURES),
            optional=MORE_MEASURES,
            plan=self.lines.plan.model_copy(update={"window_days": since and (as_of - since).days}),
            receipt=receipt,
            left_out=lambda most: self._left_out(as_of, since, most),
            notes=tuple(notes),
            as_of=as_of,
            first_day=days[0],
        )

    @cached_property
    def days(self) -> pd.Series:
        """Rows in use, by day."""
        days = self._tally.query("reason == 0").set_index("order_day").lines.sort_index()
        if days.empty:
            reason = list(REASONS.values())[self._tally.groupby("reason").lines.sum().idxmax()]
            raise SegmentationError(
                f"No orders are left to use. The main reason: {reason.lower()}.",
                "Check that the customer, date, amount and status columns are the right ones.",
            )
        return days

    @cached_property
    def _tally(self) -> pd.DataFrame:
        query = (
            f"SELECT reason, order_day, COUNT(*) AS lines, SUM(amount) / {MILLIONTHS} AS amount "
            "FROM typed GROUP BY ALL ORDER BY ALL"
        )
        return self.run(query).to_pandas()

    def run(self, query: str) -> pa.Table:
        """The query reads the lines as `typed`."""
        try:
            if self.scratch:
                return _run_on_disk(query, Path(self.scratch.name))
            with _engine().cursor() as cursor:
                return cursor.register("typed", self.lines.typed).sql(query).to_arrow_table()
        except (duckdb.OutOfMemoryException, duckdb.IOException):
            raise SegmentationError(
                "There is not enough free memory or temporary disk space to add up these orders.",
                "Free some, or export a shorter period.",
            ) from None

    def _measures(self, as_of: dt.date, since: dt.date | None) -> pd.DataFrame:
        end, window = f"DATE '{as_of}'", f" AND order_day >= DATE '{since}'" if since else ""
        found = self.run(
            f"WITH order_lines AS (SELECT *, reason = 0{window} AS counts FROM typed), "
            f"{customer_ctes(self.lines.plan, end)} SELECT * FROM customers ORDER BY customer_id"
        ).select(["customer_id", *RFM, *MORE_MEASURES, "repeated_total", "refunded"])
        if carried := self.lines.carried:
            # The latest row that has a value; of two at the same moment, the later in the file.
            latest = ", ".join(
                f"arg_max({name}, moment * 1073741824 + line) FILTER ({name} IS NOT NULL) AS {name}" for name in carried
            )
            details = self.run(
                f"SELECT {latest} FROM typed WHERE customer_id IS NOT NULL AND (order_day "
                f"IS NULL OR order_day <= {end}) "
                "GROUP BY customer_id ORDER BY customer_id"
            )
            for name in carried:
                found = found.append_column(name, details[name])
        words = self.lines.dictionaries
        return pa.table(
            {name: words[name].take(found[name]) if name in words else found[name] for name in found.column_names}
        ).to_pandas()

    def _receipt(self, as_of: dt.date, since: dt.date | None, frame: pd.DataFrame) -> Receipt:
        tally = self._tally
        days = np.array(tally.order_day.tolist(), dtype="datetime64[D]")
        parts = tally.groupby(_with_window(tally.reason.to_numpy(), days, as_of, since))[["lines", "amount"]].sum()
        reasons = list(REASONS)
        entries = [
            Entry(reasons[code], int(part.lines), _rounded(part.amount)) for code, part in parts.iterrows() if code
        ]
        entries = [Entry(e.reason, e.rows, None) if e.reason == "other_currency" else e for e in entries]
        entries += [Entry(reason, 0, _rounded(frame[reason].sum())) for reason in ("repeated_total", "refunded")]
        return Receipt(
            rows=int(tally.lines.sum()) + sum(stray.rows for stray in self.strays),
            amount=_rounded(tally.amount.sum()),
            used=Entry("used", int(parts.lines[0]), _rounded(frame.monetary.sum())),
            left_out=in_order([*self.strays, *entries]),
        )

    def _left_out(self, as_of: dt.date, since: dt.date | None, most: int | None) -> pd.DataFrame:
        if self.table is None:
            raise SegmentationError("A file read in pieces cannot list its left-out rows.", "Use a smaller part of it.")
        typed = self.lines.typed
        reasons = _with_window(typed["reason"].to_numpy(), typed["order_day"].to_numpy(), as_of, since)
        return left_out_rows(self.table, reasons, most)


def _run_on_disk(query: str, folder: Path) -> pa.Table:
    """The result goes through a file, so that it and DuckDB's working memory are never held together."""
    spill = str(folder / "spill")
    with duckdb.connect(
        config={**_OFFLINE, "temp_directory": spill, "memory_limit": "700MB", "threads": 2}
    ) as connection:
        connection.read_parquet([str(path) for path in sorted(folder.glob("*.parquet"))]).create_view("typed")
        connection.sql(query).to_parquet(str(folder / "result"))
    return parquet.read_table(folder / "result")


def last_day(rows_by_day: pd.Series) -> dt.date:
    """The latest day, unless a few rows lie more than a year beyond all the others."""
    days = list(rows_by_day.index)
    beyond = rows_by_day.sum() - rows_by_day.cumsum().to_numpy()
    few = min(max(3, rows_by_day.sum() / 100), rows_by_day.sum() / 3)
    for before, after, rows in zip(days, days[1:], beyond):
        if (after - before).days > 366 and rows <= few:
            raise Question(
                f"The dates end on {before}, apart from {count(rows, 'row')} as late as {days[-1]}. That is probably "
                "a typing error, and it would make everyone look long gone.",
                f"Correct the dates, leave those rows out with --as-of {before}, or keep them with --as-of {days[-1]}.",
                Choice(f"End on {day(before)}", {"as_of": before}),
                Choice(f"Keep them, and end on {day(days[-1])}", {"as_of": days[-1]}),
            )
    return days[-1]


def _with_window(reasons: np.ndarray, days: np.ndarray, as_of: dt.date, since: dt.date | None) -> np.ndarray:
    outside = [reasons != 0, days > np.datetime64(as_of), days < np.datetime64(since or dt.date.min)]
    return np.select(outside, [reasons, CODE["after_as_of"], CODE["before_window"]], 0)


def _rounded(amount: float) -> float:
    return round(float(amount), 4) + 0.0


def _pooled(frame: pd.DataFrame) -> list[Note]:
    """An ID with far more orders than anyone else is often the till's entry for walk-in sales."""
    top = frame.nlargest(2, "frequency")
    if len(frame) < 5:
        return []
    (name, _), (most, next_most) = top.customer_id, top.frequency
    looks_made_up = len(set(name.removesuffix(".0"))) == 1 or any(
        word in name.lower() for word in ("cash", "guest", "walk", "test", "pos", "noemail")
    )
    if most < 10 or most < (1.5 if looks_made_up else 4) * next_most:
        return []
    text = (
        f"{quoted(name)} has {most:,} orders, and no one else has more than {next_most:,}. "
        "It may be a placeholder that pools many people; if so, exclude it."
    )
    return [Note("pooled_id", text, Choice("Exclude this ID", {"exclude": (name,)}), warning=True)]
