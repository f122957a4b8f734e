"""HNB's time at ten times the rows, and at ten times the attribute pairs."""

from functools import partial

from benchmarks.coded_rows import coded_rows
from benchmarks.measure import best_calls, peak_mib
from weka_hnb.learners.registry import parse_learner

SHAPES = ((1_000_000, 50), (10_000_000, 50), (1_000_000, 157))
TURNS = 3


def main() -> None:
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
