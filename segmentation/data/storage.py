"""Where an order log's lines are kept while DuckDB answers questions about them: in memory, or on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import duckdb
import pyarrow as pa
import pyarrow.parquet as parquet

from segmentation.data.cells import decoded
from segmentation.data.sql import text
from segmentation.errors import SegmentationError
from segmentation.types import Ints

_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class Storage(Protocol):
    def run(self, query: str) -> pa.Table:
        """The query reads `net_lines`. IDs and details come back as text."""


@dataclass(frozen=True)
class InMemory:
    net_lines: pa.Table
    dictionaries: dict[str, pa.Array]

    def run(self, query: str) -> pa.Table:
        return decoded(run_in_memory(query, net_lines=self.net_lines), self.dictionaries)


def _temporary_folder() -> TemporaryDirectory[str]:
    with _within_resources():
        return TemporaryDirectory(prefix="segmentation-")


@dataclass
class OnDisk:
    """Each piece's cells are a Parquet file, and `views` are queries over them all. The folder goes with this."""

    folder: TemporaryDirectory[str] = field(default_factory=_temporary_folder)
    pieces: list[str] = field(default_factory=list)
    views: dict[str, str] = field(default_factory=lambda: {"cells": "FROM pieces"})

    def add(self, cells: pa.Table) -> None:
        self.pieces.append(str(Path(self.folder.name, f"{len(self.pieces):06}.parquet")))
        with _within_resources():
            parquet.write_table(cells, self.pieces[-1])

    def supersede(self, lines: Ints) -> None:
        path = str(Path(self.folder.name, "superseded.parquet"))
        with _within_resources():
            parquet.write_table(pa.table({"line": lines}), path)
        self.views["cells"] = f"SELECT * REPLACE (line IN (FROM read_parquet({text(path)})) AS superseded) FROM pieces"

    def define(self, view: str, query: str, is_stored: bool) -> None:
        """A view that is stored is worked out only once."""
        self.views[view] = f"FROM read_parquet({text(self._stored(query, view))})" if is_stored else query

    def run(self, query: str) -> pa.Table:
        """The result goes through a file, so that it and DuckDB's working memory are never held together."""
        with _within_resources():
            return parquet.read_table(self._stored(query, "result"))

    def _stored(self, query: str, name: str) -> str:
        spill, path = Path(self.folder.name, "spill"), str(Path(self.folder.name, name))
        config: dict[str, Any] = {**_OFFLINE, "temp_directory": str(spill), "memory_limit": "700MB", "threads": 2}
        with _within_resources(), duckdb.connect(config=config) as connection:
            connection.read_parquet(self.pieces, union_by_name=True).create_view("pieces")
            for view, definition in self.views.items():
                connection.sql(definition).create_view(view)
            connection.sql(query).to_parquet(path)
        return path


def run_in_memory(query: str, **tables: pa.Table) -> pa.Table:
    with _within_resources(), _engine().cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        return cursor.sql(query).to_arrow_table()


@cache
def _engine() -> duckdb.DuckDBPyConnection:
    """No spill folder: customer data must not reach the disk. What a cursor registers, only that cursor sees."""
    return duckdb.connect(config={**_OFFLINE, "temp_directory": ""})


@contextmanager
def _within_resources() -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException, duckdb.IOException, OSError:
        raise SegmentationError(
            "There is not enough free memory or temporary disk space to add up these orders.",
            "Free some, or export a shorter period.",
        ) from None
