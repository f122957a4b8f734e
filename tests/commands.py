"""Running our commands as users do."""

import os
import subprocess
import sys


def command_line(*args, module="weka_hnb"):
    return [sys.executable, "-m", module, *map(str, args)]


def run(*args, module="weka_hnb", cwd=None, env=None, status=0):
    done = subprocess.run(
        command_line(*args, module=module),
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def refusal(*args, **options):
    """The one line with which a command turns down bad input."""
    lines = run(*args, status=2, **options).stderr.splitlines()
    errors = [line for line in lines if not line.startswith(("note:", "warning:"))]
    assert len(errors) == 1, lines
    return errors[0]
