"""The researcher's job: compare learners on the same folds."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

from weka_hnb.core.cluster import connect
from weka_hnb.core.errors import InputError, one_of
from weka_hnb.core.notices import argument, checked, not_none, warn
from weka_hnb.core.threads import cores
from weka_hnb.evaluation.metrics import metric_of
from weka_hnb.io.formats import Names, ReadOptions
from weka_hnb.papers.catalogue import BUILTIN, balance_scale
from weka_hnb.papers.presets import PAPERS, Paper
from weka_hnb.papers.protocol import Filters, Protocol
from weka_hnb.study.adapters.native import Native
from weka_hnb.study.adapters.shipping import Shipped
from weka_hnb.study.datasets import load_datasets
from weka_hnb.study.entrants import Conditions, Entrant, entrants_of
from weka_hnb.study.execution.cluster import ClusterPool
from weka_hnb.study.execution.pool import LocalPool, Pool
from weka_hnb.study.execution.runner import Plan
from weka_hnb.study.frame import frame_of
from weka_hnb.study.keys import key_of
from weka_hnb.study.openml_tasks import names_tasks, tasks_of
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.report.folder import StudyFolder
from weka_hnb.study.report.recording import record_study
from weka_hnb.study.result import Choices, Design
from weka_hnb.study.tuning import MOST_SETTINGS
from weka_hnb.study.versions import versions
from weka_hnb.table.frames import is_frame
from weka_hnb.weka.jars import JarMissing
from weka_hnb.weka.libraries import ClassPath
from weka_hnb.weka.schemes import Scheme

_DEFAULT_LEARNERS = ("weka-nb", "hnb", "sbc", "boosted-nb", "tan", "weka-aode")

Folder = str | os.PathLike[str]


def compare(
    data: Any = None,
    learners: Any = None,
    *,
    paper: str | None = None,
    native: bool = False,
    data_dir: Folder | None = None,
    class_name: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    nominal: Names = (),
    missing: Names = (),
    drop: Names = (),
    keep: Names = (),
    screen: bool = True,
    weight: str | None = None,
    use_dates: bool = False,
    classpath: Folder | Sequence[Folder] = (),
    runs: int | None = None,
    folds: Any = None,
    seed: int | None = None,
    split_by: str | None = None,
    test_data: Any = None,
    group: str | None = None,
    time: str | None = None,
    train_sizes: str | Sequence[float] | None = None,
    filters: Filters | None = None,
    bins: int | None = None,
    filter_in_fold: bool = False,
    metric: str | Callable[..., float] | None = None,
    test: str | None = None,
    baseline: str | None = None,
    focus: str | None = None,
    rope: float | None = None,
    out: Folder | None = None,
    save_predictions: bool = False,
    report: bool = True,
    full: bool = False,
    force: bool = False,
    trials: int | None = None,
    time_limit: float | None = None,
    on_failure: Literal["prior"] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Compare learners on the same folds, by default those that Weka's Experimenter makes.

    Parameters
    ----------
    data
        A file, a folder, a catalogue name such as ``"vote"``, an OpenML task or suite such as
        ``"openml:1882"``, or a pandas or polars frame; a list of those;
        or a dict of them by the name to show.
    learners
        A name such as ``"hnb"``, a scikit-learn classifier, a learner written on
        ``weka_hnb.extend``, or an ``Entrant``, which gives any of them options; a list of those;
        or a dict of them by the name to show.
    folds
        The number of folds, a scikit-learn splitter, or pairs of training and test row numbers,
        counted from 0. A splitter is given the column that ``group`` names.
    test_data
        A file or a frame to test on, after training on all of ``data``.
    train_sizes
        Shares of each fold's training rows, such as ``[0.1, 0.3, 1]``, for learning curves.
    metric
        A name, or a ``function(classes, probabilities)`` of a fold's class codes and its array of
        shape (rows, declared classes). Its attribute ``lower_is_better`` gives its direction;
        without one, that is found by trying it.
    full
        Whether the result prints with all its tables.
    out
        The study folder, which makes the study resumable. Without it nothing is written.

    Every other argument is the flag of the same name in ``python -m weka_hnb.experiment``;
    ``class_name`` is ``--class``, and ``screen=False`` is ``--no-screen``.
    A learner that fails shows in the result's ``failures``.

    Examples
    --------
    >>> study = compare("monks-1", ["nb", "hnb"], runs=1)
    >>> study.win_tie_loss["hnb"]["nb"].wins
    1
    """
    jobs = checked("jobs", jobs, int | None, least=1)
    checked("time_limit", time_limit, float | None, least=0.001, most=threading.TIMEOUT_MAX)
    if save_predictions and out is None:
        raise InputError("save_predictions needs a folder; name one with out")
    preset = None if paper is None else PAPERS[one_of(PAPERS, paper, "paper")]
    base = preset.protocol if preset else Protocol()
    columns = not_none({"split_by": split_by, "time": time, "group": group})
    listed = None
    if not isinstance(folds, Integral):  # an iterator would serve the first data set alone
        folds, listed = None, list(folds) if isinstance(folds, Iterator) else folds
    split, split_column = _split(columns, listed, test_data)
    checked("on_failure", on_failure, Literal["prior"] | None)
    trials = checked("trials", trials, int | None, least=1, most=MOST_SETTINGS)
    if data is None:
        data = preset.datasets if preset else [*BUILTIN, balance_scale()]
    sources = _named(data, "data set")
    if any(names_tasks(entry) for _, entry in sources):
        if folds is not None or split != "weka" or class_name:
            raise InputError("an OpenML task brings its own class and folds; name neither")
        sources = [(name, task) for name, entry in sources for task in tasks_of(entry)]
        most = min(len(task.runs) for _, task in sources)
        split, runs = "task", checked("runs", runs, int | None, 1, most) or most
    if filters is None and bins is not None and base.filters == "mdl":
        filters = "equal-width"
    protocol = replace(
        base,
        native=native,
        split=split,
        split_column=split_column,
        filter_in_fold=filter_in_fold,
        **not_none(
            {
                "runs": runs,
                "folds": folds and int(folds),
                "seed": seed,
                "filters": filters,
                "bins": bins,
            }
        ),
    )
    conditions = Conditions(
        protocol,
        protocol.bins if preset else bins,
        filter_in_fold,
        preset is not None,
        ClassPath.of(classpath),
        trials,
    )
    entrants = _entrants(learners, preset, conditions)
    _refuse_void(entrants, conditions, bins)
    if train_sizes is not None:
        entrants = [each.on_curve(share) for each in entrants for share in _shares(train_sizes)]
    threading.Thread(target=_warm_up, args=(entrants,), daemon=True).start()

    reading = ReadOptions(
        encoding=encoding,
        no_header=no_header,
        sheet=sheet,
        class_name=class_name,
        nominal=nominal,
        missing=missing,
        drop=drop,
        keep=keep,
        screen=screen and not preset,
        weight=weight,
        use_dates=use_dates,
        aside=columns,
    )
    folder = None if data_dir is None else Path(data_dir)
    given = test_data if listed is None else listed
    datasets = load_datasets(sources, reading, protocol, folder, given)
    if not all(dataset.splitter.repeats(dataset.table) for dataset in datasets):
        if runs not in (None, 1):
            warn(f"making 1 run, not {runs}: with this split, all would be alike")
        protocol = replace(protocol, runs=1)

    n_classes = len(datasets[0].summary.class_labels)
    measure = metric_of(metric or (preset.metric if preset else "auc"), n_classes)
    schemes = [scheme for each in entrants for method in each.methods for scheme in method.schemes]
    own = Shipped.of(measure, f"metric {measure.name}") if callable(metric) else None
    used = versions(schemes)
    own_fingerprint = own.fingerprint if own else None
    skipped = preset.skipped if preset and learners is None else ()
    design = Design(
        protocol,
        tuple(dataset.summary for dataset in datasets),
        tuple(entrant.summary(protocol) for entrant in entrants),
        keys={
            at: key_of(dataset, entrant, used["Weka"], measure.name, own_fingerprint)
            for dataset, entrant in product(datasets, entrants)
            if (at := (dataset.summary.name, entrant.label)) not in skipped
        },
        choices=Choices(measure.name).but(
            test=test, baseline=baseline, focus=focus, rope=rope, full=full
        ),
        versions=used,
        paper=paper,
        on_failure=on_failure,
        own_metrics={measure.name: measure.lower_is_better} if own else {},
    )
    Comparison(design, frame_of(design, []))  # refuses an unknown choice before any work
    if scheduler:
        own = own and own.portable()
        entrants = [
            replace(each, methods=tuple(method.portable() for method in each.methods))
            for each in entrants
        ]
    plan = Plan(design, datasets, entrants, save_predictions, time_limit, own)
    inputs = tuple(file for dataset in datasets for file in dataset.files)
    files = None if out is None else StudyFolder(Path(out), inputs, force)
    with _pool(schemes, jobs, scheduler) as pool:
        return record_study(files, plan, pool, report)


