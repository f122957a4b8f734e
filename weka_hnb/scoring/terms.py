"""The terms of a model: tables in which it looks its rows up."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from weka_hnb.core.arrays import GAP, Codes, Floats, Ints
from weka_hnb.scoring.bands import Bands
from weka_hnb.table.codes import Layout


@dataclass(frozen=True, eq=False)
class Term:
    """A table with an axis for each column that it reads, and a last one for the classes."""

    axes: tuple[Bands, ...]
    log_values: Floats
    weights: Floats  # of the training rows, in the same shape; all 0 if they are not recorded
    errors: Floats | None = None  # in the same shape: the standard error of each class's effect
    log_prior: Floats | float = 0.0  # from which effects are measured

    @classmethod
    def padded(cls, axes: tuple[Bands, ...], *tables: Any) -> "Term":
        """From tables of the bands alone. What the model cannot code gets zeros."""
        ends = [(0, 1)] * len(axes) + [(0, 0)]
        padded: list[Any] = [None if each is None else np.pad(each, ends) for each in tables]
        return cls(axes, *padded)

    def at(self, codes: Codes) -> Floats:
        """What a pair's term adds to these rows' log scores, shape (rows, classes)."""
        first, second = self.axes
        places = self._firsts.take(codes[:, first.column])
        places += second.places.take(codes[:, second.column])
        return self.log_values.reshape(-1, self.log_values.shape[-1]).take(places, axis=0)

    def at_row(self, codes: list[int]) -> Floats:
        """The same for one row, with fewer calls."""
        first, second = self.axes
        return self.log_values[
            first.places[codes[first.column]], second.places[codes[second.column]]
        ]

    @cached_property
    def _firsts(self) -> Ints:
        return self.axes[0].places * len(self.axes[1])

    @property
    def columns(self) -> list[int]:
        return [bands.column for bands in self.axes]

    @property
    def name(self) -> str:
        return " & ".join(bands.attribute.name for bands in self.axes)

    @cached_property
    def rows(self) -> Floats:
        return self.weights.sum(axis=-1)

    def rates(self, positive: int) -> Floats:
        """The share of the class among each cell's training rows, or NaN where that is unknown."""
        return self.weights[..., positive] / np.where(self.rows > 0, self.rows, np.nan)

    def standard_errors(self, positive: int) -> Floats:
        if self.errors is None:
            return np.full(self.log_values.shape[:-1], np.nan)
        return self.errors[..., positive]

    def effects(self, positive: int) -> Floats:
        """How far each cell moves the log-odds of a class from the prior's.

        With two classes, this is just what the cell adds to a row's score.
        """
        return self._effects[..., positive]

    @cached_property
    def strengths(self) -> Floats:
        """For each class, the mean size of the effect over the training rows, or else the bands."""
        sizes = np.abs(self._effects)
        if not self.rows.any():
            return sizes[(slice(-1),) * len(self.axes)].reshape(-1, sizes.shape[-1]).mean(axis=0)
        return np.tensordot(self.rows / self.rows.sum(), sizes, len(self.axes))

    @cached_property
    def _effects(self) -> Floats:
        if self.log_values.shape[-1] < 2:
            return np.zeros_like(self.log_values)
        before = np.broadcast_to(self.log_prior, self.log_values.shape[-1])
        return _each_log_odds(before + self.log_values) - _each_log_odds(before)

    def pooled(self, least_rows: float) -> "Term":
        """A column's table, with neighbouring bins joined until each band has enough rows.

        Such a band has the mean of its bins' values, over their training rows.
        """
        (bands,) = self.axes
        if not bands.is_scale:
            return self
        rows = self.rows[: len(bands.runs)]
        apart, held = np.ones(len(bands), np.bool_), rows[0]
        for at, ahead in enumerate(rows[::-1].cumsum()[::-1][1:], 1):
            apart[at] = min(held, ahead) >= least_rows
            held = rows[at] if apart[at] else held + rows[at]
        starts = np.flatnonzero(apart)
        shares = np.maximum(self.rows, np.finfo(float).eps * (self.rows.max() or 1))[:, None]
        values = np.add.reduceat(self.log_values * shares, starts) / np.add.reduceat(shares, starts)
        coarser = replace(bands, groups=(apart.cumsum() - 1)[bands.groups])
        weights = np.add.reduceat(self.weights, starts)
        return Term((coarser,), values, weights, log_prior=self.log_prior)


