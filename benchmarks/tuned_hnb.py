"""tuned-hnb on the 36 benchmark sets: beside its rivals, and without each of its ingredients."""

import argparse
import math
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers import Boosting, peers
from weka_hnb import compare
from weka_hnb.learners.registry import LEARNERS
from weka_hnb.learners.tuned.objective import Penalty
from weka_hnb.learners.tuned.tuned_hnb import Recipe, TunedHNB
from weka_hnb.report.study.comparison import Comparison

TUNED = "tuned-hnb"
RIVALS = ("hnb", "weka-hnb", "weka-aode")
WITHOUT = {
    "leaving rows out": Recipe(leaves_out=False),
    # At this strength every P(a_i | a_j, c) is P(a_i | c).
    "hidden parents": Recipe(sharp_strength=1e12, smooth_strength=1e12),
    "neighbouring values": Recipe(count_width=0, correction_width=0),
    "an exponent for each attribute": Recipe(penalty=Penalty(attribute=0, by_class=0)),
    "exponents by class, biases and corrections": Recipe(
        penalty=Penalty(by_class=0, bias=0, correction=0)
    ),
}
_LARGEST_GAPS = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="run again to resume")
    args = parser.parse_args()
    # One job, so that the times are those of one core.
    study = partial(
        compare, paper="ranking", data_dir=args.data_dir, metric="auc", report=False, jobs=1
    )
    run_1 = partial(study, runs=1, out=args.out / "binned")

    named = {name: name for name in (TUNED, "nb", *RIVALS, "kdb")}
    binned = run_1(learners=named | peers())
    _show_means("Run 1", binned)
    _show_gaps("boosting on the same bins", binned, binned)

    _show_significance(study(learners=[TUNED, *RIVALS], runs=10, out=args.out / "binned"))
    _show_means("Without each ingredient", run_1(learners={TUNED: TUNED} | _variants()))

    raw = partial(study, runs=1, filters="none", out=args.out / "unbinned")
    unbinned = raw(learners={"boosting": Boosting()})
    _show_means("On unbinned data", unbinned)
    _show_gaps("boosting on unbinned data", binned, unbinned)


def _variants() -> dict[str, str]:
    """Register each recipe as a learner, in this process only."""
    names = {}
    for ingredient, recipe in WITHOUT.items():
        name = "-".join(["without", *ingredient.replace(",", "").split()])
        LEARNERS[name] = type(name, (TunedHNB,), {"name": name, "recipe": recipe})
        names[f"without {ingredient}"] = name
    return names


def _means(study: Comparison, metric: str) -> dict[str, Any]:
    if study.failures:
        raise SystemExit(f"some learners failed: {study.failures}")
    return study.using(metric=metric).means


def _show_means(title: str, study: Comparison) -> None:
    seconds: dict[str, float] = defaultdict(float)
    for row in study.results:
        seconds[row["learner"]] += row["fit_seconds"] + row["predict_seconds"]
    columns = [_means(study, metric) for metric in ("auc", "log_loss", "accuracy")]
    _heading(title, "learner", "auc", "log loss", "accuracy", "seconds")
    for learner in columns[0]:
        auc, loss, accuracy = (np.mean([*column[learner].values()]) for column in columns)
        figures = f"{100 * auc:.2f}", f"{loss:.3f}", f"{100 * accuracy:.2f}"
        _row(learner, *figures, math.ceil(seconds[learner]))


def _show_gaps(rival: str, ours: Comparison, theirs: Comparison) -> None:
    losses = _means(ours, "log_loss")[TUNED], _means(theirs, "log_loss")["boosting"]
    aucs = _means(ours, "auc")[TUNED], _means(theirs, "auc")["boosting"]
    lead = {name: losses[1][name] - loss for name, loss in losses[0].items()}
    behind = sorted((name for name in lead if lead[name] < 0), key=lead.__getitem__)
    title = f"Behind {rival} in log loss on {len(behind)} of {len(lead)} sets"
    _heading(title, "data set", "log loss", "boosting's", "auc", "boosting's")
    for name in behind[:_LARGEST_GAPS]:
        _row(name, *(f"{by[name]:.3f}" for by in losses), *(f"{100 * by[name]:.2f}" for by in aucs))


def _show_significance(study: Comparison) -> None:
    _show_means("10 x 10", study)
    tallies = [study.using(metric=metric).win_tie_loss[TUNED] for metric in ("auc", "log_loss")]
    _heading("Wins/ties/losses at 10 x 10", "against", "auc", "log loss")
    for rival in RIVALS:
        _row(rival, *("/".join(map(str, tally[rival])) for tally in tallies))


def _heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    _row(*columns)
    _row(*["---"] * len(columns))


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
