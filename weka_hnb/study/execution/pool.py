"""Where tasks run: what the runner asks of such a place, and the one on this machine.

Foreign code runs in child processes, where it can crash, run out of memory or be stopped alone.
"""

import os
import pickle
import subprocess
import sys
import threading
import typing
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from weka_hnb.core import threads
from weka_hnb.core.threads import ONE_THREAD
from weka_hnb.study.execution import child_tree
from weka_hnb.study.execution.child import BEGAN, ENDED
from weka_hnb.study.execution.task import CellFailure, Task
from weka_hnb.table.table import Table

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from weka_hnb.study.execution.child import serve; serve()"
)


class Pool(typing.Protocol):
    most_width: int  # that it could grow to

    def width(self) -> int:
        """How many tasks can run at once."""

    def run(self, task: Task, table: Table) -> Any:
        """The task's result, once it has ended. Many threads may wait here at once."""


class LocalPool:
    """A task runs in the caller's thread, or else in a child that no other thread is using."""

    def __init__(self, jobs: int) -> None:
        self.most_width = jobs
        self._lock = threading.Lock()
        self._all: list[_Child] = []
        self._idle: list[_Child] = []
        self._closed = False

    def width(self) -> int:
        return self.most_width

    def run(self, task: Task, table: Table) -> Any:
        if not task.needs_own_process:
            with threads.at_most(1):
                return task.perform(table, nullcontext)
        with self._lock:
            if self._closed:
                raise CellFailure("the study was stopped")
            if not self._idle:
                self._all.append(_Child())
                self._idle.append(self._all[-1])
            child = self._idle.pop()
        try:
            return child.run(task, table)
        finally:
            with self._lock:
                if not (child.overran or child.is_killed):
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
        self.overran = False
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path), str(Path.cwd())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Our plugin's classifiers train in this Python, unless the user names another.
            env={"WEKA_HNB_PYTHON": sys.executable, **os.environ, **ONE_THREAD},
            **child_tree.OWN_GROUP,
        )
        self._killing, self.is_killed = threading.Lock(), False

    def run(self, task: Task, table: Table) -> Any:
        requests: Any = self._process.stdin
        replies: Any = self._process.stdout
        clock = None
        try:
            pickle.dump((task, table), requests, pickle.HIGHEST_PROTOCOL)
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
            if not self.is_killed:  # once, since the process's number may then pass to another
                self.is_killed = True
                child_tree.kill(self._process.pid)
                self._process.kill()
                self._process.wait()

    def close_pipes(self) -> None:
        with suppress(OSError):
            self._process.__exit__(None, None, None)

    def _overrun(self) -> None:
        self.overran = True
        self.kill()

    def _cause_of_death(self, task: Task) -> str:
        if self.overran:
            return f"a fold passed the time limit of {task.time_limit:g} s"
        status = self._process.returncode
        return f"its process died with status {status}: it crashed, or ran out of memory"
