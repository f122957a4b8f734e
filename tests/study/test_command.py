"""``python -m weka_hnb.experiment`` as users run it."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import accuracy_score, log_loss

from tests import commands
from tests.study.studies import experiment, figures, predictions, read_csv, write_arff
from tests.weka_reference import Weka
from weka_hnb import InputError, compare
from weka_hnb.cli.experiment import command as experiment_command

BAD = Path(__file__).parents[1] / "inputs" / "bad"
COLUMNS = "dataset learner run fold n_train n_test accuracy auc auc_paper log_loss brier"


def test_results_and_predictions_agree_and_do_not_depend_on_jobs(tmp_path):
    data = write_arff(tmp_path / "plants.arff")
    study = [data, "-l", "hnb", "-l", "weka-nb", "--runs", 2, "--folds", 3, "--no-report"]
    done = experiment(*study, "--out", tmp_path / "one", "--jobs", 1, "--save-predictions")
    experiment(*study, "--out", tmp_path / "three", "--jobs", 3)
    assert all(line.startswith("note:") for line in done.stderr.splitlines())
    assert "plants" in done.stdout

    results = read_csv(tmp_path / "one" / "results.csv")
    added = ["rmse", "kappa", "mcc", "f1", "pr_auc", "zero_one_loss"]
    assert list(results[0]) == [*COLUMNS.split(), *added, "fit_seconds", "predict_seconds"]
    assert len(results) == 12
    assert figures(results) == figures(read_csv(tmp_path / "three" / "results.csv"))

    predicted = read_csv(tmp_path / "one" / "predictions" / "plants.csv")
    assert list(predicted[0]) == ["learner", "run", "fold", "row", "actual", "p_a", "p_b", "p_c"]
    in_file = [line[-1] for line in data.read_text().splitlines()[7:]]
    assert all(row["actual"] == in_file[int(row["row"]) - 1] for row in predicted)
    for result in results:
        rows = [
            r for r in predicted if all(r[key] == result[key] for key in ("learner", "run", "fold"))
        ]
        actual, p = [r["actual"] for r in rows], [[float(r[f"p_{c}"]) for c in "abc"] for r in rows]
        best = ["abc"[row.index(max(row))] for row in p]
        assert float(result["accuracy"]) == accuracy_score(actual, best)
        assert float(result["log_loss"]) == pytest.approx(log_loss(actual, p), abs=1e-12)


def test_with_no_arguments_and_no_classic_jar_the_study_goes_on(tmp_path):
    env = {"WEKA_HNB_CLASSIC_JAR": tmp_path / "absent.jar"}
    done = experiment("--runs", 1, "--no-report", cwd=tmp_path, env=env)
    assert "going on without weka-aode" in done.stderr
    assert "--paper ranking" in done.stdout
    results = read_csv(tmp_path / "study-results" / "results.csv")
    assert {row["learner"] for row in results} == {"hnb", "sbc", "boosted-nb", "tan", "weka-nb"}
    assert len({row["dataset"] for row in results}) == 7


def test_a_named_classic_learner_fails_at_once_without_the_jar(tmp_path):
    env = {"WEKA_HNB_CLASSIC_JAR": tmp_path / "absent.jar"}
    line = commands.refusal("experiment", "monks-1", "-l", "weka-aode", cwd=tmp_path, env=env)
    assert "WEKA_HNB_CLASSIC_JAR" in line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("data", "learner", "options", "complaint"),
    [
        ("absent.arff", "hnb", {}, "absent.arff: no such file"),
        ("votes", "hnb", {}, "did you mean 'vote'"),
        (BAD / "truncated_row.arff", "hnb", {}, "line 22"),
        (BAD / "numeric_class.arff", "hnb", {}, "class_name="),
        ("monks-1", "hnb", {"folds": 433}, "432 rows are too few"),
        ("monks-1", "hnb", {"folds": 1}, "folds= must be a whole number, at least 2"),
        ("monks-1", "hnb", {"class_name": "a7"}, "a7"),
        ("monks-1", "hnb", {"metric": "f2"}, "f2"),
        ("monks-1", "hnb", {"baseline": "nb"}, "nb"),
        ("monks-1", "hnb", {"data_dir": "nowhere"}, "data_dir="),
        ("monks-1", "weka-aodee", {}, "did you mean 'weka-aode'"),
        ("monks-1", "weka-nb:kernel=True", {}, "no option 'kernel'"),
        ("monks-1", "weka.classifiers.trees.J49", {}, "neither Weka"),
        ("monks-1", "weka.classifiers.Evaluation", {}, "not a classifier"),
        ("monks-1", "weka.classifiers.trees.J48 -Z 1", {}, "-Z"),
        ("monks-1", "nb:select=best", {}, "unknown selection method"),
        ("monks-1", "nb:select_top=[1,-2]", {}, "select_top must be a whole number"),
        ("monks-1", "nb", {"filters": "mdl", "bins": 5}, "bins= would have no effect"),
        ("monks-1", "nb", {"filters": "none", "filter_in_fold": True}, "nothing is filtered"),
        ("monks-1", "nb", {"filters": "none", "native": True}, "native= would have no effect"),
        ("monks-1", "nb", {"trials": 3}, "no learner is tuned"),
        ("monks-1", "nb:select=ig,select_top=2,select_threshold=1", {}, "not both"),
        ("monks-1", "absent_module.Learner", {}, "absent_module"),
        ("monks-1", "sklearn.svm.SVC:depth=2", {}, "depth"),
        ("monks-1", "sklearn.svm.SVC:C=__import__('os')", {}, "'C' parameter"),
        ("monks-1", "sklearn.svm.SVR", {}, "regressor"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, data, learner, options, complaint):
    with pytest.raises(InputError, match=complaint):
        compare(data, learner, out=tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()


def test_files_are_never_merged(tmp_path):
    write_arff(tmp_path / "a" / "one.arff", seed=1)
    write_arff(tmp_path / "a" / "two.arff", seed=2)
    means = compare(tmp_path / "a", "nb", runs=1).means["nb"]
    assert list(means) == ["one", "two"]
    assert means["one"] != means["two"]
    with pytest.raises(InputError, match="both be called 'one'"):
        compare([tmp_path / "a", write_arff(tmp_path / "b" / "one.arff")], "nb")


def test_identifiers_and_classless_rows_are_left_out_with_a_notice(tmp_path, caplog):
    labels = ",".join(f"t{n}" for n in range(30))
    header = f"@relation r\n@attribute tag {{{labels}}}\n@attribute note string\n"
    header += "@attribute x {p,q}\n@attribute y {p,q}\n@data\n"
    rows = [f"t{n},n{n},{'pq'[n % 2]},{'?' if n == 0 else 'pq'[n % 2]}\n" for n in range(30)]
    (tmp_path / "tagged.arff").write_text(header + "".join(rows))
    with caplog.at_level("INFO", "weka_hnb"):
        compare(
            tmp_path / "tagged.arff",
            "nb",
            runs=1,
            out=tmp_path,
            save_predictions=True,
            report=False,
        )
    assert all(text in caplog.text for text in ("'tag'", "'note'", "no class (1)"))
    predicted = read_csv(tmp_path / "predictions" / "tagged.csv")
    assert sorted(int(row["row"]) for row in predicted) == list(range(2, 31))


def test_a_sweep_adds_a_learner_for_each_step():
    means = compare("monks-3", "nb:select=ig,select_top=0..2", runs=1, metric="accuracy").means
    scores = [means[f"nb:select=ig,select_top={top}"]["monks-3"] for top in range(3)]
    assert scores[0] == pytest.approx(228 / 432, abs=1e-3)
    assert scores[0] < scores[1] < scores[2] == pytest.approx(420 / 432, abs=1e-3)


def test_doctor_names_what_is_there_and_what_is_missing(tmp_path):
    shown = commands.run("doctor", env={"WEKA_HNB_CLASSIC_JAR": tmp_path / "absent.jar"}).stdout
    assert "3.9.7" in shown
    assert "missing: WEKA_HNB_CLASSIC_JAR" in shown


@pytest.mark.parametrize("arguments", [["--help"], ["experiment", "--help"]])
def test_help_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "weka_hnb", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "click" in imports
    assert not {"numpy", "numba", "jpype", "sklearn", "matplotlib"} & set(imports)


def test_an_identifier_is_taken_out_as_by_wekas_remove(tmp_path):
    lines = write_arff(tmp_path / "plain.arff").read_text().splitlines()
    header, rows = lines[:7], lines[7:]
    header.insert(2, f"@attribute tag {{{','.join(f't{n}' for n in range(len(rows)))}}}")
    tagged = [row.replace(",", f",t{n},", 1) for n, row in enumerate(rows)]
    path = tmp_path / "tagged.arff"
    path.write_text("\n".join([*header, *tagged, ""]))
    options = {"runs": 1, "filters": "none", "save_predictions": True, "report": False}
    assert "Weka's Remove" in str(compare(path, "weka-nb", out=tmp_path, **options))

    weka, ours = Weka(), predictions(tmp_path, "tagged", "weka-nb")
    for places, is_equal in (("2", True), ("1", False)):
        remove = f'-F "weka.filters.unsupervised.attribute.Remove -R {places}"'
        flags = f"{remove} -W weka.classifiers.bayes.NaiveBayes"
        classifier = weka.make("classifiers.meta.FilteredClassifier", flags)
        theirs = weka.cross_validate(classifier, weka.load(path, filtered=False))
        assert np.allclose(ours, theirs, atol=1e-9) == is_equal


def test_help_puts_every_flag_in_a_group():
    shown = CliRunner().invoke(experiment_command, ["--help"]).output
    groups = re.split(r"^(\w+):$", shown, flags=re.MULTILINE)[1:]
    groups = dict(zip(groups[::2], groups[1::2], strict=True))
    homes = {"Data": "keep", "Learners": "paper", "Splits": "time", "Report": "rope"}
    assert list(groups) == [*homes, "Running"]
    assert all(f"  --{flag} " in groups[title] for title, flag in homes.items())
    flags = [flag for each in experiment_command.params for flag in each.opts if flag[0] == "-"]
    assert all(flag in "".join(groups.values()) for flag in flags)
