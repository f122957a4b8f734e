"""Kernels, in fresh processes: only there is numba not yet loaded."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from tests.learners.samples import sample
from weka_hnb.learners.registry import parse_learner

SCORE = """
import pickle, sys
fitted, codes = pickle.load(sys.stdin.buffer)
pickle.dump((fitted.log_scores(codes), "numba" in sys.modules), sys.stdout.buffer)
"""
COUNT = """
import logging
logging.basicConfig(level=logging.INFO)
from weka_hnb.learners.registry import parse_learner
from weka_hnb.counts.rows import Rows
parse_learner("nb").fit(Rows.of([[0], [1]], [0, 1], [2], 2))
"""


@pytest.mark.parametrize("name", ["hnb:missing=skip", "aode:missing=skip"])
def test_a_small_job_is_interpreted_to_the_same_bits(name):
    rows = sample(1, k=6, gaps=0.2)
    fitted = parse_learner(name).fit(rows)
    job = pickle.dumps((fitted, rows.codes))
    done = subprocess.run([sys.executable, "-c", SCORE], input=job, capture_output=True, check=True)
    interpreted, loaded_numba = pickle.loads(done.stdout)
    assert not loaded_numba
    np.testing.assert_array_equal(interpreted, fitted.log_scores(rows.codes))


def test_compiling_is_announced_and_happens_once(tmp_path):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", COUNT], env=env, capture_output=True, check=True)
        for _ in range(2)
    )
    assert b"compiling kernels" in first.stderr
    assert second.stderr == b""
