"""A model in forms that score without this package. Each reads its tables, never its learner."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.scoring.tables import Term, Terms


@dataclass(frozen=True)
class Export:
    """A module here, with a function ``write(terms, positive, output, **options)``."""

    module: str
    title: str
    options: tuple[str, ...]  # named as the flags of ``export``

    def write(self, terms: Terms, positive: int, output: Path | None, **options: Any) -> None:
        module = importlib.import_module(f"{__package__}.{self.module}")
        module.write(terms, positive, output, **options)


# By the suffix of the file that each writes.
EXPORTS = {
    ".sql": Export("sql", "a query", ("sql", "table")),
    ".xlsx": Export("points", "a workbook of points", ("base_score", "points_to_double")),
}


def lookup_tables(terms: Terms) -> list[Term]:
    """Those that say anything about the class."""
    if terms.scoring is None:
        raise InputError(
            f"{terms.model.learner.name} is not made of lookup tables, so it cannot be exported; "
            "train with -l scorecard, or else nb, sbc, tan or kdb"
        )
    return [term for term in terms.scoring if (term.log_values != term.log_values[..., :1]).any()]
