"""Telling a file's format by its name."""

from pathlib import Path
from typing import Literal

from weka_hnb.errors import InputError

Format = Literal["arff", "delimited", "workbook", "parquet"]

FORMATS: dict[str, Format] = {
    ".arff": "arff",
    ".arff.gz": "arff",
    ".csv": "delimited",
    ".csv.gz": "delimited",
    ".tsv": "delimited",
    ".tsv.gz": "delimited",
    ".xlsx": "workbook",
    ".parquet": "parquet",
}


def _by_suffix(path: Path) -> Format | None:
    name = path.name.lower()
    return next((kind for suffix, kind in FORMATS.items() if name.endswith(suffix)), None)


def format_of(path: Path) -> Format:
    if not path.exists():
        raise InputError(f"{path}: no such file; check the name and the folder")
    # Spreadsheets save tab-separated text as .txt. In a folder, such a file is rather a note.
    kind = "delimited" if path.suffix.lower() == ".txt" else _by_suffix(path)
    if kind is None:
        raise InputError(f"{path}: unknown kind of file; save it as one of {', '.join(FORMATS)}")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path}: the file is empty; export the table again")
    return kind


def is_arff(path: Path) -> bool:
    return not path.is_dir() and format_of(path) == "arff"


def tables_in(folder: Path) -> list[Path]:
    """The parts of one table, in order of name. Spark's markers and Excel's locks are no parts."""
    entries = [
        path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "_", "~"))
    ]
    parts = [path for path in entries if _by_suffix(path)]
    for path in entries:
        if path.is_dir() or _by_suffix(path) == "arff":
            raise InputError(
                f"{path}: cannot be a part of a table; a folder may hold only CSV, TSV, xlsx and "
                "Parquet files, with no folders inside"
            )
    if not parts:
        raise InputError(f"{folder}: the folder holds no CSV, TSV, xlsx or Parquet files")
    return parts