def _split(columns: dict[str, str], listed: Any, test_data: Any) -> tuple[str, str | None]:
    """The protocol's name for the one way to split that was asked for, and its column."""
    ways = columns | not_none({"test_data": test_data, "folds": listed})
    if listed is not None:
        ways.pop("group", None)  # the user's splitter is handed the groups
    if len(ways) > 1:
        first, second, *_ = map(argument, ways)
        raise InputError(f"{first} and {second} each say how to split the rows; keep one")
    if test_data is not None:
        return "held-out", "test_data" if is_frame(test_data) else Path(str(test_data)).name
    if listed is not None:
        return "listed", columns.get("group")
    way, column = next(iter(columns.items()), ("weka", None))
    return "given" if way == "split_by" else way, column


def _shares(sizes: str | Iterable[float]) -> list[float]:
    with suppress(TypeError, ValueError):
        shares = sorted(set(map(float, sizes.split(",") if isinstance(sizes, str) else sizes)))
        if shares and all(0 < share <= 1 for share in shares):
            return shares
    raise InputError(
        f"{argument('train_sizes')} must be shares above 0 and up to 1, such as 0.1,0.3,1"
    )


@contextmanager
def _pool(schemes: list[Scheme], jobs: int | None, scheduler: str | None) -> Iterator[Pool]:
    if scheduler is None:
        with closing(LocalPool(jobs or cores())) as local:
            yield local
    else:
        with connect(scheduler) as client, closing(ClusterPool(client, schemes)) as cluster:
            yield cluster


