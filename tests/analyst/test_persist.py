import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline

from tests.commands import run
from tests.estimators.cases import cases
from weka_hnb import HNB, KDB, InputError, load_model, save_model, train


@pytest.fixture
def reloaded(tmp_path):
    def reload(estimator):
        save_model(estimator, str(tmp_path / "m.model"))
        return load_model(str(tmp_path / "m.model"))

    return reload


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 2], np.int16),
        np.array([2**63 + 1, 2**63], np.uint64),
        np.array([1.0, -1.0], np.float32),
        np.array([True, False]),
        np.array(["10", "2"]),
        np.array(["é\n", ""], object),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_classes_keep_their_values_and_type(reloaded, labels):
    X, y = cases(0, labels=(0, 1))
    model = HNB().fit(X, labels[y])
    assert_array_equal(reloaded(model).classes_, np.sort(labels), strict=True)
    assert_array_equal(reloaded(model).predict(X), model.predict(X), strict=True)


@pytest.mark.parametrize("as_array", [False, True])
def test_a_file_holds_the_parameters_of_the_fit_not_later_ones(reloaded, as_array):
    X, y = cases(0, gaps=0.1)
    X, chosen = (X.to_numpy(), [1]) if as_array else (X, ["age"])
    model = KDB(k=np.int64(1), categorical_features=chosen, bins=np.int64(4), missing="skip")
    parameters, scores = clone(model).get_params(), model.fit(X, y).decision_function(X)
    chosen.clear()
    model.set_params(k=3, bins=2, missing="impute")
    loaded = reloaded(model)
    assert (type(loaded), loaded.get_params()) == (KDB, parameters)
    assert hasattr(loaded, "feature_names_in_") != as_array
    for same in (model, loaded, clone(loaded).fit(X, y)):
        assert_array_equal(same.decision_function(X), scores)


def test_what_a_file_cannot_hold_is_refused(reloaded, tmp_path):
    X, y = cases(0)
    with pytest.raises(NotFittedError):
        reloaded(HNB())
    with pytest.raises(InputError, match="not a Pipeline"):
        reloaded(make_pipeline(HNB()).fit(X, y))
    with pytest.raises(InputError, match="keeps no counts"):
        reloaded(HNB().fit(X, y)).partial_fit(X, y)
    with pytest.raises(InputError, match="does not exist"):
        save_model(HNB().fit(X, y), tmp_path / "absent" / "m.model")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_rank_gives_a_saved_estimators_scores_on_a_csv_of_its_frame(tmp_path, library):
    X, y = cases(0, gaps=0.1, labels=(False, True))
    X = X.assign(
        floor=X.age // 10,
        share=(X.age // 6 / 10).astype("float32"),
        joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(X.age, unit="D"),
        fee=X.fee.fillna(np.inf),
        region=" " + X.region,
    )
    if library == "polars":
        X, y = pl.from_pandas(X), pl.from_pandas(y)
        X.with_columns(y).write_csv(tmp_path / "rows.csv")
    else:
        X.assign(outcome=y).to_csv(tmp_path / "rows.csv", index=False)
    model = HNB(categorical_features=["floor"]).fit(X, y)
    save_model(model, tmp_path / "m.model")
    done = run("rank", "m.model", "rows.csv", cwd=tmp_path)
    ranking = pd.read_csv(io.StringIO(done.stdout)).sort_values("row")
    assert_allclose(ranking.score, model.decision_function(X), atol=1e-9)
    assert f"AUC {get_scorer('roc_auc')(model, X, y):.3f}" in done.stderr


def test_a_trained_file_loads_as_the_estimator_fitted_on_the_same_rows(tmp_path):
    X, y = cases(0, gaps=0.1)
    whole = X.assign(id=[f"c{row}" for row in X.index], outcome=y)
    whole.to_csv(tmp_path / "rows.csv", index=False)
    train(tmp_path / "rows.csv", output=tmp_path / "m.model", learner="hnb", binning="mdl")
    loaded, fitted = load_model(tmp_path / "m.model"), HNB(binning="mdl").fit(X, y)
    assert loaded.get_params() == fitted.get_params()
    assert_array_equal(loaded.predict(whole), fitted.predict(X))
    assert_allclose(loaded.decision_function(whole), fitted.decision_function(X))


def test_classes_that_a_file_declares_out_of_order_are_sorted(tmp_path):
    header = "@relation r\n@attribute a {u,v}\n@attribute c {yes,no}\n@data\n"
    (tmp_path / "rows.arff").write_text(header + "u,yes\nv,no\nv,no\n")
    train(tmp_path / "rows.arff", output=tmp_path / "m.model", learner="nb")
    loaded = load_model(tmp_path / "m.model")
    assert loaded.classes_.tolist() == ["no", "yes"]
    why = loaded.explain([["u"]])
    assert_allclose(np.exp([why.prior, why.terms[0, 0]]), [[3 / 5, 2 / 5], [1 / 4, 2 / 3]])
    assert loaded.predict([["u"], ["v"]]).tolist() == ["yes", "no"]
