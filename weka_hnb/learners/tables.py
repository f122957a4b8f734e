"""Learners that return weighted tables, and how those become a scoring form."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.imports import fault_in
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import given_class, naive_product, overwrite_with_conditionals
from weka_hnb.learners.frequencies import (
    Conditionals,
    Frequencies,
    HiddenParents,
    checked_parents,
    read_only,
)
from weka_hnb.learners.learner import BayesLearner, CountLearner, Learner
from weka_hnb.scoring.fitted import Structure
from weka_hnb.scoring.mixtures import Mixtures
from weka_hnb.scoring.shapes import Blend, Form, Product
from weka_hnb.scoring.terms import Lookups
from weka_hnb.table.codes import Rows

_MOST_EXPONENT = 1e100  # so that no score overflows


@dataclass(frozen=True, eq=False)
class Tables:
    """A fitted model: a class scores its prior times each attribute's weighted entry.

    A weight is an exponent. The scores of a row are scaled to sum to 1, so no table needs to.
    Every entry must be finite and above zero. A gap in an attribute leaves its factor out.

    Parameters
    ----------
    prior : array of shape (classes,)
    conditionals : sequence of arrays
        What ``given_class``, ``given_parent`` or ``given_hidden_parent`` of ``Frequencies``
        returned, or your own table for each attribute: (values, classes), after one further axis
        for each of its ``parents``.
    weights : float or array of shape (attributes,), default=1
    parents : sequence of sequences of int, default=None
        For your own tables, the parents of each attribute. Where a row has a gap in a parent,
        the table is averaged over that parent's values, by their probability within each class.
    """

    prior: ArrayLike
    conditionals: Sequence[ArrayLike] | HiddenParents
    _: KW_ONLY
    weights: ArrayLike = 1.0
    parents: Sequence[Sequence[int]] | None = None


@dataclass(frozen=True, eq=False)
class WeightedAverage:
    """A fitted model: a class scores the weighted sum of its scores in several ``Tables``.

    Members are added before they are scaled, so each should estimate the joint P(c, a).

    Parameters
    ----------
    members : iterable of Tables
        A generator saves memory, since each is turned into logarithms as it comes.
    weights : float or array of shape (members,), default=1
        None may be negative, and one must be above zero.
    """

    members: Iterable[Tables]
    weights: ArrayLike = 1.0


@dataclass(frozen=True, kw_only=True)
class FromCounts(CountLearner):
    """The base of a learner that needs only counts, and so can take its rows piece by piece.

    Fields of a frozen dataclass are its options. It has ``missing``, ``binning``, ``bins`` and
    ``max_table_mb`` already. Set ``uses_pairs = False`` if it never reads two attributes together.
    """

    uses_pairs = True

    @abstractmethod
    def tables(self, counts: Frequencies) -> Tables | WeightedAverage:
        """The model for the rows counted. Several threads may call this at once."""

    def learn(self, rows: Rows | None, counts: Counts) -> tuple[Form, Structure]:
        return _learned(
            self, Frequencies(counts, None if self.needs_only_counts else rows), self.tables
        )


@dataclass(frozen=True, kw_only=True)
class FromRows(BayesLearner):
    """The base of a learner that reads the rows themselves too. Otherwise like ``FromCounts``."""

    uses_pairs = True

    @abstractmethod
    def tables(
        self, counts: Frequencies, codes: Codes, classes: Ints, weights: Floats
    ) -> Tables | WeightedAverage:
        """The model for these rows. ``codes`` has the shape (rows, attributes), and -1 at a gap."""

    def learn(self, rows: Rows, counts: Counts) -> tuple[Form, Structure]:
        arrays = read_only(rows.codes), read_only(rows.classes), read_only(rows.weights)
        return _learned(self, Frequencies(counts, rows), self.tables, *arrays)


class _Unusable(Exception):
    """Its text completes "the learner returned"."""


def _learned(
    learner: Learner, counts: Frequencies, make: Callable[..., Any], *rows: Any
) -> tuple[Form, Structure]:
    try:
        tables = make(counts, *rows)
        if isinstance(tables, WeightedAverage):
            return _blend(tables, counts._counts), Structure()
        return _product(tables, counts._counts)
    except _Unusable as fault:
        raise InputError(f"{learner.name} returned {fault}") from None
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{learner.name} raised {fault_in(error)}") from error


def _blend(average: WeightedAverage, counts: Counts) -> Form:
    if not isinstance(average.members, Iterable):
        raise _Unusable(f"{type(average.members).__name__} for members; give a list of Tables")
    members = [_product(tables, counts, keeps_counts=True)[0] for tables in average.members]
    if not len(counts.layout):  # there may be a member for each attribute
        return naive_product(counts)
    weights = _one_or_each(average.weights, len(members), "members' weights")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise _Unusable("members' weights that are negative, not finite or all 0; correct them")
    kept = np.flatnonzero(weights)
    shares = weights[kept] / weights.max()
    return Blend(tuple(members[at] for at in kept), shares, naive_product(counts))


def _product(tables: Any, counts: Counts, keeps_counts: bool = False) -> tuple[Product, Structure]:
    if not isinstance(tables, Tables):
        raise _Unusable(f"{type(tables).__name__}; return weka_hnb.extend.Tables")
    log_prior = np.log(_positive(_array(tables.prior, counts.classes.shape, "a prior"), "a prior"))
    exponents = _one_or_each(tables.weights, len(counts.layout), "weights")
    given = tables.conditionals
    if not np.abs(exponents).max(initial=0) <= _MOST_EXPONENT:
        raise _Unusable(f"weights that are NaN or beyond {_MOST_EXPONENT:g}; keep them finite")
    if not isinstance(given, Conditionals | HiddenParents):
        given = _own_conditionals(given, tables.parents, counts)
    elif given._counts is not counts:
        raise _Unusable("the estimates of an earlier fit; take them from the counts at hand")

    if isinstance(given, HiddenParents):
        if keeps_counts:  # the mixtures are written over the pairs
            counts = replace(counts, pairs=counts.pairs.copy())
        mixtures = _mixtures(given, counts, exponents)
        return Product(log_prior, (mixtures,)), Structure(parent_weights=mixtures.weights)
    lookups = given._lookups
    logs = np.log(_positive(lookups.log_values, "estimates"))
    if (exponents != 1).any():
        logs *= np.repeat(exponents, lookups.extents)[:, None]
    structure = Structure(parents=lookups.parents if lookups.parents.shape[1] else None)
    return Product(log_prior, (Lookups(lookups.sizes, lookups.parents, logs),)), structure


def _mixtures(given: HiddenParents, counts: Counts, exponents: Floats) -> Mixtures:
    m, pseudo = len(counts.layout), given._pseudo
    shares = _array(given._weights, (m, m), "weights of hidden parents")
    sums = shares.sum(axis=1)
    is_mixture = (shares >= 0).all() and ((np.abs(sums - 1) < 1e-5) | (sums == 0)).all()
    if not is_mixture or shares.diagonal().any():
        raise _Unusable(
            "weights of hidden parents that are no mixture; keep them finite and not negative, "
            "with 0 on the diagonal, and make each row sum to 1 or 0"
        )
    _positive(np.atleast_1d(pseudo), "a pseudo")
    alone = given_class(counts, pseudo)
    weighted = overwrite_with_conditionals(counts, shares, pseudo)
    return Mixtures(counts.layout.sizes, shares, weighted, alone, exponents)


def _own_conditionals(tables: Any, parents: Any, counts: Counts) -> Conditionals:
    sizes, k = counts.layout.sizes, len(counts.classes)
    try:
        tables = list(tables)
    except TypeError:
        raise _Unusable(f"{type(tables).__name__} for conditionals; give a list") from None
    if len(tables) != len(sizes):
        raise _Unusable(f"{len(tables)} tables for {len(sizes)} attributes; give one for each")
    try:
        listed = np.transpose([] if parents is None else list(zip_longest(*parents, fillvalue=-1)))
        padded = checked_parents(listed if listed.size else np.empty((len(sizes), 0)), len(sizes))
    except (TypeError, ValueError):
        raise _Unusable(
            "unusable parents; for each attribute, list the numbers of others"
        ) from None
    shares, flat = given_class(counts), [np.empty((0, k))]
    for i, row in enumerate(padded):
        family = row[row >= 0].tolist()
        what = f"a table for attribute {i}"
        table = _positive(_array(tables[i], (*sizes[[*family, i]].tolist(), k), what), what)
        for axis, parent in enumerate(family):
            by_parent = np.moveaxis(table, axis, -2) * shares[counts.layout.spans[parent]]
            table = np.concatenate((table, np.expand_dims(by_parent.sum(axis=-2), axis)), axis)
        flat.append(np.insert(table, sizes[i], 1.0, axis=-2).reshape(-1, k))
    return Conditionals(counts, Lookups(sizes, padded, np.concatenate(flat)))


def _array(values: Any, shape: tuple[int, ...], what: str) -> Floats:
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise _Unusable(f"{what} that is no array of numbers; give the shape {shape}") from None
    if array.shape != shape:
        raise _Unusable(f"{what} of the shape {array.shape}; it must have the shape {shape}")
    return array


def _one_or_each(values: Any, count: int, what: str) -> Floats:
    is_one = np.isscalar(values) or getattr(values, "ndim", None) == 0
    return _array(np.full(count, values) if is_one else values, (count,), what)


def _positive(array: Floats, what: str) -> Floats:
    for extreme in (array.min(initial=1), array.max(initial=1)):
        if not 0 < extreme < np.inf:
            raise _Unusable(
                f"{what} with the entry {extreme:g}; smooth it, to be finite and above zero"
            )
    return array
