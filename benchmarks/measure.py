"""Timing calls and whole processes."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import psutil


class Measured(NamedTuple):
    seconds: float
    peak_mib: float  # resident memory, sampled 50 times a second
    output: str


_Time = TypeVar("_Time", float, Measured)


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
    return min(_seconds(work) for _ in range(times))


def best_calls(turns: int, *works: Callable[[], object]) -> list[float]:
    """Each call's best time, taking turns."""
    return _in_turns(turns, [partial(_seconds, work) for work in works])


def best_runs(turns: int, *commands: Sequence[str]) -> list[Measured]:
    """Each command's best run, taking turns."""
    return _in_turns(turns, [partial(measure, command) for command in commands])


def _in_turns(turns: int, timers: Sequence[Callable[[], _Time]]) -> list[_Time]:
    """Taking turns spreads any other load on the machine over all that is compared."""
    passes = [[timer() for timer in timers] for _ in range(turns)]
    return [min(own) for own in zip(*passes, strict=True)]


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _watch_memory(process: psutil.Popen, cap_mib: float | None) -> float:
    peak = 0.0
    with suppress(psutil.Error):
        while process.returncode is None:
            peak = max(peak, process.memory_info().rss / 2**20)
            if cap_mib is not None and peak > cap_mib:
                process.kill()
            time.sleep(0.02)
    return peak
