"""Spreading one large job over the cores, and overlapping the stages of a pass over a file."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Piece = TypeVar("Piece")

# Below this many steps, starting threads costs more than it saves.
_THREADED_STEPS = 4_000_000
_caller = threading.local()
_blas_lock = threading.Lock()
_blas_users: list[Any] = []  # the first one's limiter restores the setting


def cores() -> int:
    """The cores that this process may use, within the usual limit that pools set on workers."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, min(usable or 1, int(limit) if limit.isdigit() else usable or 1))


@contextmanager
def at_most(threads: int) -> Iterator[None]:
    """For callers that already keep the cores busy."""
    before = getattr(_caller, "threads", None)
    _caller.threads = threads
    try:
        yield
    finally:
        _caller.threads = before


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For small matrices, on which more threads gain nothing and could change the last bits."""
    with _blas_lock:
        _blas_users.append(None if _blas_users else _blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            if limiter := _blas_users.pop():
                limiter.restore_original_limits()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def spread(work: Callable[[Piece], object], pieces: Sequence[Piece], steps: int) -> None:
    """Call ``work`` on each piece. Pieces write to separate places, so order cannot matter."""
    if steps < _THREADED_STEPS or (threads := getattr(_caller, "threads", None) or cores()) == 1:
        for piece in pieces:
            work(piece)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, pieces))


def one_ahead(items: Iterator[Piece]) -> Iterator[Piece]:
    """The same items, none of them None. A thread makes the next while the caller uses this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
