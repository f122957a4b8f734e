"""HNB's time at ten times the rows, and at ten times the attribute pairs."""

from benchmarks.coded_rows import coded_rows
from benchmarks.measure import best_of, peak_mib
from weka_hnb.learners.registry import parse_learner

SHAPES = ((1_000_000, 50), (10_000_000, 50), (1_000_000, 157))


def main() -> None:
    print(f"{'rows':>11}{'pairs':>8}{'fit s':>8}{'times':>7}{'predict s':>11}{'times':>7}")
    usual = None
    for count, attributes in SHAPES:
        fit, predict = _seconds(count, attributes)
        usual = usual or (fit, predict)
        print(f"{count:11,}{attributes * (attributes - 1) // 2:8,}", end="")
        print(
            f"{fit:8.2f}{fit / usual[0]:7.1f}{predict:11.2f}{predict / usual[1]:7.1f}", flush=True
        )
    print(f"peak MiB, with the generated rows: {peak_mib():.0f}")


def _seconds(count: int, attributes: int) -> tuple[float, float]:
    rows, learner = coded_rows(count, attributes), parse_learner("hnb")
    fitted = learner.fit(rows)
    return best_of(3, lambda: learner.fit(rows)), best_of(2, lambda: fitted.log_scores(rows.codes))


if __name__ == "__main__":
    main()
