"""Timing calls and whole processes."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    peak_mib: float  # resident memory, sampled 50 times a second
    output: str


def python(*args: object) -> list[str]:
    return [sys.executable, *map(str, args)]


def measure(command: Sequence[str], cap_mib: float | None = None) -> Measured:
    """Run a command to its end. It is killed, and fails, if it passes ``cap_mib``."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        with ThreadPoolExecutor(1) as watcher:
            watched = watcher.submit(_watch_memory, process, cap_mib)
            process.communicate()
            seconds = time.perf_counter() - began
        peak = watched.result()
        output.seek(0)
        printed = output.read()
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed at {peak:.0f} MiB:\n{printed}")
    return Measured(seconds, peak, printed)


def peak_mib() -> float:
    """The most memory that this process has held so far."""
    most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return most / (2**20 if sys.platform == "darwin" else 2**10)


def best_of(times: int, work: Callable[[], object]) -> float:
    """The least of several wall-clock times, which is the one least disturbed."""

    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(times))


def _watch_memory(process: psutil.Popen, cap_mib: float | None) -> float:
    peak = 0.0
    with suppress(psutil.Error):
        while process.returncode is None:
            peak = max(peak, process.memory_info().rss / 2**20)
            if cap_mib is not None and peak > cap_mib:
                process.kill()
            time.sleep(0.02)
    return peak
