"""Nothing is lost, and nothing stale is served."""

import errno
import shutil
import signal
import sqlite3
import struct
import subprocess
import sys
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests import commands
from tests.report.studies import table_lines
from tests.study.studies import experiment, figures, read_csv, write_arff
from weka_hnb import InputError, compare, load_study
from weka_hnb.study.store import DATABASE, open_store

FROZEN = Path(__file__).with_name("frozen")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def start(*args, **options):
    command = commands.command_line(*args, module="weka_hnb.experiment")
    return psutil.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def stored_folds(folder):
    with suppress(InputError):
        return len(load_study(folder).results)
    return 0


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


@pytest.mark.slow
def test_a_study_killed_halfway_resumes_to_the_same_figures(tmp_path):
    learners = ["hnb", "weka.classifiers.functions.MultilayerPerceptron -N 150"]
    study = ["monks-2", "-l", learners[0], "-l", learners[1], "--runs", 2, "--no-report"]
    victim = start(*study, "--out", tmp_path, "--jobs", 1)
    wait_until(lambda: stored_folds(tmp_path) > 20)
    children = victim.children()
    victim.kill()
    victim.communicate()
    wait_until(lambda: have_ended(children))
    kept = stored_folds(tmp_path)
    assert children
    assert 20 < kept < 40

    assert f"{kept} of 40 folds are already" in experiment(*study, "--out", tmp_path).stderr
    resumed = compare("monks-2", learners, runs=2, out=tmp_path, report=False)
    assert figures(resumed.results) == figures(compare("monks-2", learners, runs=2).results)


@posix
def test_ctrl_c_stops_a_weka_fit_that_would_take_hours(tmp_path):
    endless = "weka.classifiers.functions.MultilayerPerceptron -N 999999999"
    victim = start("monks-2", "-l", "nb", "-l", endless, "--jobs", 2, "--out", tmp_path)
    wait_until(lambda: stored_folds(tmp_path) == 100)
    wait_until(lambda: any(child.cpu_times().user > 2 for child in victim.children()))
    children = victim.children()
    victim.send_signal(signal.SIGINT)
    _, said = victim.communicate(timeout=30)
    assert victim.returncode == 130
    assert "Traceback" not in said
    assert have_ended(children)


@posix
def test_a_full_disk_gives_one_line_and_the_study_resumes(tmp_path):
    import resource

    def allow_small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    study = ["monks-1", "-l", "nb", "--runs", 40, "--no-report", "--out", tmp_path]
    compare("monks-1", "nb", runs=1, out=tmp_path, report=False)
    victim = start(*study, preexec_fn=allow_small_files_only)
    _, said = victim.communicate()
    assert victim.returncode == 2
    assert "free space" in said.splitlines()[-1]
    resumed = compare("monks-1", "nb", runs=40, out=tmp_path, report=False)
    assert figures(resumed.results) == figures(compare("monks-1", "nb", runs=40).results)


def test_only_what_is_new_or_changed_is_computed(tmp_path):
    data = write_arff(tmp_path / "plants.arff")

    def study(data=data, learners="nb", **options):
        options = {"runs": 1, "folds": 3, **options}
        return compare(data, learners, out=tmp_path / "study", report=False, **options).results

    # A fold that was computed again would have another time.
    first = study()
    grown = study([data, "monks-1"], ["nb", "tan"], runs=2)
    assert len(grown) == 24
    assert all(row in grown for row in first)
    for change in ({"seed": 2}, {"bins": 3}, {"filters": "none"}, {"class_name": "shape"}):
        assert not any(row in first for row in study(**change))
    assert study() == first
    write_arff(data, seed=1)
    assert (
        figures(study()) == figures(compare(data, "nb", runs=1, folds=3).results) != figures(first)
    )


