import csv
import io
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from benchmarks.invented_table import write_table
from tests.commands import run
from tests.tables import orders, read_rows, write_rows
from weka_hnb import InputError, Model, train
from weka_hnb.analyst.order import lines_of
from weka_hnb.analyst.rank import _inert
from weka_hnb.core.files import spreadsheet_text
from weka_hnb.io import delimited

NEW = orders(100, seed=2)


def train_on(rows, folder, learner="hnb", **options):
    path = write_rows(folder / "past.csv", rows)
    train(path, output=folder / "model", learner=learner, **options)
    return folder / "model"


def ranked(model, rows, folder, **options):
    Model.load(model).rank(write_rows(folder / "new.csv", rows), **options).save(folder / "out.csv")
    return read_rows(folder / "out.csv")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_on(orders(300), tmp_path_factory.mktemp("model"))


def test_standard_output_is_only_the_ranking(model, tmp_path):
    done = run("rank", model, write_rows(tmp_path / "new.csv", NEW))
    rows = list(csv.DictReader(done.stdout.splitlines()))
    ours = [
        "rank",
        "row",
        "score",
        "predicted",
        "p_no",
        "p_yes",
        "reason_1",
        "reason_2",
        "reason_3",
    ]
    assert list(rows[0]) == ours + NEW[0]
    assert [int(row["rank"]) for row in rows] == list(range(1, 101))
    assert rows == sorted(rows, key=lambda row: (-float(row["score"]), int(row["row"])))
    for row in rows:
        assert [row[name] for name in NEW[0]] == NEW[int(row["row"])]
        assert float(row["score"]) == pytest.approx(
            np.log(float(row["p_yes"]) / float(row["p_no"]))
        )
        assert row["predicted"] == ("yes" if float(row["score"]) > 0 else "no")
    known = [row for row in rows if row["late"]]
    area = roc_auc_score([row["late"] for row in known], [float(row["score"]) for row in known])
    assert "late = 'yes', the rarest class" in done.stderr
    assert f"AUC {area:.3f}" in done.stderr


def test_scores_and_reasons_are_those_of_naive_bayes_by_hand(tmp_path):
    past = [[row[1], row[2], row[5]] for row in orders(200) if row[2] and row[5]]
    model = train_on(past, tmp_path, "nb")
    classes = Counter(row[2] for row in past[1:])

    def evidence(position, value):
        counts = Counter(row[2] for row in past if row[position] == value)
        yes, no = ((counts[label] + 1) / (classes[label] + 3) for label in ("yes", "no"))
        return np.log(yes / no)

    (row,) = ranked(model, [["depot", "packing"], ["03", "crate"]], tmp_path)
    depot, packing = evidence(0, "03"), evidence(1, "crate")
    prior = np.log((classes["yes"] + 1) / (classes["no"] + 1))
    assert float(row["score"]) == pytest.approx(prior + depot + packing)
    assert row["reason_1"] == f"depot = 03 ({depot:+.2f})"
    assert row["reason_2"] == f"packing = crate ({packing:+.2f})"


def test_another_positive_class_turns_the_scores_round(model, tmp_path):
    yes = {row["row"]: float(row["score"]) for row in ranked(model, NEW, tmp_path)}
    no = {row["row"]: -float(row["score"]) for row in ranked(model, NEW, tmp_path, positive="NO")}
    assert no == pytest.approx(yes)
    with pytest.raises(InputError, match="positive='maybe' is no value of 'late'"):
        ranked(model, NEW, tmp_path, positive="maybe")


def test_chunks_and_top_change_nothing(model, tmp_path, monkeypatch):
    def quality(**options):
        return re.findall(
            "(?:AUC|Lift) .*", str(Model.load(model).rank(tmp_path / "new.csv", **options))
        )

    whole, figures = ranked(model, NEW, tmp_path), quality()
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 800)
    assert ranked(model, NEW, tmp_path, top=7) == whole[:7]
    assert len(figures) == 2
    assert quality(top=7) == figures
    assert ranked(model, NEW, tmp_path, top=1000) == ranked(model, NEW, tmp_path) == whole


@settings(max_examples=6)
@given(st.permutations(range(6)), st.permutations(NEW[1:30]))
def test_the_order_of_new_rows_changes_no_score(model, tmp_path_factory, columns, rows):
    folder = tmp_path_factory.mktemp("order")
    mixed = [[row[column] for column in columns] for row in [NEW[0], *rows]]
    ours, expected = (
        {row["id"]: row["score"] for row in ranked(model, table, folder)}
        for table in (mixed, NEW[:30])
    )
    assert ours == expected


