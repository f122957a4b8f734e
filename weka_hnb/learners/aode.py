"""Averaged one-dependence estimators (Webb, Boughton and Wang, 2005), as Weka defines them."""

from dataclasses import dataclass, field

import numpy as np

from weka_hnb.counts.counts import Counts
from weka_hnb.counts.estimates import overwrite_with_conditionals
from weka_hnb.forms import Average, Form
from weka_hnb.forms.fitted import Structure
from weka_hnb.learners.learner import CountLearner
from weka_hnb.learners.naive_bayes import naive_product


@dataclass(frozen=True, kw_only=True)
class AODELearner(CountLearner):
    name = "aode"
    uses_pairs = True

    # A value serves as a parent once it has this much weight.
    min_frequency: float = field(default=1, metadata={"least": 0})

    def learn_counts(self, counts: Counts) -> tuple[Form, Structure]:
        layout = counts.layout
        smoothed = counts.singles + 1
        joint = smoothed / layout.totals(smoothed).sum(axis=1)[layout.owners, None]
        joint[counts.singles.sum(axis=1) < self.min_frequency] = 0
        conditional = overwrite_with_conditionals(counts, np.ones((len(layout), len(layout))))
        return Average(layout.sizes, joint, conditional, naive_product(counts)), {}
