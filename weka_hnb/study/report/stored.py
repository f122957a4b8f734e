"""Drawing stored studies again, alone or merged, without fitting anything."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.io.formats import path_of
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.report.folder import PAGE, REPORT, RESULTS, StudyFolder
from weka_hnb.study.report.merging import merged
from weka_hnb.study.result import StudyResult
from weka_hnb.study.store import DATABASE, open_store, read_result

_log = logging.getLogger(__name__)
_COPIED = "copy-"  # starts the keys of cells that were not computed in their folder


def load_study(source: Any) -> Comparison:
    """A study from its folder, or from a frame or a CSV file of results that were made elsewhere.

    Those need the columns ``dataset``, ``learner`` and a metric such as ``auc``. With one row for
    each cell, the tests are those across data sets. Rows for each ``run`` and ``fold``, with
    ``n_train`` and ``n_test``, give the t-tests on each data set too.
    """
    if (path := path_of(source)) and (path.is_dir() or not path.suffix):
        return Comparison(read_result(path))
    from weka_hnb.study.report.imported import imported  # brings in polars

    return Comparison(imported(source))


def report(folders: Sequence[Path], out: Path | None = None, **choices: Any) -> Comparison:
    """Write the report of ``folders`` into ``out``, or that of one folder into itself.

    A file of results in their place has a report only if ``out`` is given.
    """
    if files := [each for each in folders if each.is_file()]:
        if len(folders) > 1:
            raise InputError(f"{files[0]}: only study folders can be merged; give the file alone")
        comparison = load_study(files[0]).using(**choices)
        if out is not None:
            StudyFolder(out, without_record=False).check([RESULTS, *REPORT], files)
            comparison.save(out)
            _log.info("the report is %s", out / PAGE)
        return comparison
    if out is None and len(folders) > 1:
        raise InputError(
            f"several folders are merged into a new one; name it with {argument('out')}"
        )
    result = merged({folder: read_result(folder) for folder in folders})
    comparison = Comparison(result, choices.get("metric")).using(**choices)
    out = out or folders[0]
    if not any(out.exists() and out.samefile(folder) for folder in folders):
        _copy_folds(result, out)
    elif len(folders) > 1:
        raise InputError(
            f"{out}: is one of the folders to merge; name a new one with {argument('out')}"
        )
    elif result.damaged:  # its results.csv may hold figures that the database has lost
        raise InputError(
            f"{out / DATABASE}: is damaged; the study's own command computes the lost folds again, "
            f"and {argument('out')} reports on the sound ones"
        )
    comparison.save(out)
    _log.info("the report is %s", out / PAGE)
    return comparison


def _copy_folds(result: StudyResult, out: Path) -> None:
    """Make ``out`` a study folder, so that it can be drawn and merged again."""
    files = StudyFolder(out, without_record=False)
    files.check([RESULTS, *REPORT])
    with open_store(out) as store:
        if not all(key.startswith(_COPIED) for key in store.described_keys()):
            raise InputError(
                f"{out}: holds another study; name a new folder with {argument('out')}"
            )
        keys = {}
        for cell, folds in result.cells.items():
            content = ascii([(fold.run, fold.fold, fold.metrics) for fold in folds] + [cell])
            keys[cell] = _COPIED + hashlib.sha256(content.encode()).hexdigest()[:32]
            store.add_folds(keys[cell], folds)
        store.describe(result, keys)
