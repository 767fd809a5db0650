"""Runs the stages and remembers their results. The dashboard, the command line and Python all ask a Study."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

import pyarrow as pa

from segmentation.customers.customer_table import read_customers
from segmentation.customers.customers import Customers
from segmentation.customers.ledger import Ledger
from segmentation.customers.lines import read_lines
from segmentation.customers.receipt import stray_entries
from segmentation.customers.spilled import ledger_from_pieces
from segmentation.errors import SegmentationError
from segmentation.evaluate.advice import Advice, advise
from segmentation.evaluate.sweep import Sweep
from segmentation.features.prepare import Features, prepare
from segmentation.limits import LOCAL, Limits
from segmentation.methods.cloud import Cloud
from segmentation.methods.dbscan import SAMPLE_SIZE, Density
from segmentation.methods.grid import Grid
from segmentation.model.build import build
from segmentation.model.model import Model, Placement, rfm_values
from segmentation.model.scoring import score, under_saved_names
from segmentation.model.segmentation import Segmentation
from segmentation.reading.pieces import is_too_big_for_memory, pieces
from segmentation.reading.roles import Roles, guess_roles
from segmentation.reading.source import Source
from segmentation.reading.table import Table, read_table
from segmentation.recipe import COLUMN_ROLES, Preparing, Reading, Recipe
from segmentation.types import Progress, Record

T = TypeVar("T")
Watcher = Callable[[str], AbstractContextManager[Progress]]
# How many results a stage keeps. A result that holds every row of the file is kept once.
_KEPT = defaultdict(lambda: 12, table=1, ledger=1, backtest=2, movement=2, customers=3, features=3, sweep=3)


def unwatched(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda share, text: None)


class Study:
    """Each stage is keyed on its own part of the Recipe and the parts before it, so a change redoes only what follows.

    `watcher` is entered around real work, to show progress or to queue it. `saved` is a loaded model: it places
    the customers until a choice differs from its own, and then lends its names to the refit.
    """

    def __init__(self, sources: Sequence[Source], saved: Model | None = None, limits: Limits = LOCAL) -> None:
        self.sources, self.saved, self.limits = tuple(sources), saved, limits
        self.in_pieces = is_too_big_for_memory(self.sources)
        self._plan = saved.plan if saved else None
        self.watcher: Watcher = unwatched
        self._results: dict[str, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)
        self._lock = threading.RLock()
        self._progress: Progress | None = None

    def remember(self, stage: str, parts: Sequence[object], work: Callable[[], T], doing: str = "") -> T:
        key = tuple(part.model_dump_json() if isinstance(part, Record) else part for part in parts)
        with self._lock:
            results = self._results[stage]
            if key not in results:
                while len(results) >= _KEPT[stage]:
                    results.popitem(last=False)
                with self._working(doing):
                    results[key] = work()
                pa.default_memory_pool().release_unused()
            results.move_to_end(key)
            return results[key]

    def progress(self, share: float, text: str) -> None:
        if self._progress:
            self._progress(share, text)

    @contextmanager
    def _working(self, doing: str) -> Iterator[None]:
        if self._progress or not doing:
            if doing:
                self.progress(0, doing)
            yield
            return
        with self.watcher(doing) as self._progress:
            try:
                yield
            finally:
                self._progress = None

    def table(self, reading: Reading) -> Table:
        def read() -> Table:
            if self.in_pieces:
                first = next(pieces(self.sources, reading, self.limits))
                if guess_roles(first, reading).kind == "orders":
                    return first
            return read_table(self.sources, reading, self.limits)

        return self.remember("table", [reading.sheet, reading.encoding], read, "Reading the file")

    def roles(self, reading: Reading) -> Roles:
        saved = self._plan.roles if self._plan else None
        return self.remember("roles", [_undated(reading)], lambda: guess_roles(self.table(reading), reading, saved))

    def ledger(self, reading: Reading) -> Ledger:
        def read() -> Ledger:
            table, roles = self.table(reading), self.roles(reading)
            if roles.kind != "orders":
                raise SegmentationError(
                    "This needs an order log with dates, but the file has one row per customer.",
                    "Use an export of the orders.",
                )
            if self.in_pieces:
                return ledger_from_pieces(pieces(self.sources, reading, self.limits), roles, reading, self._plan)
            return Ledger(read_lines(table, roles, reading, self._plan), stray_entries(table), table)

        return self.remember("ledger", [_undated(reading)], read, "Checking every row")

    def customers(self, reading: Reading) -> Customers:
        def read() -> Customers:
            if (roles := self.roles(reading)).kind == "orders":
                found = self.ledger(reading).customers(reading.as_of, reading.since)
            else:
                found = read_customers(self.table(reading), roles, reading, self._plan)
            return under_saved_names(found, self.saved, reading.columns) if self.saved else found

        return self.remember("customers", [reading], read, "Adding up each customer's orders")

    def features(self, recipe: Recipe) -> Features:
        return self._prepared(recipe)[0]

    def sweep(self, recipe: Recipe) -> Sweep:
        parts = [recipe.reading, recipe.preparing, recipe.fitting]
        return self.remember("sweep", parts, lambda: Sweep(*self._prepared(recipe), recipe.fitting))

    def advice(self, recipe: Recipe) -> Advice:
        def compare() -> Advice:
            self.sweep(recipe).run(True, self.progress)
            return advise(self.sweep(recipe), recipe.preparing.purpose == "unusual")

        parts = [recipe.reading, recipe.preparing, recipe.fitting]
        return self.remember("advice", parts, compare, "Comparing numbers of segments")

    def density(self, recipe: Recipe) -> Density:
        parts = [recipe.reading, recipe.preparing, recipe.fitting.min_samples]
        return self.remember("density", parts, lambda: Density.of(self._prepared(recipe)[1], recipe.fitting))

    def k(self, recipe: Recipe) -> int:
        return recipe.shaping.k or self.advice(recipe).k

    def uses_saved(self, recipe: Recipe) -> bool:
        return self.saved is not None and all(
            getattr(recipe, stage) == getattr(self.saved.recipe, stage) for stage in ("preparing", "fitting", "shaping")
        )

    def segmentation(self, recipe: Recipe) -> Segmentation:
        found = self.unnamed(recipe)
        return replace(found, model=found.model.renamed(recipe.naming.names)) if recipe.naming.names else found

    def unnamed(self, recipe: Recipe) -> Segmentation:
        """Before the user's own names."""
        return self.scored(recipe.reading) if self.uses_saved(recipe) else self.fitted(recipe)

    def scored(self, reading: Reading) -> Segmentation:
        saved = self.saved
        assert saved
        return self.remember("scored", [reading], lambda: score(saved, self.customers(reading)), "Placing customers")

    def key(self, recipe: Recipe) -> tuple[object, ...]:
        """What decides who is in which segment. The suggested K is the same as that K asked for."""
        has_k = recipe.fitting.has_k and not self.uses_saved(recipe)
        shaping = recipe.shaping.model_copy(update={"k": self.k(recipe)}) if has_k else recipe.shaping
        return recipe.reading, recipe.preparing, recipe.fitting, shaping, self.uses_saved(recipe)

    def _prepared(self, recipe: Recipe) -> tuple[Features, Cloud]:
        choices = (
            _for_grid(recipe, self.customers(recipe.reading)) if recipe.fitting.method == "rfm" else recipe.preparing
        )

        def work() -> tuple[Features, Cloud]:
            features = prepare(self.customers(recipe.reading), choices)
            return features, Cloud(features.points, features.emphasis)

        return self.remember("features", [recipe.reading, choices], work, "Preparing the features")

    def fitted(self, recipe: Recipe, afresh: bool = False) -> Segmentation:
        """`afresh` takes no names from a saved model."""

        def work() -> Segmentation:
            features, cloud = self._prepared(recipe)
            placement, sample_size = self._placement(recipe)
            earlier = self.scored(recipe.reading).placed if self.saved and not afresh else None
            settled = recipe.changed(k=self.k(recipe)) if recipe.fitting.has_k else recipe
            return build(features, cloud, placement, settled, sample_size, earlier)

        return self.remember("segmentation", [*self.key(recipe), afresh], work, "Naming and explaining the segments")

    def _placement(self, recipe: Recipe) -> tuple[Placement, int | None]:
        features, cloud = self._prepared(recipe)
        if recipe.fitting.method == "rfm":
            if len(features.space.inputs) < 3:
                raise SegmentationError("The RFM grid needs recency, frequency and spend to vary.", "Use K-means.")
            return Grid.fit(rfm_values(features.space, features.customers.rfm, features.values)), None
        if recipe.fitting.method == "dbscan":
            density = self.density(recipe)
            rule = density.fit(recipe.fitting.eps or density.suggested_radius)
            return rule, SAMPLE_SIZE if len(cloud) > SAMPLE_SIZE else None
        sweep = self.sweep(recipe)
        return sweep.split(self.k(recipe)).fit.rule, sweep.divider.sample_size


def recipe_of(model: Model) -> Recipe:
    """A saved model's choices for another file. How that file is read comes from the model's plan."""
    ignored = {role: "" for role in COLUMN_ROLES if model.recipe[role] == ""}
    return model.recipe.model_copy(update={"reading": Reading()}).changed(
        keep_last=model.recipe["keep_last"], **ignored
    )


def _undated(reading: Reading) -> Reading:
    return reading.model_copy(update={"as_of": None, "since": None})


def _for_grid(recipe: Recipe, customers: Customers) -> Preparing:
    if len(customers.rfm.columns()) < 3:
        raise SegmentationError(
            "The RFM grid needs recency, frequency and spend, and this table does not have all three.",
            "Say which columns they are, or use K-means.",
        )
    return recipe.preparing.model_copy(update={"features": customers.rfm.columns(), "weights": {}, "reduce": "none"})
