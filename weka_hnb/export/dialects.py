"""What SQLite, DuckDB and PostgreSQL each spell in their own way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from textwrap import fill, indent

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError

ROW = "weka_hnb_row"
# Far below the engines' limits on the depth of an expression and on a function's arguments.
_MOST_OPERANDS = 50
_UNSAFE = re.compile(r"([\x00-\x1f\x7f-\x9f\\])")
# DuckDB's ~ must match the whole text.
_HAS_DIGIT, _HAS_ZONE = "'(?s).*[0-9].*'", "'.*:[0-9.]+ ?(Z|[+-][0-9:]+)$'"

Stage = dict[str, str]  # a SELECT list: expressions by their names


def quoted(name: str) -> str:
    if not name or "\0" in name:
        raise InputError(f"SQL cannot name a table or column {name!r}; rename it")
    return '"' + name.replace('"', '""') + '"'


def joined(operands: Sequence[str], between: str, function: str = "") -> str:
    """A sum, or a call of a function such as LEAST, in brackets that keep it shallow."""
    if len(operands) > _MOST_OPERANDS:
        firsts = range(0, len(operands), _MOST_OPERANDS)
        groups = [joined(operands[at : at + _MOST_OPERANDS], between, function) for at in firsts]
        return joined(groups, between, function)
    return operands[0] if len(operands) == 1 else f"{function}({between.join(operands)})"


def wrapped(words: Sequence[str]) -> str:
    """Several to a line. No word is broken, since it may hold a user's text."""
    lines = [""]
    for word in words:
        if lines[-1] and len(lines[-1]) + len(word) > 84:
            lines.append(" ")
        lines[-1] += f" {word}"
    return "\n".join(lines)[1:]


class Dialect(ABC):
    name: str
    most_columns: int
    least, greatest, character = "LEAST", "GREATEST", "chr"
    fence = ""  # keeps the planner from copying a subquery's expressions into each of their uses

    def text(self, text: str) -> str:
        """Backslashes and control characters go by number, since settings and shells alter them."""
        pieces = [
            f"{self.character}({ord(piece)})" if at % 2 else "'" + piece.replace("'", "''") + "'"
            for at, piece in enumerate(_UNSAFE.split(text))
            if piece
        ]
        return joined(pieces or ["''"], " || ")

    def number(self, value: float) -> str:
        return repr(value)

    def as_label(self, cell: str) -> str:
        padding = " || ".join(["' '", *(f"{self.character}({at})" for at in (9, 10, 13, 160))])
        return f"trim(coalesce(CAST({cell} AS text), ''), {padding})"

    def lower(self, text: str) -> str:
        return f"lower({text})"

    @abstractmethod
    def as_number(self, cell: str) -> str:
        """Text with no digit is a gap, such as NA or Infinity. Other text that is no plain
        number stops the query, which is better than a wrong score.
        """

    @abstractmethod
    def as_milliseconds(self, cell: str) -> str:
        """The same for dates. A time with no zone is taken as UTC."""

    @abstractmethod
    def lookup(self, table: Floats, places: Sequence[str]) -> str:
        """The cell at these places, one for each axis, counted from 0."""

    @abstractmethod
    def query(self, table: str, stages: Sequence[Stage], outputs: Stage) -> str:
        """The table's own columns and the outputs. Each stage reads the one before it."""

    def _nested(self, stages: Sequence[Stage], source: str, carried: Sequence[str] = ()) -> str:
        for at, stage in enumerate(stages):
            named = (key if key == value else f"{value} AS {key}" for key, value in stage.items())
            first = [f"{each} AS {each}" if at == 0 else each for each in carried]
            source = f"FROM (\n{_select([*first, *named], source)}{self.fence}\n) AS step_{at + 1}"
        return source


