"""A Dask cluster as the place where tasks run."""

import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from weka_hnb._version import __version__
from weka_hnb.core.cluster import submit, while_connected
from weka_hnb.core.errors import InputError
from weka_hnb.weka.libraries import copy_of, keep_copy

if TYPE_CHECKING:
    from weka_hnb.study.contenders import Contender
    from weka_hnb.study.execution.pool import Children, OnDone
    from weka_hnb.study.execution.task import FoldOutcome, Prepared, Task

_REMEDY = "the same command resumes the study"


class ClusterPool:
    def __init__(self, client: Any, contenders: "Iterable[Contender]", needs_java: bool) -> None:
        from weka_hnb.study.versions import schemes_of

        contenders = list(contenders)
        self._client, self._study = client, uuid.uuid4().hex
        self._sent: dict[str, Any] = {}
        self._width, self._width_seen = 1, -float("inf")
        self._portable = {contender.name: contender.portable() for contender in contenders}
        self._jars = {
            contender.name: [jar for scheme in schemes_of(contender) for jar in scheme.added_code]
            for contender in contenders
        }
        if needs_java:
            with while_connected(client):
                faults = client.run(_java_fault)
            for worker, fault in faults.items():
                if fault:
                    raise InputError(f"on worker {worker}, {fault}")

    def __enter__(self) -> "ClusterPool":
        return self

    def __exit__(self, *_: object) -> None:
        if self._client.status == "running":
            with suppress(OSError):  # a scheduler lost now must not hide how the study ended
                self._client.run(_end_study, self._study, on_error="ignore")

    def width(self) -> int:
        if time.monotonic() - self._width_seen > 5:  # workers come and go
            with while_connected(self._client, _REMEDY):
                self._width = max(1, sum(self._client.nthreads().values()))
            self._width_seen = time.monotonic()
        return self._width

    def submit(self, task: "Task", data: "Prepared", on_done: "OnDone") -> None:
        task = replace(task, contender=self._portable[task.contender.name])
        with while_connected(self._client, _REMEDY):
            jars = {
                jar: self._send(jar, copy_of(jar).read_bytes)
                for jar in self._jars[task.contender.name]
            }
            arguments = (self._study, __version__, task, self._send(data.key, lambda: data), jars)
            future = submit(self._client, _run, *arguments)
        future.add_done_callback(lambda done: on_done(self._fetching(done)))

    def _send(self, key: str, content: Callable[[], object]) -> Any:
        if key not in self._sent:
            # Unlike scattered data, a task's result comes back after its worker has died.
            self._sent[key] = submit(self._client, _same, content())
        return self._sent[key]

    def _fetching(self, future: Any) -> "Callable[[], list[FoldOutcome]]":
        def fetch() -> "list[FoldOutcome]":
            from distributed import KilledWorker

            from weka_hnb.study.execution.task import CellFailure

            try:
                with while_connected(self._client, _REMEDY):
                    return future.result()
            except KilledWorker:
                raise CellFailure("each worker that tried it died") from None

        return fetch


# What follows runs on the workers.

_children: "dict[str, Children]" = {}


def _same(content: object) -> object:
    return content


def _java_fault() -> str | None:
    from weka_hnb.weka import jvm

    return jvm.fault()


def _run(
    study: str, version: str, task: "Task", data: "Prepared", jars: dict[str, bytes]
) -> "list[FoldOutcome]":
    from weka_hnb.study.execution.pool import Children

    if version != __version__:
        raise InputError(f"a worker joined with weka_hnb {__version__}; install {version} on it")
    for sha256, content in jars.items():
        if not copy_of(sha256).is_file():
            keep_copy(content)
    return _children.setdefault(study, Children()).run(task, data)


def _end_study(study: str) -> None:
    if children := _children.pop(study, None):
        children.close()
