import subprocess
import sys

import numpy as np
import pytest

from weka_hnb.plugin import wire


def request(size=2):
    labels = [f"v{each}" for each in range(size)]
    columns = [
        {"name": "größe", "labels": labels, "values": np.array([0, 1, 1])},
        {"name": "c", "labels": ["x", "y"], "values": np.array([0, 1, 1])},
    ]
    return {
        "learner": "nb",
        "options": {"decimals": np.array([2])},
        "columns": [each | {"kind": "nominal", "index": np.array([0])} for each in columns],
        "weights": np.array([1, 1, 2.0]),
    }


@pytest.fixture
def start():
    started = []

    def start_worker(*arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(worker := subprocess.Popen([sys.executable, *arguments], **pipes))
        assert worker.stdout.read(22) == b"weka_hnb protocol\0\0\0\0\4"
        return worker

    yield start_worker
    for worker in started:
        with worker:
            worker.kill()


def send(worker, message):
    wire.write(worker.stdin, message)
    worker.stdin.flush()


def test_a_refusal_names_the_column_and_the_worker_goes_on(start):
    worker = start("-m", "weka_hnb.plugin.worker")
    send(worker, request(40_000))
    assert "drop 'größe' (40,000 values)" in wire.read(worker.stdout)["error"]
    send(worker, request())
    form = wire.read(worker.stdout)["model"]["fitted"]["form"]
    assert np.exp(form["log_prior"]) == pytest.approx([2 / 6, 4 / 6])
    table = np.exp(form["parts"][0]["log_values"])
    assert table == pytest.approx([2 / 3, 1 / 5, 1 / 3, 4 / 5, 1, 1])


def test_the_worker_ends_with_weka_even_during_a_fit(start):
    script = "from weka_hnb.plugin import worker; import time\n"
    worker = start("-c", script + "worker.answer = lambda _: time.sleep(600); worker.main()")
    send(worker, request())
    worker.stdin.close()
    assert worker.wait(timeout=60) == 0
