"""A Dask cluster as the place where tasks run."""

import threading
import time
import uuid
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from weka_hnb._version import __version__
from weka_hnb.core.cluster import submit, while_connected
from weka_hnb.core.errors import InputError
from weka_hnb.weka.libraries import copy_of, keep_copy

if TYPE_CHECKING:
    from weka_hnb.study.execution.pool import LocalPool
    from weka_hnb.study.execution.task import Task
    from weka_hnb.table.table import Table
    from weka_hnb.weka.schemes import Scheme

_REMEDY = "the same command resumes the study"


class ClusterPool:
    most_width = 2048

    def __init__(self, client: Any, schemes: "list[Scheme]") -> None:
        """``schemes`` is all the Java code that its tasks will run."""
        self._client, self._study = client, uuid.uuid4().hex
        self._sent: dict[Hashable, Any] = {}
        self._sending = threading.Lock()
        self._width, self._width_seen = 1, -float("inf")
        self._jars = {jar for scheme in schemes for jar in scheme.added_code}
        with while_connected(client):
            faults = client.run(_java_fault) if schemes else {}
        for worker, fault in faults.items():
            if fault:
                raise InputError(f"on worker {worker}, {fault}")

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):  # a scheduler lost now must not hide how the study ended
                self._client.run(_end_study, self._study, on_error="ignore")

    def width(self) -> int:
        if time.monotonic() - self._width_seen > 5:  # workers come and go
            with while_connected(self._client, _REMEDY):
                self._width = max(1, sum(self._client.nthreads().values()))
            self._width_seen = time.monotonic()
        return self._width

    def run(self, task: "Task", table: "Table") -> Any:
        from distributed import KilledWorker

        from weka_hnb.study.execution.task import CellFailure

        try:
            with while_connected(self._client, _REMEDY):
                with self._sending:
                    jars = {jar: self._send(jar, copy_of(jar).read_bytes) for jar in self._jars}
                    arguments = (__version__, task, self._send(table, lambda: table), jars)
                    future = submit(self._client, _run, self._study, *arguments)
                return future.result()
        except KilledWorker:
            raise CellFailure("each worker that tried it died") from None

    def _send(self, key: Hashable, content: Callable[[], object]) -> Any:
        if key not in self._sent:
            # Unlike scattered data, a task's result comes back after its worker has died.
            self._sent[key] = submit(self._client, _same, content())
        return self._sent[key]


# What follows runs on the workers.

_pools: "dict[str, LocalPool]" = {}


def _same(content: object) -> object:
    return content


def _java_fault() -> str | None:
    from weka_hnb.weka import jvm

    try:
        jvm.java_command()
        jvm.java_options()
    except InputError as error:
        return str(error)
    return None


def _run(study: str, version: str, task: "Task", table: "Table", jars: dict[str, bytes]) -> Any:
    from weka_hnb.study.execution.pool import LocalPool

    if version != __version__:
        raise InputError(f"a worker joined with weka_hnb {__version__}; install {version} on it")
    for sha256, content in jars.items():
        if not copy_of(sha256).is_file():
            keep_copy(content)
    return _pools.setdefault(study, LocalPool(1)).run(task, table)


def _end_study(study: str) -> None:
    if pool := _pools.pop(study, None):
        pool.close()
