"""Settings for a process that runs one command and ends. A library caller's is left alone."""

import atexit
import ctypes
import gc
import os
import sys
import threading

# A thread that comes back from a kernel or from Java should not wait the usual 5 ms for the GIL.
_SWITCH_SECONDS = 1e-4
_SECONDS_UNCOLLECTED = 5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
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
