"""The key under which a learner's folds on a data set are stored: a hash of all that decides them.

The package's version is no part of it, so an upgrade keeps the folds.
"""

import hashlib
from dataclasses import asdict

from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant
from weka_hnb.table.labels import is_ticked_or_blank

_EDITION = 2  # a change to any learner's figures raises this, or changes its fingerprint


def key_of(dataset: Dataset, entrant: Entrant, weka: str, metric: str, own: str | None) -> str:
    """``weka`` is Weka's version, and ``own`` the fingerprint of the metric if it is a user's."""
    settings = asdict(entrant.protocol) | {"runs": None}  # more runs only add folds
    del settings["native"]  # an entrant's fingerprint has it, where it matters
    split = settings, dataset.summary.folds_hash
    data = digest(repr((dataset.content_hash, dataset.header_hash, split)))
    tuned_on = metric if len(entrant.methods) > 1 else None
    edition = _EDITION + has_new_figures(dataset, entrant)
    return digest(repr((data, entrant.fingerprint, edition, weka, tuned_on, own)))


def has_new_figures(dataset: Dataset, entrant: Entrant) -> bool:
    """Whether the learner treats this table otherwise than it did in edition 2."""
    table, is_raw = dataset.table, entrant.protocol.filters == "none"
    if "'nbtree'" in entrant.fingerprint and table.row_weights.max() >= 2:
        return True  # a weight of 2 was not two rows
    if "'scorecard'" in entrant.fingerprint:
        # It took every column of a wide table, and as many steps for many classes as for few.
        return len(table.attributes) > 200 or len(table.target.labels) > 32
    fills_gaps = is_raw and "binning" in getattr(entrant.methods[0], "options", ())
    return fills_gaps and any(map(is_ticked_or_blank, table.attributes))  # a blank was a gap


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
