"""An invented table of 30 columns for the benchmarks of files: labels, numbers and a class."""

from pathlib import Path

import numpy as np
import polars as pl

_ROWS_AT_ONCE = 200_000
_LABELS = pl.Series(["north", "south", "east", "west", "coast", "hills", "city", "rural"])
_GAP_SHARE = 0.02


def write_table(path: Path, rows: int) -> None:
    """Write CSV: 15 columns of labels, 10 of decimals with gaps, 4 of counts, and the class."""
    generator = np.random.default_rng(1)
    with path.open("wb") as file:
        for first in range(0, rows, _ROWS_AT_ONCE):
            chunk = _invent(generator, min(_ROWS_AT_ONCE, rows - first))
            chunk.write_csv(file, include_header=first == 0)


def _invent(generator: np.random.Generator, rows: int) -> pl.DataFrame:
    late = generator.random(rows) < 0.2
    hidden = generator.normal(late, 1)  # shared, so that the columns depend on each other

    def noisy() -> np.ndarray:
        return hidden + generator.normal(0, 2, rows)

    def decimals() -> pl.Series:
        values = np.where(generator.random(rows) < _GAP_SHARE, np.nan, 100 + 15 * noisy())
        return pl.Series(values.round(2), nan_to_null=True)

    return pl.DataFrame(
        {
            **{
                f"label_{i}": _LABELS.gather((noisy() + 4).clip(0, 7).astype(int))
                for i in range(15)
            },
            **{f"amount_{i}": decimals() for i in range(10)},
            **{f"count_{i}": (50 + 10 * noisy()).clip(0).astype(int) for i in range(4)},
            "late": pl.Series(["no", "yes"]).gather(late.astype(int)),
        }
    )
