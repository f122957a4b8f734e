"""L-BFGS for a smooth loss.

SciPy's calls BLAS, whose sums depend on its number of threads. This one gives the same bits on any
number, and so the same model in a study, in a script and in Weka.
"""

from collections.abc import Callable

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.compiled import Kernel

_MEMORY = 10
_MOST_HALVINGS = 40
_SUFFICIENT_DECREASE = 1e-4
_STEEP = 1000


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    size: int,
    tolerance: float = 1e-5,
    most_steps: int = 60,
) -> Floats:
    """Descend from zero until a step gains less than ``tolerance`` of the loss.

    ``loss`` takes an array of ``size`` numbers, and returns its value there and its gradient.
    """
    point = np.zeros(size)
    value, gradient = loss(point)
    moves, changes = np.zeros((_MEMORY, size)), np.zeros((_MEMORY, size))
    remembered = 0
    for step in range(most_steps):
        move = _newton_move(gradient, moves, changes, remembered)
        for _ in range(_MOST_HALVINGS):
            new_value, new_gradient = loss(point + move)
            if new_value <= value + _SUFFICIENT_DECREASE * (move * gradient).sum():
                break
            move /= 2
        else:
            break
        point += move
        # The first move has length 1 at most. With heavy weights it gains little, though far off.
        is_far = step == 0 and (gradient**2).sum() > _STEEP**2
        if value - new_value <= tolerance * max(new_value, 1) and not is_far:
            break
        if (
            move * (change := new_gradient - gradient)
        ).sum() > 0:  # as it is where a loss is convex
            moves[remembered % _MEMORY], changes[remembered % _MEMORY] = move, change
            remembered += 1
        value, gradient = new_value, new_gradient
    return point


@Kernel
def _newton_move(gradient: Floats, moves: Floats, changes: Floats, step: int) -> Floats:
    """Nocedal's two-loop recursion over a ring of the latest moves and changes of gradient."""
    memory, size = moves.shape

    def dot(left: Floats, right: Floats) -> float:
        total = 0.0
        for place in range(size):
            total += left[place] * right[place]
        return total

    move, shares, curvatures = np.empty(size), np.empty(memory), np.empty(memory)
    for place in range(size):
        move[place] = -gradient[place]
    oldest = max(0, step - memory)
    for past in range(step - 1, oldest - 1, -1):
        slot = past % memory
        curvatures[slot] = dot(moves[slot], changes[slot])
        share = shares[slot] = dot(moves[slot], move) / curvatures[slot]
        for place in range(size):
            move[place] -= share * changes[slot, place]
    if step:
        slot = (step - 1) % memory
        scale = curvatures[slot] / dot(changes[slot], changes[slot])
    else:
        scale = 1 / max(1.0, dot(move, move) ** 0.5)
    for place in range(size):
        move[place] *= scale
    for past in range(oldest, step):
        slot = past % memory
        share = shares[slot] - dot(changes[slot], move) / curvatures[slot]
        for place in range(size):
            move[place] += share * moves[slot, place]
    return move
