"""Frames, flat arrays and dicts as columns. A library is touched only when its frame is met."""

import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError
from weka_hnb.table.matching import find_column
from weka_hnb.table.schema import Attribute
from weka_hnb.table.table import Column, Table
from weka_hnb.table.values import Coded, column_as_trained, column_to_fit


def table_of_frame(
    frame: Any, source: str, class_name: str | None = None, nominal: Collection[str] = ()
) -> Table:
    """A table to learn from. The class is the last column unless named, and is always nominal."""
    if not is_frame(frame):
        raise InputError(f"{source}: give a pandas or polars DataFrame, not {type(frame).__name__}")
    named = series_by_name(frame, source)
    if len(named) < 2 or len(frame) == 0:
        raise InputError(f"{source}: a table needs rows, a class and at least one more column")
    names = list(named)
    target = (
        names[-1] if class_name is None else find_column(source, "class_name", class_name, names)
    )
    as_labels = [name == target or name in nominal for name in names]
    return Table(source, columns_to_fit(names, list(named.values()), as_labels), target)


def is_frame(candidate: Any) -> bool:
    return _is(candidate, "pandas", "DataFrame") or _is(candidate, "polars", "DataFrame")


def has_names(candidate: Any) -> bool:
    """Whether it is a frame, a dict that is one row, or a list of such dicts."""
    first = candidate[0] if isinstance(candidate, list | tuple) and candidate else candidate
    return isinstance(first, Mapping) or is_frame(candidate)


def series_by_name(named: Any, source: str) -> dict[str, Any]:
    """The columns of anything that ``has_names``. A key that some dicts lack is a gap in those."""
    if _is(named, "polars", "DataFrame"):
        pairs = [(series.name, series) for series in named.get_columns()]
    elif is_frame(named):
        pairs = [(str(name), series) for name, series in named.items()]
    else:
        rows = [named] if isinstance(named, Mapping) else named
        if not all(isinstance(row, Mapping) for row in rows):
            raise InputError(f"{source}: some rows are dicts and some are not; make them all dicts")
        pairs = [
            (str(key), np.fromiter((row.get(key) for row in rows), object, len(rows)))
            for key in dict.fromkeys(key for row in rows for key in row)
        ]
    named = dict(reversed(pairs))
    for name, cells in pairs:
        if cells is not named[name] and not _is_twin(cells, named[name]):
            raise InputError(f"{source}: two columns are named {name!r}; rename one")
    return dict(pairs)


def _is_twin(series: Any, other: Any) -> bool:
    """As a join leaves them."""
    return _is(series, "pandas", "Series") and series.equals(other)


def columns_to_fit(
    names: Sequence[str],
    series: Sequence[Any],
    nominal: Sequence[bool],
    markers: Sequence[str] = (),
) -> tuple[Column, ...]:
    """Series or flat arrays as columns of the types that their cells suggest."""
    return tuple(
        Column(name, "numeric", cells)
        if _is_narrow(cells) and not as_labels
        else column_to_fit(name, cells_of(cells), as_labels, markers)
        for name, cells, as_labels in zip(names, series, nominal, strict=True)
    )


def columns_as_trained(
    attributes: Sequence[Attribute], series: Sequence[Any]
) -> tuple[Column, ...]:
    """A series or flat array for each attribute, read with its type and spelling."""
    return tuple(
        Column(trained.name, "numeric", cells)
        if _is_narrow(cells) and trained.kind == "numeric" and not trained.spelling.percent
        else column_as_trained(trained, cells_of(cells))
        for trained, cells in zip(attributes, series, strict=True)
    )


def _is_narrow(cells: Any) -> bool:
    """A schema takes these as they are, and floats would need up to eight times the memory."""
    return isinstance(cells, np.ndarray) and cells.dtype in (np.int8, np.int16)


def cells_of(series: Any) -> NDArray[Any] | Coded:
    if _is(series, "pandas", "Series"):
        return _pandas_cells(series)
    return _polars_cells(series) if _is(series, "polars", "Series") else series


def _is(candidate: Any, library: str, type_name: str) -> bool:
    return isinstance(candidate, getattr(sys.modules.get(library), type_name, ()))


def _pandas_cells(series: Any) -> NDArray[Any] | Coded:
    if series.dtype.name == "category":
        codes, categories = series.cat.codes.to_numpy(), list(series.cat.categories)
        return Coded(codes, categories, declared=True, ordered=bool(series.cat.ordered))
    if series.dtype.name.startswith("datetime64"):
        return series.to_numpy("datetime64[us]", na_value=np.datetime64("NaT"))
    is_whole_with_gaps = series.dtype.kind in "iu" and series.hasnans  # floats would round them
    is_measure = series.dtype.kind in "iufcm" and not is_whole_with_gaps
    if is_measure and (values := series.to_numpy()).dtype.kind != "O":
        return values
    try:
        places, distinct = series.factorize()
    except (TypeError, NotImplementedError):  # lists and the like, which are refused by name
        return series.to_numpy(object)
    return Coded(places, distinct.tolist())


def _polars_cells(series: Any) -> NDArray[Any] | Coded:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype in (polars.String, polars.Categorical):
        text = series.cast(polars.String)
        distinct = text.drop_nulls().unique()
        return Coded(_enum_places(text.cast(polars.Enum(distinct))), distinct.to_list())
    if dtype == polars.Enum:
        return Coded(_enum_places(series), dtype.categories.to_list(), declared=True)
    if dtype.is_nested() or dtype in (polars.Null, polars.Time):
        return np.fromiter(series.to_list(), object, len(series))
    if dtype.is_integer() and series.has_nulls():
        series = series.cast(polars.Int64, strict=False)  # or numpy gets 32-bit floats
    return series.to_numpy()


def _enum_places(series: Any) -> NDArray[Any]:
    return series.to_physical().cast(int).fill_null(GAP).to_numpy()
