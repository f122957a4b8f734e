"""Data sets by name: the 36 UCI sets in Weka's versions, and those that need no download."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from weka_hnb.core import downloads
from weka_hnb.core.downloads import file_hash as file_hash
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument
from weka_hnb.table.table import Column, Table

Row = dict[str, int]

_MONKS_SIZES = {"a1": 3, "a2": 3, "a3": 2, "a4": 3, "a5": 4, "a6": 2}
_MONKS_RULES: dict[str, Callable[[Row], int]] = {
    "monks-1": lambda row: row["a1"] == row["a2"] or row["a5"] == 1,
    "monks-2": lambda row: list(row.values()).count(1) == 2,
    "monks-3": lambda row: (row["a5"], row["a4"]) == (3, 1) or (row["a5"] != 4 and row["a2"] != 3),
}
_SCALE_SIZES = {"left-weight": 5, "left-distance": 5, "right-weight": 5, "right-distance": 5}


def _by_rule(
    name: str, sizes: Mapping[str, int], rule: Callable[[Row], int], labels: tuple[str, ...]
) -> Table:
    """Every combination of values from 1, in lexicographic order."""
    rows = list(product(*(range(1, size + 1) for size in sizes.values())))
    columns = [
        Column(attribute, "nominal", values - 1, tuple(str(n + 1) for n in range(size)))
        for (attribute, size), values in zip(sizes.items(), np.array(rows).T, strict=True)
    ]
    classes = np.array([int(rule(dict(zip(sizes, row, strict=True)))) for row in rows])
    return Table(name, (*columns, Column("class", "nominal", classes, labels)))


def _tilt(row: Row) -> int:
    left, right = (row[f"{side}-weight"] * row[f"{side}-distance"] for side in ("left", "right"))
    return int(np.sign(right - left)) + 1


def balance_scale() -> Table:
    return _by_rule("balance-scale", _SCALE_SIZES, _tilt, ("L", "B", "R"))


def _shipped(name: str) -> Table:
    from sklearn import datasets

    bunch = getattr(datasets, name.replace("sklearn-", "load_").replace("-", "_"))()
    columns = [
        Column(str(attribute), "numeric", values)
        for attribute, values in zip(bunch.feature_names, bunch.data.T, strict=True)
    ]
    target = Column("class", "nominal", bunch.target, tuple(map(str, bunch.target_names)))
    return Table(name, (*columns, target))


BUILTIN: dict[str, Callable[[], Table]] = {
    **{
        name: partial(_shipped, name)
        for name in ("sklearn-iris", "sklearn-wine", "sklearn-breast-cancer")
    },
    **{
        name: partial(_by_rule, name, _MONKS_SIZES, rule, ("0", "1"))
        for name, rule in _MONKS_RULES.items()
    },
}


@dataclass(frozen=True)
class Source:
    dataset: str
    sha256: str
    url: str

    def locate(self, data_dir: Path | None = None) -> Path:
        """The file from ``data_dir``, else from the cache, else by a checked download."""
        name = f"{self.dataset}.arff"
        if data_dir is not None and (data_dir / name).is_file():
            return data_dir / name
        try:
            return downloads.fetch(f"data/{name}", self.sha256, self.url)
        except downloads.DownloadFailed as cause:
            raise InputError(
                f"{name} could not be downloaded ({cause}); fetch {self.url}, "
                f"save it as {name} and name its folder with {argument('data_dir')}"
            ) from None


@cache
def sources() -> dict[str, Source]:
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8", newline="") as lines:
        return {row["dataset"]: Source(**row) for row in csv.DictReader(lines)}


def name_by_hash(sha256: str) -> str | None:
    return next((name for name, source in sources().items() if source.sha256 == sha256), None)
