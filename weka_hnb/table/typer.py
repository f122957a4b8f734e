"""The one typer: from the cells of a file, a frame or an array to the columns to learn from."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

from weka_hnb.core.notices import note
from weka_hnb.table import forms
from weka_hnb.table.cells import StoredCells, cells_of, is_text
from weka_hnb.table.census import Census, Mark, agreed_mark
from weka_hnb.table.frames import unpacked
from weka_hnb.table.labels import Renames, labelled, natural_order, renamed, without_markers
from weka_hnb.table.matching import clean, is_marker, tell_few
from weka_hnb.table.renames import clear_gaps, code_renames, has_abbreviation, spelling_renames
from weka_hnb.table.table import UNSPELLED, Column, Kind, Spelling
from weka_hnb.table.values import is_gap, label_text

_LABELS: tuple[Kind, Spelling] = ("nominal", UNSPELLED)
_WHOLE_NUMBER = re.compile(r"\s*[+-]?[0-9]+\s*")
_NO_FIGURE = re.compile(r"\D*|[A-Za-z_][0-9]+")
_FEW_CODES, _LEAST_ROWS_A_CODE = 20, 5


class Declared(NamedTuple):
    """That a column holds labels, and which ones if its source says so."""

    labels: tuple[str, ...] = ()
    ordered: bool = False


class Typer:
    """Give each chunk of rows to ``survey``, and the columns of all of them to ``settle``.

    ``markers`` are the table's own for a gap, and the ``weight`` is numbers whatever it holds.
    """

    def __init__(
        self,
        source: str,
        declared: Mapping[str, Declared],
        markers: Sequence[str] = (),
        separator: str | None = None,
        weight: str | None = None,
    ) -> None:
        self._source, self._declared, self._markers = source, declared, markers
        self._separator, self._weight = separator, weight
        self.types: dict[str, tuple[Kind, Spelling]] = {}
        self.censuses: dict[str, Census] = {}  # of the columns of text that may be numbers or dates
        self.is_overturned = False  # whether a chunk was read by a type that later cells changed
        self._notes: list[str] = []
        self._beside: Mark | None = None  # the decimal mark on which the columns agree
        self._surveyed: Sequence[Column] = ()
        self._stored: set[str] = set()
        self._conversions: dict[str, object] = {}
        self.renames: dict[str, Renames] = {}

    def survey(self, chunk: Mapping[str, Any]) -> list[Column]:
        """Series or flat arrays as columns, of the types that the cells so far suggest."""
        cells: dict[str, Any] = cells_of(chunk, self._markers, self._declared)
        for name, each in cells.items():
            self.types.setdefault(name, _LABELS)
            if isinstance(each, StoredCells):
                self._stored.add(name)
                if name not in self._declared and name not in self._conversions:
                    self._suggest(name, each.kind, UNSPELLED)
            elif name not in self._declared:
                self.censuses.setdefault(name, Census()).add(each)
        self._beside = agreed_mark(self.censuses.values())
        for name, census in self.censuses.items():
            if census.known or name == self._weight:
                kind = "numeric" if name == self._weight else census.kind
                spelling = census.spelling(kind, self._beside, self._separator)
                self._suggest(name, kind, spelling, census.count)
        return self._converted(cells)

    def convert(self, chunk: Mapping[str, Any]) -> list[Column]:
        """A chunk that was surveyed before. Once they are settled, it has the final labels."""
        labels = {name for name, (kind, _) in self.types.items() if kind == "nominal"}
        columns = self._converted(cells_of(chunk, self._markers, labels))
        return [renamed(column, self.renames.get(column.name, {})) for column in columns]

    def settle(self, columns: Sequence[Column], class_name: str | None = None) -> list[Column]:
        """Put the labels in order, and decide which are gaps or other spellings of one label."""
        self._surveyed, self._class_name = columns, class_name
        settled = [
            self._settled(column, column.name == class_name) if column.has_labels else column
            for column in columns
        ]
        tell_few(note, self._notes)
        return settled

    def doubts(self) -> Iterator[str]:
        for name, census in self.censuses.items():
            kind, spelling = self.types[name]
            is_settled = kind == "numeric" and bool(
                self._beside or census.has_thousands_dots(self._separator)
            )
            marks = spelling.fraction_marks()
            semicolons = self._separator == ";"
            for doubt in census.doubts(kind, spelling, marks, is_settled, semicolons):
                yield f"{self._source}: column {name!r} {doubt}"

    def _suggest(
        self, name: str, kind: Kind, spelling: Spelling, count: Counter[int] | None = None
    ) -> None:
        has_bare_numbers = count and count[forms.PERCENT] < count[forms.NUMBER]
        # Alike for the types that give the same values.
        conversion = (
            kind,
            spelling.fraction_marks(),
            spelling.day_first is False,
            spelling.minutes_first,
            spelling.percent if has_bare_numbers else None,
        )
        self.is_overturned |= self._conversions.get(name, conversion) != conversion
        self.types[name], self._conversions[name] = (kind, spelling), conversion

    def _converted(self, cells: Mapping[str, Any]) -> list[Column]:
        return [
            without_markers(cells[name].labels(name), self._markers)
            if kind == "nominal"
            else cells[name].column(name, kind, spelling)
            for name, (kind, spelling) in self.types.items()
        ]

    def _settled(self, column: Column, is_class: bool) -> Column:
        name, declared = column.name, self._declared.get(column.name, Declared())
        is_as_given = not is_class and (declared.labels or name in self._stored)
        self.renames[name] = {} if is_as_given else self._find_renames(column, is_class)
        column = renamed(column, self.renames[name])  # first, so that a stray moves no label
        # Numbers go by value, since a learner may share evidence between neighbouring labels.
        found = sorted(column.labels, key=natural_order if name in self._stored else None)
        # A class of no rows could not be learnt.
        given = [label for label in declared.labels if not is_class or label in found]
        order = dict.fromkeys([*given, *found])
        column = replace(
            labelled(name, column.values, column.labels, order), ordered=declared.ordered
        )
        return without_markers(column, self._markers)

    def _find_renames(self, column: Column, is_class: bool) -> Renames:
        if renames := code_renames(column.labels):
            return renames
        words = sorted(filterfalse(is_marker, column.labels))
        gaps = clear_gaps(column, is_class)
        if len(words) < len(column.labels) and not has_abbreviation(words):
            gaps += self._gap_markers.intersection(column.labels)
        renames = {**dict.fromkeys(gaps), **spelling_renames(column, words, is_class)}
        self._notes += [
            f"{self._source}: column {column.name!r}: reading {old!r} as "
            + ("a gap" if new is None else repr(new))
            for old, new in renames.items()
        ]
        return renames

    @cached_property
    def _gap_markers(self) -> set[str]:
        """R and databases write every gap as NA or NULL, and leave no cell empty."""
        markers: set[str] = set()
        for column in self._surveyed:
            census = self.censuses.get(column.name)
            if census.count[forms.EMPTY] if census else column.gaps.any():
                return set()
            if column.has_labels:
                markers.update(clear_gaps(column, column.name == self._class_name))
            elif census:
                markers.update(census.examples(forms.MARKER))
        return markers


def typed_columns(
    source: str, columns: Mapping[str, Any], labels: Collection[str], markers: Sequence[str] = ()
) -> tuple[Column, ...]:
    """Of a whole frame's columns, with Python's warnings for any doubts."""
    cells, declared = {}, dict.fromkeys(labels, Declared())
    for name, column in columns.items():
        cells[name] = unpacked(name, column)
        if own := declared_by(column.dtype, cells[name]):
            declared[name] = own
    typer = Typer(source, declared, markers)
    typed = typer.settle(typer.survey(cells))
    tell_few(warnings.warn, typer.doubts())
    return tuple(typed)


def declared_by(dtype: Any, column: Any) -> Declared | None:
    """If a frame's ``unpacked`` column is labels: a categorical, words, or codes cast to text.

    People cast codes to text on purpose. Whole numbers that seldom repeat are amounts, though.
    """
    type_name = type(dtype).__name__
    if type_name in ("CategoricalDtype", "Enum"):
        labels = (clean(label_text(each)) for each in dtype.categories if not is_gap(each))
        return Declared(tuple(dict.fromkeys(labels)), getattr(dtype, "ordered", False))
    if type_name == "Categorical":
        return Declared()
    if is_text(column):
        rows, texts = len(column.places), column.values
    elif type_name == "String" and all(
        map(_WHOLE_NUMBER.fullmatch, filterfalse(is_gap, column[:1]))
    ):
        rows, texts = len(column), column.alias("").unique()
    else:
        return None
    texts = [text for text in texts if not is_gap(text)]
    are_few = len(texts) <= max(_FEW_CODES, rows / _LEAST_ROWS_A_CODE)
    are_codes = are_few and all(map(_WHOLE_NUMBER.fullmatch, texts))
    return Declared() if are_codes or all(map(_NO_FIGURE.fullmatch, texts)) else None
