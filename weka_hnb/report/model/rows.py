"""A scored row in words: its probability, and the steps that add up to its log-odds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weka_hnb.arrays import Floats, Ints, first_best, probabilities
from weka_hnb.model.model import Model
from weka_hnb.model.reasons import evidence, log_odds, strongest_rivals
from weka_hnb.model.terms import strongest_first
from weka_hnb.report.document import printable

_MOST_REASONS = 8


@dataclass(frozen=True)
class RowAccount:
    """Without steps, the model is no sum of terms."""

    verdict: str
    contest: str  # what the steps add up to
    steps: Sequence[tuple[str, float]]

    @property
    def total(self) -> float:
        return sum(size for _, size in self.steps)


def row_account(
    model: Model,
    positive: int,
    title: str,
    scores: Floats,
    terms: Floats | None,
    wording: Callable[[Ints], list[str]],
) -> RowAccount:
    """``scores`` and ``terms`` hold one row. ``wording`` names the terms at the places given."""
    labels = model.schema.class_labels
    verdict = (
        f"{printable(title)}: {labels[positive]!r} has a probability of "
        f"{_percent(probabilities(scores)[0, positive])} "
        f"(score {log_odds(scores, positive)[0]:+.2f}); predicted {labels[first_best(scores)[0]]!r}"
    )
    rivals = strongest_rivals(scores, positive)
    contest = f"log-odds of {labels[positive]!r} against {labels[rivals[0]]!r}"
    if terms is None:
        return RowAccount(verdict, contest, [])
    prior, sizes = model.fitted.log_prior, evidence(terms, positive, rivals)[0]
    order = strongest_first(np.abs(sizes))
    named = order if len(order) == _MOST_REASONS + 1 else order[:_MOST_REASONS]
    steps = [("before any column is known", prior[positive] - prior[rivals[0]])]
    steps += zip(wording(named), sizes[named], strict=True)
    if len(rest := order[len(named) :]):
        pairs = " and pairs" if rest.max() >= len(model.schema.attributes) else ""
        steps.append((f"the {len(rest):,} other columns{pairs}", sizes[rest].sum()))
    return RowAccount(verdict, contest, [(printable(text), float(size)) for text, size in steps])


def rows_text(accounts: Sequence[RowAccount]) -> str:
    def lines(account: RowAccount) -> str:
        total = [(f"in all, the {account.contest}", account.total)] if account.steps else []
        steps = (f"{size:+z9.2f}  {text}" for text, size in (*account.steps, *total))
        return "\n".join([f"{account.verdict}.", *steps])

    return ("\n\n" if accounts[0].steps else "\n").join(map(lines, accounts))


def _percent(share: float) -> str:
    """Never 0% or 100%, which no model of counts can mean."""
    if share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if share > 0.999 else f"{share:.1%}"
