"""The one screen that a table passes before ``train``, a study or ``select`` learns from it.

It leaves out what would flatter an estimate or fail on new rows, and says so in a line.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from weka_hnb.core.arrays import Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, note, warn
from weka_hnb.io.checks import WEIGHT
from weka_hnb.io.formats import ReadOptions
from weka_hnb.io.suspects import DATE, IDENTIFIER, REPEATED, class_copies, copied_rows, identifiers
from weka_hnb.table.labels import BLANK, POOLED, is_ticked_or_blank, label_counts, labelled
from weka_hnb.table.matching import find_column, listed
from weka_hnb.table.table import Column, Table

# Why a column is left out.
_TEXT, _CLASS_COPY = "free text or an identifier", "the class under other labels"

_IDENTIFIER_SHARE, _IDENTIFIER_ROWS = 0.9, 10
_TINY_TABLE, _MANY_LABELS, _MOST_RARE_ROWS = 50, 20, 2

# All the rows of a large file in chunks, given a word for the progress notices.
AllRows = Callable[[str], Iterator[Table]]


@dataclass(frozen=True, eq=False)
class Screened:
    table: Table  # with every column, also those that are left out
    left_out: dict[str, str]  # the columns that are no predictors, with the reasons
    rows: int  # in the file, of which ``table`` may be a sample
    copies: Ints | None = None  # a number for each row, which its copies share, if there are any
    common: Mapping[str, Collection[str]] = field(default_factory=dict)  # where others are pooled
    ticked: Collection[str] = ()
    weight_unit: float = 1.0
    remainder: AllRows | None = None  # screened too; only when ``table`` is a sample

    def treated(self, rows: Table) -> Table:
        """More rows of the same table, with their labels pooled and their weights scaled alike."""
        columns = tuple(
            _pooled(column, self.common[column.name]) if column.name in self.common else column
            for column in rows.columns
        )
        weights = None if rows.weights is None else rows.weights / self.weight_unit
        return replace(rows, columns=columns, weights=weights)

    def predictors(self, test: Table | None = None) -> Table:
        """The predictors and then the class, of the table or of ``test`` rows that go with it.

        A blank beside ticks is a label here, so that no filter takes it for a gap to fill.
        """
        table = self.table if test is None else self.treated(test)
        columns = [
            _with_blanks(column) if column.name in self.ticked else column
            for column in table.predictors(self.left_out)
        ]
        return replace(table, columns=(*columns, table.target), class_name=table.target.name)


def screen(
    table: Table,
    options: ReadOptions,
    *,
    declared: bool = False,
    empty: Iterable[str] = (),
    all_rows: AllRows | None = None,
    needs_predictor: bool = True,
) -> Screened:
    """Every row of ``table`` has a class. It may be a sample of ``all_rows``.

    ``declared`` labels, as in ARFF, are never pooled. The ``empty`` columns are left out.
    """
    names = [column.name for column in (*table.attributes, *table.aside.values())]
    dropped = {find_column(table.source, "drop", name, names) for name in options.drop}
    kept = {find_column(table.source, "keep", name, names) for name in options.keep}
    if both := sorted(dropped & kept):
        raise InputError(f"{argument('drop', both[0])} is also to be kept; give one or the other")
    columns = (
        replace(each, kind="nominal") if each.kind == "string" and each.name in kept else each
        for each in table.columns
    )
    table = replace(table, columns=tuple(columns))
    reasons = {
        each.name: f"the {role.replace('_', '-')} column" for role, each in table.aside.items()
    }
    reasons |= dict.fromkeys(empty, "it has no values")
    reasons |= dict.fromkeys(dropped, "dropped on request")

    def candidates(rows: Table) -> list[Column]:
        return [c for c in rows.attributes if c.name not in reasons and c.name not in kept]

    reasons |= {each.name: why for each in candidates(table) if (why := _by_type(each, options))}
    screened = Screened(table, reasons, len(table))
    if options.screen:
        leaks = class_copies(candidates(table), table.target.values)
        if len(reasons) + len(leaks) < len(names):  # or else they are what the table is about
            reasons |= dict.fromkeys(leaks, _CLASS_COPY)
        found = identifiers(candidates(table), table.target.values)
        reasons |= {
            name: why for name, why in found.items() if why != DATE or not options.use_dates
        }
        originals, copies = table, copied_rows(screened.predictors())  # which a row number hides
        if copies is not None:
            originals = table.take(np.unique(copies, return_index=True)[1])
        common = {} if declared else _common_labels(originals, candidates(originals), all_rows)
        reasons |= {name: _TEXT for name, labels in common.items() if not labels}
        screened = replace(
            screened,
            copies=copies,
            common={name: labels for name, labels in common.items() if labels},
            ticked={each.name for each in table.attributes if is_ticked_or_blank(each)},
            weight_unit=_weight_unit(table),
        )
    if needs_predictor and len(reasons) == len(names):
        name, why = next(reversed(reasons.items()))
        raise InputError(
            f"{table.source}: no column is left to predict from (as {name!r}: {why}); add columns "
            f"of numbers or of labels that repeat, or name one with {argument('keep')}"
        )
    _tell(screened)
    return replace(
        screened,
        table=screened.treated(table),
        left_out={name: reasons[name] for name in names if name in reasons},
        remainder=all_rows and (lambda activity: map(screened.treated, all_rows(activity))),
    )


def _by_type(column: Column, options: ReadOptions) -> str | None:
    if column.kind == "string":
        return _TEXT
    if column.kind == "date" and not options.use_dates:
        return DATE
    if len(column.labels) >= _IDENTIFIER_SHARE * _IDENTIFIER_ROWS:
        rows = label_counts(column)
        if np.count_nonzero(rows) / _IDENTIFIER_SHARE >= rows.sum() >= _IDENTIFIER_ROWS:
            return _TEXT
    return None


def _common_labels(
    table: Table, columns: Sequence[Column], all_rows: AllRows | None
) -> dict[str, set[str]]:
    """For each column of many labels of which some are rare, the others."""

    varied = {column.name for column in columns if 2 * len(column.labels) >= _MANY_LABELS}
    names = {
        name
        for name, rows in _label_rows([table], varied).items()
        if len(rows) + len(_rare(rows)) >= _MANY_LABELS and _rare(rows)
    }
    if len(table) < _TINY_TABLE or not names:
        return {}
    # What is rare in a sample may be common in the file.
    counts = _label_rows(all_rows("counting labels") if all_rows else [table], names)
    return {name: rows.keys() - _rare(rows) for name, rows in counts.items() if _rare(rows)}


def _rare(rows: Counter[str]) -> set[str]:
    return {label for label, count in rows.items() if count <= _MOST_RARE_ROWS}


def _label_rows(chunks: Iterable[Table], names: Collection[str]) -> dict[str, Counter[str]]:
    """A whole weight counts as so many rows."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chunk in chunks:
        weights = None if chunk.weights is None or (chunk.weights % 1).any() else chunk.weights
        for column in (each for each in chunk.columns if each.name in names):
            rows = label_counts(column, weights).tolist()
            counts[column.name] += Counter(dict(zip(column.labels, rows, strict=True)))
    return counts


