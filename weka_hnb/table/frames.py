"""Frames and dicts as named columns. A library is touched only when its frame is met."""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.errors import InputError
from weka_hnb.table.labels import labelled
from weka_hnb.table.matching import clean
from weka_hnb.table.table import Column
from weka_hnb.table.values import distinct, is_gap, label_text


class Factorized(NamedTuple):
    """A column of Python values."""

    places: NDArray[Any]  # of each row among the values, or -1 for a gap
    values: list[Any]  # the distinct ones

    def labels(self, name: str) -> Column:
        texts = [None if is_gap(each) else clean(label_text(each)) for each in self.values]
        return labelled(name, self.places, texts)


def is_a(candidate: Any, library: str, type_name: str) -> bool:
    return isinstance(candidate, getattr(sys.modules.get(library), type_name, ()))


def is_frame(candidate: Any) -> bool:
    return is_a(candidate, "pandas", "DataFrame") or is_a(candidate, "polars", "DataFrame")


def has_names(candidate: Any) -> bool:
    """Whether it is a frame, a dict that is one row, or a list of such dicts."""
    first = candidate[0] if isinstance(candidate, list | tuple) and candidate else candidate
    return isinstance(first, Mapping) or is_frame(candidate)


def series_by_name(named: Any, source: str) -> dict[str, Any]:
    """The columns of anything that ``has_names``. A key that some dicts lack is a gap in those.

    Each is a flat array, or else a series of the frame's library.
    """
    if is_a(named, "polars", "DataFrame"):
        return dict(named.to_dict())
    if is_frame(named):
        columns: dict[str, Any] = {}
        for name, series in named.items():
            first = columns.setdefault(str(name), series)
            if first is not series and not first.equals(series):  # a join leaves a column twice
                raise InputError(f"{source}: two columns are named {name!r}; rename one")
        return columns
    rows = [named] if isinstance(named, Mapping) else named
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError(f"{source}: some rows are dicts and some are not; make them all dicts")
    return {
        str(key): np.fromiter((row.get(key) for row in rows), object, len(rows))
        for key in dict.fromkeys(key for row in rows for key in row)
    }


def unpacked(name: str, column: Any) -> Any:
    """A column as an array of numbers, dates or truths, as Factorized, or as a polars series."""
    if is_a(column, "pandas", "Series"):
        column = _out_of_pandas(column)
    if isinstance(column, np.ndarray) and column.dtype.kind not in "biufmM":
        return Factorized(*distinct(name, column))
    return column


def _out_of_pandas(series: Any) -> Any:
    dtype = series.dtype
    if dtype.name.startswith("datetime64"):
        return series.to_numpy("datetime64[us]", na_value=np.datetime64("NaT"))
    is_whole_with_gaps = dtype.kind in "iu" and series.hasnans  # floats would round them
    is_measure = dtype.kind in "biufm" and not is_whole_with_gaps
    if is_measure and (values := series.to_numpy()).dtype.kind != "O":
        return values
    try:
        places, values = series.factorize()
    except (TypeError, NotImplementedError):  # lists and the like, which are refused by name
        return series.to_numpy(object)
    return Factorized(places, values.tolist())
