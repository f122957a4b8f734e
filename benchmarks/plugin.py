"""Ten-fold cross-validation on letter inside Weka: PyHNB beside Weka's own HNB.

Both get the same binned rows, since Weka's HNB takes no numbers. The last line is for raw rows.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import click
import jpype
import numpy as np

from benchmarks.measure import best_calls
from weka_hnb.core.files import cache_folder
from weka_hnb.papers.catalogue import sources
from weka_hnb.plugin import install
from weka_hnb.plugin.install import PYTHON_VARIABLE
from weka_hnb.study.adapters.stock import Stock
from weka_hnb.study.cuts import Cutter
from weka_hnb.table.table import Table
from weka_hnb.weka.instances import load_arff, to_java
from weka_hnb.weka.jars import weka_jars

OURS, PEER = "weka.classifiers.bayes.PyHNB", "weka.classifiers.bayes.HNB"
FOLDS, BINS, REPEATS = 10, 10, 5


@click.command(help=__doc__)
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds letter.arff.  [default: download it]",
)
def main(data_dir: Path | None) -> None:
    _start_weka()
    raw = load_arff(sources()["letter"].locate(data_dir))
    cutter = Cutter(raw)
    binned = cutter.by_weka(np.arange(len(raw)), cutter.changing, BINS).applied(raw)
    jobs = {
        "Weka's HNB": _cross_validation(PEER, [], binned),
        "PyHNB -smoothing WEKA": _cross_validation(OURS, ["-smoothing", "WEKA"], binned),
        "PyHNB": _cross_validation(OURS, [], binned),
        "PyHNB, binning too": _cross_validation(OURS, [], raw),
    }
    # This first pass also starts the worker and lets Java compile.
    accuracies = {name: job() for name, job in jobs.items()}
    seconds = dict(zip(jobs, best_calls(REPEATS, *jobs.values()), strict=True))
    peer_seconds = next(iter(seconds.values()))
    print(f"letter, {len(raw):,} rows, {FOLDS} folds, best of {REPEATS}")
    print(f"{'':24}{'seconds':>8}{'ratio':>8}{'accuracy':>10}")
    for name, taken in seconds.items():
        print(f"{name:24}{taken:8.2f}{taken / peer_seconds:8.2f}{accuracies[name]:10.2f}")


def _start_weka() -> None:
    """Weka copies classifiers by name, so the plugin must be on the class path from the start."""
    os.environ[PYTHON_VARIABLE] = sys.executable
    jpype.startJVM(
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-Dweka.packageManager.offline=true",
        f"-DWEKA_HOME={cache_folder() / 'weka-home'}",
        classpath=[str(jar) for jar in (*weka_jars(), install.jar())],
        convertStrings=True,
    )


def _cross_validation(name: str, flags: list[str], table: Table) -> Callable[[], float]:
    """Weka's own Evaluation, from the Weka that has the classifier."""
    edition = Stock.of(name).code.edition.loaded()
    rows, classifier = to_java(table, edition), edition.make(name, flags)
    loader = rows.getClass().getClassLoader()
    evaluation_type = jpype.JClass("weka.classifiers.Evaluation", loader=loader)

    def cross_validate() -> float:
        evaluation = evaluation_type(rows)
        evaluation.crossValidateModel(classifier, rows, FOLDS, jpype.JClass("java.util.Random")(1))
        return float(evaluation.pctCorrect())

    return cross_validate


if __name__ == "__main__":
    main()
