"""HNB on 1,000,000 encoded rows x 50 attributes x 10 values, 4 classes, beside Weka's HNB."""

import numpy as np

from benchmarks.coded_rows import coded_rows
from benchmarks.measure import best_calls, best_of, peak_mib
from weka_hnb.core import threads
from weka_hnb.core.arrays import Floats, probabilities
from weka_hnb.core.compiled import Kernel
from weka_hnb.registry import parse_learner
from weka_hnb.study.adapters.stock import Stock
from weka_hnb.table.codes import Rows
from weka_hnb.table.table import Column, Table
from weka_hnb.weka.schemes import StockTrial

ROWS = 1_000_000


def main() -> None:
    rows, learner = coded_rows(ROWS), parse_learner("hnb")
    fitted = learner.fit(rows)
    fitted.log_scores(rows.codes)
    our_peak, limit = peak_mib(), _increments_a_second()

    table = _as_table(rows)
    trial = StockTrial(Stock.of("weka-hnb").code, table, table)
    weka_fit, our_fit = best_calls(5, trial.fit, lambda: learner.fit(rows))
    wekas = {"fit": weka_fit, "predict": best_of(1, trial.predict)}
    ours = {
        "fit": our_fit,
        "predict": best_of(1, lambda: probabilities(fitted.log_scores(rows.codes))),
    }
    print(f"{'':10}{'Weka s':>8}{'ours s':>8}{'ratio':>7}")
    for work in ours:
        print(f"{work:10}{wekas[work]:8.2f}{ours[work]:8.2f}{wekas[work] / ours[work]:7.1f}")
    print(f"peak MiB: {our_peak:.0f} for ours, {peak_mib():.0f} once Weka has run")
    pairs = ROWS * 50 * 49 / 2 / ours["fit"]
    print(f"the fit counts {pairs / 1e9:.1f} billion pairs a second;", end=" ")
    print(f"a bare loop on all cores makes {limit / 1e9:.1f} billion increments a second")


def _as_table(rows: Rows) -> Table:
    sized = zip([*rows.codes.T, rows.classes], [*rows.sizes, rows.n_classes], strict=True)
    columns = (
        Column(f"a{i}", "nominal", values, tuple(map(str, range(size))))
        for i, (values, size) in enumerate(sized)
    )
    return Table("rows", tuple(columns))


def _increments_a_second() -> float:
    """On counters that fit the first-level cache, with the places worked out beforehand."""
    places, rounds = np.random.default_rng(0).integers(400, size=4096, dtype=np.uint16), 100_000
    steps = len(places) * rounds * threads.cores()

    def on_all_cores() -> None:
        threads.spread(
            lambda _: _increment(np.zeros(400), places, rounds), range(threads.cores()), steps
        )

    return steps / best_of(3, on_all_cores)


@Kernel
def _increment(counters: Floats, places: np.ndarray, rounds: int) -> None:
    for _ in range(rounds):
        for place in places:
            counters[place] += 1


if __name__ == "__main__":
    main()
