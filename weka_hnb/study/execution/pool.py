"""Where tasks run: what the runner asks of such a place, and the one on this machine.

Foreign code runs in child processes, where it can crash, run out of memory or be stopped alone.
"""

import os
import pickle
import subprocess
import sys
import threading
import typing
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from weka_hnb.core import threads
from weka_hnb.core.threads import ONE_THREAD
from weka_hnb.study.execution import child_tree
from weka_hnb.study.execution.child import BEGAN, ENDED
from weka_hnb.study.execution.task import CellFailure, FoldOutcome, Prepared, Task, perform

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from weka_hnb.study.execution.child import serve; serve()"
)
# Called from any thread when a task ends, with a function that returns or raises its result.
OnDone = Callable[[Callable[[], list[FoldOutcome]]], None]


class Pool(typing.Protocol):
    def width(self) -> int:
        """How many tasks can run at once."""

    def submit(self, task: Task, data: Prepared, on_done: OnDone) -> None: ...


class LocalPool:
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._children = Children()

    def __enter__(self) -> "LocalPool":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._children.close()

    def width(self) -> int:
        return self._jobs

    def submit(self, task: Task, data: Prepared, on_done: OnDone) -> None:
        future = self._threads.submit(self._children.run, task, data)
        future.add_done_callback(lambda done: on_done(done.result))


class Children:
    """Runs tasks for any number of threads, with a child for each one that needs it at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: list[_Child] = []
        self._idle: list[_Child] = []
        self._closed = False

    def run(self, task: Task, data: Prepared) -> list[FoldOutcome]:
        if not task.needs_own_process:
            with threads.at_most(1):
                return perform(task, data)
        with self._lock:
            if self._closed:
                raise CellFailure("the study was stopped")
            if not self._idle:
                self._all.append(_Child())
                self._idle.append(self._all[-1])
            child = self._idle.pop()
        try:
            return child.run(task, data)
        finally:
            with self._lock:
                if child.is_usable:
                    self._idle.append(child)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._all:
                child.kill()
            for child in self._idle:
                child.close_pipes()


class _Child:
    def __init__(self) -> None:
        self._overran = False
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path), str(Path.cwd())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Our plugin's classifiers train in this Python, unless the user names another.
            env={"WEKA_HNB_PYTHON": sys.executable, **os.environ, **ONE_THREAD},
            **child_tree.OWN_GROUP,
        )
        self._killing, self._is_killed = threading.Lock(), False

    @property
    def is_usable(self) -> bool:
        return not (self._overran or self._is_killed)

    def run(self, task: Task, data: Prepared) -> list[FoldOutcome]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        clock = None
        try:
            pickle.dump((task, data), requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            while (reply := pickle.load(replies)) in (BEGAN, ENDED):
                if clock:
                    clock.cancel()
                if reply == BEGAN and task.time_limit is not None:
                    clock = threading.Timer(task.time_limit, self._overrun)
                    clock.daemon = True
                    clock.start()
        except (EOFError, OSError, pickle.UnpicklingError):
            self.kill()
            self.close_pipes()
            raise CellFailure(self._cause_of_death(task)) from None
        finally:
            if clock:
                clock.cancel()
        if isinstance(reply, CellFailure):
            raise reply
        return reply

    def kill(self) -> None:
        with self._killing:
            if not self._is_killed:  # once, since the process's number may then pass to another
                self._is_killed = True
                child_tree.kill(self._process.pid)
                self._process.kill()
                self._process.wait()

    def close_pipes(self) -> None:
        with suppress(OSError):
            self._process.__exit__(None, None, None)

    def _overrun(self) -> None:
        self._overran = True
        self.kill()

    def _cause_of_death(self, task: Task) -> str:
        if self._overran:
            return f"a fold passed the time limit of {task.time_limit:g} s"
        status = self._process.returncode
        return f"its process died with status {status}: it crashed, or ran out of memory"
