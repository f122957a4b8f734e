"""A method, and how many of its columns to keep. Every door selects through this."""

from dataclasses import dataclass
from typing import Any

from weka_hnb.core.arrays import Ints
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import checked
from weka_hnb.selection.matrix import Matrix
from weka_hnb.selection.methods import Method
from weka_hnb.selection.validation import Curve, fewest_as_good


@dataclass(frozen=True)
class Choice:
    method: Method
    top: int | None = None
    threshold: float | None = None

    @classmethod
    def of(
        cls,
        method: Any = None,
        top: Any = None,
        threshold: Any = None,
        classpath: Any = None,
        prefix: str = "",
    ) -> "Choice":
        """Checked. ``prefix`` is what stands before ``top`` and ``threshold`` at this door."""
        if top is not None and threshold is not None:
            raise InputError(f"give {prefix}threshold or {prefix}top, not both")
        checked(f"{prefix}top", top, int | None, least=0, is_flag=False)
        checked(f"{prefix}threshold", threshold, float | None, is_flag=False)
        return cls(Method.of(method, classpath), top, threshold)

    def kept(self, matrix: Matrix, curve: Curve) -> Ints:
        """The places of the columns, best first. ``curve`` judges their number if need be."""
        ranking = self.method.ranking(matrix)
        if self.threshold is not None:
            return ranking.above(self.threshold)
        if self.top is not None:
            return ranking.first(self.top)
        if ranking.size is not None:
            return ranking.first(max(1, ranking.size))
        return ranking.first(fewest_as_good(matrix, self.method, curve))