def test_predictions_follow_the_study_in_the_folder(tmp_path):
    options = {"runs": 1, "out": tmp_path, "report": False}
    compare("monks-1", "nb", **options)
    compare("monks-1", "nb", save_predictions=True, **options)
    assert len(read_csv(tmp_path / "predictions" / "monks-1.csv")) == 432
    compare("monks-1", "nb", seed=2, **options)
    assert not (tmp_path / "predictions" / "monks-1.csv").exists()


def test_a_second_process_is_refused(tmp_path):
    with open_store(tmp_path):
        line = commands.refusal("experiment", "monks-1", "-l", "nb", "--out", tmp_path)
    assert "another study is running" in line


@pytest.mark.parametrize(("version", "error"), [(1, "11.56"), (2, "5.56")])
def test_an_old_folder_opens_whole(tmp_path, version, error):
    folder = shutil.copytree(FROZEN / f"version-{version}", tmp_path / "study")
    frozen, study = read_csv(folder / "results.csv"), load_study(folder)
    study.save(folder, report=False)
    assert [
        {key: row[key] for key in frozen[0]} for row in read_csv(folder / "results.csv")
    ] == frozen
    assert ("monks-3", "hnb:max_table_mb=0") in study.failures
    assert error in table_lines(str(study.using(full=True)), "All metrics")[1]


def test_a_folder_of_format_1_says_what_it_lacks_and_resumes(tmp_path):
    folder = shutil.copytree(FROZEN / "version-1", tmp_path / "study")
    released = read_csv(folder / "results.csv")
    assert "lack rmse, kappa, mcc, f1, pr_auc" in str(load_study(folder))
    assert load_study(folder).using(metric="kappa").means["nb"] == {"monks-3": None}

    def resume(**options):
        learners = list(dict.fromkeys(row["learner"] for row in released))
        # Its filters and its selection were those of the papers.
        options |= {"paper": "feature-selection", "filters": "equal-width"}
        compare("monks-3", learners, runs=1, folds=2, out=folder, report=False, **options)
        return read_csv(folder / "results.csv")

    # The same times show that nothing was computed again.
    assert [{key: row[key] for key in released[0]} for row in resume()] == released
    assert all(row["kappa"] for row in resume(metric="kappa"))


def test_a_folder_of_format_2_keeps_its_curves_metric_and_predictions(tmp_path):
    folder = shutil.copytree(FROZEN / "version-2", tmp_path / "study")
    study = load_study(folder)
    assert table_lines(str(study), "Hit (higher is better) by share")[0] == [
        "learner",
        "50%",
        "100%",
    ]
    rows, stored = everything(folder)
    assert rows == study.results
    assert [len(probabilities) for *_, probabilities in stored] == [216 * 2 * 8] * 4


def test_a_folder_of_format_3_opens_whole_and_resumes(tmp_path):
    folder = shutil.copytree(FROZEN / "version-3", tmp_path / "study")
    frozen = {name: read_csv(folder / name) for name in ("results.csv", "selected.csv")}
    assert len(load_study(folder).results) == len(frozen["results.csv"]) == 8
    learners = ["kdb:k=0|1", "sbc", "nb:select=ig,select_top=[1,2]"]
    compare("monks-3", learners, runs=1, folds=2, out=folder, save_predictions=True, report=False)
    for name, rows in frozen.items():  # the same times show that nothing was computed again
        assert [{key: row[key] for key in rows[0]} for row in read_csv(folder / name)] == rows
    assert len(read_csv(folder / "predictions/monks-3.csv")) == 4 * 432


def test_a_newer_or_foreign_store_is_refused_and_left_alone(tmp_path):
    database = shutil.copytree(FROZEN / "version-1", tmp_path / "study") / DATABASE
    for change, reason in (("user_version = 4", "upgrade"), ("application_id = 0", "no study of")):
        with closing(sqlite3.connect(database)) as connection:
            connection.execute(f"PRAGMA {change}")
        before = database.read_bytes()
        with pytest.raises(InputError, match=reason), open_store(database.parent):
            pass
        assert database.read_bytes() == before


