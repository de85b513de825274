"""How many cores we may use, and the one ordered thread pool."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import Queue
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

DEFAULT_THREADS = 4
"""At most: beyond it the GIL is the limit, and processes are the way to scale."""


def usable_cores() -> int:
    """The cores that this process may run on, or fewer if a container's CPU quota says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *map(math.ceil, cpu_quotas(Path("/")))])


def default_threads() -> int:
    return min(usable_cores(), DEFAULT_THREADS)


def cpu_quotas(root: Path) -> Iterator[float]:
    """In cores, the quota of this process's control group and of each group above it, under cgroup v1 or v2."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        group = Path(name.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / controllers / level for level in (group, *group.parents)):
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            match " ".join(_read(folder / file) for file in files).split():
                case [quota, period] if quota.isdigit():  # no quota is "max", or -1
                    yield int(quota) / int(period)


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def in_order(work: Callable[[T], R], items: Iterable[T], threads: int, *, read_apart: bool = False) -> Iterator[R]:
    """`map(work, items)` on a few threads, at most `threads` items ahead of the caller.

    If `items` raises, the results before that come first. With `read_apart` it is read on a thread of its own, so
    that waiting for input holds back no result. Otherwise only the caller's thread touches it.
    """
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        started = _started(pool, work, items)
        for future in (_from_thread if read_apart else _ahead)(started, threads):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _started(pool: ThreadPoolExecutor, work: Callable[[T], R], items: Iterable[T]) -> Iterator[Future[R]]:
    try:
        for item in items:
            yield pool.submit(work, item)
    except Exception as error:
        failed: Future[R] = Future()
        failed.set_exception(error)
        yield failed


def _ahead(futures: Iterator[Future[R]], most: int) -> Iterator[Future[R]]:
    running: deque[Future[R]] = deque()
    for future in futures:
        running.append(future)
        while running and (running[0].done() or len(running) > most):
            yield running.popleft()
    yield from running


def _from_thread(futures: Iterator[Future[R]], most: int) -> Iterator[Future[R]]:
    running: Queue[Future[R] | None] = Queue(most)

    def read() -> None:
        for future in futures:
            running.put(future)
        running.put(None)

    threading.Thread(target=read, daemon=True).start()
    while future := running.get():
        yield future
