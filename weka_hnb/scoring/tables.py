"""A model as tables that people can read. Reasons, pages, plots and exports all start here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.shapes import Average, Blend, Product, Tree, Vote
from weka_hnb.scoring.terms import Lookups, Pairs
from weka_hnb.table.codes import layout_of

# A figure that is picked out for the reader rests on this many rows, or a tenth of a small table.
_SOLID_ROWS, _SOLID_SHARE = 30, 0.1
_CODES_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class Term:
    """A table with an axis for each column that it reads, and a last one for the classes."""

    axes: tuple[Bands, ...]
    log_values: Floats
    weights: Floats | None  # of the training rows, in the same shape, if the model records them
    log_prior: Floats
    errors: Floats | None = None  # in the same shape: the standard error of each class's effect

    @property
    def columns(self) -> list[int]:
        return [bands.column for bands in self.axes]

    @property
    def name(self) -> str:
        return " & ".join(bands.attribute.name for bands in self.axes)

    @cached_property
    def rows(self) -> Floats | None:
        return None if self.weights is None else self.weights.sum(axis=-1)

    def rates(self, positive: int) -> Floats:
        """The share of the class among each cell's training rows, or NaN where that is unknown."""
        if self.weights is None or self.rows is None:
            return np.full(self.log_values.shape[:-1], np.nan)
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

    def strength(self, positive: int) -> float:
        """The mean size of the effect, over the training rows or else over the bands."""
        return float(self.strengths[positive])

    @cached_property
    def strengths(self) -> Floats:
        sizes = np.abs(self._effects)
        if self.rows is None or not self.rows.any():
            return sizes[(slice(-1),) * len(self.axes)].reshape(-1, sizes.shape[-1]).mean(axis=0)
        return np.tensordot(self.rows / self.rows.sum(), sizes, len(self.axes))

    @cached_property
    def _effects(self) -> Floats:
        if len(self.log_prior) < 2:
            return np.zeros_like(self.log_values)
        return _each_log_odds(self.log_prior + self.log_values) - _each_log_odds(self.log_prior)

    def merged(self, joins: list[bool]) -> "Term":
        """A number's table, in which each bin that ``joins`` the one before is part of its band.

        Such a band has the mean of its bins' values, over their training rows.
        """
        (bands,) = self.axes
        apart = np.ones(len(bands), np.bool_)
        apart[1 : len(joins)] = np.logical_not(joins[1:])
        starts = np.flatnonzero(apart)
        rows = np.ones(len(bands)) if self.rows is None else self.rows
        shares = np.maximum(rows, np.finfo(float).eps * (rows.max() or 1))[:, None]
        values = np.add.reduceat(self.log_values * shares, starts) / np.add.reduceat(shares, starts)
        weights = None if self.weights is None else np.add.reduceat(self.weights, starts)
        coarser = replace(bands, groups=(apart.cumsum() - 1)[bands.groups])
        return Term((coarser,), values, weights, self.log_prior)

    def pooled(self, least_rows: float) -> "Term":
        """A column's table, with neighbouring bins joined until each band has enough rows."""
        (bands,) = self.axes
        if not bands.is_scale or self.rows is None:
            return self
        rows = self.rows[: len(bands.runs)]
        joins, held = [], 0.0
        for here, ahead in zip(rows, rows[::-1].cumsum()[::-1], strict=True):
            joins.append(held < least_rows or ahead < least_rows)
            held = held + here if joins[-1] else here
        return self.merged(joins)


