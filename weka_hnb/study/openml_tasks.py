"""OpenML's tasks and suites, through the ``openml`` package with its own settings and cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from weka_hnb.analysis.splitters import Split
from weka_hnb.core.errors import InputError

_NAMES = ("openml:", "openml-suite:")


@dataclass(frozen=True, eq=False)
class OpenMLTask:
    number: int
    name: str
    frame: Any
    class_name: str
    runs: tuple[tuple[Split, ...], ...]


def names_tasks(entry: Any) -> bool:
    return isinstance(entry, str) and entry.startswith(_NAMES)


def tasks_of(entry: str) -> list[OpenMLTask]:
    kind, _, number = entry.partition(":")
    if not re.fullmatch(r"[0-9]{1,12}", number):
        raise InputError(f"{entry}: write it with a number, as in openml:1882 or openml-suite:99")
    try:
        import openml
    except ImportError:
        raise InputError(f"{entry} needs the package openml; install weka_hnb[openml]") from None
    with _explained(entry):
        numbers = [int(number)] if kind == "openml" else openml.study.get_suite(int(number)).tasks
    return [_task(openml, each) for each in numbers or ()]


def _task(openml: Any, number: int) -> OpenMLTask:
    entry = f"openml:{number}"
    with _explained(entry):
        task = openml.tasks.get_task(number)
        if not isinstance(task, openml.tasks.OpenMLClassificationTask):
            raise InputError(f"{entry}: is a task of {task.task_type}; give one of classification")
        dataset = task.get_dataset()
        frame = dataset.get_data(dataset_format="dataframe")[0]
        repeats, folds, _ = task.get_split_dimensions()
        runs = tuple(
            tuple(_split(task, run, fold) for fold in range(folds)) for run in range(repeats)
        )
    return OpenMLTask(number, f"{dataset.name}-{number}", frame, task.target_name, runs)


def _split(task: Any, run: int, fold: int) -> Split:
    train, test = task.get_train_test_split_indices(fold, run)
    return Split(train.astype(np.int64), test.astype(np.int64))


@contextmanager
def _explained(entry: str) -> Iterator[None]:
    import openml
    import requests

    try:
        yield
    except InputError:
        raise
    except requests.ConnectionError:
        raise InputError(
            f"{entry}: is not in OpenML's cache, and {openml.config.server} cannot be reached; "
            "run it once with a network"
        ) from None
    except (openml.exceptions.PyOpenMLError, OSError, ValueError, NotImplementedError) as error:
        said = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise InputError(f"{entry}: OpenML gave no task ({said}); check the number") from None
