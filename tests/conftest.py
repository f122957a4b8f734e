"""Fixtures for every test folder."""

from pathlib import Path

import pytest
from hypothesis import settings

from tests.dask_cluster import Cluster

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def terminal_width():
    """Tables split to fit the terminal, so no test may see the one that it was started in."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLUMNS", "160")
        yield


@pytest.fixture(scope="session")
def uci():
    """The folder of the 36 benchmark sets, which are not part of the repository."""
    if not (SHARED / "uci").is_dir():
        pytest.skip("needs the benchmark sets in ../shared/uci")
    return SHARED / "uci"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler with two workers."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        started.add_workers(2)
        yield started
