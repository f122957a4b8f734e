"""The keys that releases before 2.0 gave to the folds of the learners of release 1.0.

A hash cannot be converted, so a study that resumes works out the former keys of its own learners.
A change to a learner's figures takes it out of here.
"""

import numpy as np

from weka_hnb.papers.presets import RANKERS
from weka_hnb.study.adapters.method import Method
from weka_hnb.study.adapters.native import Native
from weka_hnb.study.adapters.stock import SHORT_NAMES, Stock
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant
from weka_hnb.study.keys import digest, has_new_figures

_OPTIONS_IN_RELEASE_1 = {
    "tuned-hnb": (),
    "hnb": ("smoothing",),
    "nb": (),
    "tan": ("smoothing",),
    "sbc": (),
    "boosted-nb": ("rounds",),
    "aode": ("min_frequency",),
    "kdb": ("k",),
}


def former_key(dataset: Dataset, entrant: Entrant, weka: str) -> str | None:
    """None where those releases had today's key, or other figures."""
    protocol, method = entrant.protocol, entrant.methods[0]
    is_old_kind = entrant.is_plain and not (dataset.summary.folds or protocol.cuts_natively)
    is_old_kind &= method.selection is None or method.selection.ranker in RANKERS
    is_old_kind &= not has_new_figures(dataset, entrant)
    if not (is_old_kind and (learner := _as_in_release_1(method, dataset))):
        return None
    names = ("folds", "seed", "filters", "bins", "filter_in_fold")
    written = ", ".join(f"{name}={getattr(protocol, name)!r}" for name in names)
    data = digest(f"({dataset.content_hash!r}, Protocol(runs=1, {written}), '1.0.0', {weka!r})")
    return digest(repr((data, repr((learner, method.selection)))))


def _as_in_release_1(method: Method, dataset: Dataset) -> str | None:
    """The learner's fingerprint in that release, which handed it no names, labels or types."""
    if isinstance(method, Native):
        learner = method.learner
        if learner.name not in _OPTIONS_IN_RELEASE_1:
            return None
        old = ("missing", "max_table_mb", *_OPTIONS_IN_RELEASE_1[learner.name])
        usual = learner.defaults() | {"binning": "equal-width", "bins": 10}
        if any(value != usual[name] for name, value in method.options.items() if name not in old):
            return None
        written = ", ".join(f"{name}={getattr(learner, name)!r}" for name in old)
        return f"{type(learner).__name__.removesuffix('Learner')}({written})"
    if isinstance(method, Stock):
        # Others may read names, or as RandomForest does, seed themselves from the labels.
        return method.fingerprint if method.code.class_name in SHORT_NAMES.values() else None
    # That release did not check a user's probabilities, weigh the rows of a pipeline, or note a
    # class that a training fold lacks.
    is_same = (
        getattr(method, "needs_only_codes", False)
        and not method.is_users
        and (dataset.table.row_weights == 1).all()
        and 1 not in np.bincount(dataset.classes)
    )
    return method.fingerprint if is_same else None
