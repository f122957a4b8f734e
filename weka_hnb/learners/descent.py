"""SciPy's L-BFGS, with the same bits on any number of threads."""

from collections.abc import Callable

import numpy as np

from weka_hnb.core import threads
from weka_hnb.core.arrays import Floats

_MEMORY = 5  # more takes longer, and ends no nearer


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    size: int,
    tolerance: float = 1e-5,
    most_steps: int = 60,
) -> Floats:
    """Descend from zero until a step gains less than ``tolerance`` of the loss.

    ``loss`` takes an array of ``size`` numbers, and returns its value there and its gradient.
    """
    from scipy import optimize

    options = {"maxcor": _MEMORY, "ftol": tolerance, "gtol": 0, "maxiter": most_steps}
    with threads.one_blas_thread():
        return optimize.minimize(
            loss, np.zeros(size), jac=True, method="L-BFGS-B", options=options
        ).x
