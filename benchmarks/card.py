"""Cards of few lines on the tables of two classes, beside optbinning, FasterRisk and LightGBM."""

import argparse
import json
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.measure import best_of
from benchmarks.peers import fit_lightgbm, raw_table
from benchmarks.quality import show_heading, show_row
from weka_hnb import Scorecard

OURS = {
    "full scorecard": Scorecard(),
    "lines=20": Scorecard(lines=20),
    "lines=45, pairs=0": Scorecard(lines=45, pairs=0),
    "lines=45": Scorecard(lines=45),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, required=True, help="the folder of the 14 tables")
    parser.add_argument("--peers-python", help="a Python that can run benchmarks/card_peers.py")
    args = parser.parse_args()
    paths = sorted(args.tables.glob("*.parquet"))
    every = pd.DataFrame([row for path in paths for row in _measure(path, args.peers_python)])
    show_heading("Means", "model", "lines", "AUC", "log loss", "seconds a fit")
    for learner, (lines, auc, loss, seconds) in every.groupby("learner").mean().iterrows():
        show_row(learner, f"{lines:.0f}", f"{auc:.2f}", f"{loss:.3f}", f"{seconds:.2f}")


def _measure(path: Path, peers_python: str | None) -> list[dict[str, Any]]:
    table, y, test = raw_table(path)
    if y.nunique() > 2:
        return []
    fits = {name: model.fit for name, model in OURS.items()}
    rows = []
    for learner, fit in (fits | {"LightGBM": partial(fit_lightgbm, threads=2)}).items():
        model = fit(table[~test], y[~test])
        chances = model.predict_proba(table[test])[:, 1]
        rows.append(
            {
                "learner": learner,
                "lines": len(model.tables()) if learner in OURS else float("nan"),
                "auc": 100 * roc_auc_score(y[test], chances),
                "log_loss": log_loss(y[test], chances),
                "seconds": best_of(3, partial(fit, table[~test], y[~test])),
            }
        )
    if peers_python:
        command = [peers_python, Path(__file__).with_name("card_peers.py"), path]
        rows += json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return rows


if __name__ == "__main__":
    main()
