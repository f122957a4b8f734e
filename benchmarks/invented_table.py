"""An invented table for the benchmarks of files: amounts, words and a class."""

from pathlib import Path

import numpy as np
import polars as pl

_CELLS_AT_ONCE = 6_000_000
_LABELS = pl.Series(["north", "south", "east", "west", "coast", "hills", "city", "rural"])
_GAP_SHARE = 0.02


def write_table(path: Path, rows: int, columns: int = 30) -> None:
    """Write CSV. Half of the columns are amounts with gaps, and the rest words, the class last."""
    generator, step = np.random.default_rng(1), _CELLS_AT_ONCE // columns
    with path.open("wb") as file:
        for first in range(0, rows, step):
            chunk = _invent(generator, min(step, rows - first), columns)
            chunk.write_csv(file, include_header=first == 0)


def _invent(generator: np.random.Generator, rows: int, columns: int) -> pl.DataFrame:
    late = generator.random(rows) < 0.2
    hidden = generator.normal(late, 1)  # shared, so that the columns depend on each other

    def noisy() -> np.ndarray:
        return hidden + generator.normal(0, 2, rows)

    def decimals() -> pl.Series:
        values = np.where(generator.random(rows) < _GAP_SHARE, np.nan, 100 + 15 * noisy())
        return pl.Series(values.round(2), nan_to_null=True)

    def words() -> pl.Series:
        return _LABELS.gather((noisy() + 4).clip(0, 7).astype(int))

    return pl.DataFrame(
        {
            **{f"amount_{i}": decimals() for i in range(columns // 2)},
            **{f"label_{i}": words() for i in range(columns - columns // 2 - 1)},
            "late": pl.Series(["no", "yes"]).gather(late.astype(int)),
        }
    )
