"""How a study's array of codes keeps its meaning on the way to one of our estimators."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_hnb.core.arrays import GAP, Ints
from weka_hnb.table.frames import columns_to_fit
from weka_hnb.table.table import Column, Table


class DeclaredArray(np.ndarray):
    """An array that other libraries take for a plain one, with the header of its table.

    Taking rows keeps the columns' meaning, and anything else forgets it. Only the whole array
    declares classes, since a search's scorers expect just those of each inner fold.
    """

    header: Table | None = None
    present: Ints | None = None  # the declared class that each number in y stands for

    @classmethod
    def of(cls, values: NDArray[Any], table: Table, classes: Ints | None = None) -> "DeclaredArray":
        """``values`` has a column for each attribute of ``table``, with NaN or -1 for a gap.

        Given ``classes``, an estimator numbers the absent classes after them, in declared order.
        """
        array = values.view(cls)
        array.header, array.present = table.take(np.empty(0, np.intp)), classes
        return array

    def __getitem__(self, key: Any) -> Any:
        taken = super().__getitem__(key)
        others = key[1:] if isinstance(key, tuple) else ()
        whole_rows = all(k is ... or (isinstance(k, slice) and k == slice(None)) for k in others)
        if not isinstance(taken, DeclaredArray):
            return taken
        if not (whole_rows and taken.ndim == 2):
            return np.asarray(taken)
        taken.header = self.header
        return taken

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False, /) -> Any:
        return np.asarray(array)[()] if scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any, /) -> Any:
        plain = np.asarray(self)
        if self.header is None:
            return plain.__reduce_ex__(protocol)
        return DeclaredArray.of, (plain, self.header, self.present)


def declared_column(header: Column, values: NDArray[Any], categorical: bool) -> Column:
    if header.has_labels:
        return replace(header, values=np.fmax(values, GAP).astype(np.int32))  # fmax passes over NaN
    if categorical:
        return columns_to_fit([header.name], [values], [True])[0]
    return replace(header, values=values.astype(np.float64))
