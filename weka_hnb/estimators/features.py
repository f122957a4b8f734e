"""``X``, in any of the forms that people pass, as typed columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.table.as_trained import columns_as_trained
from weka_hnb.table.frames import has_names, is_frame, series_by_name
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Column
from weka_hnb.table.typer import typed_columns

SOURCE = "X"
_CELLS_IN_CACHE = 1 << 16


@dataclass(frozen=True)
class CodesOf:
    """A study's value of ``categorical_features``: ``X`` has each label of a table as its code.

    Being a parameter, it survives cloning and the steps of a pipeline. Behind a step, which may
    drop or change columns, the codes are known by their values.
    """

    header: tuple[Column, ...]  # with no rows
    is_behind_a_step: bool
    classes: Any = None  # all that the table declares, if ``y`` is numbered by them
    chosen: Any = None  # the user's own value

    def __sklearn_clone__(self) -> "CodesOf":
        return self


class Features:
    """The columns of ``X``, which get their types only when they are asked for."""

    def __init__(self, X: Any, categorical_features: Any = None) -> None:
        self.codes_of = categorical_features if isinstance(categorical_features, CodesOf) else None
        if issparse(X):
            raise InputError("X is sparse, which is not supported; pass X.toarray()")
        self.has_names = has_names(X)
        self._are_records = self.has_names and not is_frame(X)
        if self.has_names:
            named = series_by_name(X, SOURCE)
            self.names = list(named)
            self._series = list(named.values())
        else:
            X = _matrix(X)
            self.names = [f"x{i}" for i in range(X.shape[1])]
            self._series = list(_by_column(X).T)
        if self.codes_of and not self.codes_of.is_behind_a_step:
            self.names = [column.name for column in self.codes_of.header]
        self.rows = 1 if isinstance(X, Mapping) else len(X)
        if not (self.rows and self.names):  # in the words that scikit-learn's checks ask for
            raise InputError(
                f"X has 0 {'feature(s)' if self.rows else 'sample(s)'} "
                f"(shape={self.rows, len(self.names)}) while a minimum of 1 is required."
            )

    def keep(self, rows: NDArray[np.intp]) -> None:
        self._series = [getattr(series, "iloc", series)[rows] for series in self._series]
        self.rows = len(rows)

    def categorical(self, chosen: Any) -> list[bool]:
        """For each column, whether ``categorical_features`` picks it."""
        chosen = chosen.chosen if isinstance(chosen, CodesOf) else chosen
        count = len(self.names)
        if chosen is None or (isinstance(chosen, str) and chosen == "all"):
            return [chosen is not None] * count
        if isinstance(chosen, str) or not isinstance(chosen, Iterable):
            raise InputError(
                'categorical_features must be None, "all", or a list of names, of positions or '
                f"of booleans, not {chosen!r}"
            )
        chosen = list(chosen)
        if chosen and all(isinstance(each, bool | np.bool_) for each in chosen):
            if len(chosen) != count:
                raise InputError(
                    f"categorical_features has {len(chosen)} booleans, but X has {count} columns"
                )
            return chosen
        places = {self._place(each, "categorical_features") for each in chosen}
        return [place in places for place in range(count)]

    def typed(self, categorical: list[bool], markers: Sequence[str] = ()) -> tuple[Column, ...]:
        """For a first fit, in which each column's own type decides."""
        named = dict(zip(self.names, self._series, strict=True))
        labels, decoded = set(compress(self.names, categorical)), {}
        header = self.codes_of.header if self.codes_of else ()
        if self.codes_of and self.codes_of.is_behind_a_step:
            codes = np.arange(max(len(column.labels) for column in header))
            labels |= {name for name, cells in named.items() if _is_among(np.asarray(cells), codes)}
        else:
            decoded = {c.name: _decoded(c, named.pop(c.name)) for c in header if c.has_labels}
        typed = decoded | {c.name: c for c in typed_columns(SOURCE, named, labels, markers)}
        return tuple(typed[name] for name in self.names)

    def as_trained(
        self, schema: Schema, fitted_on: list[str], by_name: bool, estimator: str
    ) -> tuple[Column, ...]:
        """The schema's attributes, in its order and with its types."""
        if self._are_records or (by_name and self.has_names):  # a dict's order means nothing
            series = [self._series[place] for place in schema.locate(self.names, SOURCE)]
        elif len(self._series) == len(fitted_on):
            by_place = dict(zip(fitted_on, self._series, strict=True))
            series = [by_place[name] for name in schema.names]
        else:
            raise InputError(
                f"X has {len(self._series)} features, but {estimator} is expecting "
                f"{len(fitted_on)} features as input"
            )
        return columns_as_trained(schema.attributes, series)

    def name(self, chosen: Any, parameter: str) -> str:
        is_name = str(chosen) in self.names  # a frame's columns may be called 0, 1 and so on
        return str(chosen) if is_name else self.names[self._place(chosen, parameter)]

    def _place(self, chosen: Any, parameter: str) -> int:
        """Of a column that a parameter gives by name or by position."""
        count = len(self.names)
        if isinstance(chosen, Integral) and -count <= int(chosen) < count:
            return int(chosen) % count
        if isinstance(chosen, str) and chosen in self.names:
            return self.names.index(chosen)
        hint = suggest(chosen, self.names) if isinstance(chosen, str) else f"X has {count} columns"
        raise InputError(f"{parameter}: {chosen!r} is no column; {hint}")


def _decoded(header: Column, codes: NDArray[Any]) -> Column:
    """Each label is its code, as in the rows that will be scored."""
    values = np.fmax(codes, GAP).astype(np.int32)  # fmax passes over NaN
    return replace(header, values=values, labels=tuple(map(str, range(len(header.labels)))))


def _is_among(cells: NDArray[Any], codes: NDArray[Any]) -> bool:
    return cells.dtype.kind in "iuf" and bool((np.isin(cells, codes) | np.isnan(cells)).all())


def _matrix(X: Any) -> NDArray[Any]:
    if isinstance(X, np.ma.MaskedArray):
        matrix = np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    elif isinstance(X, list | tuple):
        matrix = np.array(X, object)  # or numbers beside text would turn into text
    else:
        matrix = np.asarray(X)
    if matrix.ndim != 2:
        raise InputError(
            f"X has the shape {matrix.shape}. Reshape your data to (rows, columns), with rows of "
            "equal length: X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row"
        )
    return matrix


def _by_column(matrix: NDArray[Any]) -> NDArray[Any]:
    """Reading a column of a large row-major array misses the cache at every cell."""
    if matrix.flags.f_contiguous or matrix.dtype.kind not in "biuf" or not matrix.size:
        return matrix
    dtype = matrix.dtype
    if dtype.kind in "iu":
        bound = max(int(matrix.max()), -int(matrix.min()))
        dtype = np.min_scalar_type(-1 - bound) if bound < 2**31 else dtype
    columns = np.empty(matrix.shape, dtype, order="F")
    step = max(64, _CELLS_IN_CACHE // matrix.shape[1])
    for first in range(0, len(matrix), step):
        columns[first : first + step] = matrix[first : first + step]
    return columns
