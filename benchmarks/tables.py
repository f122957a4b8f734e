"""Training on and ranking a large CSV file beside pandas, and start-up beside numpy's."""

import tempfile
from pathlib import Path

from benchmarks.invented_table import write_table
from benchmarks.measure import Measured, best_runs, measure, python

ROWS = 1_000_000
FEW_ROWS = 100
_TURNS, _START_UPS = 3, 7
_PANDAS = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        large, small, model, out = (
            Path(scratch, n) for n in ("a.csv", "b.csv", "model", "out.csv")
        )
        write_table(large, ROWS)
        write_table(small, FEW_ROWS)

        def train(table: Path) -> list[str]:
            return python("-m", "weka_hnb", "train", table, "-l", "hnb", "-o", model)

        def rank(table: Path) -> list[str]:
            return python("-m", "weka_hnb", "rank", model, table, "-o", out)

        measure(train(small))  # so that no timed run compiles the kernels
        print(f"{'':42}{'seconds':>8}{'ratio':>7}{'target':>8}{'peak MiB':>10}")
        pandas, trained, ranked = best_runs(
            _TURNS, python("-c", _PANDAS, large, out), train(large), rank(large)
        )
        _show(f"pandas reads and writes {ROWS:,} x 30", pandas)
        _show("  train -l hnb", trained, pandas, target=3)
        _show("  rank", ranked, pandas, target=3)
        numpy, helped, ranked = best_runs(
            _START_UPS,
            python("-c", "import numpy"),
            python("-m", "weka_hnb", "--help"),
            rank(small),
        )
        _show("Python imports numpy", numpy)
        _show("  --help", helped, numpy, target=2)
        _show(f"  rank {FEW_ROWS} rows", ranked, numpy, target=10)


def _show(work: str, run: Measured, peer: Measured | None = None, target: int = 0) -> None:
    ratio = f"{run.seconds / peer.seconds:7.1f}{f'< {target}':>8}" if peer else ""
    print(f"{work:42}{run.seconds:8.2f}{ratio:15}{run.peak_mib:10.0f}", flush=True)


if __name__ == "__main__":
    main()
