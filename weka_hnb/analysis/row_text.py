"""A scored row in words: its probability, and the steps that add up to its log-odds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from weka_hnb.core.arrays import Floats, Ints, first_best, probabilities
from weka_hnb.render.document import printable
from weka_hnb.scoring.model import TrainedModel
from weka_hnb.scoring.reasons import log_odds, strongest_rivals
from weka_hnb.scoring.tables import strongest_first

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


def row_accounts(
    model: TrainedModel,
    positive: int,
    titles: Sequence[str],
    scores: Floats,
    sizes: Floats | None = None,
    wording: Callable[[Ints, Ints], Iterable[str]] | None = None,
) -> list[RowAccount]:
    """``sizes`` is each row's evidence by addend, and ``wording`` names addends of given rows."""
    labels, rivals = model.schema.class_labels, strongest_rivals(scores, positive)
    shares, odds = probabilities(scores)[:, positive], log_odds(scores, positive)
    steps: list[list[tuple[str, float]]] = [[] for _ in titles]
    if sizes is not None and wording is not None:
        order, prior = strongest_first(np.abs(sizes)), model.fitted.log_prior
        most = order.shape[1] if order.shape[1] <= _MOST_REASONS + 1 else _MOST_REASONS
        words = iter(wording(np.arange(len(order)).repeat(most), order[:, :most].ravel()))
        for row, (named, rest) in enumerate(zip(order[:, :most], order[:, most:], strict=True)):
            steps[row] += [("before any column is known", prior[positive] - prior[rivals[row]])]
            steps[row] += [(printable(next(words)), size) for size in sizes[row, named]]
            if len(rest):
                pairs = " and pairs" if rest.max() >= len(model.schema.attributes) else ""
                steps[row] += [(f"the {len(rest):,} other columns{pairs}", sizes[row, rest].sum())]
    return [
        RowAccount(
            f"{printable(title)}: {labels[positive]!r} has a probability of "
            f"{_percent(shares[row])} (score {odds[row]:+.2f}); predicted {labels[best]!r}",
            f"log-odds of {labels[positive]!r} against {labels[rivals[row]]!r}",
            steps[row],
        )
        for row, (title, best) in enumerate(zip(titles, first_best(scores), strict=True))
    ]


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
