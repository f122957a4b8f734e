"""Which stored folds are served again.

release_1/ holds what release 1.0.0 stored for the learners below, with each of the three filters.
"""

import shutil
from pathlib import Path

import pytest
from sklearn.pipeline import make_pipeline

from weka_hnb import HNB, compare

RELEASED = Path(__file__).with_name("release_1")
OURS = [
    *("tuned-hnb", "hnb", "hnb:smoothing=weka", "tan", "sbc"),
    *("boosted-nb:rounds=3", "aode", "kdb:k=1"),
]
UNCHANGED = [*OURS, "weka-nb", "weka-j48"]
SELECTING = "nb:select=ig,select_top=2"
CHANGED = {"tree": "weka.classifiers.trees.RandomTree", "pipeline": make_pipeline(HNB())}


def study(folder, learners, **options):
    protocol = {"runs": 1, "folds": 2, "report": False, "jobs": 1}
    protocol["bins"] = None if options.get("filters") == "mdl" else 10  # that release's default
    return compare(RELEASED / "plants.arff", learners, out=folder, **protocol | options)


@pytest.fixture
def folder(tmp_path):
    shutil.copy(RELEASED / "study.sqlite", tmp_path)
    return tmp_path


@pytest.mark.parametrize("filters", ["equal-width", "none", "mdl"])
def test_folds_of_release_1_are_reused(folder, caplog, filters):
    with caplog.at_level("INFO", "weka_hnb"):
        study(folder, UNCHANGED, filters=filters)
    assert "20 of 20 folds are already" in caplog.text


@pytest.mark.parametrize(
    ("learner", "options", "is_served"),
    [
        (SELECTING, {"paper": "ranking"}, True),
        (SELECTING, {"paper": "feature-selection"}, True),
        ("nb:select=weka-ig,select_top=2", {"filters": "none"}, True),
        ("nb:missing=skip", {"filters": "none"}, True),
        ("nb:select=weka-ig,select_top=2", {}, False),  # which now sees raw columns
        (SELECTING, {"filters": "none"}, False),  # which is now ours
        ("hnb", {"filters": "none", "bins": None}, False),  # which now bins automatically
    ],
)
def test_folds_are_reused_only_where_the_figures_have_not_changed(
    folder, caplog, learner, options, is_served
):
    with caplog.at_level("INFO", "weka_hnb"):
        served = study(folder, learner, **options).results
    assert ("2 of 2 folds are already" in caplog.text) == is_served
    fresh = study(None, learner, **options).results
    assert [f["log_loss"] for f in served] == pytest.approx([f["log_loss"] for f in fresh])


@pytest.mark.parametrize(
    ("filters", "learners"),
    [
        ("none", OURS),
        *(
            pytest.param(f, UNCHANGED, marks=pytest.mark.slow)
            for f in ("equal-width", "none", "mdl")
        ),
    ],
)
def test_their_figures_are_those_of_today(folder, filters, learners):
    stored, fresh = (study(out, learners, filters=filters).results for out in (folder, None))
    for then, now in zip(stored, fresh, strict=True):
        # Another optimiser stops at a slightly different place.
        tolerance = 0.002 if then["learner"] == "tuned-hnb" else 0
        assert then["log_loss"] == pytest.approx(now["log_loss"], rel=1e-9, abs=tolerance)


@pytest.mark.slow
def test_figures_that_were_wrong_are_never_served(folder, caplog):
    with caplog.at_level("INFO", "weka_hnb"):
        study(folder, CHANGED | {"bins": HNB(bins=3)}, filters="none")
        means = study(folder, CHANGED | {"hnb": "hnb"}, metric="log_loss").means
    assert [r.getMessage() for r in caplog.records if "already" in r.getMessage()] == [
        "2 of 6 folds are already in the folder"
    ]
    assert means["pipeline"] == pytest.approx(means["hnb"])


def test_a_metric_that_release_1_lacked_is_computed(folder):
    assert study(folder, "hnb", metric="f1").means == study(None, "hnb", metric="f1").means
