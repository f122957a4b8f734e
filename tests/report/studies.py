"""Made-up study results, so that reports can be tested without fitting anything."""

from dataclasses import replace

import numpy as np

from weka_hnb.evaluation.metrics import CALIBRATION_BINS, METRICS
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.result import DatasetSummary, FoldResult, LearnerSummary, StudyResult

AWKWARD_NAMES = [
    "a_b & <c>",
    "50%",
    "=1+1",
    "a|b",
    "[red]",
    "$x$",
    "naïve 日本",
    r"{\it}~#^",
    "*a*--'b'",
]


def dataset(name, **fields):
    summary = DatasetSummary(name, "0" * 64, "class", ("no", "yes"), 105, 8, 0.0, 0.6)
    return replace(summary, **fields)


def folds(protocol, scores, **fields):
    """A cell with these scores under every metric. The first fold of each run is the largest."""
    calibration = np.zeros((3, CALIBRATION_BINS))
    calibration[:, 6], calibration[:, 9] = (4, 2.6, 2), (6, 5.7, 6)
    cell = []
    for at, score in enumerate(np.broadcast_to(scores, protocol.runs * protocol.folds)):
        run, fold = divmod(at, protocol.folds)
        n_test = 15 if fold == 0 else 10
        values = {
            "metrics": {name: fields.get(name, float(score)) for name in METRICS},
            "fit_seconds": 0.02,
            "predict_seconds": 0.001,
            "attributes_kept": 8,
            "calibration": calibration,
            **{name: value for name, value in fields.items() if name not in METRICS},
        }
        cell.append(FoldResult(run + 1, fold + 1, 105 - n_test, n_test, **values))
    return tuple(cell)


def study(datasets=("d1", "d2", "d3", "d4"), learners=("a", "b", "c"), protocol=None, **fields):
    """Seeded scores that grow with a learner's place, by a step that differs between data sets."""
    protocol = protocol or Protocol(runs=2)
    datasets = tuple(dataset(d) if isinstance(d, str) else d for d in datasets)
    learners = tuple(LearnerSummary(n, n) if isinstance(n, str) else n for n in learners)
    random = np.random.default_rng(1)
    cells = {}
    for summary in datasets:
        level, step = random.uniform(0.6, 0.75), random.normal(0.03, 0.03) / len(learners) * 3
        for place, learner in enumerate(learners):
            scores = random.normal(level + place * step, 0.02, protocol.runs * protocol.folds)
            cells[summary.name, learner.name] = folds(protocol, scores)
    versions = {"weka_hnb": "1.2.3", "Weka": "3.9.7"}
    return StudyResult(protocol, datasets, learners, cells, **{"versions": versions, **fields})


def with_cells(result, cells, failures=None):
    return replace(result, cells={**result.cells, **cells}, failures=failures or {})


def printed(result, **choices):
    """All of the terminal's tables."""
    return str(Comparison(result).using(full=True, **choices))


def table_lines(text, title):
    """The lines of the first grid after ``title`` in the terminal text, split into words."""
    grid = text[text.index(title) :].split("\n\n")[1]
    return [line.split() for line in grid.splitlines() if not line.startswith("--")]
