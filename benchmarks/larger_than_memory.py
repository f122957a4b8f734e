"""Training on and ranking ten million rows, in a process that is killed if it passes 1 GiB.

Needs about 10 GB free in the temporary folder.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.invented_table import write_table
from benchmarks.measure import measure, python

ROWS = 10_000_000
CAP_MIB = 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table, model, ranking = (Path(scratch, name) for name in ("a.csv", "model", "out.csv"))
        write_table(table, ROWS)
        print(f"{ROWS:,} rows x 30 columns, {table.stat().st_size / 2**20:,.0f} MiB of CSV")
        print(f"{'':14}{'seconds':>8}{'rows/s':>10}{'peak MiB':>10}{'of the cap':>12}")
        for work, arguments in (
            ("train -l hnb", ("train", table, "-l", "hnb", "-o", model)),
            ("rank", ("rank", model, table, "-o", ranking)),
            ("train", ("train", table, "-o", model)),
            ("rank", ("rank", model, table, "-o", ranking)),
        ):
            run = measure(python("-m", "weka_hnb", *arguments), cap_mib=CAP_MIB)
            print(
                f"{work:14}{run.seconds:8.1f}{ROWS / run.seconds:10,.0f}"
                f"{run.peak_mib:10.0f}{run.peak_mib / CAP_MIB:12.2f}",
                flush=True,
            )
        _check(ranking)


def _check(ranking: Path) -> None:
    rows, scores = pl.scan_csv(ranking).select("row", "score").collect(engine="streaming")
    if not (
        np.array_equal(rows.sort(), np.arange(1, ROWS + 1)) and scores.is_sorted(descending=True)
    ):
        raise SystemExit("the ranking does not hold every row once, best first")
    print("The ranking holds every row once, best first.")


if __name__ == "__main__":
    main()
