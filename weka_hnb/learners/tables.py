"""Learners that return weighted tables, and how those become a scoring form."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from weka_hnb.core.arrays import Codes, Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.imports import fault_in
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import given_class, naive_product, overwrite_with_conditionals
from weka_hnb.learners.frequencies import Conditionals, Frequencies, HiddenParents, read_only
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
    members : sequence of Tables
    weights : float or array of shape (members,), default=1
        None may be negative, and one must be above zero.
    """

    members: Sequence[Tables]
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

    def learn_counts(self, counts: Counts) -> tuple[Form, Structure]:
        return _learned(self, counts, self.tables)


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
        return _learned(self, counts, self.tables, *arrays)


def _learned(
    learner: Learner, counts: Counts, make: Callable[..., Any], *rows: Any
) -> tuple[Form, Structure]:
    if learner.is_built_in:
        return form_of(make(Frequencies(counts), *rows))
    try:
        tables = make(Frequencies(counts), *rows)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{learner.name} raised {fault_in(error)}") from error
    try:
        if isinstance(tables, WeightedAverage):
            return _blend(tables, counts), Structure()
        return form_of(_checked(tables, counts))
    except InputError as error:
        raise InputError(f"{learner.name} returned {error}") from None


def _blend(average: WeightedAverage, counts: Counts) -> Blend:
    if not isinstance(average.members, Sequence):
        raise InputError(f"{type(average.members).__name__} for members; give a list of Tables")
    count = len(average.members)
    weights = np.full(count, _array(average.weights, (count,), "members' weights", or_one=True))
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError("members' weights that are negative, not finite or all 0; correct them")
    members = []
    for tables in compress(average.members, weights):
        tables = _checked(tables, counts)
        if isinstance(given := tables.conditionals, HiddenParents):  # which write over the counts
            own = replace(counts, pairs=counts.pairs.copy())
            tables = replace(tables, conditionals=replace(given, _counts=own))
        members.append(form_of(tables)[0])
    return Blend(tuple(members), weights[weights > 0] / weights.max(), naive_product(counts))


def form_of(tables: Tables) -> tuple[Product, Structure]:
    """From tables whose conditionals are of one of the two classes that ``Frequencies`` makes."""
    log_prior, given = np.log(tables.prior), tables.conditionals
    if isinstance(given, HiddenParents):
        counts, weights, pseudo = given._counts, given._weights, given._pseudo
        sizes, alone = counts.layout.sizes, given_class(counts, pseudo)
        weighted = overwrite_with_conditionals(counts, weights, pseudo)
        exponents = np.full(len(sizes), tables.weights, np.float64)
        mixtures = Mixtures(sizes, weights, weighted, alone, exponents)
        return Product(log_prior, (mixtures,)), Structure(parent_weights=weights)
    assert isinstance(given, Conditionals)
    lookups = given._lookups
    logs = np.log(lookups.log_values)
    if isinstance(tables.weights, np.ndarray):
        logs *= np.repeat(tables.weights, lookups.extents)[:, None]
    structure = Structure(parents=lookups.parents if lookups.parents.shape[1] else None)
    return Product(log_prior, (Lookups(lookups.sizes, lookups.parents, logs),)), structure


def _checked(tables: Any, counts: Counts) -> Tables:
    """A user's tables as ``form_of`` takes them. An error completes "the learner returned"."""
    if not isinstance(tables, Tables):
        raise InputError(f"{type(tables).__name__}; return weka_hnb.extend.Tables")
    m, given = len(counts.layout), tables.conditionals
    prior = _positive(_array(tables.prior, counts.classes.shape, "a prior"), "a prior")
    weights = np.full(m, _array(tables.weights, (m,), "weights", or_one=True))
    if not (np.abs(weights) <= _MOST_EXPONENT).all():
        raise InputError(f"weights that are NaN or beyond {_MOST_EXPONENT:g}; keep them finite")
    if not isinstance(given, Conditionals | HiddenParents):
        given = _own_conditionals(given, tables.parents, counts)
    elif given._counts is not counts:
        raise InputError("the estimates of an earlier fit; take them from the counts at hand")
    elif isinstance(given, Conditionals):
        _positive(given._lookups.log_values, "estimates")
    else:
        shares = _array(given._weights, (m, m), "weights of hidden parents")
        sums = shares.sum(axis=1)
        is_mixture = (shares >= 0).all() and (np.isclose(sums, 1) | (sums == 0)).all()
        if not is_mixture or shares.diagonal().any():
            raise InputError(
                "weights of hidden parents that are no mixture; keep them finite and not negative, "
                "with 0 on the diagonal, and make each row sum to 1 or 0"
            )
        _positive(np.atleast_1d(given._pseudo), "a pseudo")
    return replace(tables, prior=prior, conditionals=given, weights=weights)


def _own_conditionals(tables: Any, parents: Any, counts: Counts) -> Conditionals:
    sizes, k = counts.layout.sizes, len(counts.classes)
    try:
        tables = list(tables)
    except TypeError:
        raise InputError(f"{type(tables).__name__} for conditionals; give a list") from None
    if len(tables) != len(sizes):
        raise InputError(f"{len(tables)} tables for {len(sizes)} attributes; give one for each")
    families = _families(parents, len(sizes))
    padded = np.full((len(sizes), max(map(len, families), default=0)), -1, np.int64)
    shares, flat = given_class(counts), [np.empty((0, k))]
    for i, family in enumerate(families):
        padded[i, : len(family)] = family
        what = f"a table for attribute {i}"
        table = _positive(_array(tables[i], (*sizes[[*family, i]].tolist(), k), what), what)
        for axis, parent in enumerate(family):
            by_parent = np.moveaxis(table, axis, -2) * shares[counts.layout.span(parent)]
            table = np.concatenate((table, np.expand_dims(by_parent.sum(axis=-2), axis)), axis)
        flat.append(np.insert(table, sizes[i], 1.0, axis=-2).reshape(-1, k))
    return Conditionals(counts, Lookups(sizes, padded, np.concatenate(flat)))


def _families(parents: Any, m: int) -> list[list[int]]:
    def are_others(family: list[Any], i: int) -> bool:
        others = {j for j in family if isinstance(j, int | np.integer) and 0 <= j < m and j != i}
        return len(others) == len(family)

    try:
        families = [[]] * m if parents is None else [list(family) for family in parents]
    except TypeError:
        families = []
    if len(families) != m or not all(map(are_others, families, range(m))):
        raise InputError("unusable parents; for each attribute, list the numbers of others")
    return families


def _array(values: Any, shape: tuple[int, ...], what: str, or_one: bool = False) -> Floats:
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} that is no array of numbers; give the shape {shape}") from None
    if array.shape != shape and not (or_one and array.ndim == 0):
        raise InputError(f"{what} of the shape {array.shape}; it must have the shape {shape}")
    return array


def _positive(array: Floats, what: str) -> Floats:
    wrong = array[~(np.isfinite(array) & (array > 0))]
    if wrong.size:
        raise InputError(
            f"{what} with the entry {wrong[0]:g}; smooth it, to be finite and above zero"
        )
    return array
