"""The key under which a learner's folds on a data set are stored: a hash of all that decides them.

The package's version is no part of it, so an upgrade keeps the folds.
"""

import hashlib
from dataclasses import asdict

from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant

_EDITION = 2  # a change to any learner's figures raises this, or changes its fingerprint


def key_of(dataset: Dataset, entrant: Entrant, weka: str, metric: str, own: str | None) -> str:
    """``weka`` is Weka's version, and ``own`` the fingerprint of the metric if it is a user's."""
    settings = asdict(entrant.protocol) | {"runs": None}  # more runs only add folds
    del settings["native"]  # an entrant's fingerprint has it, where it matters
    split = settings, dataset.summary.folds_hash
    data = digest(repr((dataset.content_hash, dataset.header_hash, split)))
    tuned_on = metric if len(entrant.methods) > 1 else None
    edition, weights = _EDITION, dataset.table.weights
    if "'nbtree'" in entrant.fingerprint and weights is not None and weights.max() >= 2:
        edition += 1  # in edition 2, a weight of 2 was not two rows there
    return digest(repr((data, entrant.fingerprint, edition, weka, tuned_on, own)))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
