"""Our learners beside Weka's on the 36 sets: inside the learner, and as a whole process.

Weka's learners use one thread. Ours are shown on one thread and on all cores.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from benchmarks.measure import Measured, best_of, measure, python
from weka_hnb import compare
from weka_hnb.bridge import filters
from weka_hnb.bridge.folds import Folds
from weka_hnb.bridge.matrix import Matrix
from weka_hnb.kernels import threads
from weka_hnb.kernels.process import SWITCH_SECONDS
from weka_hnb.learners.registry import parse_learner
from weka_hnb.study.adapters.method import Fold
from weka_hnb.study.adapters.native import Native
from weka_hnb.study.datasets import Reading, load_datasets
from weka_hnb.study.papers import RANKING

BAYES = "weka.classifiers.bayes"
# Ours, then Weka's, the runs of 10 folds, and the target. The last two peers take minutes a run.
PAIRS = {
    "hnb": ("weka-hnb", 10, 20),
    "aode": ("weka-aode", 10, 10),
    "boosted-nb": (f"weka.classifiers.meta.AdaBoostM1 -W {BAYES}.NaiveBayes", 1, 10),
    "tan": (f"{BAYES}.BayesNet -D -Q {BAYES}.net.search.local.TAN", 1, 10),
}
PROCESS_TARGETS = {"--no-report": 8, "": 3}
# Taking turns spreads any other load on the machine over both sides. Each keeps its best time.
TURNS, REPEATS = 3, 3

Job = tuple[Matrix, tuple[str, ...], list[Fold]]


@click.command(help=__doc__)
@click.option("--data-dir", type=Path, help="The folder of the 36 sets.  [default: download them]")
def main(data_dir: Path | None) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)  # as in the command
    jobs = _jobs(data_dir)
    print(f"{'':12}{'folds':>6}{'Weka s':>8}{'1 thread':>10}{'ratio':>7}", end="")
    print(f"{'all cores':>11}{'ratio':>7}{'target':>8}")
    weka_seconds = {}
    processes: dict[str, list[Measured]] = {flags: [] for flags in PROCESS_TARGETS}
    for ours, (peer, runs, target) in PAIRS.items():
        turns = []
        for _ in range(TURNS):
            inside = [_inside(ours, jobs, runs, cores) for cores in (1, threads.cores())]
            turns.append((_inside_weka(peer, data_dir, runs), *inside))
            if ours == "hnb":
                for flags, measured in processes.items():
                    measured += [_whole_process(flags, data_dir) for _ in range(REPEATS)]
        weka, alone, together = map(min, zip(*turns, strict=True))
        weka_seconds[ours] = weka
        print(f"{ours:12}{len(jobs) * 10 * runs:6}{weka:8.2f}", end="")
        print(f"{alone:10.2f}{weka / alone:7.1f}", end="")
        print(f"{together:11.2f}{weka / together:7.1f}{target:8}", flush=True)

    for flags, target in PROCESS_TARGETS.items():
        run = min(processes[flags])
        print(
            f"whole process of hnb {'without' if flags else 'with'} a report: "
            f"{run.seconds:.2f} s, ratio {weka_seconds['hnb'] / run.seconds:.1f}, "
            f"target {target}, peak {run.peak_mib:.0f} MiB"
        )


def _inside_weka(peer: str, data_dir: Path | None, runs: int) -> float:
    results = compare(None, peer, paper="ranking", data_dir=data_dir, runs=runs, jobs=1).results
    return sum(fold["fit_seconds"] + fold["predict_seconds"] for fold in results)


def _whole_process(flags: str, data_dir: Path | None) -> Measured:
    study = python("-m", "weka_hnb.experiment", "--paper", "ranking", "-l", "hnb", *flags.split())
    study += ["--data-dir", str(data_dir)] if data_dir else []
    with tempfile.TemporaryDirectory() as empty:
        return measure([*study, "--out", empty])


def _jobs(data_dir: Path | None) -> list[Job]:
    """Each set, filtered, with its 100 folds. Small and large sets take turns, as in a study."""
    jobs = []
    for dataset in load_datasets([(None, n) for n in RANKING.datasets], Reading(data_dir), 10):
        (matrix,) = filters.discretize(10, dataset.matrix)
        dealer = Folds(matrix.classes, matrix.n_classes, 10)
        folds = [
            Fold(run, number, run, test, train)
            for run in range(1, 11)
            for number, (test, train) in enumerate(
                zip(dealer.test(run), dealer.train(run), strict=True), 1
            )
        ]
        jobs.append((matrix, dataset.names, folds))
    jobs.sort(key=lambda job: job[0].values.size)
    return [jobs.pop(-(turn % 2)) for turn in range(len(jobs))]


def _inside(learner: str, jobs: list[Job], runs: int, cores: int) -> float:
    """Counting, fitting and predicting, by the calls that a study times."""
    method = Native(parse_learner(learner))
    method.warm_up()

    def cross_validate(job: Job) -> None:
        matrix, names, folds = job
        with threads.at_most(1):
            shared = method.sharing_work(matrix, names)
            for trial in map(shared, folds[: 10 * runs]):
                trial.fit()
                trial.predict()

    with ThreadPoolExecutor(cores) as pool:
        return best_of(REPEATS, lambda: list(pool.map(cross_validate, jobs)))


if __name__ == "__main__":
    main()
