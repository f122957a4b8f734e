"""Every way to split, with a learner that reports which rows it was given."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, StratifiedKFold

from tests.study.studies import figures, predictions, read_csv
from weka_hnb import HNB, InputError, compare

ROWS = 120
SPLITS = {
    "given": {"split_by": "part"},
    "numbered": {"split_by": "shop"},
    "group": {"group": "shop", "folds": 3, "runs": 2},
    "time": {"time": "day", "folds": 3},
    "splitter": {"folds": GroupKFold(3), "group": "shop"},
    "pairs": {"folds": [(range(60), range(60, 90)), (range(30, 120), range(30))]},
    "file": {"test_data": "later"},
    "curve": {"train_sizes": [0.5, 1], "folds": 2, "runs": 1},
}
SPY = """
import json
from sklearn.dummy import DummyClassifier

class Spy(DummyClassifier):
    def __init__(self, knob=0):
        super().__init__()
        self.knob = knob

    def fit(self, X, y):
        self.seen = X
        return super().fit(X, y)

    def predict_proba(self, X):
        with open("seen.jsonl", "a") as log:
            print(json.dumps([list(X), list(self.seen["row"]), list(X["row"])]), file=log)
        return super().predict_proba(X)
"""


@pytest.fixture(scope="module")
def sales():
    random = np.random.default_rng(5)
    frame = pd.DataFrame({"row": np.arange(ROWS), "size": random.normal(size=ROWS).round(2)})
    frame["tone"] = random.choice(["hi", "lo"], ROWS)
    frame["sold"] = np.where(frame["size"] + random.normal(size=ROWS) > 0, "yes", "no")
    frame["shop"] = random.integers(6, size=ROWS)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(40, size=ROWS), "D")
    frame["part"] = np.where(frame["row"] < 80, "train", "test")
    return frame


def arguments(sales, split, folder):
    """The file, with the split's column last, and the options."""
    options = dict(SPLITS[split])
    used = [value for key, value in options.items() if key in ("split_by", "group", "time")]
    frame = sales[["row", "size", "tone", "sold", *used]]
    if "test_data" in options:
        options["test_data"] = folder / "later.csv"
        frame[80:].iloc[:, ::-1].to_csv(options["test_data"], index=False)
        frame = frame[:80]
    frame.to_csv(folder / "sales.csv", index=False)
    return folder / "sales.csv", options


@pytest.mark.slow
@pytest.mark.parametrize("split", SPLITS)
def test_no_test_row_group_or_later_row_reaches_training_or_tuning(
    sales, tmp_path, monkeypatch, split
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"spy_{split}.py").write_text(SPY)
    data, options = arguments(sales, split, tmp_path)
    spy = f"spy_{split}.Spy:knob=1|2,filters=none,input=frame"
    study = compare(data, spy, keep="row", jobs=1, **options)
    assert study.failures == {}
    inner, outer = [], 0
    calls = [json.loads(line) for line in (tmp_path / "seen.jsonl").read_text().splitlines()]
    for number, (names, train, test) in enumerate(calls):
        assert names == ["row", "size", "tone"]
        assert not set(train) & set(test)
        before, after = sales.iloc[list(map(int, train))], sales.iloc[list(map(int, test))]
        if "group" in options:
            assert not set(before["shop"]) & set(after["shop"])
        if "time" in options:
            assert before["day"].max() < after["day"].min()
        # Tuning tries each inner fold twice, and the fold itself comes once, after them.
        if calls[number] in calls[max(0, number - 1) : number] + calls[number + 1 : number + 2]:
            inner += train + test
        else:
            assert set(inner) == set(train)
            inner, outer = [], outer + 1
    assert outer == len(study.results) > 0


@pytest.mark.parametrize("split", SPLITS)
def test_every_split_resumes_and_says_whether_a_t_test_holds(sales, tmp_path, caplog, split):
    data, options = arguments(sales, split, tmp_path)
    options |= {"out": tmp_path / "study", "filters": "none", "report": False}
    first = compare(data, ["nb", "hnb"], **options)
    with caplog.at_level("INFO", "weka_hnb"):
        again = compare(data, ["nb", "hnb"], **options)
    folds = len(first.results)
    assert f"{folds} of {folds} folds are already" in caplog.text
    assert again.results == first.results
    assert ("No t-test is valid" in str(again.using(full=True))) == (
        split in ("given", "time", "file")
    )


