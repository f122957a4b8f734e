"""The most that a table may hold. Past any of these, it is refused before the work grows."""

from typing import Any

from numpy.typing import NDArray

from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.table.codes import MOST_WEIGHT

MOST_COLUMNS = 10_000
MOST_CLASSES = 1_000
MOST_LINE_CHARACTERS = 4_000_000
# Of a file that is held whole once it is unpacked: a workbook, or an ARFF file.
MOST_EXPANDED_BYTES = 1_000_000_000
# Between a sheet's first and last filled cells. Each takes memory, as if it were filled.
MOST_EMPTY_CELLS = 10_000_000


def check_columns(source: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{source}: there are {columns:,} columns, and the limit is {MOST_COLUMNS:,}; keep "
            "fewer, or turn the table if each case is a column"
        )


def check_classes(source: str, class_name: str, classes: int) -> None:
    if classes > MOST_CLASSES:
        raise InputError(
            f"{source}: the class {class_name!r} has more than {MOST_CLASSES:,} values, which is "
            f"the limit; merge some, or name the column to predict with {argument('class_name')}"
        )


def check_weights(source: str, weights: NDArray[Any] | None) -> None:
    if weights is not None and (largest := weights.max(initial=0)) > MOST_WEIGHT:
        raise InputError(
            f"{source}: a row has the weight {largest:.3g}, and the limit is {MOST_WEIGHT:.0e}; "
            "divide all the weights by one number"
        )
