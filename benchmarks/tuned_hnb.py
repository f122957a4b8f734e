"""tuned-hnb on the 36 benchmark sets: beside its rivals, and without each of its ingredients."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.peers import peers
from benchmarks.quality import show_gaps, show_heading, show_means, show_row
from weka_hnb import compare
from weka_hnb.learners.tuned_hnb import Penalty, Recipe, TunedHNBLearner
from weka_hnb.registry import LEARNERS
from weka_hnb.study.report.comparison import Comparison

TUNED = "tuned-hnb"
RIVALS = ("hnb", "weka-hnb", "weka-aode")
LEARNED = "hnb:weights=learned"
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True, help="run again to resume")
    args = parser.parse_args()
    study = partial(compare, paper="ranking", data_dir=args.data_dir, metric="auc", report=False)
    run_1 = partial(study, runs=1, out=args.out / "binned")

    named = {name: name for name in (TUNED, "nb", *RIVALS, LEARNED, "kdb")}
    binned = run_1(learners=named | peers())
    show_means("Run 1", binned)
    show_gaps(binned, TUNED)

    learners = {name: name for name in (TUNED, LEARNED, *RIVALS)}
    ten_runs = study(learners=learners, runs=10, out=args.out / "binned")
    show_means("10 x 10", ten_runs)
    _show_significance(ten_runs, TUNED)
    _show_significance(ten_runs, LEARNED)
    show_means("Without each ingredient", run_1(learners={TUNED: TUNED} | _variants()))


def _variants() -> dict[str, str]:
    """Register each recipe as a learner, in this process only."""
    names = {}
    for ingredient, recipe in WITHOUT.items():
        name = "-".join(["without", *ingredient.replace(",", "").split()])
        LEARNERS[name] = type(name, (TunedHNBLearner,), {"name": name, "recipe": recipe})
        names[f"without {ingredient}"] = name
    return names


def _show_significance(study: Comparison, learner: str) -> None:
    tallies = [study.using(metric=metric).win_tie_loss[learner] for metric in ("auc", "log_loss")]
    show_heading(f"Wins/ties/losses of {learner}", "against", "auc", "log loss")
    for rival in RIVALS:
        show_row(rival, *("/".join(map(str, tally[rival])) for tally in tallies))


if __name__ == "__main__":
    main()
