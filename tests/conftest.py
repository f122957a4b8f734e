"""Fixtures for every test folder."""

from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def uci():
    """The folder of the 36 benchmark sets, which are not part of the repository."""
    if not (SHARED / "uci").is_dir():
        pytest.skip("needs the benchmark sets in ../shared/uci")
    return SHARED / "uci"
