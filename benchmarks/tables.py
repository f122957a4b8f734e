"""Training on and ranking a large CSV file beside polars, and start-up beside numpy's."""

import tempfile
from pathlib import Path

from benchmarks.invented_table import write_table
from benchmarks.measure import Measured, best_runs, measure, python

ROWS = 1_000_000
FEW_ROWS = 100
_TURNS, _START_UPS = 3, 7
_READ = "import polars as pl, sys; table = pl.read_csv(sys.argv[1])"
_SORT = f"{_READ}; table.sort('amount_0').write_csv(sys.argv[2])"
_BOOST = f"""{_READ}
from benchmarks.peers import fit_lightgbm
rows = table.drop('late').cast({{pl.String: pl.Categorical}}).to_pandas()
fit_lightgbm(rows, (table['late'] == 'yes').to_numpy(), pl.thread_pool_size())
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        large, small, hnb, scorecard, out = (
            Path(scratch, name) for name in ("a.csv", "b.csv", "hnb", "scorecard", "out.csv")
        )
        write_table(large, ROWS)
        write_table(small, FEW_ROWS)
        train_hnb = python("-m", "weka_hnb", "train", large, "-l", "hnb", "-o", hnb)
        train = python("-m", "weka_hnb", "train", large, "-o", scorecard)

        def rank(model: Path, table: Path) -> list[str]:
            return python("-m", "weka_hnb", "rank", model, table, "-o", out)

        for command in (train_hnb, train):  # so that no timed run compiles the kernels
            measure(command)
        print(f"{f'{ROWS:,} rows x 30 columns':42}{'seconds':>8}{'ratio':>7}{'peak MiB':>10}")
        _compare(_TURNS, {"polars reads": python("-c", _READ, large), "train -l hnb": train_hnb})
        _compare(
            _TURNS, {"polars reads, LightGBM fits": python("-c", _BOOST, large), "train": train}
        )
        _compare(
            _TURNS,
            {
                "polars reads, sorts and writes": python(
                    "-c", _SORT, large, out.with_stem("sorted")
                ),
                "rank, by the scorecard": rank(scorecard, large),
                "rank, by hnb": rank(hnb, large),
            },
        )
        _compare(
            _START_UPS,
            {
                "Python imports numpy": python("-c", "import numpy"),
                "--help": python("-m", "weka_hnb", "--help"),
                f"rank {FEW_ROWS} rows": rank(scorecard, small),
            },
        )


def _compare(turns: int, commands: dict[str, list[str]]) -> None:
    """The first is the peer."""
    runs = best_runs(turns, *commands.values())
    for work, run in zip(commands, runs, strict=True):
        _show(work, run, None if run is runs[0] else runs[0])


def _show(work: str, run: Measured, peer: Measured | None) -> None:
    work, ratio = (f"  {work}", f"{run.seconds / peer.seconds:.1f}") if peer else (work, "")
    print(f"{work:42}{run.seconds:8.2f}{ratio:>7}{run.peak_mib:10.0f}", flush=True)


if __name__ == "__main__":
    main()
