"""The file formats, each known by the end of a name, and what the user says about reading one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError

# Weka's loader reads this one, types and all. The others give cells, whose types we find.
ARFF = "arff"
_TEXT = "delimited.DelimitedFile"

# The module in ``io`` and its class. It is imported only when such a file is met.
FORMATS = {
    **dict.fromkeys([".arff", ".arff.gz"], ARFF),
    **dict.fromkeys([".csv", ".csv.gz", ".tsv", ".tsv.gz"], _TEXT),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook.Workbook"),
    ".parquet": "frames.ParquetFile",
}
# Read when they are named. In a folder, such a file may as well be a note.
_WHEN_NAMED = dict.fromkeys([".txt", ".txt.gz", ".tab", ".dat", ".data"], _TEXT)
# What may lie beside the parts of a table. Any other file might be a part that would be missed.
_NO_PART = re.compile(
    r"(read.?me|notes?|licen[cs]e|manifest|thumbs|desktop)\b.*"
    r"|.*\.(md|rst|pdf|docx?|html?|png|jpe?g|svg|log|crc|md5|sha\d*|hnb|toml|ya?ml|py|ipynb|r|sql)",
    re.IGNORECASE,
)
_TABLE_LOGS = ("_delta_log", ".hoodie")

Names = str | Sequence[str]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The first three apply to any file, and the others to a table that is learnt from."""

    encoding: str | None = None
    no_header: bool = False
    sheet: str | None = None
    class_name: str | None = None
    nominal: Names = ()
    weight: str | None = None
    use_dates: bool = False
    missing: Names = ()  # this table's own markers for a gap
    drop: Names = ()
    keep: Names = ()  # columns that the screen would leave out or pool
    screen: bool = True  # without it, only text, dates and what is dropped are left out
    # Columns for ``Table.aside``, by the argument that names each, as in {"time": "month"}.
    aside: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("nominal", "missing", "drop", "keep"):
            object.__setattr__(self, name, several(getattr(self, name)))


def several(given: Any) -> tuple[str, ...]:
    """The texts of an argument that takes one or a list."""
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    return (str(given),) if is_one else tuple(map(str, given))


def format_of(path: Path) -> str:
    if not path.exists():
        raise InputError(f"{path}: no such file; check the name and the folder")
    if not path.is_file():
        raise InputError(
            f"{path}: a pipe or a device cannot be read twice, as a table must be; save it first"
        )
    kind = _by_suffix(path, FORMATS | _WHEN_NAMED)
    if kind is None:
        raise InputError(
            f"{path}: unknown kind of file; unpack it if it is an archive, or save it as one of "
            f"{', '.join(FORMATS)}"
        )
    return kind


def path_of(source: Any) -> Path | None:
    """None for a source that is in memory."""
    return Path(source) if isinstance(source, str | os.PathLike) else None


def is_arff(source: Any) -> bool:
    path = path_of(source)
    return path is not None and not path.is_dir() and format_of(path) == ARFF


def parts_of(folder: Path) -> Iterator[Path]:
    """The files that make up one table, in order of name, with those in folders like year=2024."""
    for path in sorted(folder.iterdir()):
        if path.name in _TABLE_LOGS:
            raise InputError(
                f"{folder}: this is a Delta Lake table or the like, whose files also hold rows "
                "that were changed or deleted; export its current rows as Parquet or CSV"
            )
        is_hidden = path.name.startswith((".", "_", "~"))  # Spark's markers and Excel's locks
        if (
            path.is_dir()
            and "=" in path.name[1:]
            and not folder.resolve().is_relative_to(path.resolve())
        ):
            yield from parts_of(path)
        elif not (is_hidden or path.is_dir()) and _by_suffix(path, FORMATS) not in (None, ARFF):
            yield path
        elif not (is_hidden or _NO_PART.fullmatch(path.name)):
            raise InputError(
                f"{path}: cannot be a part of a table; a folder may hold only CSV, TSV, workbook "
                "and Parquet files, and folders named like year=2024, so convert it or move it"
            )


def _by_suffix(path: Path, formats: dict[str, str]) -> str | None:
    name = path.name.lower()
    return next((kind for suffix, kind in formats.items() if name.endswith(suffix)), None)
