"""The columns that the user names for a training table: the class, the weight, and others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.data.options import ReadOptions
from weka_hnb.errors import InputError
from weka_hnb.table.limits import check_columns, check_weights
from weka_hnb.table.matching import find_column
from weka_hnb.table.table import Table

WEIGHT = "--weight"


@dataclass(frozen=True)
class Roles:
    """The names as the table spells them."""

    class_name: str
    nominal: frozenset[str]
    aside: Mapping[str, str]  # by flag; the weight is among them

    def arrange(self, table: Table) -> Table:
        """With its class, its weights, and the columns set aside. A gap is a weight of 0."""
        aside = {flag: table.column(name) for flag, name in self.aside.items()}
        columns = tuple(each for each in table.columns if each.name not in self.aside.values())
        weights = table.weights
        if given := aside.get(WEIGHT):
            about = f"{table.source}: {WEIGHT} {given.name!r}"
            if given.kind != "numeric":
                raise InputError(f"{about} does not hold numbers; name a column that does")
            if (least := np.fmin.reduce(given.values, initial=0)) < 0:
                raise InputError(f"{about} holds {least:g}, but no weight may be negative")
            weights = np.nan_to_num(given.values) * (1.0 if weights is None else weights)
        check_weights(table.source, weights)
        return replace(
            table, columns=columns, class_name=self.class_name, weights=weights, aside=aside
        )


def find_roles(
    options: ReadOptions, source: str, names: Sequence[str], own_class: str | None = None
) -> Roles:
    """Unless it is named, the class is the table's own, or the last column not set aside."""
    check_columns(source, len(names))
    given = {**options.aside, **({} if options.weight is None else {WEIGHT: options.weight})}
    aside = {flag: find_column(source, flag, name, names) for flag, name in given.items()}
    rest = [name for name in names if name not in aside.values()]
    if len(rest) < 2:
        raise InputError(
            f"{source}: no column is left to predict from, besides that of {' and '.join(aside)}"
            if aside
            else f"{source}: there is only one column; a table needs a class and at least one "
            "more, separated by commas, semicolons or tabs"
        )
    wanted = own_class if options.class_name is None else options.class_name
    target = rest[-1] if wanted is None else find_column(source, "--class", wanted, names)
    nominal = frozenset(find_column(source, "--nominal", name, names) for name in options.nominal)
    for flag, name in aside.items():
        if name == target or (flag == WEIGHT and name in nominal):
            other = "the class" if name == target else "named by --nominal"
            raise InputError(f"{source}: {flag} {name!r} is also {other}; name another column")
    return Roles(target, nominal, aside)
