"""Timing, peak memory, and a line per target."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable


def timed[T](work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The best of a few runs, for both sides alike. Work of over ten seconds is run once."""
    best = float("inf")
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        outcome = work()
        best = min(best, time.perf_counter() - start)
        if best > 10:
            break
    return best, outcome


def command(*arguments: object, cap: int = 0) -> tuple[float, float]:
    """Seconds and peak gigabytes of one command. `cap` limits its data segment, in bytes."""
    # A child inherits its parent's peak, so a small process in between does the measuring.
    watcher = (
        "import resource as r, subprocess, sys, time\n"
        f"{cap} and r.setrlimit(r.RLIMIT_DATA, ({cap}, {cap}))\n"
        "start = time.perf_counter()\n"
        "subprocess.run([sys.executable, '-m', 'segmentation', *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)\n"
        "print(time.perf_counter() - start, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9)"
    )
    printed = subprocess.run([sys.executable, "-c", watcher, *map(str, arguments)], check=True, stdout=subprocess.PIPE)
    seconds, peak = map(float, printed.stdout.split())
    return seconds, peak


def faster(what: str, ours: float, theirs: float, target: float | None) -> None:
    verdict = "" if target is None else f"target {target:.3g}x {'met' if theirs / ours >= target else 'MISSED'}"
    print(f"{what:<64} {ours:8.2f} s against {theirs:7.2f} s {theirs / ours:7.1f}x  {verdict}", flush=True)


def at_most(what: str, value: float, limit: float, unit: str = "") -> None:
    print(f"{what:<64} {value:8.3g} {unit:<29} limit {limit:g} {'met' if value <= limit else 'MISSED'}", flush=True)


def need[T](found: T, what: str) -> T:
    if not found:
        sys.exit(f"This suite needs {what}.")
    return found
