"""The tutorial's invented loans, and commands run on them in this process."""

import runpy
from datetime import date
from pathlib import Path

from click.testing import CliRunner

from weka_hnb.cli import main

SCRIPT = Path(__file__).parents[1] / "docs/examples/loans.py"
_example = runpy.run_path(str(SCRIPT))
write_loans = _example["write"]


def loans(count, seed=1, without=("issued", "reminders_sent")):
    """Rows as dicts. The columns left out are those that `train` would warn of."""
    rows = _example["loans"](count, date(2022, 1, 1), 730, seed)
    return [{name: cell for name, cell in row.items() if name not in without} for row in rows]


def invoke(*args, status=0):
    done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def warnings_of(done):
    return [line for line in done.stderr.splitlines() if line.startswith("warning:")]
