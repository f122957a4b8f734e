"""OpenML's tasks and suites, through the ``openml`` package with its own settings and cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.evaluation.splitters import Split

_NAMES = ("openml:", "openml-suite:")


@dataclass(frozen=True, eq=False)
class OpenMLTask:
    name: str
    frame: Any
    class_name: str
    runs: tuple[tuple[Split, ...], ...]


def names_tasks(entry: Any) -> bool:
    return isinstance(entry, str) and entry.startswith(_NAMES)


def tasks_of(entry: Any) -> list[OpenMLTask]:
    if not names_tasks(entry):
        raise InputError("OpenML tasks have their own folds; put other data in a study of its own")
    kind, _, number = entry.partition(":")
    if not re.fullmatch(r"[0-9]{1,12}", number):
        raise InputError(f"{entry}: write it with a number, as in openml:1882 or openml-suite:99")
    try:
        import openml
    except ImportError:
        raise InputError(f"{entry} needs the package openml; install weka_hnb[openml]") from None
    if kind == "openml":
        return [_task(openml, int(number))]
    with _explained(entry, "OpenML caches tasks but no suite, so name each task, as in openml:3"):
        numbers = openml.study.get_suite(int(number)).tasks
        if not numbers:
            raise ValueError("the suite is empty")
    return [_task(openml, each) for each in dict.fromkeys(numbers)]


def _task(openml: Any, number: int) -> OpenMLTask:
    entry = f"openml:{number}"
    with _explained(entry, "the task is not in OpenML's cache, so run it once with a network"):
        task = openml.tasks.get_task(number)
        # Not by its class: a learning curve, which has several sizes of each fold, is a subclass.
        if task.task_type_id != openml.tasks.TaskType.SUPERVISED_CLASSIFICATION:
            raise InputError(
                f"{entry}: its type is {task.task_type}; give a task of Supervised Classification"
            )
        dataset = task.get_dataset()
        frame = dataset.get_data(dataset_format="dataframe")[0]
        repeats, folds, _ = task.get_split_dimensions()
        runs = tuple(
            tuple(Split(*task.get_train_test_split_indices(fold, run)) for fold in range(folds))
            for run in range(repeats)
        )
    return OpenMLTask(f"{dataset.name}-{number}", frame, task.target_name, runs)


@contextmanager
def _explained(entry: str, if_offline: str) -> Iterator[None]:
    import openml
    import requests

    try:
        yield
    except InputError:
        raise
    except requests.ConnectionError:
        raise InputError(
            f"{entry}: {openml.config.server} cannot be reached; {if_offline}"
        ) from None
    except (openml.exceptions.PyOpenMLError, OSError, ValueError, NotImplementedError) as error:
        said = str(error).strip().partition("\n")[0][:200]
        raise InputError(f"{entry}: OpenML gave no task ({said}); check the number") from None
