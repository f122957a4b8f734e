"""A study folder never loses a file of the user's, and merges only with its like."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.report.studies import dataset, study, table_lines, with_cells
from tests.study.studies import read_csv, write_arff
from weka_hnb import InputError, compare
from weka_hnb.cli.report import command
from weka_hnb.papers.protocol import Protocol
from weka_hnb.study.report.comparison import Comparison
from weka_hnb.study.report.folder import REPORT, RESULTS, StudyFolder
from weka_hnb.study.report.stored import report
from weka_hnb.study.store import DATABASE, open_store, read_result

FROZEN = Path(__file__).parents[1] / "study" / "frozen"


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    """They take seconds, and other tests look at them."""
    monkeypatch.setattr(Comparison, "_illustrations", lambda _: [])


def stored(folder, result):
    keys = {cell: repr(cell) for cell in result.cells}
    with open_store(folder) as store:
        for cell, key in keys.items():
            store.add_folds(key, result.cells[cell])
        store.describe(result, keys)
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name",
    ["results.csv", "tables.tex", "plots", "plots/timing.pdf", "predictions/monks-1.csv", ".lock"],
)
def test_a_study_refuses_before_any_work_if_a_users_file_is_in_the_way(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="another folder with out="):
        compare("monks-1", "nb", out=tmp_path, save_predictions=True)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


@pytest.mark.parametrize("with_report", [True, False])
def test_a_study_never_replaces_its_input(tmp_path, with_report):
    data = tmp_path / "results.arff"
    StudyFolder(tmp_path).write({data.name: write_arff(tmp_path / "plants.arff").read_bytes()})
    with pytest.raises(InputError, match="this is an input"):
        compare(data, "nb", out=tmp_path, report=with_report)


def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path):
    report([stored(tmp_path, study())])
    with (tmp_path / "tables.tex").open("a") as file:
        file.write("% my caption")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"tables\.tex: was changed after a study wrote it"):
        report([tmp_path], metric="brier")
    assert contents(tmp_path) == before

    Comparison(study(["other"])).save(tmp_path, report=False)
    assert [name for name in REPORT if (tmp_path / name).exists()] == ["tables.tex"]


def test_a_write_that_fails_leaves_no_file_unknown(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    Comparison(study()).save(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        with pytest.raises(InputError, match="free space"):
            Comparison(study(), "brier").save(tmp_path)
    Comparison(study(), "kappa").save(tmp_path)
    assert "Kappa" in (tmp_path / "tables.md").read_text(encoding="utf-8")


@pytest.fixture
def released(tmp_path):
    """A folder as release 1.0 left it, with its report."""
    folder = shutil.copytree(FROZEN / "version-1", tmp_path / "study", copy_function=shutil.copy)
    shutil.unpack_archive(folder / "report.tar.xz", folder, filter="data")
    return folder


def test_the_files_of_release_1_are_known_without_a_record(released):
    names = [RESULTS, *REPORT]
    assert (released / "plots" / "timing.pdf").exists()
    StudyFolder(released).remove(names)
    assert not any((released / name).exists() for name in names)


@pytest.mark.parametrize("edit", ["replaced", "touched up"])
def test_a_users_table_in_a_folder_of_release_1_is_kept(released, edit):
    table = released / "tables.tex"
    table.write_text("mine" if edit == "replaced" else table.read_text().replace("AUC", "M"))
    later = (released / "report.html").stat().st_mtime + (0 if edit == "replaced" else 600)
    os.utime(table, (later, later))
    with pytest.raises(InputError, match=r"tables\.tex"):
        report([released])


def test_merged_folders_are_a_study_that_can_be_drawn_again(tmp_path):
    whole, out = study(), tmp_path / "all"
    parts = [
        replace(whole, learners=kept, cells={c: f for c, f in whole.cells.items() if c[1] in names})
        for kept, names in ((whole.learners[:2], "ab"), (whole.learners[1:], "bc"))
    ]
    folders = [str(stored(tmp_path / f"part{at}", part)) for at, part in enumerate(parts)]
    picks = ["-l", "c", "-l", "a", "--rename", "c", "Ours"]

    for _ in range(2):
        shown = CliRunner().invoke(command, [*folders, "--out", out, *picks]).output

    assert table_lines(shown, "AUC (%) by")[0] == ["data", "set", "Ours", "a"]
    assert report([out]).results == Comparison(whole).results
    assert len(read_csv(out / RESULTS)) == 240


def test_studies_of_other_data_sets_merge_if_they_have_the_same_learners(tmp_path):
    folders = [stored(tmp_path / name, study([name])) for name in ("d1", "d2")]
    assert list(report(folders, tmp_path / "all").means["a"]) == ["d1", "d2"]


def test_two_learners_of_one_name_stay_apart(tmp_path):
    mine = study(["d"], ["a", "b"])
    theirs = with_cells(mine, {("d", "b"): mine.folds("d", "a")})
    folders = [stored(tmp_path / "mine", mine), stored(tmp_path / "ada", theirs)]
    means = report(folders, tmp_path / "all").means
    assert list(means) == ["a", "b", "b (ada)"]
    assert means["b (ada)"] == means["a"] != means["b"]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (study(["d"], protocol=Protocol(runs=2, seed=2)), "folds differ"),
        (study(["d"], protocol=Protocol(runs=2, bins=5)), "filters differ"),
        (study([dataset("d", sha256="1")]), "data differ on d"),
        (study([dataset("d", content_hash="1")]), "data differ on d"),
        (study([dataset("d", folds_hash="1")]), "folds differ on d"),
        (study(["e"], ["x"]), "data differ"),
    ],
)
def test_folders_that_differ_are_not_merged(tmp_path, other, reason):
    folders = [
        stored(tmp_path / "one", study([dataset("d", content_hash="0")])),
        stored(tmp_path / "two", other),
    ]
    with pytest.raises(InputError, match=reason):
        report(folders, tmp_path / "all")
    assert not (tmp_path / "all").exists()


def test_merging_replaces_no_study(tmp_path):
    one, two, three = (stored(tmp_path / name, study([name])) for name in "123")
    for out, reason in (
        (None, "name it with out="),
        (two, "one of the"),
        (three, "holds another"),
    ):
        with pytest.raises(InputError, match=reason):
            report([one, two], out)
    assert [d.name for d in read_result(three).datasets] == ["3"]


def test_a_damaged_study_keeps_its_results_and_is_reported_elsewhere(tmp_path):
    folder = stored(tmp_path / "study", study(["d"]))
    database = folder / DATABASE
    database.write_bytes(database.read_bytes().replace(b'"n_train"', b'"n_trbin"', 1))
    with pytest.raises(InputError, match="is damaged"):
        report([folder])
    assert "database is damaged" in str(report([folder], tmp_path / "sound"))
