import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.feature_selection import f_classif
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from tests.selection.samples import copied_truths, exclusive_or, noise
from weka_hnb import HNB, InputError, Selector


@pytest.mark.parametrize("selector", [Selector(), Selector("rf", top=2)], ids=str)
def test_it_follows_scikit_learns_conventions(selector):
    check_estimator(selector, on_skip=None)


def test_true_columns_are_kept_once_each():
    kept = Selector().fit(*copied_truths(0)).kept_
    assert kept.max() < 10
    assert sorted(kept % 5) == [0, 1, 2, 3, 4]


def test_an_exclusive_or_is_found():
    assert list(Selector().fit(*exclusive_or(0)).get_support(indices=True)) == [70, 130]


def test_a_pair_does_not_hide_the_columns_that_matter_alone():
    X, y = exclusive_or(0, rows=250, width=1000)
    X[:, :3] += 1.1 * y[:, None]
    assert sorted(Selector(top=5).fit(X, y).kept_) == [0, 1, 2, 70, 130]


def test_copied_rows_make_no_noise_look_good():
    X, y = noise(0, width=200)
    assert len(Selector().fit(X.repeat(3, axis=0), y.repeat(3)).kept_) == 1


def test_counted_rows_are_shared_among_the_folds():
    X, y = exclusive_or(0, rows=2000, width=131)
    rows, counts = np.unique(np.c_[X[:, [0, 70, 130]] > 0, y], axis=0, return_counts=True)
    assert sorted(Selector().fit(rows[:, :3], rows[:, 3], counts).kept_) == [1, 2]


def test_a_column_of_many_labels_does_not_win_by_chance():
    X, y = copied_truths(0, rows=300, width=1)
    X[:, 10] = np.random.default_rng(1).integers(150, size=300)
    assert Selector(top=5, categorical_features=[10]).fit(X, y).kept_.max() < 10


@pytest.mark.parametrize("method", ["cmim-pairs", "ig", "rf", f_classif])
def test_arrays_sparse_matrices_and_frames_agree(method):
    X, y = copied_truths(0, rows=200, width=10)
    X = np.maximum(X, 0)
    X[::7, 2] = np.nan
    expected = Selector(method, top=3).fit(X, y)
    for given in (csr_array(X), pd.DataFrame(X), pl.DataFrame(X)):
        found = Selector(method, top=3).fit(given, y)
        assert found.merits_ == pytest.approx(expected.merits_)
        assert type(found.transform(given)) is type(given)
        assert found.transform(given).shape == (200, 3)


def test_labels_and_gaps_reach_the_next_step_as_they_are():
    X, y = copied_truths(0, rows=200, width=3)
    frame = pd.DataFrame(X[:, 9:], columns=list("abcd")).assign(
        code=pd.Categorical(np.where(X[:, 0] > 0.6, 7, 3)),
        word=np.where(X[:, 1] > 0.5, "high", None),
    )
    pipeline = make_pipeline(Selector(top=3), HNB()).fit(frame, y)
    assert list(pipeline[0].get_feature_names_out()) == ["a", "code", "word"]
    assert pipeline[1].categories_["code"] == ["3", "7"]
    assert pipeline.score(frame, y) > 0.7


def test_copies_and_constants_come_last():
    X, y = copied_truths(0)
    X[:, 5:10] = -2 * X[:, :5]
    X[:, 10] = 1
    kept = Selector(top=24).fit(X[:, :30], y).kept_
    assert sorted(kept[kept <= 10] % 5) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("method", ["ig", "rf", f_classif])
def test_a_blank_beside_ticks_is_a_value(method):
    X, y = noise(0, width=5)
    X[:, 3] = np.where(y ^ (X[:, 3] > 1.5), 1, np.nan)
    frame = pd.DataFrame(X).add_prefix("x").assign(x3=np.where(X[:, 3] == 1, "t", None))
    for given in (X, frame):
        assert list(Selector(method, top=1).fit(given, y).kept_) == [3]


def test_top_and_threshold_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        Selector(top=1, threshold=0.1).fit(*noise(0, width=2))


def test_noise_does_not_seem_to_help_by_breaking_the_ties_of_one_true_column():
    kept = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        is_ticked = random.random(600) < 0.4
        y = random.random(600) < np.where(is_ticked, 0.9, 0.1)
        kept.append(list(Selector().fit(np.c_[is_ticked, random.normal(size=(600, 12))], y).kept_))
    assert kept.count([0]) >= 8
