"""A study's progress on standard error: a bar on a terminal, and elsewhere an occasional line."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from weka_hnb.study.execution.runner import OnProgress

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 15


def _status(done: int, total: int, seconds_left: float) -> str:
    return f"{done:,} of {total:,} folds, about {timedelta(seconds=round(seconds_left))} left"


@contextmanager
def progress() -> Iterator[OnProgress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TimeElapsedColumn(), BarColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, left: bar.update(
            task, completed=done, total=total, description=_status(done, total, left)
        )


class _Lines:
    def __init__(self) -> None:
        self._due = 0.0

    def __call__(self, done: int, total: int, seconds_left: float) -> None:
        if 0 < done < total and time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
            _log.info(_status(done, total, seconds_left))
