"""A study folder never loses a file of the user's, and merges only with its like."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.report.studies import (
    dataset,
    opened,
    protocol,
    stored,
    study,
    table_lines,
    with_cells,
)
from tests.study.studies import read_csv
from weka_hnb import InputError, compare, load_study
from weka_hnb.cli.report import command

FROZEN = Path(__file__).parents[1] / "study" / "frozen"


pytestmark = pytest.mark.usefixtures("no_plots")


def report(*arguments, status=0):
    done = CliRunner().invoke(command, list(map(str, arguments)))
    assert done.exit_code == status, done.output
    return done.output


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name",
    ["results.csv", "tables.tex", "plots", "plots/timing.pdf", "predictions/monks-1.csv"],
)
def test_a_study_refuses_before_any_work_if_a_users_file_is_in_the_way(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="move it"):
        compare("monks-1", "nb", out=tmp_path, save_predictions=True)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


@pytest.mark.parametrize("with_report", [True, False])
def test_a_study_never_replaces_its_input(tmp_path, with_report):
    compare("monks-1", ["nb", "tan"], runs=1, out=tmp_path)
    data = tmp_path / "results.csv"
    with pytest.raises(InputError, match="this is an input"):
        compare(data, "nb", class_name="learner", runs=1, out=tmp_path, report=with_report)


@pytest.mark.parametrize("name", ["tables.tex", "tables.md", "report.html", "results.arff"])
def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path, name):
    report(stored(tmp_path, study(["d"])))
    edited = (tmp_path / name).read_bytes().replace(b"\n", b" \n", 1)
    (tmp_path / name).write_bytes(edited)
    before = contents(tmp_path)
    assert f"{name}: this file may hold edits" in report(tmp_path, "--metric", "brier", status=2)
    assert contents(tmp_path) == before

    opened(study(["other"])).save(tmp_path, report=False)
    assert {path.name for path in contents(tmp_path)} == {name, "results.csv", "study.sqlite"}
    report(tmp_path, "--force")
    assert (tmp_path / name).read_bytes() != edited


def test_results_with_a_column_of_the_users_are_kept(tmp_path):
    report(stored(tmp_path, study(["d"])))
    results = tmp_path / "results.csv"
    results.write_bytes(results.read_bytes().replace(b"\n", b",remark\n"))
    assert "results.csv: this is not" in report(tmp_path, status=2)


def test_a_write_that_fails_leaves_no_file_unknown(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    opened(study()).save(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        with pytest.raises(InputError, match="free space"):
            opened(study(), metric="brier").save(tmp_path)
    opened(study(), metric="kappa").save(tmp_path)
    assert "Kappa" in (tmp_path / "tables.md").read_text(encoding="utf-8")


@pytest.fixture
def released(tmp_path):
    """A folder as release 1.0 left it, with its report."""
    folder = shutil.copytree(FROZEN / "version-1", tmp_path / "study", copy_function=shutil.copy)
    shutil.unpack_archive(folder / "report.tar.xz", folder, filter="data")
    return folder


def test_the_report_of_release_1_is_set_aside_whole(released):
    table = released / "tables.tex"
    table.write_text(table.read_text().replace("AUC", "M"))
    before = contents(released)
    assert "is now in" in report(released)
    aside = contents(released / "earlier-report")
    assert len(aside) == 10
    for path, content in aside.items():
        assert content == before[released / path.relative_to(released / "earlier-report")]
    assert "is now in" not in report(released)


def test_a_later_releases_report_is_set_aside_but_for_its_edited_files(tmp_path):
    stored(tmp_path, study(["d"]))
    hashes = {name: [hashlib.sha256(b"theirs").hexdigest()] for name in ("tables.md", "tables.tex")}
    (tmp_path / ".weka-hnb-files.json").write_text(json.dumps(hashes))
    (tmp_path / "tables.md").write_text("theirs")
    (tmp_path / "tables.tex").write_text("mine")
    assert "tables.tex: this is not" in report(tmp_path, status=2)
    assert (tmp_path / "tables.tex").read_text() == "mine"
    assert (tmp_path / "earlier-report/tables.md").read_text() == "theirs"


def merged(tmp_path, **studies):
    report(*(stored(tmp_path / n, each) for n, each in studies.items()), "--out", tmp_path / "all")
    return load_study(tmp_path / "all")


def test_merged_folders_are_a_study_that_can_be_drawn_again(tmp_path):
    whole, out = study(), tmp_path / "all"
    parts = [
        replace(whole, learners=kept, cells={c: f for c, f in whole.cells.items() if c[1] in names})
        for kept, names in ((whole.learners[:2], "ab"), (whole.learners[1:], "bc"))
    ]
    folders = [stored(tmp_path / f"part{at}", part) for at, part in enumerate(parts)]

    for _ in range(2):
        shown = report(*folders, "--out", out, "-l", "c", "-l", "a", "--rename", "c", "Ours")

    assert table_lines(shown, "AUC (%) by")[0] == ["data", "set", "Ours", "a"]
    assert load_study(out).results == opened(whole).results
    assert len(read_csv(out / "results.csv")) == 240


def test_studies_of_other_data_sets_merge_if_they_have_the_same_learners(tmp_path):
    assert list(merged(tmp_path, one=study(["d1"]), two=study(["d2"])).means["a"]) == ["d1", "d2"]


def test_two_learners_of_one_name_stay_apart(tmp_path):
    mine = study([dataset("d", content_hash="0")], ["a", "b"])
    means = merged(
        tmp_path, mine=mine, ada=with_cells(mine, {("d", "b"): mine.cells["d", "a"]})
    ).means
    assert list(means) == ["a", "b", "b (ada)"]
    assert means["b (ada)"] == means["a"] != means["b"]


def test_folds_scored_as_the_prior_survive_a_merge_in_either_order(tmp_path):
    sound, fragile = study(["d"], ["a"]), study(["d"], ["b"], on_failure="prior")
    fragile.cells["d", "b"][3]["notes"] = {"failed": "=odd, rows"}
    for name, studies in [("1", {"x": sound, "y": fragile}), ("2", {"y": fragile, "x": sound})]:
        (tmp_path / name).mkdir()
        assert "the class prior stands in" in str(merged(tmp_path / name, **studies))
        failed = [row["failed"] for row in read_csv(tmp_path / name / "all/results.csv")]
        assert sorted(failed) == [""] * 39 + ["'=odd, rows"]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (study(["d"], split=protocol(seed=2)), "folds differ"),
        (study(["d"], split=protocol(bins=5)), "filters differ"),
        (study([dataset("d", sha256="1")]), "differ on d"),
        (study([dataset("d", content_hash="1")]), "differ on d"),
        (study([dataset("d", folds_hash="1")]), "differ on d"),
        (study(["e"], ["x"]), "data differ"),
    ],
)
def test_folders_that_differ_are_not_merged(tmp_path, other, reason):
    one = stored(tmp_path / "one", study([dataset("d", content_hash="0")]))
    assert reason in report(
        one, stored(tmp_path / "two", other), "--out", tmp_path / "all", status=2
    )
    assert not (tmp_path / "all").exists()


def test_merging_replaces_no_study(tmp_path):
    one, two, three = (stored(tmp_path / name, study([name])) for name in "123")
    assert "name it with --out" in report(one, two, status=2)
    assert "into a new one" in report(one, two, "--out", two, status=2)
    assert "holds another" in report(one, two, "--out", three, status=2)
    assert list(load_study(three).means["a"]) == ["3"]


def test_a_damaged_study_keeps_its_results_and_is_reported_elsewhere(tmp_path):
    folder = stored(tmp_path / "study", study(["d"]))
    database = folder / "study.sqlite"
    database.write_bytes(database.read_bytes().replace(b'"n_train"', b'"n_trbin"', 1))
    assert "is damaged" in report(folder, status=2)
    assert "database is damaged" in report(folder, "--out", tmp_path / "sound")


def test_studies_that_read_a_file_differently_are_not_merged(tmp_path):
    data = tmp_path / "orders.csv"
    rows = [f"{row % 23},{'yes' if row % 3 else 'no'}" for row in range(90)]
    data.write_text("\n".join(["shop,late", *rows]))
    for out, options in {"a": {}, "b": {"nominal": "shop"}, "c": {}}.items():
        compare(data, {out: "nb"}, runs=1, folds=2, out=tmp_path / out, report=False, **options)
    refusal = report(tmp_path / "a", tmp_path / "b", "--out", tmp_path / "all", status=2)
    assert "the way it was read, or its folds differ on orders" in refusal
    assert "level with" in report(tmp_path / "a", tmp_path / "c", "--out", tmp_path / "all")


def test_old_folders_in_which_one_learner_differs_are_not_merged(tmp_path):
    mine = study(["d"], ["a", "b"])
    theirs = with_cells(mine, {("d", "b"): mine.cells["d", "a"]})
    folders = stored(tmp_path / "mine", mine), stored(tmp_path / "ada", theirs)
    assert "for b differs between them" in report(*folders, "--out", tmp_path / "all", status=2)
