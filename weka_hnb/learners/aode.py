"""Averaged one-dependence estimators (Webb, Boughton and Wang, 2005), as Weka defines them."""

from dataclasses import dataclass, field

import numpy as np

from weka_hnb.learners.counts import Counts
from weka_hnb.learners.estimates import (
    Smoothing,
    naive_product,
    overwrite_with_conditionals,
    pseudo_count,
)
from weka_hnb.learners.learner import CountLearner
from weka_hnb.scoring.fitted import Structure
from weka_hnb.scoring.shapes import Average, Form
from weka_hnb.table.codes import Rows


@dataclass(frozen=True, kw_only=True)
class AODELearner(CountLearner):
    name = "aode"
    uses_pairs = True

    # A value serves as a parent once it has this much weight.
    min_frequency: float = field(default=1, metadata={"least": 0})
    smoothing: Smoothing = field(default="laplace", metadata={"added": True})

    def learn(self, rows: Rows | None, counts: Counts) -> tuple[Form, Structure]:
        layout, k = counts.layout, len(counts.classes)
        smoothed = counts.singles + pseudo_count(
            self.smoothing, k * layout.sizes[layout.owners, None]
        )
        joint = smoothed / layout.totals(smoothed).sum(axis=1)[layout.owners, None]
        joint[counts.singles.sum(axis=1) < self.min_frequency] = 0
        pseudo = pseudo_count(self.smoothing, layout.sizes)
        naive = naive_product(counts, pseudo_count(self.smoothing, k), pseudo)
        conditional = overwrite_with_conditionals(counts, np.ones((len(layout),) * 2), pseudo)
        return Average(layout.sizes, joint, conditional, naive), Structure()
