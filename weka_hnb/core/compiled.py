"""Kernels: plain Python loops that numba compiles on first use."""

import sys
import threading
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from weka_hnb.core.notices import note

# Below this many steps, interpreting a kernel ends sooner than loading numba would.
_INTERPRETED_STEPS = 300_000
_note = cache(note)  # each line once


class Kernel:
    """Decorates a self-contained function over arrays. Compiled, it releases the GIL.

    Kernels index with ``np.uint64(...)`` in their inner loops, which spares numba's test for a
    negative index.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._steps = 0

    def __call__(self, *args: Any) -> Any:
        return self._compiled(*args)

    def for_steps(self, steps: int) -> Callable[..., Any]:
        """The quickest way to run a job of this size. Both ways give the same bits."""
        self._steps += steps  # a large job may arrive as many small blocks
        small = self._steps < _INTERPRETED_STEPS and "numba" not in sys.modules
        return self._function if small else self._compiled

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        import numba

        import weka_hnb.core.lanes_compiled  # noqa: F401

        _announce_compiling()
        compiled = numba.njit(nogil=True, error_model="numpy")(self._function)
        try:
            compiled.enable_caching()
        except RuntimeError:
            _note("no folder is writable for compiled kernels; set NUMBA_CACHE_DIR to keep them")
        return compiled


@cache
def load_ahead() -> None:
    """Start loading numba in a thread, while the caller waits for polars or Java."""
    threading.Thread(target=_nothing, daemon=True).start()


@Kernel
def _nothing() -> int:
    return 0


@cache
def _announce_compiling() -> None:
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, started: Any) -> None:
            if str(started.data["dispatcher"].py_func.__module__).startswith("weka_hnb."):
                _note("compiling kernels for this machine; this takes some seconds, once")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
