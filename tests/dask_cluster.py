"""A real Dask scheduler and workers, as separate processes on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """Workers start in an empty folder, so they see none of a test's files by a relative path."""

    def __init__(self, folder):
        self._folder, self.workers = folder, []
        address_file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", address_file)
        deadline = time.monotonic() + 120
        while not (address_file.exists() and address_file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        self.address = json.loads(address_file.read_text())["address"]

    def add_workers(self, count=1, **env):
        options = [self.address, "--nthreads", "1", "--no-nanny"]
        self.workers += [self._start("worker", *options, **env) for _ in range(count)]
        self._wait_for_workers()

    def kill_worker(self):
        """The newest worker alone; its own children are left to notice."""
        worker = self.workers.pop()
        worker.kill()
        worker.wait()
        self._wait_for_workers()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in (*self.workers, self.scheduler):
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()

    def _wait_for_workers(self):
        from distributed import Client

        deadline = time.monotonic() + 120
        with Client(self.address, set_as_default=False) as client:
            while len(client.nthreads()) != len(self.workers):
                assert time.monotonic() < deadline, "the workers did not come or go"
                time.sleep(0.1)

    def _start(self, *args, **env):
        return psutil.Popen(
            [sys.executable, "-m", "dask", *map(str, args), *_LOOPBACK],
            cwd=self._folder,
            env={**os.environ, **{key: str(value) for key, value in env.items()}},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