@dataclass(frozen=True, eq=False)
class Terms:
    """The tables of one model."""

    model: TrainedModel

    @cached_property
    def scoring(self) -> list[Term] | None:
        """Tables whose cells, with the log prior, add up to a row's log scores.

        None unless the model is made of lookup tables alone.
        """
        parts = self._lookup_parts()
        if parts is None:
            return None
        lookups = [part for part in parts if isinstance(part, Lookups)]
        if self.is_plain:
            return [*self.columns, *self.pairs]
        return [*(term for part in lookups for term in self._families(part)), *self.pairs]

    @cached_property
    def is_plain(self) -> bool:
        """Whether ``columns`` and ``pairs`` are the very tables that score."""
        parts = self._lookup_parts()
        return parts is not None and all(
            isinstance(part, Pairs) or (part.parents < 0).all() for part in parts
        )

    @property
    def is_scorecard(self) -> bool:
        """Whether the tables were fitted together, and centred on the training rows."""
        return self.is_plain and "pair_weights" in self.model.fitted.structure

    @property
    def is_card(self) -> bool:
        """Whether the tables are lines of whole points."""
        return "scale" in self.model.fitted.structure

    @cached_property
    def columns(self) -> list[Term]:
        """A table for each column.

        Unless the model ``is_plain``, it holds what a value says when nothing else is known.
        """
        if self.is_plain:
            ends = np.cumsum(self.model.schema.sizes + 1)
            flat = np.zeros((ends[-1], len(self._naive.log_prior)))
            for part in self._naive.parts:
                flat += part.log_values if isinstance(part, Lookups) else 0.0
            tables = np.split(flat, ends[:-1])
        else:
            tables = self._alone()
        return list(map(self._column, self._bands, tables))

    def _column(self, bands: Bands, table: Floats) -> Term:
        structure, weights = self.model.fitted.structure, self._weights(bands.column)
        span = layout_of(self.model.fitted.sizes).span(bands.column)
        errors = _padded(structure["errors"][span]) if "errors" in structure else None
        if self.is_card:  # the codes of one band have equal values
            assert weights is not None
            bands = replace(bands, groups=structure["bands"][span])
            members = bands.places == np.arange(len(bands))[:, None]
            firsts, weights = members.argmax(axis=1), members @ weights
            table, errors = table[firsts], None if errors is None else errors[firsts]
        return self._term((bands,), table, weights, errors)

    @cached_property
    def pairs(self) -> list[Term]:
        parts = [part for part in self._naive.parts if isinstance(part, Pairs)]
        ends = np.cumsum([len(part.log_values) for part in parts], dtype=np.int64)

        def by_part(key: str) -> list[Floats | None]:
            stored = self.model.fitted.structure.get(key)
            return [None] * len(parts) if stored is None else [*np.split(stored, ends)[:-1]]

        terms = []
        for part, *beside in zip(
            parts, by_part("pair_weights"), by_part("pair_errors"), strict=True
        ):
            bands = {
                column: replace(self._bands[column], groups=part.groups_of(column))
                for column in np.unique(part.members).tolist()
            }
            for at, (first, second) in enumerate(part.members.tolist()):
                weights, errors = (x if x is None else _padded(part.table(at, x)) for x in beside)
                axes = (bands[first], bands[second])
                terms.append(self._term(axes, _padded(part.table(at)), weights, errors))
        return terms

    @property
    def solid_rows(self) -> float:
        """The least training weight that is more than a handful of rows."""
        total = float(self.model.class_weights.sum())
        a_row = min(1.0, total / max(1, self.model.provenance["rows"]))
        return min(_SOLID_ROWS * a_row, _SOLID_SHARE * total)

    def strengths(self, positive: int | None = None) -> Floats:
        """Each column's strength, with half of that of each of its pairs.

        With no class given, it is the mean over the classes, by their training weight.
        """
        by_class = np.array([term.strengths for term in self.columns])
        for pair in self.pairs:
            by_class[pair.columns] += pair.strengths / 2
        if positive is not None:
            return by_class[:, positive]
        return by_class @ (self.model.class_weights / self.model.class_weights.sum())

    def strongest_columns(self, positive: int) -> list[tuple[str, float]]:
        names, strengths = self.model.schema.names, self.strengths(positive)
        return [(names[at], float(strengths[at])) for at in strongest_first(strengths)]

    def strongest_pairs(self, positive: int) -> list[Term]:
        strengths = [pair.strength(positive) for pair in self.pairs]
        return [self.pairs[at] for at in strongest_first(strengths)]

    def importances(self) -> Floats:
        """Each column's share of all the strength."""
        strengths = self.strengths()
        return strengths / (strengths.sum() or 1.0)

    def cells(self, positive: int) -> dict[str, list[Any]]:
        """Every cell of ``columns`` and ``pairs``, as the columns of a data frame."""
        keys = (
            "column",
            "band",
            "column_2",
            "band_2",
            "effect",
            "rows",
            "observed_rate",
            "standard_error",
        )
        frame: dict[str, list[Any]] = {key: [] for key in keys}
        for term in (*self.columns, *self.pairs):
            effects = term.effects(positive)
            places = np.indices(effects.shape).reshape(len(term.axes), -1).tolist()
            for axis, (column, band) in enumerate((keys[:2], keys[2:4])):
                bands = term.axes[axis] if axis < len(term.axes) else None
                nothing = [None] * effects.size
                frame[column] += [bands.attribute.name] * effects.size if bands else nothing
                frame[band] += [bands.names[at] for at in places[axis]] if bands else nothing
            rows = np.full(effects.shape, np.nan) if term.rows is None else term.rows
            figures = effects, rows, term.rates(positive), term.standard_errors(positive)
            for key, values in zip(keys[4:], figures, strict=True):
                frame[key] += values.ravel().tolist()
        return frame

    @cached_property
    def _bands(self) -> list[Bands]:
        return [Bands.of(*each) for each in enumerate(self.model.schema.attributes)]

    @property
    def _naive(self) -> Product:
        """Members have no terms in common, so the naive Bayes among them speaks for a value."""
        form = self.model.fitted.form
        if isinstance(form, Vote):
            return form.members[0]
        if isinstance(form, Blend | Tree):
            return form.naive
        return form.fallback if isinstance(form, Average) else form

    def _lookup_parts(self) -> list[Lookups | Pairs] | None:
        parts = [part for part in self._naive.parts if isinstance(part, Lookups | Pairs)]
        return parts if self.model.fitted.is_additive and parts == [*self._naive.parts] else None

    def _term(
        self,
        axes: tuple[Bands, ...],
        table: Floats,
        weights: Floats | None,
        errors: Floats | None = None,
    ) -> Term:
        """Where the model fills gaps, the last place of an axis scores as the value filled in."""
        for axis, bands in enumerate(axes):
            if (fill := self.model.fitted.fill[bands.column]) != GAP:
                table = table.take([*range(len(bands) - 1), bands.places[fill]], axis)
        return Term(axes, table, weights, self._naive.log_prior, errors)

    def _weights(self, column: int) -> Floats | None:
        if self.model.value_weights is None:
            return None
        known = self.model.value_weights[layout_of(self.model.fitted.sizes).span(column)]
        gaps = self.model.class_weights - known.sum(axis=0)
        return np.vstack((known, np.where(gaps > 1e-9 * self.model.class_weights, gaps, 0.0)))

    def _families(self, part: Lookups) -> list[Term]:
        terms, start = [], 0
        for column, parents in enumerate(part.parents):
            axes = tuple(self._bands[member] for member in (*parents[parents >= 0], column))
            shape = [len(bands) for bands in axes]
            table = part.log_values[start : (start := start + int(np.prod(shape)))]
            weights = self._weights(column) if len(axes) == 1 else None
            terms.append(self._term(axes, table.reshape(*shape, -1), weights))
        return terms

    def _alone(self) -> list[Floats]:
        fitted = self.model.fitted
        layout, nothing = layout_of(fitted.sizes), np.full_like(fitted.fill, GAP)
        alone = replace(fitted, fill=nothing, form=self._naive)
        scores = []
        blocks = 1 + layout.values * len(layout) // _CODES_AT_ONCE
        for values in np.array_split(np.arange(layout.values), blocks):
            owners = layout.owners[values]
            codes = np.full((len(values), len(layout)), GAP, np.int16, order="F")
            codes[np.arange(len(values)), owners] = values - layout.offsets[owners]
            scores.append(alone.log_scores(codes))
        changes = np.concatenate(scores) - alone.log_scores(nothing[None])
        return [_padded(table) for table in np.split(changes, layout.offsets[1:-1])]


