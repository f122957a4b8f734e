"""Feature selection beside its peers, on a folder of tables with X and y in .npz files.

Those of the scikit-feature collection were used. Needs the extra ``benchmark``, and for praznik an
``Rscript`` that has it. All get one core and the raw numbers, so times include binning. They are
processor times, since a JVM's own threads would otherwise go uncounted.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from benchmarks.measure import measure, python
from weka_hnb import HNB, Selector

TOP = 50
PRAZNIK = """
library(praznik)
rows <- as.data.frame(lapply(read.csv(commandArgs(TRUE)[1]), as.numeric))
X <- rows[-ncol(rows)]; y <- factor(rows[[ncol(rows)]])
cat(min(replicate(3, sum(system.time(JMI(X, y, k = 50, threads = 1))[1:2]))))
"""


def load(path: Path) -> tuple[Any, Any]:
    with np.load(path) as arrays:
        return arrays["X"].astype(np.float64), arrays["y"].astype(np.int64)


def seconds(work: Callable[[], object], turns: int) -> float:
    """The best turn. The first may have to load or compile code."""
    times = []
    for _ in range(turns):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def write_csv(X: Any, y: Any, path: Path) -> None:
    pl.DataFrame(X).with_columns(pl.Series("class", y)).write_csv(path, float_precision=4)


def speed(folder: Path, scratch: Path, rscript: str) -> None:
    from fast_select import ReliefF

    for name in ("madelon", "pcmac"):
        X, y = load(folder / f"{name}.npz")
        write_csv(X, y, scratch / "rows.csv")
        command = [rscript, "-e", PRAZNIK.strip().replace("\n", ";"), str(scratch / "rows.csv")]
        relieff = ReliefF(TOP, n_neighbors=10, backend="cpu", n_jobs=1)
        relieff.fit(X[::20], y[::20])  # compiles it
        peers = {
            "jmi": ("praznik", float(subprocess.check_output(command))),
            "rf": ("fast-select", seconds(partial(relieff.fit, X, y), 1)),
            "ig": ("Weka", seconds(partial(Selector("weka-ig", TOP).fit, X, y), 3)),
        }
        for method, (peer, theirs) in peers.items():
            ours = seconds(partial(Selector(method, TOP).fit, X, y), 3)
            times = f"{ours:6.3f} s, {peer} {theirs:.2f} s: {theirs / ours:.1f} times as fast"
            print(f"{name:8} {method:4} {times}", flush=True)


def quality(folder: Path, methods: list[str]) -> None:
    """The AUC, one against one, of the pooled test rows."""
    tables = {path.stem: load(path) for path in sorted(folder.glob("*.npz"))}
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    print(f"{'':11} mean", *tables)
    for method in methods:
        areas = []
        for X, y in tables.values():
            pipeline = make_pipeline(Selector(method, TOP), HNB())
            found = cross_val_predict(pipeline, X, y, cv=folds, method="predict_proba")
            found = found[:, 1] if found.shape[1] == 2 else found
            areas.append(100 * roc_auc_score(y, found, multi_class="ovo"))
        print(f"{method:10} {np.mean(areas):.2f}", *(f"{each:.1f}" for each in areas), flush=True)


def widest(scratch: Path) -> None:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 50_000)), np.arange(100) % 2
    X[:, :5] += 1.5 * y[:, None]
    write_csv(X, y, scratch / "wide.csv")
    run = measure(python("-m", "weka_hnb", "select", scratch / "wide.csv"))
    print(
        run.output,
        f"select, 100 x 50,000: {run.seconds:.1f} s by the clock, {run.peak_mib:.0f} MiB",
    )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(["speed", "quality", "widest"]))
@click.option("--rscript", default="Rscript", show_default=True)
@click.option("--methods", default="cmim-pairs,cmim,jmi,mrmr,ig,rf", show_default=True)
def main(folder: Path, parts: tuple[str, ...], rscript: str, methods: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if "speed" in parts or not parts:
            speed(folder, Path(scratch), rscript)
        if "quality" in parts or not parts:
            quality(folder, methods.split(","))
        if "widest" in parts or not parts:
            widest(Path(scratch))


if __name__ == "__main__":
    main()
