"""Nothing is lost, and nothing stale is served."""

import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from tests import commands
from tests.study.studies import experiment, figures, read_csv, write_arff
from weka_hnb import InputError, compare
from weka_hnb.study.store import DATABASE, open_store, read_result

FROZEN = Path(__file__).with_name("frozen")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def start(*args, **options):
    command = commands.command_line(*args, module="weka_hnb.experiment")
    return psutil.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def stored_folds(folder):
    with suppress(InputError):
        return sum(map(len, read_result(folder).cells.values()))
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
    victim = start("monks-2", "-l", "nb", "-l", endless, "--out", tmp_path)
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


def test_somebody_elses_results_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="another folder"):
        compare("monks-1", "nb", out=tmp_path)
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_a_folder_of_format_1_opens_whole(tmp_path):
    folder = shutil.copytree(FROZEN / "version-1", tmp_path / "study")
    (folder / "results.csv").unlink()
    commands.run("report", folder)
    lacking = dict.fromkeys(["rmse", "kappa", "mcc", "f1", "pr_auc"], "")
    released = read_csv(FROZEN / "version-1" / "results.csv")
    assert read_csv(folder / "results.csv") == [row | lacking for row in released]
    result = read_result(folder)
    assert result.folds("monks-3", "nb")[0].calibration[0].sum() == 216
    assert list(result.failures) == [("monks-3", "hnb:max_table_mb=0")]


def test_a_newer_or_damaged_store_is_refused(tmp_path):
    folder = shutil.copytree(FROZEN / "version-1", tmp_path / "study")
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="upgrade weka_hnb"):
        read_result(folder)
    (folder / DATABASE).write_bytes(b"not a database" * 99)
    with pytest.raises(InputError, match="restore it"):
        read_result(folder)
