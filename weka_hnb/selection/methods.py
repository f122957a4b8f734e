"""Methods by name. To add one, write a function from a Matrix to a Ranking and list it here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from weka_hnb.core.errors import InputError, suggest
from weka_hnb.core.imports import import_class, is_importable, name_of
from weka_hnb.selection import greedy, own, pairs, relief, subsets
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.merits import Contingency, by_contingency
from weka_hnb.selection.ranking import Ranking

DEFAULT = "cmim-pairs"
OURS: dict[str, Callable[[Matrix], Ranking]] = {
    DEFAULT: pairs.cmim_with_pairs,
    "ig": partial(by_contingency, Contingency.information_gain),
    "gr": partial(by_contingency, Contingency.gain_ratio),
    "su": partial(by_contingency, Contingency.symmetrical_uncertainty),
    "cs": partial(by_contingency, Contingency.chi_squared),
    "rf": relief.relieff,
    "mrmr": partial(greedy.greedy, greedy.mrmr),
    "jmi": partial(greedy.greedy, greedy.jmi),
    "cmim": partial(greedy.greedy, greedy.cmim),
    "fcbf": subsets.fcbf,
    "cfs": subsets.cfs,
}
WEKAS = {
    "weka-ig": "InfoGainAttributeEval",
    "weka-gr": "GainRatioAttributeEval",
    "weka-su": "SymmetricalUncertAttributeEval",
    "weka-cs": "ChiSquaredAttributeEval",
    "weka-rf": "ReliefFAttributeEval",
    "weka-cfs": "CfsSubsetEval",
    "weka-or": "OneRAttributeEval",
    "or": "OneRAttributeEval",
}


@dataclass(frozen=True)
class Method:
    name: str
    source: Any  # as the user gave it: text, a selector or a function
    rank: Callable[[Matrix], Ranking] = field(compare=False)
    schemes: tuple[Any, ...] = ()  # the Java code that it runs

    @classmethod
    def of(cls, given: Any = None, classpath: Any = None) -> "Method":
        """From a name, Weka's command line, ``module.name``, a selector or a function."""
        if given is None or given is True or given == "auto":
            given = DEFAULT
        if not isinstance(given, str):
            return cls(name_of(given), given, _users(given))
        if given in OURS:
            return cls(given, given, OURS[given])
        if "." in given and not given.startswith("weka.") and is_importable(given):
            return cls(given, given, _users(import_class(given, what="method")))

        from weka_hnb.weka.evaluators import Evaluator
        from weka_hnb.weka.lookup import is_added

        name, space, flags = given.partition(" ")
        if name in WEKAS:
            line = f"weka.attributeSelection.{WEKAS[name]}{space}{flags}"
            evaluator = Evaluator.of(line, pinned=not flags)
        elif "." in name or is_added(name, classpath):
            evaluator = Evaluator.of(given, classpath)
        else:
            raise InputError(f"unknown selection method {given!r}; {suggest(given, OURS | WEKAS)}")
        return cls(given, given, partial(_by_weka, evaluator), (evaluator.scheme, evaluator.search))

    def ranking(self, matrix: Matrix) -> Ranking:
        """Made once for each matrix, however many sizes are asked of it."""
        if self not in matrix.rankings:
            matrix.rankings[self] = self.rank(matrix)
        return matrix.rankings[self]


def _users(given: Any) -> Callable[[Matrix], Ranking]:
    if hasattr(given, "get_support") or callable(given):
        return partial(own.by_users, given)
    raise InputError(
        f"a selection method is a name, a scikit-learn selector or a function, not {given!r}"
    )


def _by_weka(evaluator: Any, matrix: Matrix) -> Ranking:
    places, found = evaluator.run(matrix.table(np.arange(matrix.width)))
    merits = np.zeros(matrix.width)
    merits[places] = 1 if found is None else found
    ranking = Ranking.of_subset(merits, places.tolist())
    if found is not None and len(places) == matrix.width:
        ranking.size = None
    return ranking
