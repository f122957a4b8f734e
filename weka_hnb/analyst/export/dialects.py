"""What SQLite, DuckDB and PostgreSQL each spell in their own way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from textwrap import fill, indent

from weka_hnb.analyst.export.inputs import ODD_CHARACTERS
from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.table.matching import LOOKALIKES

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
        padding = " || ".join(["' '", *(f"{self.character}({at})" for at in (9, 10, 13))])
        text = self.as_plain(f"coalesce(CAST({cell} AS text), '')")
        return f"trim({text}, {padding})"

    def as_plain(self, text: str) -> str:
        """With no character that only looks like a space, a hyphen or nothing."""
        for odd, plain in LOOKALIKES.items():
            text = f"replace({text}, {self.character}({ord(odd)}), '{plain}')"
        return text

    def cases(self, subject: str, results: dict[str, int]) -> list[str]:
        """The words of a CASE on texts, up to its ELSE."""
        whens = (f"WHEN {self.text(text)} THEN {result}" for text, result in results.items())
        return [f"CASE {subject}", *whens]

    def signed(self, number: str, decimals: int) -> str:
        """As text, with its sign."""
        return f"printf('%+.{decimals}f', {number})"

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
    def lookup(self, table: Floats | Ints, places: Sequence[str]) -> str:
        """The cell at these places, one for each axis, counted from 0."""

    @abstractmethod
    def query(self, table: str, stages: Sequence[Stage], outputs: Stage, ours_first: bool) -> str:
        """The table's own columns and the outputs. Each stage reads the one before it."""

    def _stage(self, stage: Stage, source: str, *carried: str) -> str:
        named = (key if key == value else f"{value} AS {key}" for key, value in stage.items())
        return f"(\n{_select([*carried, *named], source)}{self.fence}\n)"


def _select(expressions: Sequence[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(expressions) + (f"\n{source}" if source else "")


def _beside(own: str, ours: Iterable[str], ours_first: bool) -> list[str]:
    return [*ours, own] if ours_first else [own, *ours]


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

    def lookup(self, table: Floats | Ints, places: Sequence[str]) -> str:
        index = places[0]
        for place, size in zip(places[1:], table.shape[1:], strict=True):
            index = f"{index if index in places else f'({index})'} * {size} + {place}"
        numbers = fill(", ".join(map(repr, table.ravel().tolist())), 92, break_on_hyphens=False)
        return f"({self.array(indent(numbers, '    ').lstrip())})[{index} + 1]"

    def query(self, table: str, stages: Sequence[Stage], outputs: Stage, ours_first: bool) -> str:
        source = f"FROM {table} AS {ROW}"
        for at, stage in enumerate(stages, 1):
            row = f"{ROW} AS {ROW}" if at == 1 else ROW
            source = f"FROM {self._stage(stage, source, row)} AS step_{at}"
        named = (f"{value} AS {key}" for key, value in outputs.items())
        return _select(_beside(self.own_columns, named, ours_first), source)


class PostgreSQL(_WithArrays):
    name, most_columns = "PostgreSQL", 1664
    fence, own_columns = "\nOFFSET 0", f"({ROW}).*"

    def lower(self, text: str) -> str:
        return f'lower({text} COLLATE "C")'

    def as_plain(self, text: str) -> str:
        """Outside UTF-8, chr refuses these characters, and a regular expression just finds none.

        But SQL_ASCII would take them for bytes, which may be parts of other characters.
        """
        plainer = text
        for plain, odd in ODD_CHARACTERS.items():
            escapes = ", ".join(f"'u{ord(each):04x}'" for each in odd)
            pattern = f"concat_ws(chr(92), '[', {escapes}) || ']'"
            plainer = f"regexp_replace({plainer}, {pattern}, '{plain}', 'g')"
        return f"CASE WHEN getdatabaseencoding() = 'SQL_ASCII' THEN {text} ELSE {plainer} END"

    def cases(self, subject: str, results: dict[str, int]) -> list[str]:
        """A text that the database's encoding cannot hold would stop the query, but not its hex."""
        if all(map(str.isascii, results)):
            return super().cases(subject, results)
        in_hex = {text.encode().hex(): result for text, result in results.items()}
        return super().cases(f"encode(convert_to({subject}, 'UTF8'), 'hex')", in_hex)

    def signed(self, number: str, decimals: int) -> str:
        return f"to_char({number}, 'FMS9999990{'.00' if decimals else ''}')"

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

    def lookup(self, table: Floats | Ints, places: Sequence[str]) -> str:
        if len(places) == 1:
            cases = [f"WHEN {at} THEN {value!r}" for at, value in enumerate(table.tolist())]
            return wrapped([f"CASE {places[0]}", *cases, "END"])
        cases = [f"WHEN {at} THEN {self.lookup(part, places[1:])}" for at, part in enumerate(table)]
        return "\n".join([f"CASE {places[0]}", *cases, "END"])

    def query(self, table: str, stages: Sequence[Stage], outputs: Stage, ours_first: bool) -> str:
        """SQLite joins laterally only with a table function, so the outputs pass as JSON."""
        # json_quote would round a number to 15 digits.
        written = [
            f"json_quote({value})" if name.startswith('"reason_') else f"quote({value})"
            for name, value in outputs.items()
        ]
        numbers = joined(written, " || ',' ||\n  ")
        steps, source = [], ""  # one after another, since its parser cannot nest deeply
        for at, stage in enumerate(stages, 1):
            steps.append(f"step_{at} AS {self._stage(stage, source)}")
            source = f"FROM step_{at}"
        inner = f"WITH {', '.join(steps)}\n" + _select([f"'[[' || {numbers} || ']]'"], source)
        named = (
            f"json_extract(scored.value, '$[{at}]') AS {key}" for at, key in enumerate(outputs)
        )
        source = f"FROM {table} AS {ROW}\nCROSS JOIN json_each((\n{inner}\n)) AS scored"
        return _select(_beside(f"{ROW}.*", named, ours_first), source)


DIALECTS: dict[str, Dialect] = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgresql": PostgreSQL()}
