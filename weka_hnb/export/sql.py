"""A model as one SELECT: cells become values, values bands, bands log-odds, and those scores."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from weka_hnb.core.arrays import GAP
from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.files import write_text
from weka_hnb.core.notices import argument, warn
from weka_hnb.export.dialects import DIALECTS, ROW, Dialect, Stage, joined, quoted, wrapped
from weka_hnb.export.formats import lookup_tables
from weka_hnb.scoring.bands import Bands
from weka_hnb.scoring.tables import Term, Terms
from weka_hnb.table.matching import BLANKS, GAP_MARKERS, PADDING, truth
from weka_hnb.table.schema import Attribute

MOST_NUMBERS = 1_000_000
_LEAST_EXPONENT = -700  # PostgreSQL takes an underflow for an error
_NAME = r'\w+|"(?:[^"]|"")+"'
_TRUTHS = ("true", "false", "yes", "no", "y", "n", "t", "f")
_NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,9})?")


def write(terms: Terms, positive: int, output: Path, **options: Any) -> None:
    write_text(output, query(terms, positive, **options))


def query(terms: Terms, positive: int, sql: str | None = None, table: str | None = None) -> str:
    if sql is None or table is None:
        raise InputError(
            f"a query needs {argument('sql')} with one of {', '.join(DIALECTS)}, and "
            f"{argument('table')} with the name of the table to score"
        )
    if (dialect := DIALECTS.get(sql.lower())) is None:
        raise InputError(f"{sql!r} is no dialect of SQL here; {suggest(sql, list(DIALECTS))}")
    schema, tables = terms.model.schema, lookup_tables(terms)
    axes = list(dict.fromkeys(bands for term in tables for bands in term.axes))
    bands = {each: f"band_{at + 1}" for at, each in enumerate(axes)}
    rivals = [at for at in range(len(schema.class_labels)) if at != positive]
    _check_size(dialect, tables, max(len(axes), len(rivals) + len(schema.attributes) + 2))

    columns = sorted({each.column for each in axes})
    values = {f"value_{at + 1}": _value(dialect, schema.attributes[at]) for at in columns}
    places = {name: _band(dialect, each) for each, name in bands.items()}
    leads = {f"lead_{at + 1}": _lead(dialect, terms, tables, bands, positive, at) for at in rivals}
    stages = [stage for stage in (values, places, leads) if stage] + _scoring(dialect, list(leads))
    outputs = {"score": "score"}
    for at, label in enumerate(schema.class_labels):
        lead = "" if at == positive else f" - lead_{at + 1}"
        outputs[quoted(f"p_{label}")] = _exp(dialect, f"log_p{lead}")

    trained = {quoted(name) for name in (*schema.names, *schema.left_out) if name}
    for name in sorted(trained & {'"score"', *outputs}):
        warn(f"the result will have two columns named {name}; the model's is the later")
    return dialect.query(_table_name(table), stages, outputs) + ";\n"


def _check_size(dialect: Dialect, tables: Sequence[Term], columns: int) -> None:
    numbers = sum(term.log_values[..., 1:].size for term in tables)
    if numbers > MOST_NUMBERS:
        raise InputError(
            f"the query would hold {numbers:,} numbers, past the limit of {MOST_NUMBERS:,}; "
            "train with fewer pairs, parents or labels"
        )
    if columns >= dialect.most_columns:
        raise InputError(
            f"the query would need {columns + 1:,} columns, and {dialect.name} allows "
            f"{dialect.most_columns:,}; train with fewer, or use {argument('sql', 'duckdb')}"
        )


def _table_name(given: str) -> str:
    """Dots part a schema from its table, as in risk.loans or "my schema"."v1.2"."""
    if "." not in given or not re.fullmatch(rf"(?:{_NAME})(?:\.(?:{_NAME}))*", given):
        return quoted(given)
    return ".".join(part if part[0] == '"' else quoted(part) for part in re.findall(_NAME, given))


def _value(dialect: Dialect, attribute: Attribute) -> str:
    cell, spelling = f"{ROW}.{quoted(attribute.name)}", attribute.spelling
    if attribute.kind == "nominal":
        return dialect.as_label(cell)
    if spelling.decimal_mark == "," or spelling.day_first is not None:
        kind = "dates, or text such as 2024-12-31" if attribute.kind == "date" else "numbers"
        warn(f"column {attribute.name!r} must hold {kind}, and not the training file's text")
    if attribute.kind == "date":
        return dialect.as_milliseconds(cell)
    number = dialect.as_number(cell)
    if spelling.percent:  # as ``Spelling.with_signs_restored``
        bare = f"abs({number}) > {dialect.number(spelling.most_without_sign)}"
        return f"CASE WHEN {bare} THEN round({number} * 1e10) / 1e12 ELSE {number} END"
    if all(0 <= cut <= 1 for cut in attribute.cuts):  # the database may hold these as booleans
        cases = " ".join(f"WHEN '{word}' THEN {truth(word)}" for word in _TRUTHS)
        return f"coalesce({number}, CASE {dialect.lower(dialect.as_label(cell))} {cases} END)"
    return number


def _band(dialect: Dialect, bands: Bands) -> str:
    value = f"value_{bands.column + 1}"
    if bands.is_scale:
        *inner, (last_band, _, _) = bands.runs
        cases = [
            f"WHEN {value} <= {dialect.number(float(bands.attribute.cuts[last]))} THEN {band}"
            for band, _, last in inner
        ]
        return wrapped(
            [f"CASE WHEN {value} IS NULL THEN {bands.gap}", *cases, f"ELSE {last_band} END"]
        )
    words = [str(len(bands) - 1)]
    exact, lowered = _label_codes(bands.attribute)
    for subject, codes in ((dialect.lower(value), lowered), (value, exact)):
        cases = [f"WHEN {dialect.text(text)} THEN {bands.places[at]}" for text, at in codes.items()]
        words = [f"CASE {subject}", *cases, "ELSE", *words, "END"] if cases else words
    return wrapped(words)


def _label_codes(attribute: Attribute) -> tuple[dict[str, int], dict[str, int]]:
    """The codes of texts as they stand, and of texts in lower case.

    ``rank`` accepts more spellings of a label than SQL can fold, so the usual ones are listed, and
    the encoder that ``rank`` uses says what each means.
    """
    labels = [label.strip(PADDING) for label in attribute.labels]
    uses = Counter(label.lower() for label in labels)
    exact = [label for label in labels if uses[label.lower()] > 1 or not label.isascii()]
    lowered = [*sorted(BLANKS | GAP_MARKERS), *_TRUTHS, "1", "0", "1.0", "0.0"]
    for label in labels:
        for text in (label, label.lower(), label.upper(), unicodedata.normalize("NFD", label)):
            lowered += [
                text.lower(),
                text.encode().lower().decode(),
            ]  # some engines know only ASCII
        if _NUMBER.fullmatch(label):  # a column of numbers drops or adds zeros
            number = Decimal(label)
            lowered += [f"{number.normalize():f}", *(f"{number:.{places}f}" for places in (1, 2))]

    def coded(texts: list[str]) -> dict[str, int]:
        texts = [text for text in dict.fromkeys(texts) if "\0" not in text]
        codes = zip(texts, attribute.encode_cells(texts), strict=True)
        return {text: code for text, code in codes if code != GAP}

    return coded(exact), coded([text for text in lowered if uses[text.lower()] < 2])


def _lead(
    dialect: Dialect,
    terms: Terms,
    tables: Sequence[Term],
    bands: dict[Bands, str],
    positive: int,
    rival: int,
) -> str:
    """The log-odds of the positive class against one rival."""
    prior = terms.model.fitted.log_prior
    addends = [f"CAST({dialect.number(float(prior[positive] - prior[rival]))} AS double precision)"]
    for term in tables:
        table = term.log_values[..., positive] - term.log_values[..., rival]
        addends.append(dialect.lookup(table, [bands[axis] for axis in term.axes]))
    return joined(addends, "\n  + ")


def _scoring(dialect: Dialect, leads: Sequence[str]) -> list[Stage]:
    """From the leads to ``score`` and ``log_p``. No exponent is positive, so none overflows."""
    kept = {lead: lead for lead in leads}
    stages = [{**kept, "score": leads[0]}]
    if len(leads) > 1:
        rest = joined([_exp(dialect, f"closest - {lead}") for lead in leads], " + ")
        closest = joined(leads, ", ", dialect.least)
        stages = [{**kept, "closest": closest}, {**kept, "score": f"closest - ln({rest})"}]
    log_p = f"{dialect.least}(score, 0) - ln(1 + {_exp(dialect, '-abs(score)')})"
    return [*stages, {**kept, "score": "score", "log_p": log_p}]


def _exp(dialect: Dialect, exponent: str) -> str:
    return f"exp({dialect.greatest}({exponent}, {_LEAST_EXPONENT}))"
