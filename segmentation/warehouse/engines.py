"""DuckDB, PostgreSQL and Spark behind one face. None is imported: the caller brings the connection."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import sqlglot
lazy from psycopg.rows import tuple_row

from segmentation.data.columns import RESERVED
from segmentation.errors import SegmentationError
from segmentation.warehouse.syntax import in_dialect, table_name
from segmentation.wording import quoted, shortened

# By what the engine's message says, the first that fits.
_REMEDIES = {
    "already exists": "Name another table, or pass replace=True.",
    "depend": "That table has other columns and a view rests on it. Name another table, or drop the view.",
    "permission|privilege|must be owner": "Ask for the right to read the orders and to write the segments' table.",
    "connection|closed|terminat": "Check that the connection is still open.",
    "convert|conversion|cast|invalid input": "Dates and amounts must be typed, not text. Cast them in a view.",
    "": "Check the table's name and columns.",
}


class Engine(ABC):
    dialect: str

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def fetch(self, query: str) -> pd.DataFrame:
        with self._explained():
            return self._fetch(in_dialect(query, self.dialect))

    def write(self, query: str, table: str, replace: bool) -> None:
        """All or nothing: after a failure the table is as it was."""
        target = sqlglot.to_table(table_name(table), dialect="duckdb").sql(self.dialect)
        with self._explained():
            self._write(in_dialect(query, self.dialect), target, replace)

    def column_types(self, table: str) -> dict[str, str]:
        """Each column's type as the engine names it, in lower case."""
        with self._explained():
            types = self._types(in_dialect(f"SELECT * FROM {table} LIMIT 0", self.dialect))
        return {column: kind.lower() for column, kind in types.items()}

    @abstractmethod
    def _types(self, query: str) -> dict[str, str]: ...

    @abstractmethod
    def _fetch(self, query: str) -> pd.DataFrame: ...

    @abstractmethod
    def _write(self, query: str, target: str, replace: bool) -> None: ...

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except SegmentationError:
            raise
        except Exception as error:  # Each driver has its own classes, and Spark's come from Java.
            said = shortened(str(error).strip().split("\n")[0], 300)
            remedy = next(
                text for pattern, text in _REMEDIES.items() if re.search(pattern, said.lower().replace("_", " "))
            )
            raise SegmentationError(f"The database refused: {said}", remedy) from error


class DuckDB(Engine):
    dialect = "duckdb"

    def _types(self, query: str) -> dict[str, str]:
        relation = self.connection.sql(query)
        return dict(zip(relation.columns, map(str, relation.types)))

    def _fetch(self, query: str) -> pd.DataFrame:
        return self.connection.sql(query).to_arrow_table().to_pandas()

    def _write(self, query: str, target: str, replace: bool) -> None:
        self.connection.execute(f"{'CREATE OR REPLACE' if replace else 'CREATE'} TABLE {target} AS {query}")


class Postgres(Engine):
    dialect = "postgres"

    def _types(self, query: str) -> dict[str, str]:
        with self.connection.transaction():
            return {column.name: column.type_display for column in self.connection.execute(query).description}

    def _fetch(self, query: str) -> pd.DataFrame:

        with self.connection.transaction(), self.connection.cursor(row_factory=tuple_row) as cursor:
            return pd.DataFrame(
                cursor.execute(query).fetchall(), columns=[column.name for column in cursor.description]
            )

    def _write(self, query: str, target: str, replace: bool) -> None:
        with self.connection.transaction():
            if replace and self._holds_segments(target):
                # Refilled rather than dropped, so that its grants, indexes and views stay.
                self.connection.execute(f"CREATE TEMPORARY TABLE new_segments AS {query}")
                self.connection.execute(f"TRUNCATE {target}")
                self.connection.execute(f"INSERT INTO {target} SELECT * FROM pg_temp.new_segments")
                self.connection.execute("DROP TABLE pg_temp.new_segments")
                return
            if replace:
                self.connection.execute(f"DROP TABLE IF EXISTS {target}")
            self.connection.execute(f"CREATE TABLE {target} AS {query}")

    def _holds_segments(self, target: str) -> bool:
        exists = self.connection.execute("SELECT 1 WHERE to_regclass(%s) IS NOT NULL", [target]).rowcount
        return bool(exists) and list(self._types(f"SELECT * FROM {target} LIMIT 0")) == list(RESERVED)


class Spark(Engine):
    dialect = "spark"

    def _types(self, query: str) -> dict[str, str]:
        return dict(self.connection.sql(query).dtypes)

    def _fetch(self, query: str) -> pd.DataFrame:
        return self.connection.sql(query).toArrow().to_pandas()

    def _write(self, query: str, target: str, replace: bool) -> None:
        # Spark drops the old table before it computes the new one, so the labels are computed first.
        labels = self.connection.sql(query)
        labels = labels.localCheckpoint() if replace else labels
        labels.write.saveAsTable(target, mode="overwrite" if replace else "errorifexists")


def engine_for(connection: Any) -> Engine:
    packages = {kind.__module__.split(".")[0].lstrip("_") for kind in type(connection).__mro__}
    for package, engine in (("duckdb", DuckDB), ("psycopg", Postgres), ("pyspark", Spark)):
        if package in packages:
            return engine(connection)
    raise SegmentationError(
        f"A {quoted(type(connection).__name__)} is not a supported connection.",
        "Pass a DuckDB or psycopg 3 connection, or a SparkSession.",
    )
