"""The scorecard on raw data: beside LightGBM on the 14 tables, and boosting on the 36 sets."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.measure import best_calls
from benchmarks.peers import Boosting, fit_lightgbm, raw_table
from benchmarks.quality import show_gaps, show_heading, show_means, show_row
from weka_hnb import Entrant, Scorecard, compare
from weka_hnb.core import threads

RECORDED = {"catboost": "CatBoost", "ebm": "EBM"}  # too slow to run each time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="the folder of the 14 tables and peers.csv")
    parser.add_argument("--data-dir", type=Path, help="the folder of the 36 sets")
    args = parser.parse_args()
    if args.tables:
        _show_tables(args.tables)
    if args.data_dir:
        learners = ["scorecard", "tuned-hnb", Entrant(Boosting(), name="boosting", input="frame")]
        study = compare(
            None, learners, paper="ranking", data_dir=args.data_dir, filters="none", runs=1
        )
        show_means("The 36 sets, raw", study)
        show_gaps(study, "scorecard")


def _show_tables(folder: Path) -> None:
    measured = pd.DataFrame([row for path in folder.glob("*.parquet") for row in _measure(path)])
    recorded = pd.read_csv(folder / "peers.csv").query("learner in @RECORDED")
    every = pd.concat([measured, recorded.replace({"learner": RECORDED})])
    learners = every.learner.unique().tolist()
    show_heading("AUC and log loss", "table", *learners)
    for name, rows in [*every.groupby("table"), ("mean", every)]:
        means = rows.groupby("learner")[["auc", "log_loss"]].mean().loc[learners]
        show_row(name, *(f"{auc:.2f}, {loss:.3f}" for auc, loss in means.to_numpy()))
    show_heading("Mean seconds a fit", "learner", "one thread", "two threads")
    for learner, rows in measured.groupby("learner", sort=False):
        show_row(learner, f"{rows.one_thread.mean():.2f}", f"{rows.two_threads.mean():.2f}")


def _measure(path: Path) -> list[dict[str, Any]]:
    table, y, test = raw_table(path)
    rows = []
    for learner, fit in (("scorecard", _fit_scorecard), ("LightGBM", fit_lightgbm)):
        fits = [partial(fit, table[~test], y[~test], count) for count in (1, 2)]
        chances = fits[0]().predict_proba(table[test])
        ranked = chances[:, 1] if y.nunique() == 2 else chances
        one_thread, two_threads = best_calls(2, *fits)
        rows.append(
            {
                "learner": learner,
                "table": path.stem,
                "auc": 100 * roc_auc_score(y[test], ranked, multi_class="ovo"),
                "log_loss": log_loss(y[test], chances),
                "one_thread": one_thread,
                "two_threads": two_threads,
            }
        )
    return rows


def _fit_scorecard(rows: pd.DataFrame, classes: pd.Series, most_threads: int) -> Scorecard:
    with threads.at_most(most_threads):
        return Scorecard().fit(rows, classes)


if __name__ == "__main__":
    main()
