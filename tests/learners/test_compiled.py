"""Kernels, in fresh processes: only there is numba not yet loaded."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from tests.learners.samples import sample
from weka_hnb.core.arrays import probabilities
from weka_hnb.learners.folds import AODEFolds, HNBFolds, fold_fitter
from weka_hnb.registry import parse_learner
from weka_hnb.table.codes import Rows

SCORE = """
import pickle, sys
fitted, codes = pickle.load(sys.stdin.buffer)
pickle.dump((fitted.log_scores(codes), "numba" in sys.modules), sys.stdout.buffer)
"""
COUNT = """
import logging
logging.basicConfig(level=logging.INFO)
from weka_hnb.registry import parse_learner
from weka_hnb.table.codes import Rows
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


@pytest.mark.parametrize(
    ("sizes", "k"),
    [((2, 3, 5, 1, 4, 3), 3), ((3,), 2), ((1, 1), 1), ((2,) * 35, 9), ((30, 40, 50, 2), 26)],
)
def test_many_folds_of_hnb_at_once_give_the_same_bits(sizes, k):
    rows, learner = sample(2, n=61, sizes=sizes, k=k), parse_learner("hnb")
    tests = np.split(np.random.default_rng(1).permutation(61), [1, 3, 6, 10, 15])
    fitter = fold_fitter(learner, rows)
    assert isinstance(fitter, HNBFolds)
    fitter.fit(tests, [None] * len(tests))
    models = (learner.fit(rows.take(np.delete(np.arange(61), test))) for test in tests)
    scores = [model.log_scores(rows.codes[test]) for model, test in zip(models, tests, strict=True)]
    np.testing.assert_array_equal(fitter.predict(), probabilities(np.concatenate(scores)))


def test_counts_past_16_bits_take_the_general_way():
    rows = Rows.of(np.zeros((2**16, 2)), np.zeros(2**16), [2, 2], 2)
    assert not isinstance(fold_fitter(parse_learner("hnb"), rows), HNBFolds)


@pytest.mark.parametrize(
    ("sizes", "k"), [((2, 3, 5, 1, 4), 3), ((3,), 2), ((2,) * 35, 9), ((300, 400), 5)]
)
def test_many_folds_of_aode_at_once_equal_each_fitted_alone(sizes, k):
    """With hundreds of values, some rows have no value that may be a parent."""
    rows, learner = sample(2, n=61, sizes=sizes, k=k), parse_learner("aode")
    tests = np.split(np.random.default_rng(1).permutation(61), [1, 3, 6, 10, 15])
    fitter = fold_fitter(learner, rows)
    assert isinstance(fitter, AODEFolds)
    fitter.fit(tests, [None] * len(tests))
    models = (learner.fit(rows.take(np.delete(np.arange(61), test))) for test in tests)
    scores = [model.log_scores(rows.codes[test]) for model, test in zip(models, tests, strict=True)]
    np.testing.assert_allclose(fitter.predict(), probabilities(np.concatenate(scores)), rtol=1e-12)


def test_aode_takes_the_general_way_where_products_of_counts_could_overflow():
    rows = sample(2, n=200, sizes=(2,) * 200, k=2)
    assert not isinstance(fold_fitter(parse_learner("aode"), rows), AODEFolds)
