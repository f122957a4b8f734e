"""A member that multiplies its factors, and a vote among such members."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.arrays import Codes, Floats, Ints, first_best
from weka_hnb.forms.lookups import Lookups
from weka_hnb.forms.mixtures import Mixtures
from weka_hnb.forms.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Product:
    """The log score is the log prior plus one term for each attribute: the sum over the parts."""

    log_prior: Floats
    parts: tuple[Lookups | Pairs | Mixtures, ...]

    @property
    def n_classes(self) -> int:
        return len(self.log_prior)

    def terms(self, codes: Codes) -> Floats:
        """Shape (attributes, rows, classes)."""
        terms = self.parts[0].terms(codes)
        for part in self.parts[1:]:
            terms += part.terms(codes)
        return terms

    def log_scores(self, codes: Codes) -> Floats:
        scores = self.log_prior
        for part in self.parts:
            if isinstance(part, Pairs):
                scores = part.added_to(scores, codes)
            else:
                scores = scores + part.total(codes)
        return scores

    def fits(self, sizes: Ints, n_classes: int) -> bool:
        parts_fit = all(part.fits(sizes, n_classes) for part in self.parts)
        return self.log_prior.shape == (n_classes,) and len(self.parts) > 0 and parts_fit


@dataclass(frozen=True, eq=False)
class Vote:
    """A class's log score is the sum of the votes of the members that predict it."""

    members: tuple[Product, ...]
    votes: Floats

    @property
    def n_classes(self) -> int:
        return self.members[0].n_classes

    def log_scores(self, codes: Codes) -> Floats:
        scores, rows = np.zeros((len(codes), self.n_classes)), np.arange(len(codes))
        for member, vote in zip(self.members, self.votes, strict=True):
            scores[rows, first_best(member.log_scores(codes))] += vote
        return scores

    def fits(self, sizes: Ints, n_classes: int) -> bool:
        members_fit = all(member.fits(sizes, n_classes) for member in self.members)
        return self.votes.shape == (len(self.members),) and members_fit
