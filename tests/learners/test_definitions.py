from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.learners.definitions import DEFINITIONS
from tests.learners.samples import sample
from weka_hnb.core.arrays import probabilities
from weka_hnb.registry import parse_learner


@pytest.mark.parametrize("name", DEFINITIONS)
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 60),
    sizes=st.lists(st.integers(1, 5), min_size=1, max_size=6),
    k=st.integers(2, 7),
    gaps=st.sampled_from([0, 0.1, 0.6]),
)
def test_learner_equals_its_plain_loops(name, seed, n, sizes, k, gaps):
    train, test = sample(seed, n, sizes, k, gaps), sample(seed + 1, 12, sizes, k, gaps)
    fitted = replace(parse_learner(name), missing="skip").fit(train)
    plain = DEFINITIONS[name](train.codes.tolist(), train.classes.tolist(), sizes, k)
    expected = [plain(row) for row in test.codes.tolist()]
    np.testing.assert_allclose(probabilities(fitted.log_scores(test.codes)), expected, atol=1e-9)