def _pooled(column: Column, common: Collection[str]) -> Column:
    texts = [label if label in common else POOLED for label in column.labels]
    return labelled(column.name, column.values, texts, sorted({*texts, POOLED}))


def _with_blanks(column: Column) -> Column:
    return Column(
        column.name, "nominal", column.gaps.astype(np.int8), (*(column.labels or ["x"])[:1], BLANK)
    )


def _weight_unit(table: Table) -> float:
    """Weights that average less than 1 count no cases, and smoothing would drown them."""
    if table.weights is None or not table.weights.any():
        return 1.0
    mean = float(table.weights[table.weights > 0].mean())
    return mean if mean < 0.999 else 1.0


def _tell(screened: Screened) -> None:
    """A line for each thing that was done."""
    source, reasons = screened.table.source, screened.left_out
    for why in (_TEXT, IDENTIFIER, REPEATED, _CLASS_COPY, DATE):
        if not (names := [name for name in reasons if reasons[name] == why]):
            continue
        line = f"{source}: left out {listed(names)}: {why}"
        if why == REPEATED and not screened.table.aside.keys() - {WEIGHT}:
            group = argument("group", names[0])
            warn(f"{line}; rows that share one may flatter an estimate, so give {group}")
        else:
            remedy = argument("use_dates", True) if why == DATE else argument("keep", names[0])
            note(f"{line} ({remedy} keeps it)")
    if pooled := list(screened.common):
        note(f"{source}: in {listed(pooled)}, labels of only one or two rows are pooled, unnamed")
    if (copies := screened.copies) is not None:
        count = len(copies) - copies.max() - 1
        note(f"{source}: {count:,} of {len(copies):,} rows are copies; equal rows stay in one fold")
    if screened.weight_unit != 1:
        note(f"{source}: the weights are scaled to a mean of 1")
