"""DuckDB, PostgreSQL and Spark behind one face. None is imported: the caller brings the connection."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import sqlglot

from segmentation.errors import SegmentationError
from segmentation.warehouse.syntax import in_dialect, table_name
from segmentation.wording import quoted, shortened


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
            remedy = "Check the table's name and columns, and that the connection is still open."
            if "already exists" in said.lower().replace("_", " "):
                remedy = "Name another table, or pass replace=True."
            raise SegmentationError(f"The database refused: {said}", remedy) from error


class DuckDB(Engine):
    dialect = "duckdb"

    def _fetch(self, query: str) -> pd.DataFrame:
        return self.connection.sql(query).to_arrow_table().to_pandas()

    def _write(self, query: str, target: str, replace: bool) -> None:
        self.connection.execute(f"CREATE {'OR REPLACE ' * replace}TABLE {target} AS {query}")


class Postgres(Engine):
    dialect = "postgres"

    def _fetch(self, query: str) -> pd.DataFrame:
        from psycopg.rows import tuple_row

        with self.connection.transaction(), self.connection.cursor(row_factory=tuple_row) as cursor:
            return pd.DataFrame(
                cursor.execute(query).fetchall(), columns=[column.name for column in cursor.description]
            )

    def _write(self, query: str, target: str, replace: bool) -> None:
        with self.connection.transaction():
            if replace:
                self.connection.execute(f"DROP TABLE IF EXISTS {target}")
            self.connection.execute(f"CREATE TABLE {target} AS {query}")


class Spark(Engine):
    dialect = "spark"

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
