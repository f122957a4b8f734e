"""A model as one SELECT: cells become values, values bands, bands log-odds, and those scores."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, Literal

from weka_hnb.analyst.export.dialects import DIALECTS, ROW, Dialect, Stage, joined, quoted, wrapped
from weka_hnb.analyst.export.inputs import NUMBER, TRUTHS, label_codes, lead_of, lookup_tables
from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError, one_of
from weka_hnb.core.files import write_text
from weka_hnb.core.notices import argument, checked, warn
from weka_hnb.scoring.bands import A_CODE, MISSING, Bands
from weka_hnb.scoring.card import Card, card_of
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import unknown_name
from weka_hnb.scoring.terms import Term
from weka_hnb.table.labels import numbers_among
from weka_hnb.table.matching import clean, truth
from weka_hnb.table.schema import Attribute

_LEAST_EXPONENT = -700  # PostgreSQL takes an underflow for an error
_NAME = r'\w+|"(?:[^"]|"")+"'
_OUR_NAME = re.compile(r"\b(?:[a-z]+_[0-9]+|score|closest|log_p)\b")
_PLUS = "\n  + "
_RANKS = (1, 2, 3)
_Reasons = Literal["both", "for"] | None


def write(model: TrainedModel, positive: int, output: Path, **options: Any) -> None:
    write_text(output, query(model, positive, **options))


def query(
    model: TrainedModel,
    positive: int,
    sql: str | None = None,
    table: str | None = None,
    reasons: Any = None,
) -> str:
    if sql is None or table is None:
        raise InputError(
            f"a query needs {argument('sql')} with one of {', '.join(DIALECTS)}, and "
            f"{argument('table')} with the name of the table to score"
        )
    dialect = DIALECTS[one_of(DIALECTS, sql.lower(), "dialect of SQL")]
    schema, tables, card = model.schema, lookup_tables(model), card_of(model, positive)
    reasons = checked("reasons", "both" if reasons is True else reasons or None, _Reasons)
    # A reason must tell a gap from a value, and a card's bands may not.
    codes = list(starmap(Bands.of, enumerate(schema.attributes))) if card else model.bands
    named = sorted({each.column for term in tables for each in term.axes}) if reasons else []
    axes = dict.fromkeys([*(x for term in tables for x in term.axes), *(codes[at] for at in named)])
    bands = {each: f"band_{at + 1}" for at, each in enumerate(axes)}
    rivals = [at for at in range(len(schema.class_labels)) if at != positive]
    columns = sorted({each.column for each in axes})
    values = {f"value_{at + 1}": _value(dialect, schema.attributes[at]) for at in columns}
    places = {name: _band(dialect, each) for each, name in bands.items()}

    def summed(start: str, shown: Callable[[Floats], Any]) -> str:
        """``shown`` makes one number of each place's log values."""
        cells = (dialect.lookup(shown(t.log_values), [bands[x] for x in t.axes]) for t in tables)
        return joined([start, *cells], _PLUS)

    sums, outputs = {}, {"score": "score"}
    for at in rivals:  # the log-odds of the positive class against each
        lead = partial(lead_of, positive, at)
        prior = dialect.number(float(lead(model.fitted.log_prior)))
        sums[f"lead_{at + 1}"] = summed(f"CAST({prior} AS double precision)", lead)
    steps = [values, places, sums, *_scoring(dialect, list(sums))]
    if card:
        for name, at in card.named_totals.items():
            total = summed(str(card.start[at]), partial(card.total, at))
            sums[f"total_{at + 1}"], outputs[name] = f"CAST({total} AS integer)", f"total_{at + 1}"
    for at, label in enumerate(schema.class_labels):
        less = "" if at == positive else f" - lead_{at + 1}"
        outputs[f"p_{label}"] = _exp(dialect, f"log_p{less}")
    if reasons and tables:
        steps += _choice_of_reasons(dialect, tables, bands, positive, rivals, reasons == "for")
        for at in named:
            values[f"cell_{at + 1}"] = _cell(dialect, schema.attributes[at])
        words = {
            f"words_{at}": " || ' & ' || ".join(
                _words(dialect, model, bands[x], x, bands[codes[x.column]]) for x in each
            )
            for at, each in enumerate((_named_axes(model, term) for term in tables), 1)
        }
        steps.append(words)
        outputs |= {f"reason_{n}": _reason(dialect, words, n, card) for n in _RANKS}

    # Where two columns have one name, SQLite and DuckDB mean the first by it, whatever the case.
    ours = {name.casefold() for name in outputs}
    clashes = [name for name in (*schema.names, *schema.left_out) if name.casefold() in ours]
    for name in clashes:
        warn(f"the result will have two columns named {quoted(name)}, so the model's come first")
    named_outputs = {
        name if name == "score" else quoted(name): each for name, each in outputs.items()
    }
    stages = _carried([step for step in steps if step], outputs)
    if (width := max(map(len, stages)) + 1) > dialect.most_columns:
        raise InputError(
            f"the query would need {width:,} columns, and {dialect.name} allows "
            f"{dialect.most_columns:,}; train with fewer, or use {argument('sql', 'duckdb')}"
        )
    return dialect.query(_table_name(table), stages, named_outputs, bool(clashes)) + ";\n"


