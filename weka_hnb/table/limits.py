"""The most that a table may hold. Past any of these, it is refused before the work grows."""

from collections.abc import Callable

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument

MOST_COLUMNS = 100_000
MOST_CLASSES = 1_000
MOST_WEIGHT = 1e15  # beside a larger one, an ordinary row is lost in the rounding of a sum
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


def check_weights(weights: Floats, about: Callable[[int], str]) -> None:
    """``about`` gives the start of the message, for the row that is wrong."""
    is_sound = (weights >= 0) & (weights <= MOST_WEIGHT)
    if not is_sound.all():
        row = int(is_sound.argmin())
        remedy = "divide all the weights by one number" if weights[row] > 0 else "correct it"
        raise InputError(
            f"{about(row)} holds {weights[row]:g}, but a weight must be a number from 0 to "
            f"{MOST_WEIGHT:g}; {remedy}"
        )
