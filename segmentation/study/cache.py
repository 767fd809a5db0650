"""Remembers one visitor's results, and reports the work that making them takes."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import pyarrow as pa

from segmentation.types import Progress, Record

Watcher = Callable[[str], AbstractContextManager[Progress]]


def unwatched(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda share, text: None)


class Cache:
    """`watcher` is entered around real work, to show progress or to queue it."""

    def __init__(self, watcher: Watcher = unwatched) -> None:
        self.watcher = watcher
        self._results: dict[str, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)
        self._lock = threading.RLock()
        self._progress: Progress | None = None

    def get[T](self, stage: str, inputs: Sequence[object], work: Callable[[], T], doing: str = "", keep: int = 12) -> T:
        """Of each stage, the `keep` results that were last asked for stay."""
        key = tuple(each.model_dump_json() if isinstance(each, Record) else each for each in inputs)
        with self._lock:
            results = self._results[stage]
            if key not in results:
                while len(results) >= keep:
                    results.popitem(last=False)
                with self._working(doing):
                    results[key] = work()
                pa.default_memory_pool().release_unused()
            results.move_to_end(key)
            return results[key]

    def clear(self) -> None:
        self._results = defaultdict(OrderedDict)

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
