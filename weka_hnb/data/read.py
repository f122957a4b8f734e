"""The one way in for users' files. Libraries are imported once the format is known."""

from dataclasses import replace
from pathlib import Path

from weka_hnb.data.arff import read_arff
from weka_hnb.data.doubts import check_class
from weka_hnb.data.formats import FORMATS, is_arff
from weka_hnb.data.names import find_class
from weka_hnb.table.schema import Schema
from weka_hnb.table.table import Table

SUFFIXES = tuple(FORMATS)


def read_table(path: Path, class_name: str | None = None, encoding: str | None = None) -> Table:
    """A table to learn from. Its class is nominal, with two or more values, and may have gaps."""
    if is_arff(path):
        table = read_arff(path, encoding)
        table = replace(table, class_name=find_class(table.source, class_name, table.names))
        check_class(table)
        return table
    from weka_hnb.data.training import TrainingFile

    file = TrainingFile(path, class_name, encoding)
    return file.gather(file.chunks("reading"))


def read_new_rows(path: Path, schema: Schema, encoding: str | None = None) -> Table:
    """Rows to score, with the names and types of the training table.

    The class is among the columns only if the file has it. Other columns come as strings.
    """
    from weka_hnb.data.new_rows import NewRows

    return NewRows(path, schema, encoding).table()
