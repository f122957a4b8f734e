"""Scoring a single row, where the time goes on numpy's calls and not on the arithmetic."""

from dataclasses import dataclass

import numpy as np

from weka_hnb.arrays import GAP, Codes, Floats, Ints
from weka_hnb.forms import Form, Lookups, Pairs, Product


@dataclass(frozen=True, eq=False)
class OneRow:
    """Plain tables as one. It adds in the order of ``Product``, and so gives the same bits.

    A term's row of ``log_values`` is the sum of two steps, each chosen by one attribute's code.
    """

    attributes: Ints  # (2, terms)
    offsets: Ints  # (2, terms): where in ``steps`` the code 0 stands; a gap stands before it
    steps: Ints
    log_values: Floats  # ends in a row of zeros, to which any row past the end is clipped

    @classmethod
    def of(cls, form: Form, fill: Codes) -> "OneRow | None":
        """None unless the form is a table for each attribute, and perhaps some for pairs."""
        match form:
            case Product(prior, (Lookups() as own,) | (Lookups() as own, Pairs()) as parts):
                if own.parents.size or not len(fill):
                    return None
            case _:
                return None
        terms: list[tuple[int, Ints, int, Ints]] = []
        starts = np.append(0, own.extents.cumsum())
        for i, size in enumerate(own.sizes):
            terms.append((i, starts[i] + np.r_[size, :size], i, np.zeros(size + 1, np.int64)))
        terms.append((0, np.full_like(terms[0][1], starts[-1]), 0, terms[0][3]))
        tables, start = [own.log_values, prior[None]], starts[-1] + 1
        if isinstance(pairs := parts[-1], Pairs):
            tables.append(pairs.log_values)
            past = start + len(pairs.log_values)
            for i, j in pairs.members.tolist():
                rows = start + pairs.groups_of(i) * pairs.group_counts[j]
                terms.append((i, np.r_[past, rows], j, np.r_[past, pairs.groups_of(j)]))
                start += pairs.group_counts[i] * pairs.group_counts[j]
        sides = [term[:2] for term in terms] + [term[2:] for term in terms]
        steps = [np.r_[by_code[fill[i] - GAP], by_code[1:]] for i, by_code in sides]
        lengths = np.array([len(each) for each in steps])
        return cls(
            np.array([i for i, _ in sides]).reshape(2, -1),
            (lengths.cumsum() - lengths - GAP).reshape(2, -1),
            np.concatenate(steps),
            np.vstack((*tables, np.zeros_like(prior))),
        )

    def log_scores(self, codes: list[int]) -> Floats:
        """Shape (1, classes)."""
        steps = self.steps[np.fromiter(codes, np.intp, len(codes))[self.attributes] + self.offsets]
        return np.add.accumulate(self.log_values.take(steps[0] + steps[1], 0, None, "clip"))[-1:]
