"""What holds for each registered relative of naive Bayes."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.learners.samples import sample
from weka_hnb.core import threads
from weka_hnb.core.arrays import probabilities
from weka_hnb.core.errors import InputError
from weka_hnb.learners import pair_counting
from weka_hnb.learners.counts import Counts
from weka_hnb.learners.folds import FoldFitter
from weka_hnb.learners.learner import BayesLearner, CountLearner
from weka_hnb.registry import LEARNERS, parse_learner
from weka_hnb.scoring.packing import Unpacker, pack
from weka_hnb.table.codes import Rows
from weka_hnb.table.limits import MOST_WEIGHT
from weka_hnb.table.schema import Attribute, Schema

COUNTERS = [name for name, learner in LEARNERS.items() if issubclass(learner, CountLearner)]
each_learner = pytest.mark.parametrize(
    "name", [name for name, learner in LEARNERS.items() if issubclass(learner, BayesLearner)]
)
each_rule = pytest.mark.parametrize("missing", ["impute", "skip"])


def predict(fitted, rows):
    return probabilities(fitted.log_scores(rows.codes))


def assert_same(one, other, rows):
    np.testing.assert_allclose(predict(one, rows), predict(other, rows), atol=1e-7)


@each_learner
@each_rule
def test_a_weight_of_two_equals_a_repeated_row(name, missing):
    repeats = np.random.default_rng(0).integers(0, 4, 120)
    learner = LEARNERS[name](missing=missing)
    weighted = sample(1, gaps=0.1, weights=repeats)
    repeated = sample(1, gaps=0.1).take(np.repeat(np.arange(120), repeats))
    assert_same(learner.fit(weighted), learner.fit(repeated), weighted)


@each_learner
@each_rule
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_subtracting_a_fold_equals_fitting_the_rest(name, missing, gaps):
    learner, rows = LEARNERS[name](missing=missing), sample(2, gaps=gaps)
    test, rest = np.arange(20), np.arange(20, 120)
    subtracted = FoldFitter(learner, rows).fit_without(test)
    assert_same(subtracted, learner.fit(rows.take(rest)), rows.take(test))


@pytest.mark.parametrize("name", COUNTERS)
@each_rule
def test_tallied_pieces_equal_one_fit(name, missing):
    learner = LEARNERS[name](missing=missing)
    rows = sample(3, gaps=0.2, weights=np.linspace(0.1, 3, 120))
    tally = learner.tally(rows.take(np.arange(50))) + learner.tally(rows.take(np.arange(50, 120)))
    assert_same(learner.fit_tally(tally, Counts.of(rows, False).modes()), learner.fit(rows), rows)


@each_learner
def test_impute_puts_in_the_training_mode(name):
    rows = sample(4, gaps=0.2)
    modes = [np.bincount(column[column >= 0]).argmax() for column in rows.codes.T]
    filled = Rows.of(np.where(rows.codes < 0, modes, rows.codes), rows.classes, rows.sizes, 3)
    learner = LEARNERS[name]()
    np.testing.assert_allclose(
        predict(learner.fit(rows), rows), predict(learner.fit(filled), filled), atol=1e-9
    )


def packed(fitted):
    arrays = []
    return pack(fitted, lambda array: arrays.append(array) or len(arrays) - 1), arrays


def unpacked(description, arrays):
    sizes = arrays[description["sizes"]]
    attributes = [Attribute(f"x{i}", "numeric", cuts=(0,) * (n - 1)) for i, n in enumerate(sizes)]
    return Unpacker(arrays, Schema(attributes, "y", ("a", "b", "c"))).fitted(description)


@each_learner
def test_packing_changes_no_bit(name):
    rows = sample(5, gaps=0.1)
    fitted = LEARNERS[name]().fit(rows)
    again = unpacked(*packed(fitted))
    np.testing.assert_array_equal(again.log_scores(rows.codes), fitted.log_scores(rows.codes))


@each_learner
def test_tables_of_the_wrong_size_are_not_unpacked(name):
    description, arrays = packed(LEARNERS[name]().fit(sample(5)))
    largest = max(range(len(arrays)), key=lambda place: arrays[place].size)
    arrays[largest] = arrays[largest][:-1]
    with pytest.raises(ValueError, match=r"do not fit|reshape"):
        unpacked(description, arrays)


@each_learner
def test_one_attribute_that_gives_the_class_is_learned(name):
    classes = np.arange(40) % 2
    rows = Rows.of(classes[:, None], classes, [2], 2)
    assert (predict(LEARNERS[name]().fit(rows), rows)[np.arange(40), classes] > 0.9).all()


@each_learner
@pytest.mark.parametrize("attributes", [0, 3])
def test_constant_attributes_leave_the_prior(name, attributes):
    rows = Rows.of(np.zeros((80, attributes), int), [0] * 60 + [1] * 20, [1] * attributes, 2)
    np.testing.assert_allclose(predict(LEARNERS[name]().fit(rows), rows)[:, 0], 0.75, atol=0.03)


@each_learner
def test_a_class_with_no_rows_is_never_predicted(name):
    rows = replace(sample(6, n=400), n_classes=4)
    predicted = predict(LEARNERS[name]().fit(rows), rows)
    assert np.isfinite(predicted).all()
    assert (predicted.argmax(axis=1) != 3).all()


@each_learner
def test_a_thousand_attributes_do_not_underflow(name):
    if name == "a2de":
        with pytest.raises(InputError, match=r"a2de would need 4[0-9,]{6} MB"):
            LEARNERS[name]().fit(sample(7, sizes=[3] * 1000, k=2))
        return
    rows = sample(7, n=150, sizes=[3] * 1000, k=2)
    test = rows.take(np.arange(120, 150))
    scores = LEARNERS[name]().fit(rows.take(np.arange(120))).log_scores(test.codes)
    assert np.isfinite(scores).all()
    assert (scores.argmax(axis=1) == test.classes).mean() > 0.7


@pytest.mark.parametrize("name", ["hnb", "aode"])
def test_threads_change_no_bit(name, monkeypatch):
    rows = sample(8, n=5_000, sizes=[4] * 20, weights=np.linspace(0.5, 2, 5_000))
    monkeypatch.setattr(threads, "_THREADED_STEPS", 0)
    kernel, counters = pair_counting._count_with_later, set()

    def watched(*arguments):
        counters.add(threading.current_thread())
        kernel(*arguments)

    monkeypatch.setattr(pair_counting, "_count_with_later", watched)
    scores = []
    for count in (1, 3):
        with threads.at_most(count):
            scores.append(LEARNERS[name]().fit(rows).log_scores(rows.codes))
    np.testing.assert_array_equal(*scores)
    assert counters > {threading.current_thread()}


def test_terms_add_up_to_the_scores():
    rows = sample(9, gaps=0.2)
    fitted = parse_learner("hnb:missing=skip").fit(rows)
    total = fitted.log_prior + fitted.terms(rows.codes).sum(axis=1)
    np.testing.assert_allclose(total, fitted.log_scores(rows.codes), atol=1e-12)


def test_a_table_past_the_limit_names_the_columns_to_drop():
    with pytest.raises(InputError, match=r"drop 'street' \(9,000 values\), or raise max_table_mb"):
        parse_learner("hnb").check_size([3, 9000, 8000], 2, ["size", "street", "town"])


def test_one_wide_column_costs_only_its_pairs_with_others():
    assert parse_learner("hnb").table_mb(np.array([20_000, 3]), 2) < 2


@pytest.mark.parametrize("codes", [[[2]], [[-2]], [[0, 0]]])
def test_codes_outside_the_tables_never_reach_a_kernel(codes):
    fitted = parse_learner("hnb").fit(sample(1, sizes=[2]))
    with pytest.raises(ValueError, match="code"):
        fitted.log_scores(codes)


@each_learner
def test_the_heaviest_weights_allowed_rank_as_merely_heavy_ones_do(name):
    heavy, heaviest = (sample(1, n=400, weights=np.full(400, w)) for w in (1e9, MOST_WEIGHT))
    scores = [LEARNERS[name]().fit(rows).log_scores(rows.codes) for rows in (heavy, heaviest)]
    assert np.isfinite(scores).all()
    assert (scores[0].argmax(axis=1) == scores[1].argmax(axis=1)).mean() > 0.95


def test_heavier_weights_are_refused():
    with pytest.raises(InputError, match=r"holds 1e\+200, but .* from 0 to 1e\+15"):
        sample(1, weights=np.full(120, 1e200))
