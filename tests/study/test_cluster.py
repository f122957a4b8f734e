"""Studies on a real Dask scheduler with two workers, all on loopback."""

import shutil
import socket
from pathlib import Path

import pytest

import weka_hnb
from tests import commands
from tests.dask_cluster import Cluster
from tests.study.studies import experiment, figures, read_csv, write_arff
from tests.study.test_store import start, stored_folds, wait_until
from weka_hnb import InputError, compare
from weka_hnb.core.cluster import connect, while_connected

pytestmark = pytest.mark.slow


def test_a_cluster_gives_the_local_figures(cluster, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.tree import DecisionTreeClassifier\nclass Tree(DecisionTreeClassifier): pass"
    )
    study = [write_arff(tmp_path / "plants.arff"), "monks-1", "--runs", 2, "--no-report"]
    for learner in ("hnb", "sbc", "weka-aode", "nb:select=ig", "mine.Tree"):
        study += ["-l", learner]
    experiment(*study, "--out", "far", "--scheduler", cluster.address, cwd=tmp_path)
    experiment(*study, "--out", "near", cwd=tmp_path)
    far, near = (figures(read_csv(tmp_path / name / "results.csv")) for name in ("far", "near"))
    assert len(far) == 200
    assert far == near


def test_a_killed_worker_changes_no_figure(cluster, tmp_path):
    learner = "weka.classifiers.functions.MultilayerPerceptron -N 200"
    options = ["--runs", 4, "--no-report", "--out", tmp_path, "--scheduler", cluster.address]
    study = start("monks-2", "-l", learner, *options)
    wait_until(lambda: stored_folds(tmp_path) > 3)
    assert stored_folds(tmp_path) < 40
    cluster.kill_worker()
    _, said = study.communicate(timeout=300)
    cluster.add_workers()
    assert study.returncode == 0, said
    assert stored_folds(tmp_path) == 40
    stored = compare("monks-2", learner, runs=4, out=tmp_path, report=False)
    assert figures(stored.results) == figures(compare("monks-2", learner, runs=4).results)


def test_a_worker_of_another_version_is_named_and_the_study_resumes(cluster, tmp_path):
    other = shutil.copytree(Path(weka_hnb.__file__).parent, tmp_path / "other" / "weka_hnb")
    (other / "_version.py").write_text('__version__ = "0.0.1"')
    options = {"out": tmp_path / "study", "report": False, "scheduler": cluster.address}
    before = compare("monks-1", "nb", runs=1, **options).results
    cluster.add_workers(PYTHONPATH=other.parent)
    try:
        with pytest.raises(InputError, match=r"worker tcp://.* is 0\.0\.1"):
            compare("monks-1", "nb", runs=2, **options)
    finally:
        cluster.kill_worker()
    after = compare("monks-1", "nb", runs=2, **options).results
    assert (len(after), after[:10]) == (20, before)


def test_a_worker_without_java_is_named(cluster, tmp_path):
    cluster.add_workers(JAVA_HOME=tmp_path)
    try:
        with pytest.raises(InputError, match=r"worker tcp://.*JAVA_HOME names"):
            compare("monks-1", "weka-nb", scheduler=cluster.address)
    finally:
        cluster.kill_worker()


def test_an_unreachable_scheduler_gives_one_line(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        line = commands.refusal(
            "experiment", "monks-1", "-l", "nb", "--scheduler", address, cwd=tmp_path
        )
    assert f"no Dask scheduler answers at {address}" in line


def test_a_scheduler_lost_in_the_middle_of_a_call_gives_one_line(tmp_path):
    def die():
        import os

        os._exit(1)

    with Cluster(tmp_path) as cluster:
        cluster.add_workers()
        lost = pytest.raises(InputError, match="the scheduler was lost")
        with connect(cluster.address) as client, lost, while_connected(client):
            client.run_on_scheduler(die)
