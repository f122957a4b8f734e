"""HNB's time at ten times the rows, and at ten times the attribute pairs."""

import numpy as np

from benchmarks.coded_rows import coded_rows
from benchmarks.measure import best_of, peak_mib
from weka_hnb.learners.registry import parse_learner
from weka_hnb.learners.rows import Rows

SHAPES = ((1_000_000, 50), (10_000_000, 50), (1_000_000, 157))
TURNS = 3


def main() -> None:
    tables = [coded_rows(count, attributes) for count, attributes in SHAPES]
    # Taking turns spreads any other load on the machine over all the shapes.
    seconds = np.min([[_seconds(rows) for rows in tables] for _ in range(TURNS)], axis=0)
    print(f"{'rows':>11}{'pairs':>8}{'fit s':>8}{'times':>7}{'predict s':>11}{'times':>7}")
    for (count, attributes), taken in zip(SHAPES, seconds, strict=True):
        times = taken / seconds[0]
        print(f"{count:11,}{attributes * (attributes - 1) // 2:8,}", end="")
        print(f"{taken[0]:8.2f}{times[0]:7.1f}{taken[1]:11.2f}{times[1]:7.1f}")
    print(f"peak MiB, with the generated rows: {peak_mib():.0f}")


def _seconds(rows: Rows) -> tuple[float, float]:
    learner = parse_learner("hnb")
    fitted = learner.fit(rows)
    return best_of(1, lambda: learner.fit(rows)), best_of(1, lambda: fitted.log_scores(rows.codes))


if __name__ == "__main__":
    main()
