"""Tuning any option, and folds on which a learner fails."""

import json

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import ParameterSampler
from sklearn.naive_bayes import CategoricalNB

from weka_hnb import InputError, compare
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.entrants import Conditions, entrants_of

MOODY = f"{__name__}.Moody"


class Moody(CategoricalNB):
    def __init__(self, mood="sure"):
        super().__init__()
        self.mood = mood

    def predict_proba(self, X):
        return (
            super().predict_proba(X) * 0 + 0.5 if self.mood != "sure" else super().predict_proba(X)
        )


class Fragile(CategoricalNB):
    def fit(self, X, y):
        if len(X) % 2:
            raise RuntimeError("an odd number of rows")
        return super().fit(X, y)


def tried(text, trials=None, seed=1):
    (entrant,) = entrants_of(text, None, Conditions(Protocol(seed=seed), trials=trials))
    return [method.chosen for method in entrant.methods]


def test_text_is_tuned_unless_it_is_quoted():
    study = compare("monks-1", f"{MOODY}:mood=humble|sure", runs=1, folds=3)
    assert {row["chosen"] for row in study.results} == {'{"mood": "sure"}'}
    assert tried(f'{MOODY}:mood="humble|sure"') == [{}]


def test_a_tuned_flag_gives_the_figures_of_the_value_that_it_chose():
    tree = "weka.classifiers.trees.J48"
    learners = [f"{tree}:as=tree -M 2|200", *(f"{tree}:as={m} -M {m}" for m in (2, 200))]
    rows = compare("monks-1", learners, runs=1, folds=3).results
    losses = {(row["learner"], row["fold"]): row["log_loss"] for row in rows}
    for row in rows[:3]:
        assert json.loads(row["chosen"]) == {"-M": 2}
        assert row["log_loss"] == losses["2", row["fold"]] != losses["200", row["fold"]]
    kernel = "weka.classifiers.functions.supportVector.PolyKernel -E randint(1,2) -C 0|9"
    nested = f'weka.classifiers.functions.SMO -C 1|2 -K "{kernel}"'
    assert set(tried(nested, trials=3)[0]) == {"-C", "-E", "-C (3)"}


def test_ranges_are_scikit_learns_draws_within_one_budget():
    ours = tried("sklearn.linear_model.LogisticRegression:C=loguniform(1e-6,10),tol=0.1", 7, 5)
    theirs = ParameterSampler({"C": stats.loguniform(1e-6, 10)}, 7, random_state=5)
    assert [each["C"] for each in ours] == pytest.approx([each["C"] for each in theirs], rel=1e-5)
    assert {each["k"] for each in tried("kdb:k=randint(1, 3)")} == {1, 2, 3}
    assert all(2 <= x["min_frequency"] <= 3 for x in tried("aode:min_frequency=uniform(2,3)"))
    assert [
        len(tried("kdb:k=0|1|2|3,missing=skip|impute,filters=none", n)) for n in (None, 3, 50)
    ] == [8, 3, 8]
    with pytest.raises(InputError, match="two numbers above 0"):
        tried("aode:min_frequency=loguniform(0,3)")


def test_the_prior_stands_in_only_for_failed_folds_and_only_if_asked(tmp_path):
    options = {"runs": 1, "folds": 5, "out": tmp_path, "metric": "log_loss", "report": False}
    learners = {"fragile": Fragile(), "sound": CategoricalNB()}
    study = compare("monks-1", learners, on_failure="prior", **options)
    fragile, sound = study.results[:5], study.results[5:]
    assert {bool(row["failed"]) for row in fragile} == {True, False}
    for ours, theirs in zip(fragile, sound, strict=True):
        assert bool(ours["failed"]) == bool(ours["n_train"] % 2)
        expected = np.log(2) if ours["failed"] else theirs["log_loss"]  # the classes are even
        assert ours["log_loss"] == pytest.approx(expected, abs=1e-4)
    assert not study.failures
    assert "*0." in str(study)
    assert "an odd number of rows" in str(study)
    assert compare("monks-1", learners, **options).means["fragile"]["monks-1"] is None
