"""Using the cores: threads for one large job, and the settings of a process that we start."""

import atexit
import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

Piece = TypeVar("Piece")
Done = TypeVar("Done")

# Below this many steps, starting threads costs more than it saves.
_THREADED_STEPS = 4_000_000
_caller = threading.local()
_blas_lock = threading.Lock()
_blas_users: list[Any] = []  # the first one's limiter restores the setting
# A thread that comes back from a kernel or from Java should not wait the usual 5 ms for the GIL.
_SWITCH_SECONDS = 1e-4
_SECONDS_UNCOLLECTED = 5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# For a process that runs one of many folds at once. LightGBM and joblib heed the last.
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "LOKY_MAX_CPU_COUNT",
    ),
    "1",
)


def cores() -> int:
    """The cores that this process may use, within the usual limit that pools set on workers."""
    usable = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, min(usable, int(limit))) if limit.isdigit() else usable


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
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def spread(work: Callable[[Piece], Done], pieces: Sequence[Piece], steps: int) -> list[Done]:
    """Call ``work`` on each piece. Pieces write to separate places, so order cannot matter."""
    if steps < _THREADED_STEPS or (threads := getattr(_caller, "threads", None) or cores()) == 1:
        return list(map(work, pieces))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pieces))


def one_ahead(items: Iterator[Piece]) -> Iterator[Piece]:
    """The same items, none of them None. A thread makes the next while the caller uses this one."""
    context = copy_context()  # so that its warnings reach the caller's result

    def following() -> Piece | None:
        return next(items, None)

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(context.run, following)
        while (item := coming.result()) is not None:
            coming = thread.submit(context.run, following)
            yield item


def tune_for_command() -> None:
    """Call it before numpy is imported."""
    # Our own threads keep the cores busy, so more threads under numpy would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Importing numba makes very many lasting objects, which each collection would walk again.
    # JPype asks for a full one whenever Java collects, so a brief command does without them.
    gc.set_threshold(200_000)
    gc.disable()
    timer = threading.Timer(_SECONDS_UNCOLLECTED, gc.enable)
    timer.daemon = True
    timer.start()
    atexit.register(gc.freeze)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """glibc would return each chunk's arrays to the system, and fault them in for the next."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32_000_000)
        mallopt(_M_TRIM_THRESHOLD, 64_000_000)
        mallopt(_M_ARENA_MAX, 1)  # or what one thread frees is of no use to another
