"""From a table to the columns that it needs, and how well they do on rows that were held out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, checked, gathered_warnings, warn
from weka_hnb.io.formats import Names, ReadOptions
from weka_hnb.io.parts import Progress
from weka_hnb.io.read import read_training
from weka_hnb.learners.curves import curve
from weka_hnb.learners.learner import Learner
from weka_hnb.registry import learner_of
from weka_hnb.render.result import PathLike, files_among
from weka_hnb.selection.bins import coded
from weka_hnb.selection.choice import Choice
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.methods import Method
from weka_hnb.selection.result import Evidence, Ranks, Selection, check_table_or_page
from weka_hnb.selection.validation import FOLDS, SIZES, CrossValidation, scores_along, sizes_up_to
from weka_hnb.weka.jars import JarMissing
from weka_hnb.weka.jvm import WekaError

_MOST_ROWS = 50_000
_WIDEST_FOR_LEARNER = 500  # on all the columns of a wider table, naive Bayes stands in


def select(
    data: Any,
    *,
    method: Any = None,
    top: int | None = None,
    threshold: float | None = None,
    learner: str | Learner = "hnb",
    class_name: str | None = None,
    drop: Names = (),
    keep: Names = (),
    nominal: Names = (),
    missing: Names = (),
    weight: str | None = None,
    group: str | None = None,
    use_dates: bool = False,
    output: PathLike | None = None,
    force: bool = False,
    encoding: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
) -> Selection | Ranks:
    """Find the columns that a table needs, and estimate how well they do.

    Parameters
    ----------
    data
        A file, a folder of the parts of one table, or a pandas or polars frame.
    method, top, threshold
        As in ``Selector``. A list of methods gives their ranks side by side, with no estimate.
    learner
        The one that judges the columns, such as ``"nb"`` or ``"scorecard"``.

    Every argument is the flag of the same name in ``weka-hnb select``; ``class_name`` is
    ``--class``.

    Examples
    --------
    >>> found = weka_hnb.select("genes.csv", class_name="tumour")  # doctest: +SKIP
    >>> found.kept, found.estimate["auc"], found.stability  # doctest: +SKIP
    """
    inputs = files_among(data)
    if output is not None:
        check_table_or_page(output, inputs, force)
    methods = method if isinstance(method, list | tuple) and method else [method]
    top = checked("top", top, int | None, 1)
    judge = learner_of(learner)
    choice = Choice.of(methods[0], top, threshold) if len(methods) == 1 else None
    if choice is None and threshold is not None:
        raise InputError(f"{argument('threshold')} is for one method; give one, or leave it out")
    reading = ReadOptions(
        encoding=encoding,
        no_header=no_header,
        sheet=sheet,
        class_name=class_name,
        nominal=nominal,
        weight=weight,
        use_dates=use_dates,
        missing=missing,
        drop=drop,
        keep=keep,
        aside={} if group is None else {"group": group},
    )
    with gathered_warnings() as warnings:
        screened = read_training(data, reading)
        matrix = Matrix.of(screened.predictors())
        if group is None:
            matrix = replace(matrix, groups=screened.copies)
        matrix = matrix.sample(_MOST_ROWS)
        result: Selection | Ranks
        if choice is None:
            result = Ranks(screened, matrix, _rankings(matrix, methods), top)
        else:
            evidence = _cross_validated(matrix, choice, judge, screened.table.source)
            result = Selection(screened, matrix, choice, judge, evidence)
    result.warnings = warnings
    return result._delivered(inputs, output, force)


def _rankings(matrix: Matrix, methods: Sequence[Any]) -> dict[str, Any]:
    found = {}
    for given in methods:
        try:
            method = Method.of(given)
            found[method.name] = method.ranking(matrix)
        except (JarMissing, WekaError) as error:
            warn(f"{given} is left out: {error}")
    if not found:
        raise InputError("none of these methods could judge this table; see the warnings")
    return found


def _cross_validated(matrix: Matrix, choice: Choice, learner: Learner, source: str) -> Evidence:
    """Each fold chooses its columns, and their number, without its test rows."""
    folds, along = CrossValidation(matrix), partial(curve, learner)
    if not folds.is_possible:
        raise InputError(
            f"{source}: an estimate takes {FOLDS} rows or groups that differ; add rows, or give "
            f"{argument('method')} several methods to see ranks alone"
        )
    if not (size := len(choice.kept(matrix, along))):
        raise InputError(f"{source}: no column's merit is that high; lower {argument('threshold')}")
    sizes, every = sizes_up_to(matrix.width), np.arange(matrix.width)
    subsets, scores, progress = [], [], Progress(f"{source}: selecting", len(folds.matrix))
    for train, test in folds.splits():
        kept = choice.kept(train, along)
        first = choice.method.ranking(train).first(SIZES[-1])
        own = np.zeros((1, len(test), matrix.n_classes))
        if len(kept):
            own = scores_along(along, train, test, kept, [len(kept)])
        subsets.append(kept)
        scores.append(np.concatenate([own, scores_along(along, train, test, first, sizes)]))
        progress.advance(len(test))
    estimate, *by_size = folds.areas(scores)

    on_all, all_scores = learner.name, []
    if matrix.width <= _WIDEST_FOR_LEARNER:
        with suppress(InputError):  # too large for it
            all_scores = [
                scores_along(along, *each, every, [matrix.width]) for each in folds.splits()
            ]
    if not all_scores:
        on_all, all_scores = "nb", _naive_scores(folds)
    points = dict(zip(sizes, by_size, strict=True))
    return Evidence(size, subsets, estimate, points, folds.areas(all_scores)[0], on_all)


def _naive_scores(folds: CrossValidation) -> list[Floats]:
    """Naive Bayes on every column, from one count. Its bins of equal weight never see the class."""
    matrix, k = folds.matrix, folds.matrix.n_classes
    columns = coded(matrix, 5)
    cells = folds.numbers * k + matrix.classes
    counts = columns.counts(cells, FOLDS * k).reshape(FOLDS, k, -1)
    classes = np.bincount(cells, matrix.weights, FOLDS * k).reshape(FOLDS, k)
    scores = []
    for fold in range(FOLDS):
        smoothed = counts.sum(axis=0) - counts[fold] + 1
        logs = np.log(smoothed / columns.each_value(columns.sums(smoothed)))
        values = columns.codes[:, folds.numbers == fold] + columns.starts[:, None]
        likelihoods = np.array([each[values].sum(axis=0) for each in logs]).T
        scores.append((likelihoods + np.log(classes.sum(axis=0) - classes[fold] + 1))[None])
    return scores
