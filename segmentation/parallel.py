"""Single-threaded jobs side by side. A matrix library's own threads collapse when the machine is busy."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
_lock, _limit, _users = threading.Lock(), ExitStack(), 0


def in_parallel(work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """Outcomes in order. Jobs that have not begun are dropped if the caller stops listening."""
    with one_blas_thread():
        pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
        try:
            yield from pool.map(work, jobs)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit belongs to the whole process, so the last one out lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