SMALL = {"runs": 2, "folds": 5, "save_predictions": True, "report": False, "jobs": 1}


def everything(folder):
    """The figures and predictions that a folder would serve."""
    with open_store(folder) as store:
        if not (design := store.design()):
            return None, []
        stored = [fold for key in design.keys.values() for fold in store.predictions(key, 2)]
    return load_study(folder).results, [(p["run"], p["fold"], p["probabilities"]) for p in stored]


@pytest.mark.parametrize("flips", [30, pytest.param(600, marks=pytest.mark.slow)])
def test_no_flipped_bit_changes_a_figure_in_silence(tmp_path, caplog, flips):
    compare(write_arff(tmp_path / "d.arff"), ["nb", "tan"], out=tmp_path / "sound", **SMALL)
    sound, (rows, predictions) = (
        (tmp_path / "sound" / DATABASE).read_bytes(),
        everything(tmp_path / "sound"),
    )
    random, noticed = np.random.default_rng(1), 0
    # A third fall in the header and the schema, where one bit does most harm.
    places = [random.integers([100, 4096, *[len(sound)] * 4][at % 6]) for at in range(flips)]
    for at, place in enumerate(places):
        folder, damaged = tmp_path / str(at), bytearray(sound)
        damaged[place] ^= 1 << random.integers(8)
        folder.mkdir()
        (folder / DATABASE).write_bytes(damaged)
        try:
            read = load_study(folder)
            assert read.results == rows or "is damaged" in read.warnings[0]
        except InputError as error:
            assert "is damaged" in str(error)  # noqa: PT017
        caplog.clear()
        kept_rows, kept_predictions = everything(folder)
        assert all(row in rows for row in kept_rows or ())
        assert set(kept_predictions) <= set(predictions)
        assert "is damaged" in caplog.text or (kept_rows, kept_predictions) == (rows, predictions)
        noticed += "is damaged" in caplog.text
        shutil.rmtree(folder)
    assert noticed > flips / 4


def test_a_resumed_study_computes_only_the_damaged_fold_again(tmp_path, caplog):
    first = compare("monks-1", "nb", out=tmp_path, **SMALL).results
    stored = struct.pack(">d", first[3]["log_loss"])
    content = (tmp_path / DATABASE).read_bytes()
    (tmp_path / DATABASE).write_bytes(content.replace(stored, struct.pack(">d", 0.0)))

    again = compare("monks-1", "nb", out=tmp_path, **SMALL).results

    assert "study.sqlite is damaged" in caplog.text
    assert figures(again) == figures(first)
    assert [at for at, row in enumerate(again) if row != first[at]] == [3]
    assert not load_study(tmp_path).warnings


@posix
def test_a_reader_holds_its_view_of_a_running_study(tmp_path, monkeypatch):
    """While the rows are read, another process must find the database locked."""
    compare("monks-1", "nb", out=tmp_path, **SMALL)
    write = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN EXCLUSIVE')"
    )
    crc32, attempts = zlib.crc32, []

    def meanwhile(*arguments):
        if not attempts:
            command = [sys.executable, "-S", "-c", write, tmp_path / DATABASE]
            attempts.append(subprocess.run(command, capture_output=True, text=True, check=False))
        return crc32(*arguments)

    monkeypatch.setattr(zlib, "crc32", meanwhile)
    assert len(load_study(tmp_path).results) == 10
    assert "database is locked" in attempts[0].stderr


@posix
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_killed_study_resumes_where_there_is_no_flock(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, "no flock here")

    monkeypatch.setattr("fcntl.flock", flock)
    with open_store(tmp_path / "running"):  # a copy made now is what a kill would leave
        folder = shutil.copytree(tmp_path / "running", tmp_path / "killed")
    assert len(compare("monks-1", "nb", out=folder, **SMALL).results) == 10