@dataclass(frozen=True, eq=False)
class Lookups:
    """A term for each attribute, all in one array, so that a few calls fit or score any number.

    Attribute i's table has an axis for each parent, then one for i. Every axis ends in an extra
    place, which a gap selects. The tables stand flat in ``log_values``, one after another.
    """

    sizes: Ints
    parents: Ints  # (attributes, most parents), padded at the end with -1
    log_values: Floats  # (cells, classes)

    @classmethod
    def without_parents(cls, layout: Layout, log_singles: Floats, gap: float = 0.0) -> "Lookups":
        """From a table of single values. By default, a gap gives no evidence."""
        log_values = np.empty((layout.values + len(layout), log_singles.shape[1]))
        log_values.fill(gap)
        log_values[layout.after_gaps] = log_singles
        return cls(layout.sizes, np.empty((len(layout), 0), np.int64), log_values)

    @cached_property
    def extents(self) -> Ints:
        """The number of rows of ``log_values`` that each attribute's table takes."""
        places = np.where(self.parents < 0, 1, self.sizes[self.parents] + 1)
        return (self.sizes + 1) * places.prod(axis=1)

    @cached_property
    def _starts(self) -> Ints:
        return self.extents.cumsum() - self.extents

    def family(self, attribute: int) -> list[int]:
        return [*self.parents[attribute][self.parents[attribute] >= 0], attribute]

    def table(self, attribute: int) -> Floats:
        """A view with an axis for each parent, one for the attribute and one for the classes."""
        first = self._starts[attribute]
        cells = self.log_values[first : first + self.extents[attribute]]
        return cells.reshape(*self.sizes[self.family(attribute)] + 1, -1)

    def alone_terms(self) -> Floats:
        """Each attribute's table where no parent is known, which is the end of its whole table."""
        skipped = np.repeat((self.extents - self.sizes - 1).cumsum(), self.sizes + 1)
        return self.log_values[skipped + np.arange(len(skipped))]

    def cells(self, codes: Codes) -> Ints:
        """The row of ``log_values`` that each code selects, shape (attributes, rows)."""
        places = np.where(codes.T == GAP, self.sizes[:, None], codes.T)
        cells, extent = places, self.sizes + 1
        for parent in self.parents.T[::-1]:
            cells = cells + places[parent] * np.where(parent < 0, 0, extent)[:, None]
            extent = extent * np.where(parent < 0, 1, self.sizes[parent] + 1)
        return cells + self._starts[:, None]

    def terms(self, codes: Codes) -> Floats:
        """Shape (attributes, rows, classes)."""
        return self.log_values.take(self.cells(codes), axis=0)

    def total(self, codes: Codes) -> Floats:
        return self.terms(codes).sum(axis=0)

    def fits(self, n_classes: int) -> bool:
        # In floats, since a product of many sizes wraps round.
        places = np.where(self.parents == -1, 1.0, self.sizes[self.parents] + 1)
        return (
            self.parents.shape[:-1] == self.sizes.shape
            and self.parents.min(initial=0) >= -1
            and self.log_values.shape == ((self.sizes + 1) @ places.prod(axis=1), n_classes)
        )


def strongest_first(strengths: Floats | list[float]) -> Ints:
    """Rounded, so that equal strengths keep their order on every machine."""
    return np.argsort(-np.round(strengths, 9), stable=True)


def _each_log_odds(log_scores: Floats) -> Floats:
    """Those of every class against the rest, in time that grows in step with the classes."""
    best = np.arange(log_scores.shape[-1]) == log_scores.argmax(axis=-1, keepdims=True)
    others = np.where(best, -np.inf, log_scores)
    total = np.logaddexp.reduce(log_scores, axis=-1, keepdims=True)
    rest = total + np.log1p(-np.exp(others - total))
    return log_scores - np.where(best, np.logaddexp.reduce(others, axis=-1, keepdims=True), rest)
