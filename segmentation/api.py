"""The Python interface. The command line is a thin layer over it. Options are those of the Recipe."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from segmentation.customers.customers import Customers
from segmentation.errors import SegmentationError
from segmentation.evaluate.members import Members
from segmentation.export import files
from segmentation.export.delimited import to_csv, to_json
from segmentation.limits import LOCAL
from segmentation.model import model as stored
from segmentation.model.file import model_from_bytes, model_to_bytes
from segmentation.overtime import backtest as backtesting
from segmentation.overtime.movement import Movement, movement_between_files, movement_in_log
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.report.report import Report
from segmentation.report.summary import reading_summary, summary
from segmentation.study import Study, recipe_of

Data: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path | pd.DataFrame]
Date = str | dt.date


@dataclass(frozen=True)
class Read:
    """Customers as read, before any segmenting."""

    found: Customers = field(repr=False)
    inputs: tuple[Path, ...] = ()

    @cached_property
    def customers(self) -> pd.DataFrame:
        return self.found.exported()

    @property
    def summary(self) -> dict[str, Any]:
        return reading_summary(self.found)

    @property
    def left_out(self) -> pd.DataFrame:
        """The rows that were not used, with their row numbers and reasons."""
        return self.found.left_out(None)

    def save(self, folder: str | Path, left_out: bool = False) -> list[str]:
        return self._write(folder, {}, left_out)

    def _write(self, folder: str | Path, more: dict[str, bytes], left_out: bool) -> list[str]:
        written = {"customers.csv": to_csv(self.customers), "summary.json": to_json(self.summary), **more}
        written |= {"left_out.csv": to_csv(self.left_out)} if left_out else {}
        files.write_all(Path(folder), written, self.inputs)
        return list(written)


@dataclass(frozen=True, kw_only=True)
class Result(Read):
    report: Report = field(repr=False)
    recipe: Recipe = field(repr=False)

    @cached_property
    def customers(self) -> pd.DataFrame:
        return self.report.frame(self.recipe.exporting.extras)

    @property
    def model(self) -> "Model":
        return Model(self.report.model)

    @property
    def summary(self) -> dict[str, Any]:
        return summary(self.report)

    @property
    def profiles(self) -> pd.DataFrame:
        return self.report.profile_table()

    @property
    def rules(self) -> pd.DataFrame:
        return self.report.rules_table()

    @property
    def unusual(self) -> pd.DataFrame:
        return self.report.unusual(Members(self.report.placed))

    def save(self, folder: str | Path, left_out: bool = False, export: Iterable[str] = ()) -> list[str]:
        """Writes what the command line writes, and returns the files' names."""
        kinds = export.split(",") if isinstance(export, str) else export
        made = {kind: files.export(kind, self.report, self.recipe.exporting) for kind in kinds}
        more = {files.EXPORTS[kind]: content for kind, content in made.items()}
        more |= {} if self.report.segmentation.is_scored else {"model.json": model_to_bytes(self.report.model)}
        more |= {"unusual.csv": to_csv(self.unusual)} if self.report.model.recipe["purpose"] == "unusual" else {}
        return self._write(folder, more, left_out)


