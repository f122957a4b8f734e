"""Folds, with all that learners share: each is split, ranked and filtered once for all of them."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from weka_hnb.core.arrays import Ints
from weka_hnb.core.threads import cores
from weka_hnb.evaluation.splitters import ByGroup, WekaFolds
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.adapters.method import Fold
from weka_hnb.study.cuts import Cuts, Cutter
from weka_hnb.study.datasets import Dataset
from weka_hnb.study.entrants import Entrant
from weka_hnb.study.execution.pool import Pool
from weka_hnb.study.execution.task import Selecting, failing_alone
from weka_hnb.study.selection import Selection

_INNER_FOLDS = 5


def shares_work(dataset: Dataset, entrant: Entrant) -> bool:
    """Whether each of its folds trains on all the other rows and on all the columns."""
    is_whole = entrant.is_plain and not entrant.methods[0].selection
    return is_whole and isinstance(dataset.splitter, WekaFolds | ByGroup)


class Dealer:
    """Any number of threads may call it."""

    def __init__(self, entrants: list[Entrant], pool: Pool, time_limit: float | None) -> None:
        self._pool, self._time_limit = pool, time_limit
        self._by_ranker: dict[str, list[Selection]] = defaultdict(list)
        selections = {m.selection for entrant in entrants for m in entrant.methods if m.selection}
        # The smallest first, so that none is charged for the time of a longer search.
        for selection in sorted(selections, key=lambda each: each.top or np.inf):
            self._by_ranker[selection.ranker].append(selection)
        self._made: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._cores = threading.Semaphore(cores())  # a cluster has far more threads waiting
        self._run = lru_cache(maxsize=32)(_run)
        self._cutter = cache(Cutter)

    def split(self, dataset: Dataset, entrant: Entrant, run: int, number: int) -> Fold:
        """The fold's rows alone."""
        protocol = entrant.protocol
        ordered = entrant.methods[0].depends_on_order or not shares_work(dataset, entrant)
        ordered |= protocol.filter_in_fold and not _is_native(dataset, protocol)
        return self._run(dataset, run, protocol.seed_of(run), ordered)[number - 1]

    def ready(self, dataset: Dataset, entrant: Entrant, fold: Fold) -> Fold:
        """With the entrant's share of the rows, its inner folds, its columns and its cuts."""
        table, which = dataset.table, (dataset, fold.run, fold.number, entrant.share)
        if not entrant.is_plain:
            rows = _sample(fold, table.target.values, entrant.share)
            fold = replace(fold, train=rows)
        if len(entrant.methods) > 1:
            splitter = dataset.splitter.inner(min(_INNER_FOLDS, len(rows)))
            with failing_alone():
                splits = splitter.splits(table.take(rows), fold.seed)
            folds = [replace(fold, train=rows[train], test=rows[test]) for train, test in splits]
            inner = [self._fitted(dataset, entrant, f, (which, n)) for n, f in enumerate(folds)]
            fold = replace(fold, inner=inner)
        return self._fitted(dataset, entrant, fold, which)

    def _fitted(self, dataset: Dataset, entrant: Entrant, fold: Fold, which: Hashable) -> Fold:
        """``which`` tells the fold's training rows from all others."""
        cuts_of = partial(self._cuts, dataset, entrant.protocol, fold, which)
        kept: dict[Selection, tuple[Ints, float]] = {}
        selections = [method.selection for method in entrant.methods]
        for selection in filter(None, selections):
            cuts = cuts_of(None) if selection.follows_filters else None
            selecting = self._by_ranker[selection.ranker]
            task = Selecting(selecting, replace(fold, cuts=cuts, inner=()), self._time_limit)
            key = which, selection.ranker, cuts
            kept |= self._once(key, partial(self._pool.run, task, dataset.table))
        is_narrowed = all(each and not each.follows_filters for each in selections)
        wanted = np.concatenate([places for places, _ in kept.values()]) if is_narrowed else None
        return replace(fold, kept=kept, cuts=cuts_of(wanted))

    def _cuts(
        self, dataset: Dataset, protocol: Protocol, fold: Fold, which: Hashable, wanted: Ints | None
    ) -> Cuts | None:
        """Of the ``wanted`` attributes, or of all."""
        table = dataset.table
        cutter = self._cutter(table)
        places = cutter.changing if wanted is None else np.intersect1d(cutter.changing, wanted)
        if protocol.filters == "none" or not len(places):
            return None
        bins = None if protocol.filters == "mdl" else protocol.bins

        def fit() -> Cuts:
            in_fold = protocol.filter_in_fold
            rows = fold.training_rows(len(table)) if in_fold else np.arange(len(table))
            with self._cores, failing_alone():
                if _is_native(dataset, protocol):
                    return cutter.natively(rows, places)
                return cutter.by_weka(rows, places, bins)

        fitted_on = which if protocol.filter_in_fold else dataset
        return self._once((fitted_on, bins, None if wanted is None else places.tobytes()), fit)

    def _once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
        return self._made[key]


def _is_native(dataset: Dataset, protocol: Protocol) -> bool:
    """With weights, our cuts are not Weka's: to us a weight of 2 is two rows."""
    return protocol.cuts_natively and dataset.table.weights is None


def _run(dataset: Dataset, run: int, seed: int, ordered: bool) -> list[Fold]:
    if isinstance(dataset.splitter, WekaFolds) and not ordered:
        tests = enumerate(dataset.splitter.test_rows(dataset.table, seed), 1)
        return [Fold(run, number, seed, test, None) for number, test in tests]
    splits = enumerate(dataset.splitter.splits(dataset.table, seed), 1)
    return [Fold(run, number, seed, test, train) for number, (train, test) in splits]


def _sample(fold: Fold, classes: Ints, share: float) -> Ints:
    """That share of each class. A larger share holds the smaller, and every learner's is alike."""
    rows = fold.training_rows(len(classes))
    generator, classes = np.random.default_rng([fold.seed % 2**64, fold.number]), classes[rows]
    order = np.lexsort((generator.random(len(rows)), classes))
    counts, in_order = np.bincount(classes), classes[order]
    place_in_class = np.arange(len(rows)) - (np.cumsum(counts) - counts)[in_order]
    taken = order[np.argsort(place_in_class / counts[in_order], kind="stable")]
    return rows[np.sort(taken[: max(2, round(share * len(rows)))])]