def _named(given: Any, what: str) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        named: list[tuple[str | None, Any]] = [(str(name), item) for name, item in given.items()]
    else:
        named = [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]
    if not named:
        raise InputError(f"a study needs at least one {what}")
    return named


def _entrants(learners: Any, preset: Paper | None, conditions: Conditions) -> list[Entrant]:
    usual = list(preset.learners if preset else _DEFAULT_LEARNERS)
    by_name: dict[str, Entrant] = {}
    for name, learner in _named(usual if learners is None else learners, "learner"):
        if is_frame(learner):
            raise InputError("a table is not a learner; call compare(data, learners) in that order")
        if preset and conditions.protocol.native and isinstance(learner, str):
            learner = preset.stand_ins.get(learner, learner)
        try:
            found = entrants_of(learner, name, conditions)
        except JarMissing as error:
            if preset or learners is not None:
                raise
            warn(f"going on without {learner}: {error}")
            continue
        for entrant in found:
            if by_name.setdefault(entrant.label, entrant).fingerprint != entrant.fingerprint:
                raise InputError(
                    f"two learners are called {entrant.label!r}; name them with as= or in a dict"
                )
    return list(by_name.values())


def _refuse_void(entrants: list[Entrant], conditions: Conditions, bins: int | None) -> None:
    """Arguments that would have no effect on any learner."""
    filters = {conditions.protocol.filters, *(entrant.protocol.filters for entrant in entrants)}
    void = {
        "bins": (bins and filters == {"mdl"}, "MDL finds its own number of bins"),
        "filter_in_fold": (
            conditions.filter_in_fold and filters == {"none"},
            "nothing is filtered",
        ),
        "native": (
            conditions.protocol.native and not (conditions.is_paper or "mdl" in filters),
            "it stands in for the MDL filter, or for a paper's learners",
        ),
        "trials": (
            conditions.trials and not any(entrant.methods[0].chosen for entrant in entrants),
            "no learner is tuned",
        ),
    }
    for name, (is_void, why) in void.items():
        if is_void:
            raise InputError(f"{argument(name)} would have no effect, since {why}; leave it out")


def _warm_up(entrants: list[Entrant]) -> None:
    """Load our kernels on another core while Weka reads the files."""
    with suppress(Exception):  # the learner's first task meets the same fault, and reports it
        for method in (entrant.methods[0] for entrant in entrants):
            if isinstance(method, Native) and not method.is_foreign:
                method.warm_up(for_plain_folds=True)
