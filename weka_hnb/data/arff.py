"""ARFF files, whose meaning Weka's loader defines."""

from pathlib import Path

from weka_hnb.errors import InputError
from weka_hnb.table.table import Table


def read_arff(path: Path, encoding: str | None) -> Table:
    from weka_hnb.bridge.arff import load_arff  # brings in the JVM

    table = load_arff(path, encoding)
    if not len(table):
        raise InputError(f"{table.source}: there are attributes but no rows of data")
    return table
