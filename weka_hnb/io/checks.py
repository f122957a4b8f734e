"""A training table's columns: the roles that the user gives them, and checks on each."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.core.arrays import Floats
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument, warn
from weka_hnb.io.formats import ReadOptions
from weka_hnb.scoring.model import stray_classes
from weka_hnb.table import forms
from weka_hnb.table.census import Census
from weka_hnb.table.labels import label_rows
from weka_hnb.table.limits import check_classes, check_columns, check_weights
from weka_hnb.table.matching import find_column, is_marker, tell_few
from weka_hnb.table.renames import alike_labels
from weka_hnb.table.table import Column, Table

WEIGHT = "weight"

_MOST_NAMED = 3
_MOST_NUMBERED_CLASSES = 10
_FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*")


@dataclass(frozen=True)
class Roles:
    """The names as the table spells them."""

    class_name: str
    nominal: frozenset[str]
    aside: Mapping[str, str]  # by argument; the weight is among them

    def arrange(self, table: Table) -> Table:
        """With its class, its weights, and the columns set aside. A gap is a weight of 0."""
        aside = {role: table.column(name) for role, name in self.aside.items()}
        columns = tuple(each for each in table.columns if each.name not in self.aside.values())
        weights = table.weights
        if given := aside.get(WEIGHT):
            weights = weights_of(given, table.source) * (1.0 if weights is None else weights)
        if weights is not None:
            check_weights(weights, lambda row: f"{table.source}: the weight of row {row + 1}")
        return replace(
            table, columns=columns, class_name=self.class_name, weights=weights, aside=aside
        )


def weights_of(column: Column, source: str, census: Census | None = None) -> Floats:
    """A gap is a weight of 0. ``census`` is of the column's text."""
    about = f"{source}: {argument(WEIGHT, column.name)}"
    if census and (words := census.examples(forms.WORD | forms.DATE)):
        raise InputError(f"{about} holds {words[0]!r}, which is no number; correct it")
    if column.kind != "numeric":
        raise InputError(f"{about} does not hold numbers; name a column that does")
    weights = np.nan_to_num(column.values)
    check_weights(weights, lambda _: about)
    return weights


def find_roles(
    options: ReadOptions, source: str, names: Sequence[str], own_class: str | None = None
) -> Roles:
    """Unless it is named, the class is the table's own, or the last column not set aside."""
    check_columns(source, len(names))
    given = {**options.aside, **({} if options.weight is None else {WEIGHT: options.weight})}
    aside = {role: find_column(source, role, name, names) for role, name in given.items()}
    rest = [name for name in names if name not in aside.values()]
    if len(rest) < 2:
        raise InputError(
            f"{source}: there is only one column to use, or none; a table needs a class and at "
            "least one more, separated by commas, semicolons or tabs"
        )
    wanted = own_class if options.class_name is None else options.class_name
    target = rest[-1] if wanted is None else find_column(source, "class_name", wanted, names)
    nominal = frozenset(find_column(source, "nominal", name, names) for name in options.nominal)
    for role, name in aside.items():
        if name == target:
            raise InputError(f"{source}: {argument(role, name)} is also the class; name another")
    return Roles(target, nominal - {aside.get(WEIGHT)}, aside)


def choose_class() -> str:
    return f"name the column to predict with {argument('class_name')}"


def check_class(table: Table) -> None:
    """Refuse a class that no classifier can learn."""
    target = table.target
    about = f"{table.source}: the class {target.name!r}"
    if target.kind != "nominal":
        raise InputError(f"{about} is of type {target.kind}, not a set of labels; {choose_class()}")
    check_classes(table.source, target.name, len(target.labels))
    if len(labels := list(label_rows(target))) < 2:
        held = f"has the one value {labels[0]!r}" if labels else "is missing in every row"
        raise InputError(
            f"{about} {held}, so there is nothing to learn; add rows of another class, or "
            f"{choose_class()}"
        )


def check_class_is_no_measure(table: Table) -> None:
    """Refuse a class of measurements or identifiers, in a file that declares no types."""
    target = table.target
    labels, known = target.labels, np.count_nonzero(~target.gaps)
    fractions = list(filter(_FRACTION.fullmatch, labels))
    if len(labels if 2 * len(labels) > known else fractions) > _MOST_NUMBERED_CLASSES:
        raise InputError(
            f"{table.source}: the class {target.name!r} has {len(labels):,} values in {known:,} "
            f"rows, like a measurement or an identifier; {choose_class()}"
        )


def warn_of_classes(table: Table, rows: Mapping[str, int]) -> None:
    """Of labels that may be no class at all. ``rows`` is by class, for the whole file."""
    doubts = (
        f"{table.source}: the class {table.target.name!r} is {label!r} in {rows[label]:,} of the "
        f"rows, and that counts as a class of its own; correct it if it is a slip, or give "
        f"{argument('missing', label)} if it means no class"
        for label, is_stray in zip(rows, stray_classes(list(rows.values())), strict=True)
        if is_stray or is_marker(label)
    )
    tell_few(warn, doubts)


def warn_of_columns(table: Table) -> None:
    doubts = (
        f"{table.source}: column {column.name!r} has {' and '.join(map(repr, alike))}, which count "
        "as different labels; spell them alike if they are the same"
        for column in table.columns
        if column.kind == "nominal"
        for alike in alike_labels(column.labels)[:_MOST_NAMED]
    )
    tell_few(warn, doubts)
