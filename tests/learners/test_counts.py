from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.learners.samples import sample
from weka_hnb.learners.counts import Counts


@given(
    n=st.sampled_from([0, 30, 3000, 150_000]),  # more rows merge more attributes into a group
    sizes=st.lists(st.sampled_from([1, 2, 3, 10, 200]), min_size=2, max_size=7),
    k=st.integers(1, 3),
    gaps=st.sampled_from([0, 0.2]),
    weighted=st.booleans(),
)
def test_pair_counts_equal_numpys(n, sizes, k, gaps, weighted):
    rows = sample(0, n, sizes, k, gaps, np.arange(n) % 3 / 2 if weighted else None)
    counts = Counts.of(rows, pairs=True)
    for i, j in permutations(range(len(sizes)), 2):
        expected = np.zeros((sizes[i] + 1, sizes[j] + 1, k))  # a gap, -1, lands in the last place
        np.add.at(expected, (rows.codes[:, i], rows.codes[:, j], rows.classes), rows.weights)
        np.testing.assert_array_equal(counts.pair(i, j), expected[:-1, :-1])
