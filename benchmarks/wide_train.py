"""``train`` on wide tables, beside six fits of LightGBM: as many as five folds and the model take.

Both read the same CSV file in a process of their own. Give a folder of ``.npz`` files, each with
the numbers ``X`` and the classes ``y``; without one, two tables are invented.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.measure import best_runs, python

INVENTED = ((100, 5_000), (100, 50_000))
LIGHTGBM = """
import sys, lightgbm, polars
table = polars.read_csv(sys.argv[1], infer_schema_length=None)
X, y = table.drop("y").to_numpy(), table["y"].to_numpy()
for _ in range(6):
    lightgbm.LGBMClassifier(verbose=-1).fit(X, y)
"""


@click.command(help=__doc__)
@click.argument("folder", required=False, type=Path)
def main(folder: Path | None) -> None:
    print(f"{'table':14}{'rows':>7}{'columns':>9}{'train s':>9}{'peak MiB':>10}{'LightGBM s':>12}")
    totals = np.zeros(2)
    with tempfile.TemporaryDirectory() as scratch:
        path, model = Path(scratch, "wide.csv"), Path(scratch, "wide.hnb")
        for name, X, y in _tables(folder):
            pl.DataFrame(X, orient="row").with_columns(y=y).write_csv(path)
            train = python("-m", "weka_hnb", "train", path, "-o", model)
            ours, peer = best_runs(1, train, python("-c", LIGHTGBM, path))
            totals += ours.seconds, peer.seconds
            print(f"{name:14}{len(X):7,}{X.shape[1]:9,}", end="")
            print(f"{ours.seconds:9.1f}{ours.peak_mib:10.0f}{peer.seconds:12.1f}", flush=True)
    print(f"{'all':30}{totals[0]:9.1f}{totals[1]:22.1f}")


def _tables(folder: Path | None) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for path in sorted(folder.glob("*.npz")) if folder else ():
        with np.load(path) as arrays:
            yield path.stem, arrays["X"], arrays["y"].ravel()
    for shape in () if folder else INVENTED:
        X = np.random.default_rng(1).normal(size=shape).round(3)
        yield "invented", X, (X[:, :3].sum(axis=1) > 0).astype(int)


if __name__ == "__main__":
    main()
