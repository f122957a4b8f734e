import math
import statistics
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.report.studies import (
    folds,
    learner,
    opened,
    printed,
    protocol,
    study,
    table_lines,
    with_cells,
)
from weka_hnb import InputError

WOBBLE = np.tile([-0.01, 0.01], 10)


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")


@pytest.fixture
def clear_cut():
    """On one data set, b scores far above a, and c is level with a."""
    result = study(["d"])
    scores = {"a": 0.7 + WOBBLE, "b": 0.9 - WOBBLE, "c": 0.7 - WOBBLE}
    return with_cells(result, {("d", n): folds(result.protocol, s) for n, s in scores.items()})


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*")}


def test_scores_are_marked_against_the_baseline(clear_cut):
    _, row, tallies = table_lines(str(opened(clear_cut)), "AUC (%) by data set")
    deviation = f"{100 * statistics.stdev(WOBBLE):.2f}"
    assert " ".join(row) == f"d 70.00 ± {deviation} 90.00 ± {deviation} W 70.00 ± {deviation}"
    assert tallies == ["win/tie/loss", "baseline", "1/0/0", "0/1/0"]


def test_a_higher_loss_is_a_loss(clear_cut):
    comparison = opened(clear_cut, metric="log_loss")
    assert comparison.win_tie_loss["b"] == {"a": (0, 0, 1), "c": (0, 0, 1)}
    assert "0.9000 ± 0.0103 L" in str(comparison)
    assert "**0.7000**" in comparison.to_markdown()


def test_ranks_put_the_lowest_loss_first():
    result = study(learners=["low", "high"])
    levels = {"low": 0.2, "high": 0.4}
    result = with_cells(result, {c: folds(result.protocol, levels[c[1]]) for c in result.cells})
    _, first, second = table_lines(printed(result, metric="brier"), "Mean ranks")
    assert (first, second) == (["low", "1.00"], ["high", "2.00"])


def test_choices_default_to_the_studys_and_can_be_changed(clear_cut):
    comparison = opened(
        replace(clear_cut, more={"metric": "brier", "test": "plain", "baseline": "b"})
    )
    changed = comparison.using(metric="accuracy")
    assert (comparison.metric, comparison.test, comparison.baseline) == ("brier", "plain", "b")
    assert (changed.metric, changed.test, changed.baseline) == ("accuracy", "plain", "b")
    assert table_lines(str(changed), "Accuracy (%)")[-1][1:] == ["0/0/1", "baseline", "0/0/1"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"metric": "acuracy"}, "unknown metric 'acuracy'; did you mean 'accuracy'"),
        ({"test": "z"}, "unknown test 'z'; choose from corrected, plain"),
        ({"baseline": "nb"}, "unknown baseline 'nb'; choose from a, b, c"),
    ],
)
def test_unknown_choices_are_refused(choice, message):
    with pytest.raises(InputError, match=message):
        opened(study(), **choice)


def test_incomplete_cells_are_marked_and_enter_no_mean_or_test():
    whole = study(["d1", "d2", "d3", "d4", "d5"])
    partial = {("d1", "b"): whole.cells["d1", "b"][:19], ("d2", "b"): ()}
    comparison = opened(with_cells(whole, partial, {("d2", "b"): "out of\nmemory"}))
    text = str(comparison.using(full=True))
    lines = table_lines(text, "AUC (%) by data set")
    shared = np.mean([whole.scores(name, "b") for name in ("d3", "d4", "d5")])

    assert comparison.means["b"]["d1"] is None
    assert comparison.failures == {("d2", "b"): "out of\nmemory"}
    assert sum(comparison.win_tie_loss["b"]["a"]) == 3
    assert sum(comparison.win_tie_loss["c"]["a"]) == 5
    assert (lines[1][4], lines[2][4]) == ("incomplete", "failed")
    assert lines[6][:4] == ["mean", "of", "3", "shared"]
    assert lines[6][5] == f"{100 * shared:.2f}"
    assert "Ranks over the 3 of 5 data sets" in text
    assert table_lines(text, "What failed or is incomplete\n")[1:] == [
        ["d1", "b", "19/20", "not", "finished"],
        ["d2", "b", "0/20", "out", "of", "memory"],
    ]


