"""How far the subsets chosen in different folds agree."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Sequence


def stability(subsets: Sequence[Collection[Hashable]], width: int) -> float:
    """Nogueira, Sechidis and Brown's index (2018), for subsets of ``width`` columns.

    It is 1 for equal subsets and about 0 for random ones. It is NaN for fewer than two.
    """
    folds = len(subsets)
    if folds < 2:
        return math.nan
    shares = [times / folds for times in Counter(c for each in subsets for c in each).values()]
    variance = folds / (folds - 1) * sum(share * (1 - share) for share in shares) / width
    kept = sum(shares) / width
    return 1 - variance / (kept * (1 - kept)) if variance else 1.0
