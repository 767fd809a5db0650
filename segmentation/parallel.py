"""Single-threaded jobs side by side. A matrix library's own threads collapse when the machine is busy."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_lock, _limit, _users = threading.Lock(), ExitStack(), 0


def side_by_side[Job, Outcome](work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """Outcomes in order. Jobs that have not begun are dropped if the caller stops listening."""
    jobs = list(jobs)
    if len(jobs) < 2:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def both[Outcome, Other](first: Callable[[], Outcome], second: Callable[[], Other]) -> tuple[Outcome, Other]:
    """Two different jobs at once. If both fail, the error is the first one's."""
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()


def in_parallel[Job, Outcome](work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """`side_by_side`, for work that multiplies matrices."""
    with one_blas_thread():
        yield from side_by_side(work, jobs)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit belongs to the whole process, so the last one out lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Looked for again after an import, since SciPy comes late and brings a library of its own."""
    return ThreadpoolController()
