"""A Dask cluster as the place where tasks run."""

import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from weka_hnb._version import __version__
from weka_hnb.core.errors import InputError
from weka_hnb.weka.libraries import copy_of, keep_copy

if TYPE_CHECKING:
    from weka_hnb.study.contenders import Contender
    from weka_hnb.study.execution.pool import Children, OnDone
    from weka_hnb.study.execution.task import FoldOutcome, Prepared, Task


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
            for worker, fault in client.run(_java_fault).items():
                if fault:
                    raise InputError(f"on worker {worker}, {fault}")

    def __enter__(self) -> "ClusterPool":
        return self

    def __exit__(self, *_: object) -> None:
        if self._client.status == "running":
            self._client.run(_end_study, self._study, on_error="ignore")

    def width(self) -> int:
        if time.monotonic() - self._width_seen > 5:  # workers come and go
            with self._while_connected():
                self._width = max(1, sum(self._client.nthreads().values()))
            self._width_seen = time.monotonic()
        return self._width

    def submit(self, task: "Task", data: "Prepared", on_done: "OnDone") -> None:
        task = replace(task, contender=self._portable[task.contender.name])
        with self._while_connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            jars = {
                jar: self._send(jar, copy_of(jar).read_bytes)
                for jar in self._jars[task.contender.name]
            }
            arguments = (self._study, __version__, task, self._send(data.key, lambda: data), jars)
            future = self._client.submit(_run, *arguments, pure=False)
        future.add_done_callback(lambda done: on_done(self._fetching(done)))

    def _send(self, key: str, content: Callable[[], object]) -> Any:
        if key not in self._sent:
            # Unlike scattered data, a task's result comes back after its worker has died.
            self._sent[key] = self._client.submit(_same, content(), pure=False)
        return self._sent[key]

    def _fetching(self, future: Any) -> "Callable[[], list[FoldOutcome]]":
        def fetch() -> "list[FoldOutcome]":
            from distributed import KilledWorker

            from weka_hnb.study.execution.task import CellFailure

            try:
                with self._while_connected():
                    return future.result()
            except KilledWorker:
                raise CellFailure("each worker that tried it died") from None

        return fetch

    @contextmanager
    def _while_connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise InputError("the scheduler was lost; the same command resumes the study") from None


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
