import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tests.loans import invoke, loans, write_loans

COSTS = ("--cost-false-alarm", 1, "--cost-miss", 6)


def graded(rows):
    """With three classes."""
    return [
        {**row, "defaulted": "slow" if row["late_payments"] > 1 else row["defaulted"]}
        for row in rows
    ]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """By the number of classes, a model and a file of other rows."""
    folder, made = tmp_path_factory.mktemp("loans"), {}
    for classes, change in ((2, list), (3, graded)):
        past, model = (
            write_loans(folder / "past.csv", change(loans(800))),
            folder / f"{classes}.hnb",
        )
        invoke("train", past, "-o", model, "-l", "nb:binning=quantile,bins=30", "--positive", "yes")
        made[classes] = model, write_loans(folder / f"{classes}.csv", change(loans(600, seed=2)))
    return made


def evaluated(*args):
    return json.loads(invoke("evaluate", *args, "--json").stdout)


def ranked(*args):
    return pd.read_csv(io.StringIO(invoke("rank", *args).stdout))


def assert_figures_hold(figures, rows):
    labels = sorted(name[2:] for name in rows if name.startswith("p_"))
    chances, hits = rows[[f"p_{label}" for label in labels]], rows.defaulted == "yes"
    brier = ((chances.to_numpy() - np.equal.outer(rows.defaulted.tolist(), labels)) ** 2).sum(1)
    expected = {
        "rows_with_class": len(rows),
        "auc": metrics.roc_auc_score(hits, rows.score),
        "ks": ks_2samp(rows.score[hits], rows.score[~hits]).statistic,
        "log_loss": metrics.log_loss(rows.defaulted, chances, labels=labels),
        "brier": metrics.brier_score_loss(hits, rows.p_yes) if len(labels) == 2 else brier.mean(),
        "accuracy": metrics.accuracy_score(rows.defaulted, rows.predicted),
    }
    assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert figures["auc_interval"][0] < figures["auc"] < figures["auc_interval"][1]
    matrix = metrics.confusion_matrix(rows.defaulted, rows.predicted, labels=labels)
    assert figures["confusion"] == matrix.tolist()
    for each in figures["classes"]:
        area = metrics.roc_auc_score(rows.defaulted == each["label"], rows[f"p_{each['label']}"])
        assert each["auc"] == pytest.approx(area, abs=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_figures_and_each_segments_equal_those_of_scikit_learn(classes, files):
    figures, rows = evaluated(*files[classes], "--by", "Region"), ranked(*files[classes])
    assert_figures_hold(figures, rows)
    assert [each["segment"] for each in figures["segments"]] == ["east", "north", "south", "west"]
    for each in figures["segments"]:
        assert_figures_hold(each, rows[rows.region == each["segment"]])
    assert figures["warnings"] == []


def test_the_tenths_give_gains_and_calibration(files):
    tenths, rows = pd.DataFrame(evaluated(*files[2])["gains"]), ranked(*files[2])
    hits = (rows.defaulted == "yes").to_numpy()
    seen, said = calibration_curve(hits, rows.p_yes, n_bins=10, strategy="quantile")
    assert tenths.rate.tolist() == pytest.approx(seen[::-1])
    assert tenths.mean_probability.tolist() == pytest.approx(said[::-1], abs=1e-6)
    assert tenths.lift.tolist() == pytest.approx(seen[::-1] / hits.mean())
    assert tenths.cumulative_gain.tolist() == pytest.approx(hits.cumsum()[59::60] / hits.sum())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("goal", [COSTS, ("--capacity", 37), (*COSTS, "--capacity", "5%")])
def test_the_printed_cut_off_gives_the_stated_result_in_rank(goal, classes, files):
    threshold = re.search(r"--threshold (\S+)", invoke("evaluate", *files[classes], *goal).stdout)[
        1
    ]
    figures, rows = (
        evaluated(*files[classes], *goal),
        ranked(*files[classes], "--threshold", threshold),
    )
    assert_figures_hold(figures, rows)
    cutoff, flagged, hits = figures["cutoff"], rows.predicted == "yes", rows.defaulted == "yes"
    assert (cutoff["flagged"], cutoff["caught"]) == (flagged.sum(), (flagged & hits).sum())
    assert cutoff["flagged"] <= {6: 600, 37: 37, "5%": 30}[goal[-1]]
    if "--cost-miss" in goal:
        assert cutoff["cost"] == (flagged & ~hits).sum() + 6 * (hits & ~flagged).sum()
    assert evaluated(*files[classes], "--threshold", threshold)["confusion"] == figures["confusion"]


def test_rows_with_no_class_count_towards_the_capacity_alone(files, tmp_path):
    rows = [{**row, "defaulted": ""} if at % 3 else row for at, row in enumerate(loans(600, 2))]
    args = files[2][0], write_loans(tmp_path / "some.csv", rows)
    figures = evaluated(*args, "--capacity", 60)
    assert (figures["rows"], figures["cutoff"]["flagged"]) == (600, 60)
    threshold = figures["cutoff"]["threshold"]
    assert_figures_hold(figures, ranked(*args, "--threshold", threshold).dropna(subset="defaulted"))


def test_a_file_with_no_classes_still_shows_its_drift(files, tmp_path):
    rows = [{**row, "amount": row["amount"] * 100, "debt_ratio": ""} for row in loans(200, 3)]
    path, page = write_loans(tmp_path / "new.csv", rows, ("defaulted",)), tmp_path / "page.html"
    done = invoke("evaluate", files[2][0], path, "--json", "-o", page, *COSTS, "--by", "region")
    figures = json.loads(done.stdout)
    assert [figures[key] for key in ("auc", "auc_interval", "ks", "log_loss")] == [None] * 4
    columns = {each["name"]: each for each in figures["stability"]["columns"]}
    assert [name for name in columns if columns[name]["warning"]] == ["amount", "debt_ratio"]
    assert (columns["amount"]["out_of_range"], columns["debt_ratio"]["missing"]) == (200, 200)
    assert figures["cutoff"]["expected"]
    assert "column &#39;debt_ratio&#39; is empty in 200 of 200 rows" in page.read_text("utf-8")


def test_the_page_is_self_contained_and_keeps_text_as_text(files, tmp_path):
    rows = [{**row, "shop": f"<script>${at % 2}$"} for at, row in enumerate(loans(200, 3))]
    path, page = write_loans(tmp_path / "new.csv", rows), tmp_path / "page.html"
    invoke("evaluate", files[2][0], path, "-o", page, "--by", "shop", *COSTS)
    text = page.read_text(encoding="utf-8")
    assert text.count("<svg") == 5
    assert text.index("<svg") < text.index("<table")
    assert "&lt;script&gt;$1$" in text
    assert not re.search(r"<script|(src|href)=\"(?!#|data:)", text)


@pytest.mark.parametrize("count", [1, 7])
def test_a_few_rows_of_one_class(count, files, tmp_path):
    rows = [row for row in loans(30, 4) if row["defaulted"] == "no"][:count]
    done = invoke("evaluate", files[2][0], write_loans(tmp_path / "few.csv", rows), *COSTS)
    assert "The classes do not include both 'yes' and another" in done.stdout
    assert "No column has shifted" in done.stdout


def test_a_segment_that_the_model_fails_is_named(files, tmp_path):
    rows = loans(1200, 3)
    for at, row in enumerate(rows):
        if row["region"] == "west":
            row["defaulted"] = ["no", "yes"][at % 2]
    path = write_loans(tmp_path / "new.csv", rows)
    told = " ".join(invoke("evaluate", files[2][0], path, "--by", "region").stdout.split())
    assert "It ranks worse than overall in 'west'." in told
    assert "Its probabilities are too low in 'west'." in told


def test_the_training_file_is_known_for_what_it_is(files):
    model = files[3][0]
    (warning,) = evaluated(model, model.with_name("past.csv"))["warnings"]
    assert "trained on these very rows" in warning


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--cost-miss", 3), "give both --cost-false-alarm and --cost-miss"),
        (("--capacity", "lots"), "like 2000 or 5%"),
        (("--capacity", "nan%"), "give a number"),
        (("--capacity", 5, "--threshold", 0.2), "keep one"),
        (("--by", "loan"), "more than 200 values"),
        (("--by", "regin"), "did you mean 'region'"),
        (("--positive", "maybe"), "choose from no, yes"),
        (("-o", "page.csv"), "end the name in .html"),
    ],
)
def test_refusals(flags, complaint, files):
    assert complaint in invoke("evaluate", *files[2], *flags, status=2).stderr.splitlines()[-1]
