"""Drawing stored studies again, alone or merged, without fitting anything."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note
from weka_hnb.io.formats import path_of
from weka_hnb.render.result import files_among
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.report.folder import PAGE, REPORT, RESULTS, StudyFolder
from weka_hnb.study.report.imported import imported
from weka_hnb.study.report.merging import merged
from weka_hnb.study.result import Design
from weka_hnb.study.store import DATABASE, open_store, read_study

_COPIED = "copy-"  # starts the keys of folds that were not computed in their folder


def load_study(source: Any) -> Comparison:
    """A study from its folder, or from a frame or a CSV file of results that were made elsewhere.

    Those need the columns ``dataset``, ``learner`` and a metric such as ``auc``. With one row for
    each learner on each data set, the tests are those across data sets. Rows for each ``run`` and
    ``fold``, with ``n_train`` and ``n_test``, give the t-tests on each data set too.
    """
    if (path := path_of(source)) and (path.is_dir() or not path.suffix):
        return Comparison(*read_study(path))
    comparison = Comparison(*imported(source))
    comparison._inputs = files_among(source)
    return comparison


def report(
    folders: Sequence[Path], out: Path | None = None, force: bool = False, **choices: Any
) -> Comparison:
    """Write the report of ``folders`` into ``out``, or that of one folder into itself.

    A file of results in their place has a report only if ``out`` is given.
    """
    is_merge = len(folders) > 1
    if files := list(filter(Path.is_file, folders)):
        if is_merge:
            raise InputError(f"{files[0]}: only study folders can be merged; give the file alone")
        comparison = load_study(files[0]).using(**choices)
    else:
        design, folds = merged(*folders)
        comparison = Comparison(design, folds).using(**choices)
        out = out or folders[0]
        if not (out.exists() and any(map(out.samefile, folders))):
            StudyFolder(out, force=force).check([RESULTS, *REPORT])
            _store_copy(design, folds, out)
        elif is_merge:
            raise InputError(f"folders are merged into a new one; name it with {argument('out')}")
        elif design.damaged:  # its results.csv may hold figures that the database has lost
            raise InputError(
                f"{out / DATABASE}: is damaged; the study's own command computes the lost folds "
                f"again, and {argument('out')} reports on the sound ones"
            )
    if out is not None:
        comparison.save(out, force=force)
        note(f"the report is {out / PAGE}")
    return comparison


def _store_copy(design: Design, folds: pl.DataFrame, out: Path) -> None:
    """Make ``out`` a study folder, so that it can be drawn and merged again."""
    with open_store(out) as store:
        earlier = store.design()
        if earlier and not all(key.startswith(_COPIED) for key in earlier.keys.values()):
            raise InputError(
                f"{out}: holds another study; name a new folder with {argument('out')}"
            )
        store.discard(_COPIED)
        keys = {at: f"{_COPIED}{number}" for number, at in enumerate(design.keys)}
        for row in folds.iter_rows(named=True):
            store.add(keys[row["dataset"], row["learner"]], [row])
        store.describe(replace(design, keys=keys))
