"""Label codes stay labels on the way to our estimators: in a study, and after an encoder."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from weka_hnb import HNB, NaiveBayes
from weka_hnb.io.read import read_table
from weka_hnb.study.adapters.scikit import Scikit


def orders(shops, rows=1500):
    random = np.random.default_rng(0)
    shop, effect = random.integers(shops, size=rows), random.choice([-1.5, 1.5], shops)
    basket = random.normal(size=rows)
    is_late = effect[shop] + basket + random.logistic(size=rows) > 0
    names = pd.Categorical.from_codes(shop, [f"s{at:03}" for at in range(shops)])
    return pd.DataFrame({"shop": names, "basket": basket, "late": np.where(is_late, "yes", "no")})


@pytest.mark.parametrize(
    "wrapped",
    [
        make_pipeline(HNB(bins=4)),
        GridSearchCV(HNB(), {"bins": [4]}, cv=2),
        make_pipeline(SelectKBest(k="all"), HNB(bins=4)),
    ],
    ids=["pipeline", "search", "behind a step"],
)
def test_in_a_study_a_wrapped_estimator_scores_as_on_the_frame(wrapped):
    frame = orders(40)
    X, y, table = frame[["shop", "basket"]], frame.late, read_table(frame)
    expected = HNB(bins=4).fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    train, test = table.take(slice(1000)), table.take(slice(1000, None))
    trial = Scikit.of(wrapped, "ours", input=None, bins=None).trial(train, test, seed=1)
    trial.fit()
    assert_allclose(trial.predict(), expected, rtol=1e-9)


@pytest.mark.parametrize("shops", [12, 40, 100])
def test_codes_from_an_ordinal_encoder_lose_nothing(shops):
    frame = orders(shops, rows=3000)
    X, y = frame[["shop"]], frame.late
    areas = [
        roc_auc_score(y[2000:], model.fit(X[:2000], y[:2000]).decision_function(X[2000:]))
        for model in (NaiveBayes(), make_pipeline(OrdinalEncoder(), NaiveBayes()))
    ]
    assert areas[1] == pytest.approx(areas[0], abs=0.005)
