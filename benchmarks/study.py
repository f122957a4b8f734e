"""Our learners beside Weka's on the 36 sets, each in a real study that starts with no folds.

A learner's time is the sum of the times in results.csv, with --jobs 1. Weka's HNB and AODE are
timed in a plain Java loop instead. The whole process of hnb runs on all cores.
Then hnb runs behind each of the filters, for the processor time of the whole process.
"""

import csv
import os
import tempfile
from pathlib import Path

import click

from benchmarks.measure import Measured, measure, python
from weka_hnb.papers.catalogue import sources
from weka_hnb.weka.jars import CLASSIC
from weka_hnb.weka.jvm import java_command

BAYES = "weka.classifiers.bayes"
IN_A_PLAIN_LOOP = (f"{BAYES}.HNB", f"{BAYES}.AODE")
# Ours, then Weka's, and the runs of 10 folds. The last three peers take minutes a run.
PAIRS = {
    "hnb": (f"{BAYES}.HNB", 10),
    "aode": (f"{BAYES}.AODE", 10),
    "nbtree": ("weka-nbtree", 1),
    "boosted-nb": (f"weka.classifiers.meta.AdaBoostM1 -W {BAYES}.NaiveBayes", 1),
    "tan": (f"{BAYES}.BayesNet -D -Q {BAYES}.net.search.local.TAN", 1),
}
PAPER = ("--paper", "ranking")
PROCESSES = {"without a report": ("--no-report",), "with a report": ()}
FILTERS = {"equal width": ("--bins", "10"), "mdl, --native": ("--native",), "Weka's mdl": ()}
# Taking turns spreads any other load on the machine over both sides. Each keeps its best time.
REPEATS = 3


@click.command(help=__doc__)
@click.option("--data-dir", type=Path, help="The folder of the 36 sets.  [default: download them]")
@click.option(
    "--only", type=click.Choice([*PAIRS, "filters"]), help="Time one part.  [default: all]"
)
@click.option("--turns", default=3, show_default=True, help="How often each side runs.")
def main(data_dir: Path | None, only: str | None, turns: int) -> None:
    if only != "filters":
        _learners(data_dir, [only] if only else list(PAIRS), turns)
    if only in (None, "filters"):
        _filters(data_dir, turns)


def _filters(data_dir: Path | None, turns: int) -> None:
    def processor_seconds(flags: tuple[str, ...]) -> float:
        before = os.times()
        _study(data_dir, *sources(), "-l", "hnb", "--no-report", *flags)
        after = os.times()
        return sum(after[2:4]) - sum(before[2:4])  # the children's user and system time

    passes = [[processor_seconds(flags) for flags in FILTERS.values()] for _ in range(turns)]
    best = [min(own) for own in zip(*passes, strict=True)]
    print(f"{'hnb, 3,600 folds':18}{'CPU s':>8}{'ratio':>7}")
    for name, seconds in zip(FILTERS, best, strict=True):
        print(f"{name:18}{seconds:8.2f}{seconds / best[0]:7.1f}")


def _learners(data_dir: Path | None, names: list[str], turns: int) -> None:
    def inside(learner: str, runs: int) -> float:
        flags = ("-l", learner, "--runs", str(runs), "--jobs", "1", "--no-report")
        return _study(data_dir, *PAPER, *flags)[1]

    print(f"{'':12}{'folds':>6}{'Weka s':>8}{'ours s':>8}{'ratio':>7}")
    for ours in names:
        peer, runs = PAIRS[ours]
        weka_times, our_times = [], []
        processes: dict[str, list[Measured]] = {name: [] for name in PROCESSES if ours == "hnb"}
        for _ in range(turns):
            is_plain = peer in IN_A_PLAIN_LOOP
            weka_times.append(_plain_loop(data_dir, peer) if is_plain else inside(peer, runs))
            for _ in range(REPEATS):
                our_times.append(inside(ours, runs))
                for name, measured in processes.items():
                    measured.append(_study(data_dir, *PAPER, "-l", ours, *PROCESSES[name])[0])
        weka, own = min(weka_times), min(our_times)
        print(f"{ours:12}{360 * runs:6}{weka:8.2f}{own:8.2f}{weka / own:7.1f}", flush=True)
        for name, measured in processes.items():
            run = min(measured)
            print(
                f"  its whole process {name}: {run.seconds:.2f} s, "
                f"ratio {weka / run.seconds:.1f}, peak {run.peak_mib:.0f} MiB"
            )


def _plain_loop(data_dir: Path | None, classifier: str) -> float:
    files = [source.locate(data_dir) for source in sources().values()]
    java = [java_command(), "-Dweka.packageManager.offline=true", "-cp", CLASSIC.find()]
    command = [*java, Path(__file__).with_name("PlainLoop.java"), classifier, *files]
    return float(measure(list(map(str, command))).output.split()[-1])


def _study(data_dir: Path | None, *flags: str) -> tuple[Measured, float]:
    """The process, and the seconds that its learner spent fitting and predicting."""
    command = python("-m", "weka_hnb.experiment", *flags)
    command += ["--data-dir", str(data_dir)] if data_dir else []
    with tempfile.TemporaryDirectory() as empty:
        process = measure([*command, "--out", empty])
        with Path(empty, "results.csv").open(encoding="utf-8", newline="") as lines:
            folds = list(csv.DictReader(lines))
    return process, sum(float(f["fit_seconds"]) + float(f["predict_seconds"]) for f in folds)


if __name__ == "__main__":
    main()
