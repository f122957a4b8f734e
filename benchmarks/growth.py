"""Time and memory at ten times the rows and ten times the columns: of the commands, and of HNB."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.coded_rows import coded_rows
from benchmarks.invented_table import write_table
from benchmarks.measure import best_calls, best_runs, peak_mib, python
from weka_hnb.registry import parse_learner

FILE_SHAPES = ((100_000, 30), (1_000_000, 30), (100_000, 300))
# HNB counts pairs of attributes, and 157 of them have ten times the pairs of 50.
SHAPES = ((1_000_000, 50), (10_000_000, 50), (1_000_000, 157))
TURNS = 3


def main() -> None:
    _commands()
    print()
    _hnb()


def _commands() -> None:
    """Whole processes, with the default learner."""
    print(f"{'':6}{'rows':>11}{'columns':>9}{'seconds':>9}{'times':>7}{'peak MiB':>10}{'times':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        commands: dict[str, list[list[str]]] = {"train": [], "rank": []}
        for rows, columns in FILE_SHAPES:
            table, model = (Path(scratch, f"{rows}x{columns}.{end}") for end in ("csv", "model"))
            write_table(table, rows, columns)
            ranking = Path(scratch, "out.csv")
            commands["train"].append(python("-m", "weka_hnb", "train", table, "-o", model))
            commands["rank"].append(python("-m", "weka_hnb", "rank", model, table, "-o", ranking))
        for work, each in commands.items():
            runs = best_runs(TURNS, *each)
            for (rows, columns), run in zip(FILE_SHAPES, runs, strict=True):
                print(
                    f"{work:6}{rows:11,}{columns:9}{run.seconds:9.2f}"
                    f"{run.seconds / runs[0].seconds:7.1f}{run.peak_mib:10.0f}"
                    f"{run.peak_mib / runs[0].peak_mib:7.1f}",
                    flush=True,
                )


def _hnb() -> None:
    """The learner alone, on codes in memory."""
    learner = parse_learner("hnb")
    tables = [coded_rows(count, attributes) for count, attributes in SHAPES]
    fits = best_calls(TURNS, *(partial(learner.fit, rows) for rows in tables))
    predicts = best_calls(
        TURNS, *(partial(learner.fit(rows).log_scores, rows.codes) for rows in tables)
    )
    print(f"{'rows':>11}{'pairs':>8}{'fit s':>8}{'times':>7}{'predict s':>11}{'times':>7}")
    for (count, attributes), fit, predict in zip(SHAPES, fits, predicts, strict=True):
        print(f"{count:11,}{attributes * (attributes - 1) // 2:8,}", end="")
        print(f"{fit:8.2f}{fit / fits[0]:7.1f}{predict:11.2f}{predict / predicts[0]:7.1f}")
    print(f"peak MiB, with the generated rows: {peak_mib():.0f}")


if __name__ == "__main__":
    main()
