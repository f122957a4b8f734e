"""numba's cache of compiled code, read without setting up the compiler.

Before a load, numba imports all that it can compile, scipy.linalg included. That is a third of the
time of a first fit, and machine code needs none of it. Skipping it takes numba's private names; if
they move, its ordinary cache takes over.
"""

from typing import Any


def enable(dispatcher: Any) -> None:
    """Keep the code beside the source or, where that is read-only, in the user's cache folder."""
    dispatcher.enable_caching()
    try:
        from numba.core.runtime.nrt import rtsys

        cache, start_runtime = dispatcher._cache, rtsys.initialize
        load, guard = cache._load_overload, cache._guard_against_spurious_io_errors
    except (ImportError, AttributeError):
        return

    def load_overload(signature: Any, context: Any) -> Any:
        start_runtime(context)
        with guard():
            return load(signature, context)

    cache.load_overload = load_overload
