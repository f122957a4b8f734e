"""The columns of a ranking: ours, and then the file's own."""

import numpy as np
import polars as pl

from weka_hnb.analysis.scored import FileScorer, ScoredRows
from weka_hnb.analysis.wording import Wording
from weka_hnb.core.arrays import first_best, probabilities
from weka_hnb.scoring.reasons import strongest_rivals
from weka_hnb.table.schema import Attribute


class RankingColumns:
    """With a ``threshold``, the positive class is predicted where its probability reaches it."""

    def __init__(self, scorer: FileScorer, threshold: float | None) -> None:
        self.positive, self._threshold = scorer.positive, threshold
        self._labels = pl.Series(scorer.model.schema.class_labels, dtype=pl.String)
        self._wording = Wording(scorer) if scorer.reasons else None
        self.probabilities = [f"p_{label}" for label in self._labels]
        self.reasons = [f"reason_{number + 1}" for number in range(scorer.reasons)]
        self.names = ["rank", "row", "score", "predicted", *self.probabilities, *self.reasons]
        ours, taken = set(self.names), {*self.names, *scorer.file.names}
        trained = {scorer.file.in_file[each.name]: each for each in scorer.model.schema.attributes}
        self.own: dict[str, Attribute | None] = {}  # with what the model knows of each
        for name in scorer.file.names:
            attribute = trained.get(name)
            if name in ours:
                while name in taken:
                    name = f"input_{name}"
                taken.add(name)
            self.own[name] = attribute
        self.names += self.own

    def of(self, scored: ScoredRows) -> list[pl.Series]:
        """All but the rank, which only sorting can give."""
        shares = probabilities(scored.log_scores)
        if self._threshold is None:
            predicted = first_best(scored.log_scores)
        else:
            rivals = strongest_rivals(scored.log_scores, self.positive)
            reached = shares[:, self.positive] >= self._threshold
            predicted = np.where(reached, self.positive, rivals)
        return [
            pl.Series(scored.numbers),
            pl.Series(scored.odds),
            self._labels.gather(predicted),
            *map(pl.Series, shares.T),
            *(self._wording.with_evidence(scored) if self._wording else ()),
            *scored.cells,
        ]
