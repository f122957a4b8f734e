"""Timing calls and whole processes."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class Measured(NamedTuple):
    seconds: float
    peak_mib: float  # resident memory of the process and its children together
    output: str


def python(*args: object) -> list[str]:
    return [sys.executable, *map(str, args)]


def measure(command: Sequence[str], cap_mib: float | None = None) -> Measured:
    """Run a command to its end. It is killed, and fails, if it passes ``cap_mib``."""
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0.0
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        while not _ends_within(process, 0.02):
            peak = max(peak, _resident_mib(process))
            if cap_mib is not None and peak > cap_mib:
                process.kill()
        seconds = time.perf_counter() - began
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


def _ends_within(process: psutil.Popen, seconds: float) -> bool:
    deadline = time.perf_counter() + seconds
    while process.poll() is None:
        if time.perf_counter() > deadline:
            return False
        time.sleep(0.001)
    return True


def _resident_mib(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        family = [process, *process.children(recursive=True)]
        return sum(member.memory_info().rss for member in family) / 2**20
    return 0.0
