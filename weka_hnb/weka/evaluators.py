"""Weka's attribute and subset evaluators, each with its search."""

import re
from dataclasses import dataclass, replace

import numpy as np

from weka_hnb.core.arrays import Floats, Ints
from weka_hnb.core.errors import InputError
from weka_hnb.table.table import Table
from weka_hnb.weka import lookup
from weka_hnb.weka.instances import to_java
from weka_hnb.weka.jvm import interruptible
from weka_hnb.weka.libraries import Classes
from weka_hnb.weka.schemes import Scheme, split_options

_PACKAGE = "weka.attributeSelection"
_EVALUATOR = "an attribute evaluator", f"{_PACKAGE}.ASEvaluation"
_SEARCH = "a search", f"{_PACKAGE}.ASSearch"
_SEARCH_FLAG = re.compile(r"""(?<!\S)-s\s+("(?:\\.|[^"])*"|'[^']*'|\S+)""")


@dataclass(frozen=True)
class Evaluator:
    scheme: Scheme
    search: Scheme

    @classmethod
    def of(cls, line: str, classpath: Classes = None, pinned: bool = False) -> "Evaluator":
        """From a command line, in which ``-s`` gives the search, as it does in Weka."""
        name, _, flags = line.partition(" ")
        search = ""
        if given := _SEARCH_FLAG.search(flags):
            search, flags = split_options(given[1])[0], flags.replace(given[0], "")
        scheme = lookup.find(name, flags, classpath, _EVALUATOR, pinned)
        if not search:
            ranks = scheme.edition.loaded().isConcrete(name, f"{_PACKAGE}.AttributeEvaluator")
            default = f"{_PACKAGE}.{'Ranker' if ranks else 'BestFirst'}"
            return cls(scheme, Scheme(default, (), scheme.edition))
        search_name, _, search_flags = search.partition(" ")
        found = lookup.find(search_name, search_flags, classpath, _SEARCH)
        # Both must be made in one Weka.
        for edition in (scheme.edition, found.edition):
            if edition.loaded().has(name) and edition.loaded().has(search_name):
                return cls(replace(scheme, edition=edition), replace(found, edition=edition))
        raise InputError(f"{name} and {search_name} are not in one Weka; choose another search")

    def run(self, table: Table) -> tuple[Ints, Floats | None]:
        """The places of the attributes found, and their merits if the search ranks them."""

        def select() -> list[Floats]:
            edition = self.scheme.edition.loaded()
            found = edition.select(self.scheme.make(), self.search.make(), to_java(table, edition))
            return [np.array(each, np.float64) for each in found]

        places, *merits = interruptible(select)
        return places.astype(np.int64), merits[0] if merits else None
