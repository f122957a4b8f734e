"""One pass over the cells that settles how each column is read."""

import logging
from collections.abc import Iterable

from weka_hnb.data.cells import Cells
from weka_hnb.data.columns import DATE_READINGS, NUMBER_READINGS, Reading, cells_in
from weka_hnb.data.evidence import Evidence

log = logging.getLogger(__name__)

_MOST_STRAY_SHARE = 0.1
_LEAST_CELLS_BESIDE_STRAYS = 4
# With fewer, the words are likely to be levels of the same scale, as in 0, 1, 2, 3+.
_LEAST_NUMBERS_BESIDE_STRAYS = 10


class Survey:
    """The number of rows, and the evidence about the columns named."""

    def __init__(self, cells: Cells, names: Iterable[str]) -> None:
        self.rows = 0
        self._cells = cells
        self._evidence = {name: Evidence() for name in names}
        for chunk in cells.chunks("checking"):
            self.rows += chunk.height
            for name, evidence in self._evidence.items():
                evidence.add(cells_in(chunk, name))
        self._clear_marks = {
            reading
            for evidence in self._evidence.values()
            for reading, rival in (NUMBER_READINGS, NUMBER_READINGS[::-1])
            if evidence.read(reading) > evidence.read(rival) and _mostly(evidence, reading)
        }

    def infer(self, name: str) -> Reading:
        """The reading that the cells suggest."""
        evidence = self._evidence[name]
        if not evidence.cells:
            return "labels"
        if _mostly(evidence, max(DATE_READINGS, key=evidence.read)):
            return self.as_dates(name)
        reading = max(NUMBER_READINGS, key=evidence.read)
        if evidence.has_leading_zero:
            return self.as_labels(name)
        if not _mostly(evidence, reading):
            if evidence.distinct_numbers >= _LEAST_NUMBERS_BESIDE_STRAYS:
                self._warn_of_labels(name, reading)
            return "labels"
        has_strays = evidence.unread[reading] > evidence.faults
        if has_strays and evidence.distinct_numbers < _LEAST_NUMBERS_BESIDE_STRAYS:
            self._warn_of_labels(name, reading)
            return "labels"
        return self.as_numbers(name)

    def as_labels(self, name: str) -> Reading:
        """The reading of a column that must hold labels."""
        evidence = self._evidence[name]
        return "codes" if evidence.read("decimal point") == evidence.cells > 0 else "labels"

    def as_numbers(self, name: str) -> Reading:
        """The spelling of a column that must hold numbers."""
        evidence = self._evidence[name]
        reading = max(NUMBER_READINGS, key=evidence.read)
        if evidence.two_way_number and len(set(map(evidence.read, NUMBER_READINGS))) == 1:
            reading = self._settle_mark(name, evidence.two_way_number)
        self._warn_of_strays(name, reading, "numbers")
        return reading

    def as_dates(self, name: str) -> Reading:
        """The spelling of a column that must hold dates."""
        evidence = self._evidence[name]
        reading = max(DATE_READINGS, key=evidence.read)
        if evidence.two_way_date and len(set(map(evidence.read, DATE_READINGS))) == 1:
            self._warn(
                name,
                f"has dates such as {evidence.two_way_date!r}, which are read with the day first; "
                "if the month is first, write them as YYYY-MM-DD",
            )
        self._warn_of_strays(name, reading, "dates")
        return reading

    def _settle_mark(self, name: str, example: str) -> Reading:
        """Choose for a column in which every mark has three digits after it, such as 1,250."""
        semicolons = self._cells.separator == ";"
        if "." in example and self._cells.separator in (",", None):
            return "decimal point"
        if len(self._clear_marks) == 1:
            return next(iter(self._clear_marks))
        if "." in example and not semicolons and not self._clear_marks:
            return "decimal point"
        reading: Reading = "decimal comma" if "," in example and semicolons else "decimal point"
        meaning = "thousands" if "," in example and not semicolons else "a decimal fraction"
        self._warn(
            name,
            f"has numbers such as {example!r}, which is read as {meaning}; if that is wrong, "
            "save the file with decimal points and no thousands separators",
        )
        return reading

    def _warn_of_strays(self, name: str, reading: Reading, things: str) -> None:
        if self._evidence[name].unread[reading]:
            strays = self._strays(name, reading)
            self._warn(name, f"holds {things}, so {strays} taken as missing; correct or empty them")

    def _warn_of_labels(self, name: str, reading: Reading) -> None:
        evidence = self._evidence[name]
        if evidence.read(reading) > evidence.unread[reading]:
            strays = self._strays(name, reading)
            self._warn(
                name,
                f"is mostly numbers, but {strays} not, so it is read as labels; "
                "correct or empty those cells to have it read as numbers",
            )

    def _strays(self, name: str, reading: Reading) -> str:
        evidence = self._evidence[name]
        count, examples = evidence.unread[reading], ", ".join(map(repr, evidence.examples[reading]))
        return (
            f"1 cell ({examples}) is" if count == 1 else f"{count:,} cells (such as {examples}) are"
        )

    def _warn(self, name: str, complaint: str) -> None:
        log.warning("%s: column %r %s", self._cells.source, name, complaint)


def _mostly(evidence: Evidence, reading: Reading) -> bool:
    read, strays = evidence.read(reading), evidence.unread[reading] - evidence.faults
    if not strays:
        return read > 0
    return read >= _LEAST_CELLS_BESIDE_STRAYS and strays <= max(
        1, _MOST_STRAY_SHARE * evidence.cells
    )
