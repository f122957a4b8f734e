"""pandas and polars frames as tables. A library is touched only when one of its frames is met."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.arrays import GAP
from weka_hnb.errors import InputError, suggest
from weka_hnb.table.table import Column, Kind, Table
from weka_hnb.table.values import Coded, column_of_values


def table_of_frame(frame: Any, source: str, class_name: str | None = None) -> Table:
    """A table to learn from. The class is the last column unless named, and is always nominal."""
    if not is_frame(frame):
        raise InputError(f"{source}: give a pandas or polars DataFrame, not {type(frame).__name__}")
    named = series_by_name(frame, source)
    if len(named) < 2 or len(frame) == 0:
        raise InputError(f"{source}: a table needs rows, a class and at least one more column")
    class_name = list(named)[-1] if class_name is None else str(class_name)
    if class_name not in named:
        raise InputError(
            f"{source}: no column is named {class_name!r}; {suggest(class_name, named)}"
        )
    columns = tuple(
        column_of_series(name, series, "nominal" if name == class_name else None)
        for name, series in named.items()
    )
    return Table(source, columns, class_name)


def is_frame(candidate: Any) -> bool:
    return _is(candidate, "pandas", "DataFrame") or _is(candidate, "polars", "DataFrame")


def has_names(candidate: Any) -> bool:
    """Whether it is a frame, a dict that is one row, or a list of such dicts."""
    first = candidate[0] if isinstance(candidate, list | tuple) and candidate else candidate
    return is_frame(candidate) or isinstance(first, Mapping)


def columns_to_fit(
    names: Sequence[str], series: Sequence[Any], nominal: Sequence[bool]
) -> tuple[Column, ...]:
    """Series or flat arrays as columns of the types that their cells suggest."""
    kinds: list[Kind | None] = ["nominal" if chosen else None for chosen in nominal]
    return tuple(map(_column, names, series, kinds))


def columns_as_trained(attributes: Sequence[Any], series: Sequence[Any]) -> tuple[Column, ...]:
    """A series or flat array for each attribute, read with its type and spelling."""
    return tuple(_column(a.name, s, a.kind) for a, s in zip(attributes, series, strict=True))


def _column(name: str, series: Any, kind: Kind | None) -> Column:
    narrow = isinstance(series, np.ndarray) and series.dtype in (np.int8, np.int16)
    if narrow and kind in (None, "numeric"):
        return Column(name, "numeric", series)
    return column_of_series(name, series, kind)


def series_by_name(frame: Any, source: str) -> dict[str, Any]:
    if not is_frame(frame):
        rows = [frame] if isinstance(frame, Mapping) else frame
        keys = dict.fromkeys(key for row in rows for key in row)
        return {str(k): np.fromiter((r.get(k) for r in rows), object, len(rows)) for k in keys}
    names = [str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source}: two columns are named {repeated[0]!r}; rename one")
    if _is(frame, "polars", "DataFrame"):
        return dict(zip(names, frame.get_columns(), strict=True))
    return {str(name): series for name, series in frame.items()}


def column_of_series(name: str, series: Any, kind: Kind | None = None) -> Column:
    """From a pandas or polars series or a flat array. Without ``kind``, its type decides."""
    if _is(series, "pandas", "Series"):
        series = _pandas_cells(series)
    elif _is(series, "polars", "Series"):
        series = _polars_cells(series)
    return column_of_values(name, series, kind)


def _is(candidate: Any, library: str, type_name: str) -> bool:
    return isinstance(candidate, getattr(sys.modules.get(library), type_name, ()))


def _pandas_cells(series: Any) -> NDArray[Any] | Coded:
    if series.dtype.name == "category":
        return Coded(series.cat.codes.to_numpy(), list(series.cat.categories), declared=True)
    if series.dtype.name.startswith("datetime64"):
        return series.to_numpy("datetime64[us]", na_value=np.datetime64("NaT"))
    if series.dtype.kind in "iufcm" and (values := series.to_numpy()).dtype.kind != "O":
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
    if dtype.is_nested() or dtype == polars.Null:
        return np.fromiter(series.to_list(), object, len(series))
    if dtype.is_integer() and series.has_nulls():
        series = series.cast(polars.Int64, strict=False)  # or numpy gets 32-bit floats
    return series.to_numpy()


def _enum_places(series: Any) -> NDArray[Any]:
    return series.to_physical().cast(int).fill_null(GAP).to_numpy()
