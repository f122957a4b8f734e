"""Drawing a stored study again, without fitting anything."""

import logging
from pathlib import Path

from weka_hnb.report.study.comparison import Comparison
from weka_hnb.report.study.folder import PAGE
from weka_hnb.study.store import read_result

_log = logging.getLogger(__name__)


def report(
    folder: Path, *, metric: str | None = None, test: str | None = None, baseline: str | None = None
) -> Comparison:
    """Rewrite the report of the study in ``folder``."""
    comparison = Comparison(read_result(folder), metric, test, baseline)
    comparison.save(folder)
    _log.info("the report is %s", folder / PAGE)
    return comparison