def test_text_stays_text_and_names_stay_apart(model, tmp_path):
    notes = ["=1+1", "@cmd", "-2+3", "-3.5", 'two\nlines, "quoted"', "", "+"]
    rows = [[*row, "9", note] for row, note in zip(NEW[1:], notes, strict=False)]
    result = ranked(model, [[*NEW[0], "score", "=note"], *rows], tmp_path)
    result.sort(key=lambda row: row["row"])
    assert [row["'=note"] for row in result] == ["'=1+1", "'@cmd", "'-2+3", *notes[3:]]
    assert {row["input_score"] for row in result} == {"9"}


def test_names_that_look_like_patterns(tmp_path):
    names = ["^id$", "*", "^.*$", "km", "kg", "late"]
    rows = ranked(train_on([names, *NEW[1:]], tmp_path), [names, *NEW[1:]], tmp_path, top=3)
    assert [[row[name] for name in names] for row in rows] == [NEW[int(row["row"])] for row in rows]


@pytest.mark.parametrize("top", [None, 61])
def test_a_ranking_that_spills_to_disk_is_the_same(top, model, tmp_path, monkeypatch):
    notes = ['two\nlines, "quoted"', "\x01", "=1", ""]
    rows = [[*NEW[0], "note"], *([*NEW[1 + at % 40], notes[at % 4]] for at in range(150))]
    whole = ranked(model, rows, tmp_path)
    assert whole == sorted(whole, key=lambda row: (-float(row["score"]), int(row["row"])))
    monkeypatch.setattr("weka_hnb.analyst.scored._BATCH_ROWS", 20)
    monkeypatch.setattr("weka_hnb.analyst.order._MOST_BYTES_HELD", 5000)
    monkeypatch.setattr("weka_hnb.analyst.order._PAGE_BYTES", 1000)
    assert ranked(model, rows, tmp_path, top=top) == whole[:top]


@settings(max_examples=10)
@given(st.lists(st.text('=+-@\t\r\n",.e1 ', max_size=5), min_size=40, max_size=40))
def test_every_formula_is_found_in_the_written_lines(texts):
    lines = _inert(
        lines_of([pl.Series(range(len(texts))), pl.Series(texts), pl.Series(texts[::-1])]), 3
    )
    cells = [next(csv.reader(io.StringIO(line, newline="")))[1:] for line in lines]
    inert = list(map(spreadsheet_text, texts))
    assert cells == [list(pair) for pair in zip(inert, inert[::-1], strict=True)]


def test_a_threshold_sets_the_prediction_and_nothing_else(model, tmp_path):
    plain = ranked(model, NEW, tmp_path)
    cut = ranked(model, NEW, tmp_path, threshold=float(plain[69]["p_yes"]))
    flagged = sum(row["score"] == plain[69]["score"] for row in plain[70:]) + 70
    assert [row["predicted"] for row in cut] == ["yes"] * flagged + ["no"] * (100 - flagged)
    assert [row | {"predicted": ""} for row in cut] == [row | {"predicted": ""} for row in plain]
    for threshold in (20, float("nan")):
        with pytest.raises(
            InputError, match="threshold= must be a number, at least 0 and at most 1"
        ):
            ranked(model, NEW, tmp_path, threshold=threshold)


def test_below_a_threshold_the_likeliest_other_class_is_predicted(tmp_path):
    past = [["x", "y"], *[["p", "a"]] * 9, *[["p", "c"]] * 3, *[["q", "b"]] * 9]
    model = train_on(past, tmp_path, "nb")
    (row,) = ranked(model, [["x", "id"], ["p", "1"]], tmp_path, positive="a", threshold=0.99)
    assert row["predicted"] == "c"


def test_a_model_that_is_no_sum_has_no_reasons(tmp_path):
    rows = ranked(train_on(orders(100), tmp_path, "aode"), NEW, tmp_path)
    assert len(rows) == 100
    assert "reason_1" not in rows[0]
    with pytest.raises(InputError, match="no reasons"):
        ranked(tmp_path / "model", NEW, tmp_path, reasons="for")


@pytest.mark.parametrize(
    ("output", "complaint"),
    [("new.csv", "would be lost"), ("out.tsv", "written as CSV"), ("no/out.csv", "not exist")],
)
def test_bad_outputs(output, complaint, model, tmp_path):
    with pytest.raises(InputError, match=complaint):
        Model.load(model).rank(write_rows(tmp_path / "new.csv", NEW), output=tmp_path / output)


def test_a_small_file_is_ranked_without_the_slow_imports(tmp_path):
    path, model = tmp_path / "wide.csv", tmp_path / "model"
    write_table(path, rows=100)
    train(path, output=model, learner="tuned-hnb")
    command = [sys.executable, "-X", "importtime", "-m", "weka_hnb", "rank", model, path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "numpy" in imported
    assert not imported & {"numba", "pandas", "pyarrow", "sklearn", "scipy", "matplotlib", "jpype"}
