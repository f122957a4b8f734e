"""Other programs that open what we write. A test is skipped where its program is absent."""

import os
import shutil
import subprocess

import pytest

_QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking "
_QUIET += "disable-component-update disable-sync"


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"needs {names[0]}")


def chromium(page, action):
    """What it prints."""
    command = [
        program("chromium", "chromium-browser"),
        *(f"--{flag}" for flag in (*_QUIET.split(), action)),
        *(["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []),
        f"--user-data-dir={page.parent / 'profile'}",
        page.as_uri(),
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
    return done.stdout
