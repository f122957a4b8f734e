"""Four classes at a time: the vector arithmetic of the scoring kernels.

These definitions serve an interpreted kernel. In a compiled one, ``lanes_compiled`` turns each of
them, and ``+`` and ``*`` on their results, into one vector instruction. numba finds no such
instructions by itself, because a loop over a few classes is too short.
"""

from typing import Any

from weka_hnb.core.arrays import Floats

WIDTH = 4


def same(value: float) -> Any:
    """``value`` in every lane."""
    return value


def load(array: Floats, first: int, available: int) -> Any:
    """Up to WIDTH neighbours from a flat array. Nothing past ``available`` of them is read."""
    return array[first : first + min(WIDTH, available)]


def store(array: Floats, first: int, available: int, values: Any) -> None:
    array[first : first + min(WIDTH, available)] = values
