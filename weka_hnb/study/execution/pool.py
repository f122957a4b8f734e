"""Where tasks run: what the runner asks of such a place, and the one on this machine."""

import typing
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from weka_hnb.study.execution.children import Children
from weka_hnb.study.execution.task import Outcome, Prepared, Task

# Called from any thread when a task ends, with a function that returns or raises its result.
OnDone = Callable[[Callable[[], list[Outcome]]], None]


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