def _select(expressions: Sequence[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(expressions) + (f"\n{source}" if source else "")


class _WithArrays(Dialect):
    """The table's row is carried through the stages as one value, and unpacked at the end."""

    own_columns: str

    @abstractmethod
    def array(self, numbers: str) -> str: ...

    def as_number(self, cell: str) -> str:
        # By way of text, so that a 32-bit 0.1 falls in the same bin as a typed 0.1.
        text = f"CAST({cell} AS text)"
        return f"CAST(CASE WHEN {text} ~ {_HAS_DIGIT} THEN {text} END AS double precision)"

    def as_milliseconds(self, cell: str) -> str:
        text = f"CAST({cell} AS text)"
        cases = (
            f"WHEN {text} ~ {pattern} THEN extract(epoch FROM CAST({text} AS {kind}))"
            for pattern, kind in ((_HAS_ZONE, "timestamptz"), (_HAS_DIGIT, "timestamp"))
        )
        return f"round(1000000 * CASE {' '.join(cases)} END) / 1000"

    def lookup(self, table: Floats, places: Sequence[str]) -> str:
        index = places[0]
        for place, size in zip(places[1:], table.shape[1:], strict=True):
            index = f"{index if index in places else f'({index})'} * {size} + {place}"
        numbers = fill(", ".join(map(repr, table.ravel().tolist())), 92, break_on_hyphens=False)
        return f"({self.array(indent(numbers, '    ').lstrip())})[{index} + 1]"

    def query(self, table: str, stages: Sequence[Stage], outputs: Stage) -> str:
        source = self._nested(stages, f"FROM {table} AS {ROW}", [ROW])
        named = (f"{value} AS {key}" for key, value in outputs.items())
        return _select([self.own_columns, *named], source)


class PostgreSQL(_WithArrays):
    name, most_columns = "PostgreSQL", 1664
    fence, own_columns = "\nOFFSET 0", f"({ROW}).*"

    def lower(self, text: str) -> str:
        return f'lower({text} COLLATE "C")'

    def array(self, numbers: str) -> str:
        return f"CAST('{{{numbers}}}' AS float8[])"


class DuckDB(_WithArrays):
    name, most_columns = "DuckDB", 100_000
    own_columns = f"{ROW}.*"

    def number(self, value: float) -> str:
        """Without an exponent it would be a DECIMAL, which may become a neighbouring double."""
        return repr(value) if "e" in repr(value) else f"{value!r}e0"

    def array(self, numbers: str) -> str:
        return f"CAST('[{numbers}]' AS double[])"


class SQLite(Dialect):
    name, most_columns = "SQLite", 2000
    least, greatest, character = "min", "max", "char"
    fence = "\nLIMIT 1 OFFSET 0"

    def number(self, value: float) -> str:
        """SQLite may read the shortest spelling of a long decimal as a neighbouring double."""
        return repr(value) if round(value, 4) == value and abs(value) < 1e11 else f"{value:.17g}"

    def as_number(self, cell: str) -> str:
        plain = f"CASE WHEN {cell} = CAST({cell} AS numeric) THEN CAST({cell} AS real) END"
        return self._checked(cell, plain, "number")

    def as_milliseconds(self, cell: str) -> str:
        moment = f"round((julianday({cell}) - 2440587.5) * 86400000)"
        return self._checked(cell, f"CASE WHEN {cell} GLOB '????-*' THEN {moment} END", "ISO date")

    def _checked(self, cell: str, value: str, kind: str) -> str:
        # A SELECT cannot raise an error, but a bad JSON path does, and its message quotes the path.
        stop = f"json_extract('0', 'not a plain {kind}: ' || {cell})"
        return f"CASE WHEN {cell} GLOB '*[0-9]*' THEN coalesce({value}, {stop}) END"

    def lookup(self, table: Floats, places: Sequence[str]) -> str:
        if len(places) == 1:
            cases = [f"WHEN {at} THEN {value!r}" for at, value in enumerate(table.tolist())]
            return wrapped([f"CASE {places[0]}", *cases, "END"])
        cases = [f"WHEN {at} THEN {self.lookup(part, places[1:])}" for at, part in enumerate(table)]
        return "\n".join([f"CASE {places[0]}", *cases, "END"])

    def query(self, table: str, stages: Sequence[Stage], outputs: Stage) -> str:
        """SQLite joins laterally only with a table function, so the outputs pass as JSON."""
        numbers = joined([f"quote({value})" for value in outputs.values()], " || ',' ||\n  ")
        inner = _select([f"'[[' || {numbers} || ']]'"], self._nested(stages, ""))
        named = (
            f"json_extract(scored.value, '$[{at}]') AS {key}" for at, key in enumerate(outputs)
        )
        source = f"FROM {table} AS {ROW}\nCROSS JOIN json_each((\n{inner}\n)) AS scored"
        return _select([f"{ROW}.*", *named], source)


DIALECTS: dict[str, Dialect] = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgresql": PostgreSQL()}
