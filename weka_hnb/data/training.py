"""A training table in a file that declares no types."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_hnb.data.cells import Cells
from weka_hnb.data.columns import Reading, to_columns
from weka_hnb.data.doubts import check_class, check_class_is_no_measure, warn_of_doubts
from weka_hnb.data.labels import join_chunks
from weka_hnb.data.names import find_class
from weka_hnb.data.survey import Survey
from weka_hnb.table.table import Column, Table


class TrainingFile:
    """Opening reads the file once, to count the rows and settle the types."""

    def __init__(self, path: Path, class_name: str | None, encoding: str | None) -> None:
        self._cells = Cells(path, encoding)
        self.source, self.names = self._cells.source, self._cells.names
        self.class_name = find_class(self.source, class_name, self.names)
        labels = {self.class_name, *self._cells.categorical}
        survey = Survey(self._cells, self.names)
        self.rows = survey.rows
        self._readings: dict[str, Reading] = {
            name: survey.as_labels(name) if name in labels else survey.infer(name)
            for name in self.names
        }

    def chunks(self, activity: str) -> Iterator[Table]:
        """The rows in order. Each chunk lists only its own labels, and has no string columns."""
        for chunk in self._cells.chunks(activity):
            yield Table(self.source, to_columns(chunk, self._readings), self.class_name)

    def gather(self, chunks: Iterable[Table]) -> Table:
        """One checked table, made of chunks or of rows picked from them."""
        columns = join_chunks([chunk.columns for chunk in chunks])
        typed = [
            replace(column, kind="string")
            if column.name != self.class_name and _differs_in_every_row(column)
            else column
            for column in columns
        ]
        table = Table(self.source, tuple(typed), self.class_name)
        check_class(table)
        check_class_is_no_measure(table)
        warn_of_doubts(table)
        return table


def _differs_in_every_row(column: Column) -> bool:
    known = int(np.count_nonzero(~column.gaps))
    return len(column.labels) == known and 2 * known > len(column.values)
