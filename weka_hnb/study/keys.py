"""The key under which a cell's folds are stored: a hash of all that decides their figures.

The package's version is no part of it, so an upgrade keeps the folds. Where release 1.0.0 gave the
same figures, the key is the one that it used.
"""

import hashlib
from dataclasses import asdict

import numpy as np

from weka_hnb.papers.presets import RANKERS
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.adapters.method import Method
from weka_hnb.study.adapters.native import Native
from weka_hnb.study.adapters.stock import SHORT_NAMES, Stock
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant

# A change to any learner's figures raises this, and takes the learner out of _as_in_release_1.
_EDITION = 2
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


def data_key(dataset: Dataset, protocol: Protocol) -> str:
    """Of the rows that a learner gets. More runs only add folds, so their number is left out."""
    settings = asdict(protocol) | {"runs": None}
    del settings["native"]  # an entrant's fingerprint has it, where it matters
    split = settings, dataset.summary.folds_hash
    return _hash(dataset.content_hash, dataset.header_hash, split)


def cell_key(dataset: Dataset, entrant: Entrant, weka: str, metric: str, own: str | None) -> str:
    """``weka`` is Weka's version, and ``own`` the fingerprint of the metric if it is a user's."""
    protocol, method = entrant.protocol, entrant.methods[0]
    is_old_kind = entrant.is_plain and not (own or dataset.summary.folds or protocol.cuts_natively)
    is_old_kind &= method.selection is None or method.selection.ranker in RANKERS
    if is_old_kind and (learner := _as_in_release_1(method, dataset)):
        names = ("folds", "seed", "filters", "bins", "filter_in_fold")
        written = ", ".join(f"{name}={getattr(protocol, name)!r}" for name in names)
        data = _digest(
            f"({dataset.content_hash!r}, Protocol(runs=1, {written}), '1.0.0', {weka!r})"
        )
        return _hash(data, repr((learner, method.selection)))
    tuned_on = metric if len(entrant.methods) > 1 else None
    return _hash(data_key(dataset, protocol), entrant.fingerprint, _EDITION, weka, tuned_on, own)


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
    weights = dataset.table.weights
    is_same = (
        getattr(method, "needs_only_codes", False)
        and not method.is_users
        and (weights is None or (weights == 1).all())
        and 1 not in np.bincount(dataset.classes)
    )
    return method.fingerprint if is_same else None


def _hash(*parts: object) -> str:
    return _digest(repr(parts))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