def _carried(steps: list[Stage], outputs: Stage) -> list[Stage]:
    """Each step with the earlier names that a later one still needs."""
    stages, needed = [], set(_OUR_NAME.findall(" ".join(outputs.values())))
    for at in reversed(range(len(steps))):
        earlier = (name for step in steps[:at] for name in step)
        stages.append({name: name for name in earlier if name in needed} | steps[at])
        needed |= set(_OUR_NAME.findall(" ".join(steps[at].values())))
    return stages[::-1]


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
    if texts := [dialect.text(clean(marker).lower()) for marker in attribute.missing]:
        is_marker = f"{dialect.lower(dialect.as_label(cell))} IN ({', '.join(texts)})"
        number = f"CASE WHEN {is_marker} THEN NULL ELSE {number} END"
        for marker in numbers_among(attribute.missing):
            number = f"nullif({number}, {dialect.number(marker)})"
    if spelling.percent:  # as ``Spelling.with_signs_restored``
        bare = f"abs({number}) > {dialect.number(spelling.most_without_sign)}"
        return f"CASE WHEN {bare} THEN round({number} * 1e10) / 1e12 ELSE {number} END"
    if all(0 <= cut <= 1 for cut in attribute.cuts):  # the database may hold these as booleans
        cases = " ".join(f"WHEN '{word}' THEN {truth(word)}" for word in TRUTHS)
        return f"coalesce({number}, CASE {dialect.lower(dialect.as_label(cell))} {cases} END)"
    return number


def _band(dialect: Dialect, bands: Bands) -> str:
    value = f"value_{bands.column + 1}"
    if bands.is_scale:
        *inner, (last_band, _, _) = bands.runs
        codes = zip(bands.attribute.special, bands.groups[bands.attribute.bins :], strict=False)
        cases = [f"WHEN {value} = {dialect.number(code)} THEN {band}" for code, band in codes]
        cases += [
            f"WHEN {value} <= {dialect.number(float(bands.attribute.cuts[last]))} THEN {band}"
            for band, _, last in inner
        ]
        return wrapped(
            [f"CASE WHEN {value} IS NULL THEN {bands.gap}", *cases, f"ELSE {last_band} END"]
        )
    words = [str(len(bands) - 1)]
    exact, lowered = label_codes(bands.attribute)
    # A DECIMAL is written with all the zeros of its scale.
    bare = f"CASE WHEN {value} LIKE '%.%' THEN {_bare(value)} END"
    numbers = {text: code for text, code in lowered.items() if NUMBER.fullmatch(text)}
    for subject, known in ((bare, numbers), (dialect.lower(value), lowered), (value, exact)):
        places = {text: bands.places[code] for text, code in known.items()}
        words = [*dialect.cases(subject, places), "ELSE", *words, "END"] if places else words
    return wrapped(words)


def _scoring(dialect: Dialect, leads: Sequence[str]) -> list[Stage]:
    """From the leads to ``score`` and ``log_p``. No exponent is positive, so none overflows."""
    rest = joined([_exp(dialect, f"closest - {lead}") for lead in leads], " + ")
    return [
        {"closest": joined(leads, ", ", dialect.least)},
        {"score": f"closest - ln({rest})" if leads[1:] else "closest"},
        {"log_p": f"{dialect.least}(score, 0) - ln(1 + {_exp(dialect, '-abs(score)')})"},
    ]


def _choice_of_reasons(
    dialect: Dialect,
    tables: Sequence[Term],
    bands: dict[Bands, str],
    positive: int,
    rivals: list[int],
    only_for: bool,
) -> list[Stage]:
    """Each table's evidence for a class against its rival; then the weightiest, in turn.

    Of two classes that is the positive one, and of more the likeliest.
    """
    steps, evidence = [], {}
    if rivals[1:]:
        scores = ["0" if at == positive else f"-lead_{at + 1}" for at in range(len(rivals) + 1)]
        steps = _greatest_in_turn(dialect, scores, "class", 2, "-1e300")
    for at, term in enumerate(tables, 1):
        places, values = [bands[axis] for axis in term.axes], term.log_values
        if rivals[1:]:
            sides = (dialect.lookup(values, [*places, f"(class_{n} - 1)"]) for n in (1, 2))
            evidence[f"evidence_{at}"] = " - ".join(sides)
        else:
            evidence[f"evidence_{at}"] = dialect.lookup(
                lead_of(positive, rivals[0], values), places
            )
    sizes = [name if only_for else f"abs({name})" for name in evidence]
    cases = [f"WHEN {at} THEN {name}" for at, name in enumerate(evidence, 1)]
    amounts = {f"amount_{n}": wrapped([f"CASE pick_{n}", *cases, "END"]) for n in _RANKS}
    return [*steps, evidence, *_greatest_in_turn(dialect, sizes, "pick", len(_RANKS), "0"), amounts]


