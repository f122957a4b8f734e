"""The program of a study's child process: tasks come in on one pipe, outcomes leave on another."""

import os
import pickle
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, BinaryIO, NoReturn

from weka_hnb.core.files import take_pipes
from weka_hnb.study.execution import child_tree
from weka_hnb.study.execution.task import CellFailure

# Said around each fold, so that the parent can hold it to the time limit.
BEGAN, ENDED = "began", "ended"


def serve() -> None:
    requests, replies = take_pipes()
    sys.stdout = sys.stderr
    child_tree.hold_descendants()
    if sys.platform != "win32":
        # A learner's forked workers would keep the pipes open after this process has died.
        pipes = (requests.fileno(), replies.fileno())
        os.register_at_fork(
            after_in_child=lambda: [os.dup2(0, p, inheritable=False) for p in pipes]
        )
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()

    def say(message: object) -> None:
        try:
            pickle.dump(message, replies)
            replies.flush()
        except BrokenPipeError:
            _leave()

    @contextmanager
    def limited() -> Iterator[None]:
        say(BEGAN)
        yield
        say(ENDED)

    while True:
        task, table = tasks.get()
        try:
            say(task.perform(table, nullcontext if task.time_limit is None else limited))
        except CellFailure as failure:
            say(failure)


def _listen(requests: BinaryIO, tasks: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes when the parent dies, however it dies, and then so do we."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            tasks.put(pickle.load(requests))
    _leave()


def _leave() -> NoReturn:
    child_tree.kill(os.getpid())
    os._exit(1)