@pytest.mark.slow
@pytest.mark.parametrize("split", SPLITS)
def test_every_split_runs_on_a_cluster_and_opens_in_weka(sales, tmp_path, cluster, split):
    from tests.weka_reference import Weka

    data, options = arguments(sales, split, tmp_path)
    learners = ["kdb:k=0|1", "weka-nb"]
    far = compare(data, learners, out=tmp_path / "far", scheduler=cluster.address, **options)
    assert far.failures == {}
    assert figures(far.results) == figures(compare(data, learners, **options).results)
    assert len(Weka().load(tmp_path / "far" / "results.arff", False)) == len(far.results)


def test_filters_see_training_rows_only_and_a_test_file_equals_a_column(sales, tmp_path):
    frame = sales[["size", "tone", "sold"]].copy()
    frame.loc[100, "size"] = 1e6  # fitted on all rows, the bins would merge every other value
    train, test = frame[:80], frame[80:]
    expected = HNB(bins=10).fit(train[["size", "tone"]], train["sold"]).predict_proba(test)
    options = {"out": tmp_path, "save_predictions": True, "report": False}
    compare({"a": frame.assign(part=sales["part"])}, "hnb", split_by="part", bins=10, **options)
    np.testing.assert_allclose(predictions(tmp_path, "a", "hnb"), expected)
    compare({"b": train}, "hnb", test_data=test, filters="none", bins=10, **options)
    np.testing.assert_allclose(predictions(tmp_path, "b", "hnb"), expected)
    assert [int(row["row"]) for row in read_csv(tmp_path / "predictions/b.csv")] == [*range(1, 41)]


def test_a_test_file_is_matched_by_label_and_may_bring_new_ones(tmp_path, caplog):
    (tmp_path / "old.csv").write_text("tone,sold\n" + "hi,yes\nlo,no\n" * 10)
    (tmp_path / "new.csv").write_text("Sold,tone\nno,lo\nno,LO\nno,mid\n,hi\n")
    options = {"test_data": tmp_path / "new.csv", "filters": "none"}
    (fold,) = compare(tmp_path / "old.csv", "nb", **options).results
    assert (fold["n_train"], fold["n_test"]) == (20, 3)
    assert fold["log_loss"] == pytest.approx(-np.log([11 / 12, 11 / 12, 1 / 2]).mean())
    assert "'mid'" in caplog.text


def test_pairs_count_the_rows_that_have_no_class(sales, tmp_path):
    frame = sales[["size", "sold"]].copy()
    frame.loc[[0, 101], "sold"] = None
    options = {"out": tmp_path, "save_predictions": True, "report": False, "filters": "none"}
    compare({"a": frame}, "nb", folds=[(range(100), [100, 101, 102])], **options)
    assert [row["row"] for row in read_csv(tmp_path / "predictions/a.csv")] == ["101", "103"]


def test_other_folds_are_not_served_from_store(sales, tmp_path):
    def tested(seed):
        folds = StratifiedKFold(2, shuffle=True, random_state=seed)
        options = {"out": tmp_path, "report": False, "filters": "none"}
        return figures(compare(sales[["size", "sold"]], "nb", folds=folds, **options).results)

    assert tested(1) != tested(2)


def test_a_learning_curve_ends_at_the_plain_learner():
    curve = compare("monks-1", "hnb", runs=1, train_sizes="0.1,0.3,1", metric="log_loss")
    sizes = {row["learner"]: row["n_train"] for row in curve.results if row["fold"] == 1}
    assert sizes == {"hnb (10%)": 39, "hnb (30%)": 116, "hnb": 388}
    plain = compare("monks-1", "hnb", runs=1).results
    assert [r["log_loss"] for r in curve.results[20:]] == [r["log_loss"] for r in plain]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"group": "a1", "time": "a2"}, "time= and group= each say"),
        ({"split_by": "a1", "folds": GroupKFold(2)}, "split_by= and folds= each say"),
        ({"group": "a9"}, "a9"),
        ({"folds": GroupKFold(2)}, "groups"),
        ({"test_data": "absent.csv"}, "absent.csv: no such file"),
        ({"test_data": pd.DataFrame({"a1": ["1"]})}, "lacks 'a2'"),
        ({"train_sizes": "10,100"}, "shares above 0"),
        ({"train_sizes": "half"}, "shares above 0"),
    ],
)
def test_a_split_that_cannot_be_is_refused(options, complaint):
    with pytest.raises(InputError, match=complaint):
        compare("monks-1", "nb", **options)
