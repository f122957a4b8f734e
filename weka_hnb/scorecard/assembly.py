"""From a fit to tables that read as reasons: each says what it adds to a typical case."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from weka_hnb.core.arrays import GAP, Floats, Ints
from weka_hnb.learners.counts import Counts
from weka_hnb.scorecard.axes import NO_AXIS, Axis
from weka_hnb.scorecard.fitting import Fit
from weka_hnb.scorecard.uncertainty import standard_errors
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.fitted import Fitted, JointFit
from weka_hnb.scoring.shapes import Product
from weka_hnb.scoring.terms import Lookups, Term
from weka_hnb.table.codes import Rows, layout_of
from weka_hnb.table.schema import Schema

_UNSEEN_CLASS = 0.5  # in rows


@dataclass(frozen=True, eq=False)
class Order:
    """The columns that vary and the classes that have rows, in an order set by their counts.

    So the order in which they came changes neither a tie nor a rounding.
    """

    columns: list[int]
    classes: Ints
    counts: Counts

    @classmethod
    def of(cls, rows: Rows, schema: Schema) -> "Order":
        counts = Counts.of(rows, pairs=False)
        by_class, by_value = counts.classes, list(map(counts.single, range(len(rows.sizes))))
        squares = ((counts.singles / by_class.sum()) ** 2).sum(axis=0)
        keys = np.column_stack((by_class / by_class.sum(), squares)).astype(np.float32)
        classes = sorted(np.flatnonzero(by_class), key=lambda c: (*keys[c], schema.class_labels[c]))

        def signature(i: int) -> tuple[bytes, str]:
            shares = by_value[i][:, classes] / by_class.sum()
            return shares.astype(np.float32).tobytes(), schema.attributes[i].name

        varied = [i for i, table in enumerate(by_value) if np.count_nonzero(table.sum(axis=1)) > 1]
        return cls(sorted(varied, key=signature), np.array(classes), counts)

    @property
    def sign(self) -> int:
        """-1 if a direction of the second class is the opposite one in this order."""
        return 1 if self.classes[0] < self.classes[1] else -1

    def applied_to(self, rows: Rows) -> Rows:
        places = np.zeros(rows.n_classes, np.int64)
        places[self.classes] = np.arange(len(self.classes))
        codes, sizes = rows.codes.T[self.columns].T, rows.sizes[self.columns]
        return Rows(codes, places[rows.classes], rows.weights, sizes, len(self.classes))

    def for_classes(self, table: Floats, halves: tuple[float, float] = (-0.5, 0.5)) -> Floats:
        """A fit's outputs as a term for each declared class."""
        wide = np.zeros((*table.shape[:-1], len(self.counts.classes)))
        wide[..., self.classes] = table * halves if len(self.classes) == 2 else table
        return wide


class Assembly:
    """A fit's tables in the order of the schema, to be adjusted in place and then ``fitted``.

    The fit started from the odds of the classes in its own rows, and this from those of all. That
    is the correction for their design effects. With no fit, those odds are the model.
    """

    def __init__(self, rows: Rows, schema: Schema, order: Order, fit: Fit | None) -> None:
        self._counts, self._layout = order.counts, layout_of(rows.sizes)
        by_class, spans = order.counts.classes, self._layout.spans
        unseen = _UNSEEN_CLASS * min(1, rows.weights.max())
        self.constant = np.log(np.where(by_class, by_class, unseen))
        self._singles, self._errors = np.zeros((2, self._layout.values, rows.n_classes))
        self._directions = np.zeros(len(spans), np.int64)
        self.columns = [self._singles[span] for span in spans]
        self.pairs: list[Term] = []
        if fit is None:
            return

        @cache
        def bands(axis: Axis) -> Bands:
            at = order.columns[axis.attribute]
            return Bands(at, schema.attributes[at], axis.places)

        tables = zip(fit.design.axes, fit.tables(), standard_errors(fit), strict=True)
        for (first, second), outputs, spread in tables:
            table = order.for_classes(outputs)
            errors = order.for_classes(spread, (1, 1))
            if first is NO_AXIS:
                self.constant += table[0, 0]
            elif second is NO_AXIS:
                at = order.columns[first.attribute]
                self.columns[at][:] = table[first.places, 0]
                self._errors[spans[at]] = errors[first.places, 0]
                self._directions[at] = order.sign * first.direction
            else:
                self.pairs.append(_pair_term((bands(first), bands(second)), table, errors, rows))

    def mean(self, column: int) -> Floats:
        """Of a column's table, over the training rows."""
        return np.average(self.columns[column], 0, self._counts.single(column).sum(axis=1))

    def centre(self) -> None:
        for at, table in enumerate(self.columns):
            self.constant += self.mean(at)
            table -= self.mean(at)

    def purify(self) -> None:
        """Move what each pair says about one of its columns alone into that column's table.

        No score changes, and a pair's mean becomes 0 in each group of either column.
        """
        for pair in self.pairs:
            table, seen = pair.log_values[:-1, :-1], pair.rows[:-1, :-1] / pair.rows.sum()
            normal = np.block([[np.diag(seen.sum(1)), seen], [seen.T, np.diag(seen.sum(0))]])
            weighted = table * seen[..., None]
            sums = np.vstack((weighted.sum(axis=1), weighted.sum(axis=0)))
            means = np.split(np.linalg.lstsq(normal, sums, 1e-12)[0], [len(seen)])
            table -= means[0][:, None] + means[1]
            for bands, mean in zip(pair.axes, means, strict=True):
                self.columns[bands.column] += mean[bands.groups]

    def fitted(self, log_prior: Floats) -> Fitted:
        form = Product(log_prior, (Lookups.without_parents(self._layout, self._singles),))
        no_fill = np.full(len(self.columns), GAP, np.int16)
        joint = JointFit(self._directions, self._errors)
        return Fitted(self._layout.sizes, no_fill, form, pairs=tuple(self.pairs), scorecard=joint)


def _pair_term(axes: tuple[Bands, ...], values: Floats, errors: Floats, rows: Rows) -> Term:
    """With the training weight of each class at each pair of bands."""
    first, second = (bands.groups.take(rows.codes[:, bands.column]) for bands in axes)
    places = (first * values.shape[1] + second) * rows.n_classes + rows.classes
    weights = np.bincount(places, rows.weights, values.size).reshape(values.shape)
    return Term.padded(axes, values, weights, errors)
