"""A learner's own processes end with it."""

import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.commands import command_line

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="forks, and leaves its session"),
]

LEARNER = """
import os, subprocess, sys, time
from sklearn.dummy import DummyClassifier

def note(pid):
    with open("pids", "a") as pids:
        print(pid, file=pids)

class Spawning(DummyClassifier):
    def fit(self, X, y):
        note(os.getpid())
        note(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
        if not os.fork():
            if not os.path.exists("crash"):  # a daemon: its own session, and its parent gone
                os.setsid()
                if os.fork():
                    os._exit(0)
            note(os.getpid())
            time.sleep(600)
        while len(open("pids").readlines()) < 3:
            time.sleep(0.01)
        if os.path.exists("crash"):
            os._exit(3)
        time.sleep(600)
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("end", ["limit", "crash", "SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_the_study(tmp_path, end):
    (tmp_path / "mine.py").write_text(LEARNER)
    (tmp_path / end).touch()
    noted = tmp_path / "pids"
    noted.touch()
    options = ["--runs", 1, "--folds", 2, "--jobs", 1, "--no-report"]
    options += ["--time-limit", 3] if end == "limit" else []
    study = subprocess.Popen(
        command_line("experiment", "monks-1", "-l", "mine.Spawning", *options),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while len(noted.read_text().split()) < 3 and study.poll() is None:
            time.sleep(0.05)
        if end.startswith("SIG"):
            study.send_signal(getattr(signal, end))
        # The output ends only when every process that shares it has.
        said, _ = study.communicate(timeout=120)
        pids = list(map(int, noted.read_text().split()))
        assert len(pids) >= 3, said
        psutil.wait_procs([psutil.Process(pid) for pid in pids if is_running(pid)], timeout=5)
        assert not any(map(is_running, pids))
        status = {"SIGINT": 130, "SIGTERM": -signal.SIGTERM, "SIGKILL": -signal.SIGKILL}
        assert study.returncode == status.get(end, 1), said
        assert {"limit": "time limit", "crash": "status 3"}.get(end, "") in " ".join(said.split())
    finally:
        study.kill()
        for pid in filter(is_running, map(int, noted.read_text().split())):
            psutil.Process(pid).kill()
