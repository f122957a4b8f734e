"""The researcher's job: compare learners on the same folds."""

import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from weka_hnb.bridge.classic import ClassicJarMissing
from weka_hnb.data.builtin import BUILTIN, balance_scale
from weka_hnb.errors import InputError, suggest
from weka_hnb.kernels.threads import cores
from weka_hnb.report.study.comparison import Comparison
from weka_hnb.report.study.predictions import prediction_file, write_predictions
from weka_hnb.study.adapters.stock import Stock
from weka_hnb.study.contenders import Contender, contenders_of
from weka_hnb.study.datasets import Reading, load_datasets
from weka_hnb.study.execution.cluster import ClusterPool, connect
from weka_hnb.study.execution.pool import LocalPool, Pool
from weka_hnb.study.execution.runner import Plan, Runner
from weka_hnb.study.papers import PAPERS
from weka_hnb.study.protocol import Filters, Protocol
from weka_hnb.study.result import StudyResult
from weka_hnb.study.store import open_store
from weka_hnb.study.versions import versions
from weka_hnb.workflows.study_progress import progress

_log = logging.getLogger(__name__)
_DEFAULT_LEARNERS = ("weka-nb", "hnb", "sbc", "boosted-nb", "tan", "weka-aode")

Folder = str | os.PathLike[str]


def compare(
    data: Any = None,
    learners: Any = None,
    *,
    paper: str | None = None,
    data_dir: Folder | None = None,
    class_name: str | None = None,
    encoding: str | None = None,
    use_dates: bool = False,
    runs: int | None = None,
    folds: int | None = None,
    seed: int | None = None,
    filters: Filters | None = None,
    bins: int | None = None,
    filter_in_fold: bool = False,
    metric: str | None = None,
    test: str = "corrected",
    baseline: str | None = None,
    out: Folder | None = None,
    save_predictions: bool = False,
    report: bool = True,
    time_limit: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Cross-validate learners on the folds that Weka's Experimenter makes.

    Parameters
    ----------
    data
        A file, a folder, a catalogue name such as ``"vote"`` or a pandas or polars frame; a list
        of those; or a dict of them by the name to show.
    learners
        A name such as ``"hnb"`` or a scikit-learn classifier; a list of those; or a dict of them
        by the name to show.
    out
        The study folder, which makes the study resumable. Without it nothing is written.

    Every other argument is the flag of the same name in ``python -m weka_hnb.experiment``;
    ``class_name`` is ``--class``. A learner that fails shows in the result's ``failures``.

    Examples
    --------
    >>> study = compare("monks-1", ["nb", "hnb"], runs=1)
    >>> study.win_tie_loss["hnb"]["nb"].wins
    1
    """
    if paper is not None and paper not in PAPERS:
        raise InputError(f"unknown paper {paper!r}; {suggest(paper, PAPERS)}")
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be at least 1")
    if time_limit is not None and not 0 < time_limit <= threading.TIMEOUT_MAX:
        raise InputError("--time-limit must be a number of seconds above 0")
    if save_predictions and out is None:
        raise InputError("save_predictions needs a folder; name one with out")
    preset = PAPERS[paper] if paper else None
    chosen: dict[str, Any] = {
        "runs": runs,
        "folds": folds,
        "seed": seed,
        "filters": filters,
        "bins": bins,
    }
    protocol = replace(
        preset.protocol if preset else Protocol(),
        filter_in_fold=filter_in_fold,
        **{name: value for name, value in chosen.items() if value is not None},
    )
    contenders = _contenders(list(preset.learners) if preset and learners is None else learners)
    _warm_up_meanwhile(contenders)
    if data is None:
        data = preset.datasets if preset else [*BUILTIN, balance_scale()]
    reading = Reading(None if data_dir is None else Path(data_dir), class_name, encoding, use_dates)
    datasets = load_datasets(_named(data, "data set"), reading, protocol.folds)
    study = StudyResult(
        protocol,
        tuple(dataset.summary for dataset in datasets),
        tuple(contender.summary for contender in contenders),
        cells={},
        skipped=preset.skipped if preset and learners is None else (),
        versions=versions(contenders),
        paper=paper,
        metric=metric or (preset.metric if preset else "auc"),
        test=test,
        baseline=baseline,
    )
    Comparison(study)  # refuses an unknown metric, test or baseline before any work
    plan = Plan(study, datasets, contenders, save_predictions, time_limit)
    return _carry_out(plan, None if out is None else Path(out), report, jobs, scheduler)


def _carry_out(
    plan: Plan, folder: Path | None, report: bool, jobs: int | None, scheduler: str | None
) -> Comparison:
    with _pool(plan, jobs, scheduler) as pool, open_store(folder) as store:
        if folder is not None:
            for dataset in store.outdated_by(plan.keys(), plan.study.protocol.runs):
                prediction_file(folder, dataset).unlink(missing_ok=True)
        with progress() as on_progress:
            Runner(plan, store, pool).run(on_progress)
        comparison = Comparison(store.result() or plan.study)
        if folder is not None:
            comparison.save(folder, report)
            if plan.keep_predictions:
                write_predictions(folder, plan, store)
    return comparison


@contextmanager
def _pool(plan: Plan, jobs: int | None, scheduler: str | None) -> Iterator[Pool]:
    with ExitStack() as stack:
        if scheduler is None:
            yield stack.enter_context(LocalPool(jobs or cores()))
            return
        needs_java = plan.study.protocol.filter_in_fold or any(
            isinstance(contender.method, Stock) or contender.selection
            for contender in plan.contenders
        )
        client = stack.enter_context(connect(scheduler))
        yield stack.enter_context(ClusterPool(client, plan.contenders, needs_java))


def _named(given: Any, what: str) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        named: list[tuple[str | None, Any]] = [(str(name), item) for name, item in given.items()]
    else:
        named = [(None, item) for item in (given if isinstance(given, list | tuple) else [given])]
    if not named:
        raise InputError(f"a study needs at least one {what}")
    return named


def _contenders(learners: Any) -> list[Contender]:
    by_name: dict[str, Contender] = {}
    for name, learner in _named(_DEFAULT_LEARNERS if learners is None else learners, "learner"):
        try:
            found = list(contenders_of(learner, name))
        except ClassicJarMissing as error:
            if learners is not None:
                raise
            _log.warning("going on without %s: %s", learner, error)
            continue
        for contender in found:
            if by_name.setdefault(contender.name, contender).fingerprint != contender.fingerprint:
                raise InputError(f"two learners are called {contender.name!r}; name them in a dict")
    return list(by_name.values())


def _warm_up_meanwhile(contenders: list[Contender]) -> None:
    """Load our kernels on another core while Weka reads the files."""

    def warm_up() -> None:
        with suppress(Exception):  # the learner's first task meets the same fault, and reports it
            for contender in contenders:
                if not contender.method.is_foreign:
                    contender.method.warm_up()

    threading.Thread(target=warm_up, daemon=True).start()