def _greatest_in_turn(
    dialect: Dialect, sizes: list[str], name: str, count: int, least: str
) -> list[Stage]:
    """``name_1`` is the number of the greatest, from 1, and so on. Its size is ``mostname_1``."""
    steps: list[Stage] = []
    for rank in range(1, count + 1):
        left = sizes
        if earlier := ", ".join(f"{name}_{each}" for each in range(1, rank)):
            left = [
                f"CASE WHEN {at} IN ({earlier}) THEN {least} ELSE {size} END"
                for at, size in enumerate(sizes, 1)
            ]
        most, picks = f"most{name}_{rank}", (f"WHEN {x} THEN {at}" for at, x in enumerate(left, 1))
        steps += [
            {most: joined([*left, least], ", ", dialect.greatest)},
            {f"{name}_{rank}": wrapped([f"CASE {most}", *picks, "ELSE 0 END"])},
        ]
    return steps


def _reason(dialect: Dialect, words: Stage, rank: int, card: Card | None) -> str:
    cases = "\n".join(f"WHEN {at} THEN {each}" for at, each in enumerate(words, 1))
    amount, unit = dialect.signed(f"amount_{rank}", 2), 0.01
    if card:
        unit = card.whole.point
        points = f"amount_{rank} / {dialect.number(unit)}"
        noun = f"CASE WHEN abs({points}) < 1.5 THEN ' point' ELSE ' points' END"
        amount = f"{dialect.signed(points, 0)} || {noun}"
    text = f"CASE pick_{rank}\n{cases}\nEND || ' (' || {amount} || ')'"
    return f"CASE WHEN mostpick_{rank} > {abs(unit) / 2!r} THEN {text} END"


def _named_axes(model: TrainedModel, term: Term) -> tuple[Bands, ...]:
    """Outside a scorecard, a table's evidence is put down to its own column, not to the parents."""
    return term.axes if model.fitted.scorecard else term.axes[-1:]


def _cell(dialect: Dialect, attribute: Attribute) -> str:
    """As a reason quotes it."""
    cell = dialect.as_label(f"{ROW}.{quoted(attribute.name)}")
    is_number = attribute.kind == "numeric"
    return f"CASE WHEN {cell} LIKE '%.0' THEN {_bare(cell)} ELSE {cell} END" if is_number else cell


def _bare(number: str) -> str:
    return f"rtrim(rtrim({number}, '0'), '.')"


def _words(dialect: Dialect, model: TrainedModel, place: str, bands: Bands, code: str) -> str:
    """One column's part of a reason, as ``rank`` words it. The texts name a row's band and code."""
    attribute, cell = bands.attribute, f"cell_{bands.column + 1}"
    if bands.is_scale and model.fitted.scorecard:
        cell += f" || {_tail(dialect, bands, place, f'value_{bands.column + 1}')}"
    unknown = f"WHEN {attribute.size} THEN {dialect.text(unknown_name(model.fitted))}"
    words = (
        f"CASE {code} {unknown} WHEN {attribute.gap_code} THEN '{MISSING}' ELSE '= ' || {cell} END"
    )
    return f"{dialect.text(attribute.name + ' ')} || {words}"


def _tail(dialect: Dialect, bands: Bands, place: str, value: str) -> str:
    def by_band(whole: bool) -> str:
        named = zip(bands.runs, bands.tails(whole), strict=True)
        cases = (f"WHEN {band} THEN {dialect.text(tail)}" for (band, _, _), tail in named)
        return wrapped([f"CASE {place}", *cases, "END"])

    cases = [f"WHEN {value} = {dialect.number(x)} THEN '{A_CODE}'" for x in bands.attribute.special]
    if bands.is_whole:
        cases.append(f"WHEN {value} = floor({value}) THEN {by_band(True)}")
    return f"CASE {' '.join(cases)} ELSE {by_band(False)} END" if cases else by_band(False)


def _exp(dialect: Dialect, exponent: str) -> str:
    return f"exp({dialect.greatest}({exponent}, {_LEAST_EXPONENT}))"
