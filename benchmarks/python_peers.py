"""The AODE and TAN estimators beside scikit-bayes and pgmpy, on 100,000 rows x 50 attributes.

Needs the extra ``benchmark``. pgmpy predicts only the first rows, since all would take hours, and
its time is scaled up.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from pgmpy.estimators import TreeSearch
from pgmpy.models import DiscreteBayesianNetwork
from skbn import AnDE

from benchmarks.coded_rows import coded_rows
from benchmarks.measure import best_of, peak_mib
from weka_hnb import AODE, TAN

ROWS, PGMPY_ROWS = 100_000, 200


class PgmpyTAN:
    def fit(self, codes: Any, classes: Any) -> None:
        frame = self._frame(codes).assign(kind=classes)
        tree = TreeSearch(frame, root_node="a0").estimate("tan", "kind", show_progress=False)
        self._network = DiscreteBayesianNetwork(tree.edges()).fit(frame)

    def predict_proba(self, codes: Any) -> Any:
        return self._network.predict_probability(self._frame(codes)).to_numpy()

    def _frame(self, codes: Any) -> pd.DataFrame:
        return pd.DataFrame(codes).add_prefix("a")


def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)
    rows = coded_rows(ROWS)
    codes, columns = np.ascontiguousarray(rows.codes, np.int64), list(range(50))

    def seconds(estimator: Any, repeats: int, predicted: int = ROWS) -> dict[str, float]:
        return {
            "fit": best_of(repeats, lambda: estimator.fit(codes, rows.classes)),
            "predict": best_of(repeats, lambda: estimator.predict_proba(codes[:predicted]))
            * (ROWS / predicted),
        }

    ours = [seconds(kind(categorical_features=columns), repeats=5) for kind in (AODE, TAN)]
    our_peak = peak_mib()
    peers = {
        "AODE, scikit-bayes": seconds(AnDE(categorical_features=columns, n_jobs=-1), repeats=1),
        "TAN, pgmpy": seconds(PgmpyTAN(), repeats=1, predicted=PGMPY_ROWS),
    }
    print(f"{'':28}{'peer s':>9}{'ours s':>8}{'ratio':>8}")
    for mine, (name, peer) in zip(ours, peers.items(), strict=True):
        for work, taken in mine.items():
            print(f"{name:20}{work:8}{peer[work]:9.2f}{taken:8.3f}{peer[work] / taken:8.0f}")
    print(f"peak MiB: {our_peak:.0f} for ours, {peak_mib():.0f} once the peers have run")


if __name__ == "__main__":
    main()
