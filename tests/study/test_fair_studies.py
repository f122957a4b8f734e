"""A study's defaults give right figures on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tests.study.studies import read_csv, write_arff
from weka_hnb import Scorecard, compare
from weka_hnb.cli.experiment import command
from weka_hnb.study.cuts import Cutter
from weka_hnb.study.entrants import Conditions, Entrant, entrants_of

BRIEF = {"runs": 1, "folds": 3, "jobs": 1}


def draw(random, log_odds):
    return np.where(random.logistic(size=len(log_odds)) < log_odds, "yes", "no")


def mean(data, learner="nb", **options):
    return compare({"t": data}, {"it": learner}, **BRIEF | options).means["it"]["t"]


def test_the_default_filters_find_what_a_skewed_column_says():
    random = np.random.default_rng(1)
    size = random.normal(size=1500)
    rows = pd.DataFrame({"amount": np.exp(3 * size), "late": draw(random, 2 * size)})
    truth = roc_auc_score(rows.late, size)
    assert mean(rows) == mean(rows, filters="mdl") == pytest.approx(truth, abs=0.025)
    assert mean(rows, bins=10) == mean(rows, filters="equal-width") < 0.55
    assert mean(rows, filters="none") == pytest.approx(truth, abs=0.025)
    assert mean(rows, "nb:bins=10", bins=2) == mean(rows, bins=10, filter_in_fold=True)


def test_a_fold_is_filtered_once_for_all_learners_and_only_if_need_be(tmp_path, monkeypatch):
    fitted, by_weka = [], Cutter.by_weka

    def counted(self, rows, *others):
        fitted.append(len(rows))
        return by_weka(self, rows, *others)

    monkeypatch.setattr(Cutter, "by_weka", counted)
    data = [write_arff(tmp_path / "plants.arff"), "monks-1"]
    assert not compare(data, ["nb", "tan", "kdb:k=1..2"], runs=2, folds=3, jobs=2).failures
    assert fitted == [60] * 6


@pytest.mark.parametrize(
    ("flags", "wekas", "ours"),
    [
        ([], ["hnb", "sbc"], ["hnb", "sbc"]),
        (["--paper", "ranking"], ["weka-nb", "weka-aode"], ["nb", "aode"]),
        (["--paper", "feature-selection"], ["nb:select=gr"], ["nb:select=gr"]),
    ],
)
def test_native_gives_wekas_figures(tmp_path, flags, wekas, ours):
    def run(out, *more):
        learners = [word for learner in wekas for word in ("-l", learner)]
        rest = ["--runs", "1", "--folds", "3", "--jobs", "1", "--no-report", "--out", str(out)]
        path = str(write_arff(tmp_path / "plants.arff"))
        ended = CliRunner().invoke(command, [path, *flags, *more, *learners, *rest])
        assert ended.exit_code == 0, ended.output
        return pd.read_csv(out / "results.csv"), ended.output

    (native, said), (stock, _) = run(tmp_path / "a", "--native"), run(tmp_path / "b")
    assert native.learner.unique().tolist() == ours
    assert ("our equal" in said) == (not flags)
    np.testing.assert_allclose(native.log_loss, stock.log_loss, atol=1e-6)


def test_row_numbers_and_copies_of_the_class_are_left_out_unless_kept():
    random = np.random.default_rng(2)
    rows = pd.DataFrame({"ticket": np.arange(1, 301), "noise": random.choice(list("abc"), 300)})
    rows["kind"] = np.repeat(["no", "yes"], 150)
    copied = rows.drop(columns="ticket").assign(code=np.repeat([7, 3], 150))
    assert mean(rows) < 0.6
    assert mean(copied, class_name="kind") < 0.6
    assert mean(rows, keep="ticket") == mean(rows, screen=False) > 0.95
    assert mean(rows, keep="ticket", drop="noise") > 0.95
    assert mean(rows, paper="ranking") > 0.95


def test_copied_rows_stay_in_one_fold(tmp_path):
    random = np.random.default_rng(3)
    rows = pd.DataFrame(random.choice(list("pqrs"), (200, 9)))
    tripled = pd.concat(
        [rows.assign(kind=random.choice(["no", "yes"], 200))] * 3, ignore_index=True
    )
    assert mean(tripled, "hnb", screen=False) > 0.75
    assert mean(tripled, "hnb", out=tmp_path, save_predictions=True, report=False) < 0.62
    tested = read_csv(tmp_path / "predictions" / "t.csv")
    assert len(tested) == 600
    assert len({(int(row["row"]) % 200, row["fold"]) for row in tested}) == 200


def test_ticks_weights_and_markers_mean_what_they_would_if_spelled_out():
    random = np.random.default_rng(4)
    ticks = random.random((300, 3)) < 0.4
    ticked = pd.DataFrame(np.where(ticks, "x", None), columns=list("abc"))
    ticked["ill"] = draw(random, ticks @ [2, 2, -2] - 1)
    spelled = ticked.fillna("no")
    assert mean(ticked) == pytest.approx(mean(spelled))
    assert mean(spelled) > 0.75
    assert mean(ticked, filters="none", screen=False) == pytest.approx(mean(spelled))

    weights = random.gamma(8, size=300)
    sums, means = (
        mean(spelled.assign(w=weights / unit), weight="w", metric="log_loss")
        for unit in (weights.sum(), weights.mean())
    )
    assert sums == pytest.approx(means)

    ages = pd.Series(random.normal(50, 9, 300).round()).mask(ticks[:, 0])
    marked, blank = (spelled.assign(a=each) for each in (ages.fillna(-999), ages))
    assert mean(marked, missing=-999) == mean(blank) != mean(marked)


def test_a_direction_speaks_of_the_same_class_in_any_declared_order(tmp_path):
    random = np.random.default_rng(5)
    arrears = random.normal(size=300).round(2)
    rows = "".join(f"{x},{y}\n" for x, y in zip(arrears, draw(random, 2.5 * arrears), strict=True))
    for name, order in (("sorted", "no,yes"), ("turned", "yes,no")):
        header = f"@relation r\n@attribute arrears numeric\n@attribute bad {{{order}}}\n@data\n"
        (tmp_path / f"{name}.arff").write_text(header + rows)
    learners = {
        "up": 'scorecard:monotone={"arrears":1}',
        "piped": Entrant(make_pipeline(Scorecard(monotone={"arrears": 1})), input="frame"),
        "down": 'scorecard:monotone={"arrears":1},positive=no',
    }
    means = compare(tmp_path, learners, filters="none", **BRIEF).means
    assert min(*means["up"].values(), *means["piped"].values()) > 0.82
    assert max(means["down"].values()) < 0.6


class Own(LogisticRegression):
    pass


@pytest.mark.parametrize(
    ("learner", "gets"),
    [
        (LogisticRegression(), "onehot"),
        (KNeighborsClassifier(), "onehot"),
        (make_pipeline(StandardScaler(), GridSearchCV(SVC(), {"C": [1, 2]})), "onehot"),
        (make_pipeline(OneHotEncoder(), LogisticRegression()), "codes"),
        (make_pipeline(ColumnTransformer([("a", "passthrough", [0])]), SVC()), "codes"),
        (DecisionTreeClassifier(), "codes"),
        (Own(), "codes"),
        ("sklearn.svm.SVC:input=codes", "codes"),
        (Entrant(Own(), input="onehot"), "onehot"),
    ],
)
def test_linear_kernel_and_distance_models_get_one_hot_labels(learner, gets):
    assert entrants_of(learner, None, Conditions())[0].methods[0].input == gets


def test_one_hot_columns_are_those_made_by_hand():
    random = np.random.default_rng(6)
    town, price = random.choice(list("abcde"), 300), random.normal(size=300)
    sold = draw(random, price + 3 * np.isin(town, ["b", "d"]) - 1)
    rows = pd.DataFrame({"town": town, "price": price, "sold": sold})
    rows.loc[:9, "town"] = None
    X = pd.get_dummies(rows[["town", "price"]], dtype=float)
    by_hand = LogisticRegression().fit(X[:200], sold[:200]).predict_proba(X[200:])
    options = {"folds": [(range(200), range(200, 300))], "filters": "none", "metric": "log_loss"}
    assert mean(rows, LogisticRegression(), **options) == pytest.approx(
        log_loss(sold[200:], by_hand)
    )
