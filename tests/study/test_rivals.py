"""Every learner gets a typed table, and the options that make a comparison fair."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline

from tests.study.studies import predictions, write_arff
from weka_hnb import HNB, InputError, compare
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.entrants import Conditions, Entrant, entrants_of

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "weighted_nb.py"


def losses(study, learner):
    return [row["log_loss"] for row in study.results if row["learner"] == learner]


def chosen(study, learner):
    return [json.loads(row["chosen"] or "{}") for row in study.results if row["learner"] == learner]


@pytest.fixture(scope="module")
def typed_study(tmp_path_factory):
    """On weighted rows with an unused label, an unused class and a class of one row."""

    class Subclass(HNB):
        pass

    class Told(ClassifierMixin, BaseEstimator):
        def fit(self, X, y, classes, sample_weight=None):
            self.classes_ = classes
            self.counts_ = np.bincount(y, sample_weight, len(classes)) + 1
            return self

        def predict_proba(self, X):
            return np.tile(self.counts_ / self.counts_.sum(), (len(X), 1))

        predict = None

    class AllOnes(DummyClassifier):
        def predict_proba(self, X):
            return np.ones((len(X), len(self.classes_)))

    class Narrow(DummyClassifier):
        def predict_proba(self, X):
            return super().predict_proba(X).astype(np.float32)

    path = write_arff(tmp_path_factory.mktemp("data") / "plants.arff")
    text = path.read_text().replace("{a,b,c}", "{none,a,rare,b,c}").replace("blue}", "blue,pink}")
    path.write_text(text + "pink,40,flat,1,rare\nred,1,flat,1,a,{3}\n")
    learners = {
        "hnb": "hnb",
        "pipeline": make_pipeline(HNB()),
        "subclass": Subclass(),
        "search": GridSearchCV(HNB(), {"smoothing": ["laplace"]}, cv=KFold(2)),
        "categorical": GridSearchCV(CategoricalNB(), {"alpha": [np.float64(2)]}, cv=KFold(2)),
        "raw": "hnb:filters=none,bins=3",
        "raw object": Entrant(HNB(bins=3), filters="none"),
        "raw pipeline": Entrant(make_pipeline(HNB(bins=3)), filters="none"),
        "raw mdl": Entrant(HNB(binning="mdl"), filters="none"),
        "own bins": "hnb:bins=3",
        "own bins in a pipeline": make_pipeline(HNB(bins=3)),
        "raw default": "hnb:filters=none",
        "told": make_pipeline(Told()),
        "ones": AllOnes(),
        "narrow": Narrow(),
    }
    return compare(path, learners, runs=1, folds=3, jobs=1, filters="equal-width")


@pytest.mark.parametrize(
    ("wrapped", "plain"),
    [
        ("pipeline", "hnb"),
        ("subclass", "hnb"),
        ("search", "hnb"),
        ("raw object", "raw"),
        ("raw pipeline", "raw"),
        ("own bins", "raw"),
        ("own bins in a pipeline", "raw"),
    ],
)
def test_the_same_learner_in_another_form_has_the_same_figures(typed_study, wrapped, plain):
    assert len(losses(typed_study, plain)) == 3
    assert losses(typed_study, wrapped) == pytest.approx(losses(typed_study, plain), abs=1e-12)


def test_its_own_binning_is_obeyed_on_raw_columns(typed_study):
    names = ("hnb", "raw", "raw mdl", "raw default")
    assert len({tuple(losses(typed_study, name)) for name in names}) == 4


def test_choices_and_absent_classes_are_noted(typed_study):
    assert chosen(typed_study, "categorical") == [{"alpha": 2}] * 3
    assert chosen(typed_study, "told") == chosen(typed_study, "pipeline") == [{}] * 3
    (warning,) = (each for each in typed_study.warnings if "absent from" in each)
    assert "categorical" in warning
    assert "told" not in warning
    assert "pipeline" not in warning
    assert max(losses(typed_study, "told")) < 1.5 < max(losses(typed_study, "narrow"))


def test_probabilities_must_sum_to_one(typed_study):
    assert list(typed_study.failures) == [("plants", "ones")]
    assert "not to 1" in typed_study.failures["plants", "ones"]


def test_wekas_learners_see_the_names(uci):
    learner = (
        "weka.classifiers.meta.FilteredClassifier -W weka.classifiers.bayes.NaiveBayes "
        '-F "weka.filters.unsupervised.attribute.RemoveByName -E petal.*"'
    )
    study = compare(uci / "iris.arff", learner, runs=1, filters="none", metric="accuracy")
    assert study.means[learner]["iris"] == pytest.approx(0.7933, abs=1e-4)


@pytest.mark.slow
def test_wrapped_learners_on_the_benchmark_sets(uci):
    learners = {
        "hnb": "hnb",
        "pipeline": make_pipeline(HNB()),
        "search": GridSearchCV(HNB(), {"smoothing": ["laplace"]}, cv=KFold(2)),
        "categorical": GridSearchCV(CategoricalNB(), {"alpha": [1, 2]}, cv=KFold(2)),
    }
    study = compare(["primary-tumor", "labor"], learners, data_dir=uci, runs=1)
    assert study.failures == {}
    for wrapped in ("pipeline", "search"):
        assert losses(study, wrapped) == pytest.approx(losses(study, "hnb"), rel=1e-12)


def test_a_learner_may_call_its_second_argument_classes():
    class Renamed(DummyClassifier):
        def fit(self, rows, classes):
            return super().fit(rows, classes)

    study = compare("monks-2", {"own": Renamed(), "plain": DummyClassifier()}, runs=1, folds=2)
    assert study.failures == {}
    assert losses(study, "own") == losses(study, "plain")


def test_sweeps_and_names():
    def names(learner, name=None):
        return [each.label for each in entrants_of(learner, name, Conditions())]

    assert names("kdb:k=0..1,bins=3") == ["kdb:k=0,bins=3", "kdb:k=1,bins=3"]
    assert names("nb:select=ig,select_top=[1, 5]") == [
        f"nb:select=ig,select_top={n}" for n in (1, 5)
    ]
    assert names("kdb:as=K,k=1..2") == ["K (k=1)", "K (k=2)"]
    assert names("kdb:k=0|1|2") == ["kdb:k=0|1|2"]
    assert names("weka-nb:as=Kernel -K") == ["Kernel"]
    assert names(Entrant(HNB(), select="ig", select_top="1..1", name="H")) == ["H (top 1)"]


def test_a_parameter_of_the_class_goes_to_the_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "has_input.py").write_text(
        "class Learner:\n"
        "    def __init__(self, input=None, pattern=None): self.got = input, pattern\n"
        "    fit = predict = lambda self: None"
    )
    text = 'has_input.Learner:input=file,pattern="a|b",as=Mine,filters=mdl'
    (entrant,) = entrants_of(text, None, Conditions(Protocol(filters="none")))
    assert (entrant.label, entrant.protocol.filters) == ("Mine", "mdl")
    monkeypatch.syspath_prepend(tmp_path)
    assert entrant.methods[0].code.open().got == ("file", "a|b")


@pytest.mark.parametrize(
    ("learner", "complaint"),
    [
        ("hnb:filters=raw", "mdl or none, not 'raw'"),
        ("sklearn.svm.SVC:input=pandas", "codes, onehot or frame"),
        ("hnb:input=frame", "input is for scikit-learn"),
        ("hnb:missing=skip", "missing=skip would have no effect"),
        (make_pipeline(HNB(missing="skip")), "missing=skip would have no effect"),
        ("hnb:bins=3,filters=mdl", "bins would have no effect"),
        ("hnb -K", "write its options as"),
        ("kdb:k=3..1", "a sweep rises"),
        ("kdb:k=0..1,bins=2..3", "one option at a time"),
        ("kdb:k=0|x", "whole number"),
        (["nb:as=A", "hnb:as=A"], "two learners are called 'A'"),
    ],
)
def test_bad_options_are_refused(learner, complaint):
    with pytest.raises(InputError, match=complaint):
        compare("monks-1", learner)


def test_tuning_follows_the_studys_metric():
    # The class of monks-1 needs a pair of attributes, which k=0 cannot see.
    study = compare("monks-1", ["kdb:k=0|1", "kdb:k=1"], runs=1, folds=3, metric="log_loss")
    assert chosen(study, "kdb:k=0|1") == [{"k": 1}] * 3
    assert losses(study, "kdb:k=0|1") == losses(study, "kdb:k=1")


def test_a_users_metric_is_stored_and_tuned_on(tmp_path):
    def run(function):
        options = {"runs": 1, "folds": 2, "out": tmp_path, "report": False, "jobs": 1}
        return compare("monks-1", "kdb:k=0|1", metric=function, **options)

    def doubt(classes, probabilities):
        return -np.log(probabilities[np.arange(len(classes)), classes]).mean()

    study = run(doubt)
    assert [row["doubt"] for row in study.results] == pytest.approx(losses(study, "kdb:k=0|1"))
    doubt.lower_is_better = False
    assert chosen(run(doubt), "kdb:k=0|1") == [{"k": 0}] * 2


def test_a_learner_written_on_tables_runs_and_an_edit_is_seen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = Path(shutil.copy(EXAMPLE, tmp_path / "edited_nb.py"))

    def run():
        options = {"runs": 1, "folds": 2, "out": "study", "report": False, "jobs": 1}
        study = compare("monks-3", ["edited_nb.WeightedNB:as=mine", "nb"], **options)
        return losses(study, "mine"), losses(study, "nb")

    mine, nb = run()
    assert len(mine) == 2
    assert mine != pytest.approx(nb)
    plain = "WeightedNB.tables = lambda self, counts: Tables(counts.prior(), counts.given_class())"
    source.write_text(f"{source.read_text()}\n{plain}\n")
    assert run()[0] == pytest.approx(nb)


def test_the_scorecard_takes_bins_or_raw_columns(tmp_path):
    from weka_hnb import Scorecard

    frame = shops().drop(columns="part")
    folds = [(range(200), range(200, 300))]
    options = {"out": tmp_path, "save_predictions": True, "report": False}
    compare({"shops": frame}, "scorecard", folds=folds, filters="none", **options)
    model = Scorecard().fit(frame[:200].drop(columns="sold"), frame["sold"][:200])
    expected = model.predict_proba(frame[200:])
    np.testing.assert_allclose(predictions(tmp_path, "shops", "scorecard"), expected, atol=1e-9)
    assert compare(frame, "scorecard", runs=1, folds=2).means["scorecard"]["frame-1"] > 0.7


def shops():
    random = np.random.default_rng(2)
    town, price = random.integers(8, size=300), random.normal(size=300).round(2)
    sold = price + 2 * (town % 2) + random.normal(size=300) > 1
    frame = pd.DataFrame(
        {"town": pd.Categorical.from_codes(town, list("abcdefgh")), "price": price}
    )
    frame = frame.mask(random.random((300, 2)) < 0.1)
    return frame.assign(sold=np.where(sold, "yes", "no"), part=["train"] * 200 + ["test"] * 100)


def by_hand(name, X):
    """Each library in its best ordinary use, and the frame that it needs."""
    if name == "lightgbm.LGBMClassifier":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(verbose=-1, n_jobs=1), X
    if name == "xgboost.XGBClassifier":
        from xgboost import XGBClassifier

        return XGBClassifier(enable_categorical=True, n_jobs=1), X
    if name.startswith("catboost"):
        from catboost import CatBoostClassifier

        quiet = {"verbose": False, "allow_writing_files": False, "thread_count": 1}
        town = X["town"].astype(object).fillna("?")
        return CatBoostClassifier(30, cat_features=["town"], **quiet), X.assign(town=town)
    if name.startswith("interpret"):
        from interpret.glassbox import ExplainableBoostingClassifier

        return ExplainableBoostingClassifier(outer_bags=1, n_jobs=1), X
    return HistGradientBoostingClassifier(), X


@pytest.mark.parametrize(
    "name",
    [
        "lightgbm.LGBMClassifier",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in (
                "xgboost.XGBClassifier",
                "catboost.CatBoostClassifier:iterations=30",
                "interpret.glassbox.ExplainableBoostingClassifier:outer_bags=1",
                "sklearn.ensemble.HistGradientBoostingClassifier",
            )
        ),
    ],
)
def test_a_rival_on_a_frame_has_the_log_loss_that_it_has_by_hand(
    tmp_path, monkeypatch, capfd, name
):
    monkeypatch.chdir(tmp_path)
    frame = shops()
    frame.rename(columns={"price": 'price [net, "€"] <'}).to_csv("shops.csv", index=False)
    learner = f"{name}{',' if ':' in name else ':'}filters=none,input=frame,as=Rival"
    study = compare("shops.csv", learner, split_by="part")
    assert study.failures == {}
    assert [path.name for path in tmp_path.iterdir()] == ["shops.csv"]
    assert capfd.readouterr().out == ""  # a rival's own warnings may go to the error stream

    model, X = by_hand(name, frame[["town", "price"]])
    y = frame["sold"] == "yes"
    expected = log_loss(y[200:], model.fit(X[:200], y[:200]).predict_proba(X[200:]))
    assert losses(study, "Rival") == pytest.approx([expected], abs=1e-6)