@dataclass(frozen=True)
class Model:
    """Saved segments."""

    learned: stored.Model = field(repr=False)

    def save(self, path: str | Path) -> None:
        files.write_all(Path(path).parent, {Path(path).name: model_to_bytes(self.learned)})

    def score(self, data: Data, **options: Any) -> Result:
        """Places the customers with the saved numbers. Takes reading options only."""
        return _result(*self._study(data, options))

    def refit(self, data: Data, **options: Any) -> Result:
        """Fits again with the saved choices. Names and colours carry over where they are still true."""
        study, recipe = Study(_sources(data), self.learned), recipe_of(self.learned).changed(refit=True, merge=())
        return _result(study, recipe.changed(**options))

    def movement(self, data: Data, start: Date | None = None, end: Date | None = None, **options: Any) -> Movement:
        """Between two dates of an order log or, without dates, between two files: the earlier, then the later."""
        if start and end:
            return movement_in_log(*self._study(data, options | {"moved_from": start, "moved_to": end}))
        if start or end or not isinstance(data, list | tuple) or len(data) != 2:
            raise SegmentationError(
                "Movement needs two points in time.",
                "Give --from and --to with an order log, or two files without them.",
            )
        return movement_between_files(*self._study(data[1], options), _sources(data[0]))

    def sql(self, dialect: str, table: str, as_of: Date | None = None, use_rules: bool = False) -> str:
        from segmentation.warehouse.labelling import labelling_sql
        from segmentation.warehouse.syntax import in_dialect

        return in_dialect(labelling_sql(self.learned, table, _date(as_of), use_rules), dialect)

    def label_table(
        self,
        connection: Any,
        table: str,
        into: str,
        replace: bool = False,
        as_of: Date | None = None,
        use_rules: bool = False,
    ) -> None:
        """Has the engine write every customer's segment to the table `into`."""
        from segmentation.warehouse.engines import engine_for
        from segmentation.warehouse.labelling import labelling_sql
        from segmentation.warehouse.syntax import table_name

        shorter, longer = sorted((table_name(each).casefold() for each in (table, into)), key=len)
        if f".{longer}".endswith(f".{shorter}"):
            raise SegmentationError(
                "The segments would replace the table that they are made from.", "Name another table."
            )
        engine_for(connection).write(labelling_sql(self.learned, table, _date(as_of), use_rules), into, replace)

    def _study(self, data: Data, options: dict[str, Any]) -> tuple[Study, Recipe]:
        study, recipe = Study(_sources(data), self.learned), recipe_of(self.learned).changed(**options)
        if not study.uses_saved(recipe):
            raise SegmentationError(
                "A saved model takes reading options only.", "Use refit() to change how segments are made."
            )
        return study, recipe


def rfm(data: Data, **options: Any) -> Read:
    study = Study(_sources(data))
    return Read(study.customers(Recipe().changed(**options).reading), _paths(study))


def segment(data: Data, **options: Any) -> Result:
    return _result(Study(_sources(data)), Recipe().changed(**options))


def compare_k(data: Data, stability: bool = True, **options: Any) -> pd.DataFrame:
    """One row per K. Without `stability`, that column and the tree's purity are left blank."""
    study, recipe = Study(_sources(data)), Recipe().changed(**options)
    if not recipe.fitting.has_k:
        raise SegmentationError("This method has no K to compare.", "Use kmeans, kmedoids or ward.")
    sweep = study.sweep(recipe)
    sweep.run(stability, study.progress)
    return sweep.table(stability)


def backtest(data: Data, days: int = 90, **options: Any) -> Result:
    study, recipe = Study(_sources(data)), Recipe().changed(**options)
    test = backtesting.backtest(study, recipe, days)
    report = replace(Report.of(study, test.recipe), segmentation=test.segmentation, backtest=test)
    return Result(report.customers, _paths(study), report=report, recipe=recipe)


def load_model(path: str | Path) -> Model:
    try:
        with Path(path).open("rb") as file:
            return Model(model_from_bytes(file.read(LOCAL.model_bytes + 1), LOCAL))
    except OSError as error:
        raise SegmentationError(
            f"The model file {path} cannot be opened: {error.strerror}.", "Check the path."
        ) from None


def fit_table(connection: Any, table: str, **options: Any) -> Model:
    """Fits on a table in DuckDB, PostgreSQL (psycopg 3) or Spark. At most a million customers come back."""
    from segmentation.warehouse.engines import engine_for
    from segmentation.warehouse.fitting import fit_in

    return Model(fit_in(engine_for(connection), table, Recipe().changed(**options)))


def _sources(data: Data) -> list[Source]:
    return [Source.of(each) for each in (data if isinstance(data, list | tuple) else [data])]


def _paths(study: Study) -> tuple[Path, ...]:
    return tuple(source.content for source in study.sources if isinstance(source.content, Path))


def _result(study: Study, recipe: Recipe) -> Result:
    report = Report.of(study, recipe).with_history(study, recipe)
    return Result(report.customers, _paths(study), report=report, recipe=recipe)


def _date(given: Date | None) -> dt.date | None:
    return Recipe().changed(as_of=given or None)["as_of"]
