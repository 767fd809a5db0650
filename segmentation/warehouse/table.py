"""A table behind a connection. Unlike a query that is only printed, it can be checked as a file is."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from segmentation.data.orders_sql import query, tally_select
from segmentation.data.sql import aliased, name
from segmentation.data.tally import Tally, last_day
from segmentation.errors import SegmentationError
from segmentation.reading.column import SPACES
from segmentation.reading.tidy import tidy_header
from segmentation.recipe import Reading
from segmentation.schema.currency import with_currencies
from segmentation.schema.plan import Plan
from segmentation.schema.presets import preset_for
from segmentation.schema.status_words import is_worrying
from segmentation.schema.statuses import with_statuses
from segmentation.warehouse import cells
from segmentation.warehouse.engines import Engine
from segmentation.warehouse.source import source_lines
from segmentation.warehouse.syntax import table_name
from segmentation.wording import quoted


@dataclass(frozen=True)
class WarehouseTable:
    engine: Engine
    name: str

    @cached_property
    def types(self) -> dict[str, str]:
        return self.engine.column_types(table_name(self.name))

    @cached_property
    def source(self) -> str:
        """What to read from. PostgreSQL's money becomes a number only by way of numeric."""
        if "money" not in self.types.values():
            return table_name(self.name)
        columns = {
            name(column): f"CAST({name(column)} AS DECIMAL(38, 6))" if kind == "money" else name(column)
            for column, kind in self.types.items()
        }
        return f"(SELECT {aliased(columns)} FROM {table_name(self.name)}) AS priced"

    def rows(self, clauses: str) -> pd.DataFrame:
        rows = self.engine.fetch(f"SELECT * FROM {self.source} {clauses}")
        if rows.empty:
            raise SegmentationError(
                f"{quoted(self.name)} has no rows.", "Check that it is the right table, and filled."
            )
        return rows

    def checked(self, plan: Plan, reading: Reading) -> Plan:
        """The plan, with this table's own headers, statuses and currencies. Raises what a file's reader would."""
        roles = plan.roles
        headers = {tidy_header(column): column for column in self.types if tidy_header(column) != column}
        present = {tidy_header(column).lower() for column in self.types}
        if missing := [column for column in roles.used if column.lower() not in present and column not in plan.sums]:
            raise SegmentationError(
                f"{quoted(self.name)} has no column {quoted(missing[0])}.",
                "Use a table with the columns of the file that the model was fitted on.",
            )
        date_type = self.types.get(headers.get(str(roles.date), str(roles.date)), "")
        is_count = any(word in date_type for word in ("int", "double", "float", "numeric", "decimal"))
        is_date = date_type.startswith(("date", "timestamp"))
        plan = plan.model_copy(
            update={"headers": headers, "dates_are_numbers": is_count or (plan.dates_are_numbers and not is_date)}
        )
        if roles.statuses:
            spellings = self._statuses(plan)
            harmless = {each for each in spellings if not is_worrying(each)}
            plan = with_statuses(plan, spellings, reading, preset_for(self.types), plan, harmless)
        return with_currencies(plan, self._currencies(plan), reading, plan) if roles.currency else plan

    def tally(self, plan: Plan) -> Tally:
        return Tally(self.engine.fetch(query(source_lines(plan, self.source), tally_select("lines"))))

    def last_day(self, plan: Plan) -> dt.date | None:
        """The as-of date, if the table has dates."""
        if plan.roles.kind == "orders":
            return last_day(self.tally(plan).days)
        if not plan.roles.date:
            return None
        select = "SELECT order_day, COUNT(*) AS n FROM cells GROUP BY order_day ORDER BY order_day"
        days = self.engine.fetch(query(cells.cells_ctes(plan, self.source, {}), select)).dropna()
        return last_day(days.set_index("order_day").n) if len(days) else None

    def _statuses(self, plan: Plan) -> dict[str, int]:
        """Rows by spelling, the commonest first."""
        rows: Counter[str] = Counter()
        for column in plan.roles.statuses:
            status = f"CAST({cells.column_name(plan, column)} AS VARCHAR)"
            counted = self.engine.fetch(f"SELECT {status} AS status, COUNT(*) AS n FROM {self.source} GROUP BY 1")
            for spelling, number in counted.dropna().itertuples(index=False):
                rows[spelling.strip(SPACES)] += int(number)
        return {spelling: number for spelling, number in rows.most_common() if spelling}

    def _currencies(self, plan: Plan) -> dict[str | None, int]:
        """Rows whose money counts, by the spelling of their currency."""
        unconverted = plan.model_copy(update={"currencies": {}})
        if plan.roles.kind == "orders":
            ctes, rows = source_lines(unconverted, self.source), "lines WHERE reason = 0 AND"
        else:
            ctes, rows = cells.cells_ctes(unconverted, self.source, {}), "cells WHERE"
        has_money = "(currency IS NOT NULL OR amount <> 0)" if plan.roles.money else "currency IS NOT NULL"
        counted = self.engine.fetch(
            query(ctes, f"SELECT currency, COUNT(*) AS n FROM {rows} {has_money} GROUP BY currency")
        )
        return {None if pd.isna(spelling) else spelling: int(n) for spelling, n in counted.itertuples(index=False)}