def strongest_first(strengths: Floats | list[float]) -> Ints:
    """Rounded, so that equal strengths keep their order on every machine."""
    return np.argsort(-np.round(strengths, 9), stable=True)


def _padded(table: Floats) -> Floats:
    return np.pad(table, [(0, 1)] * (table.ndim - 1) + [(0, 0)])


def _each_log_odds(log_scores: Floats) -> Floats:
    """Those of every class against the rest, in time that grows in step with the classes."""
    best = np.arange(log_scores.shape[-1]) == log_scores.argmax(axis=-1, keepdims=True)
    others = np.where(best, -np.inf, log_scores)
    total = np.logaddexp.reduce(log_scores, axis=-1, keepdims=True)
    rest = total + np.log1p(-np.exp(others - total))
    return log_scores - np.where(best, np.logaddexp.reduce(others, axis=-1, keepdims=True), rest)


def parent_matrix(model: TrainedModel) -> Floats:
    """Row i holds the weights of i's hidden parents, or else of its partners in pairs."""
    if "parent_weights" in model.fitted.structure:
        return model.fitted.structure["parent_weights"]
    strengths = np.zeros((len(model.fitted.sizes),) * 2)
    for pair in Terms(model).pairs:
        strengths[pair.columns, pair.columns[::-1]] += pair.strengths @ model.class_weights
    totals = strengths.sum(axis=1, keepdims=True)
    return strengths / np.where(totals > 0, totals, 1)


def parent_weights(model: TrainedModel) -> dict[str, dict[str, float]]:
    """For each attribute, the weight of every other, heaviest first."""
    names, weights = model.schema.names, parent_matrix(model)
    return {
        names[child]: {names[j]: float(row[j]) for j in np.argsort(-row, stable=True) if j != child}
        for child, row in enumerate(weights)
    }


def parents(model: TrainedModel) -> dict[str, list[str]]:
    names, families = model.schema.names, model.fitted.structure["parents"]
    return {names[child]: [names[j] for j in row if j >= 0] for child, row in enumerate(families)}


def subset(model: TrainedModel) -> list[str]:
    names = model.schema.names
    return [names[place] for place in model.fitted.structure["subset"]]