def test_a_learner_that_always_fails_does_not_stop_the_others_being_ranked():
    result = study()
    broken = {cell: () for cell in result.cells if cell[1] == "a"}
    text = printed(with_cells(result, broken, dict.fromkeys(broken, "no")))
    assert {line[0] for line in table_lines(text, "Mean ranks")[1:]} == {"b", "c"}


def test_folds_without_an_auc_are_left_out_and_counted():
    result = study(["some", "all"], ["a"])
    cells = {
        ("some", "a"): folds(result.protocol, [math.nan] * 18 + [0.5, 1.0]),
        ("all", "a"): folds(result.protocol, 0.5, auc=math.nan),
    }
    comparison = opened(with_cells(result, cells))
    assert comparison.means == {"a": {"some": 0.75, "all": None}}
    assert "left out: 18 in some, 20 in all" in comparison.to_markdown()
    assert table_lines(str(comparison), "AUC (%) by")[2] == ["all", "undefined"]


def test_two_data_sets_are_too_few_to_rank():
    text = printed(study(["d1", "d2"]))
    assert "Wilcoxon's test needs 7 data sets" in " ".join(text.split())
    assert "Mean ranks" not in text


def test_overview_gives_calibration_error_and_total_times():
    row = table_lines(printed(study()), "All metrics")[1]
    error = (abs(2.6 - 2) + abs(5.7 - 6)) / 10
    assert row[-3:] == [f"{100 * error:.2f}", "1.600", "0.080"]


def test_long_names_get_distinct_headings_and_a_key():
    names = [f"weka.classifiers.functions.SMO -C 1.0 -L 0.001 -P 1.0E-12 -N {n}" for n in (0, 1)]
    text = opened(study(learners=[*names, "weka.classifiers.trees.J48 -C 0.1"])).to_markdown()
    assert "| SMO -C 1.0 -L... 1.0E-12 -N 0 (1) | SMO -C 1.0 -L... 1.0E-12 -N 1 (2) | J48" in text
    assert f"(2) | {names[1]} |" in text
    assert text.count(names[1]) == 1


def test_a_study_with_no_finished_fold_still_has_a_report(tmp_path):
    opened(replace(study(paper="ranking"), cells={})).save(tmp_path)
    assert files_in(tmp_path) == {
        "results.csv",
        "report.html",
        "tables.md",
        "tables.tex",
    }


def test_saving_again_removes_only_our_stale_plots(tmp_path):
    sweep = [learner(f"top{top}", base="nb", select="ig", select_top=top) for top in (1, 2)]
    opened(study(["d1", "d2", "d3"], ["nb", *sweep])).save(tmp_path)
    stems = ("scatter", "critical-difference", "attributes", "calibration", "timing")
    assert files_in(tmp_path / "plots") == {f"{s}.{kind}" for s in stems for kind in ("svg", "pdf")}
    (tmp_path / "plots" / "mine.svg").touch()

    opened(study(["d1"], ["a"])).save(str(tmp_path))

    assert {Path(name).stem for name in files_in(tmp_path / "plots")} == {
        "folds",
        "calibration",
        "timing",
        "mine",
    }


def test_without_a_report_an_old_one_stays_only_while_it_is_true(tmp_path):
    opened(study()).save(tmp_path, report=False)
    assert files_in(tmp_path) == {"results.csv"}
    opened(study(["d"], ["a"])).save(tmp_path)
    opened(study(["d"], ["a"])).save(tmp_path, report=False)
    assert {"report.html", "plots/timing.pdf"} < files_in(tmp_path)
    opened(study(["d"], ["a"], protocol(runs=3))).save(tmp_path, report=False)
    assert files_in(tmp_path) == {"results.csv"}


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="taken: is no folder"):
        opened(study()).save(tmp_path / "taken")


def test_one_learner_without_a_report_loads_no_heavy_library(tmp_path):
    script = """
import sys
from tests.report.studies import dataset, opened, study
comparison = opened(study([dataset("vote", catalogue_name="vote")], ["hnb"], paper="ranking"))
str(comparison)
comparison.save(sys.argv[1], report=False)
print(sorted({"scipy", "matplotlib", "jinja2", "numba", "jpype"} & set(sys.modules)))
"""
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], cwd=root, text=True)
    assert loaded == "[]\n"
