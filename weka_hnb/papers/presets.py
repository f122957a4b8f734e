"""The two papers as presets: a protocol, data sets, learners and published figures."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from weka_hnb.papers.protocol import Protocol

RANKERS = ("ig", "gr", "su", "cs", "or", "rf")
THRESHOLD = 0.1  # of merit, above which the paper on feature selection keeps an attribute
_POOLED = "Accuracy is pooled over the folds."


@dataclass(frozen=True)
class PublishedScores:
    """One of a paper's tables of scores, in percent."""

    number: int
    title: str
    decimals: int
    notes: tuple[str, ...] = ()
    close: float | None = None  # the gap up to which a figure counts as reproduced
    renamed: Mapping[str, str] = field(default_factory=dict)  # learners that it calls otherwise
    reference: str | None = None  # the learner whose score the others keep, improve or lose


class PublishedTallies(NamedTuple):
    title: str
    source: int | str  # as Paper.table takes it
    metric: str


@dataclass(frozen=True)
class Paper:
    name: str
    citation: str
    protocol: Protocol
    metric: str
    learners: Mapping[str, str]  # our name for each, then the paper's
    scores: tuple[PublishedScores, ...]
    tallies: tuple[PublishedTallies, ...] = ()
    further_metrics: tuple[str, ...] = ()  # on which the paper did not judge its learners
    skipped: tuple[tuple[str, str], ...] = ()  # data sets and learners that the preset leaves out
    pooled: tuple[str, ...] = ()  # metrics that it takes over all test rows, not fold by fold
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # for learners that a study lacks

    def table(self, source: int | str) -> list[dict[str, str]]:
        """The rows of a published table, as printed, or of figures from the text."""
        name = f"table{source}" if isinstance(source, int) else source
        path = Path(__file__).with_name("published") / f"{self.name}-{name}.csv"
        with path.open(encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines))

    def figures(self, table: PublishedScores) -> dict[tuple[str, str], tuple[float, float | None]]:
        """Each score and its deviation, by data set and learner."""
        figures: dict[tuple[str, str], tuple[float, float | None]] = {}
        for row in self.table(table.number):
            dataset = row.pop("dataset")
            if "learner" in row:  # a row for each figure, since it has a deviation
                learner, value, deviation = row.values()
                figures[dataset, learner] = float(value), float(deviation)
            else:
                figures |= {(dataset, name): (float(x), None) for name, x in row.items() if x}
        return figures

    @property
    def datasets(self) -> list[str]:
        return [row["dataset"] for row in self.table(1)]


RANKING = Paper(
    name="ranking",
    citation='H. Zhang, L. Jiang and J. Su, "Augmenting Naive Bayes for Ranking", ICML 2005',
    protocol=Protocol(filters="equal-width"),
    metric="auc_paper",
    learners={
        "weka-nb": "NB",
        "boosted-nb": "BoostNB",
        "sbc": "SBC",
        "tan": "TAN",
        "weka-nbtree": "NBTree",
        "weka-aode": "AODE",
        "hnb": "HNB",
    },
    scores=(
        PublishedScores(
            2,
            "auc_paper (%), mean ± standard deviation",
            decimals=2,
            notes=("The paper's folds are unknown, so exact agreement is out of reach.",),
        ),
    ),
    tallies=(
        PublishedTallies("Table 3", 3, "auc_paper"),
        PublishedTallies("claim", "claim", "accuracy"),
    ),
    further_metrics=("auc", "log_loss", "brier"),
    # Each two agree on discretised data.
    stand_ins={"weka-nb": "nb", "weka-nbtree": "nbtree", "weka-aode": "aode"},
)

FEATURE_SELECTION = Paper(
    name="feature-selection",
    citation='J. Novakovic, "The Impact of Feature Selection on the Accuracy of Naïve Bayes '
    'Classifier"',
    protocol=Protocol(runs=1, filters="none"),
    metric="accuracy",
    learners={
        "weka-nb": "NB",
        "weka-j48": "C4.5",
        "weka-ib1": "IB",
        "weka-rbf": "RBF",
        **{f"weka-nb:select={ranker}": ranker.upper() for ranker in RANKERS},
    },
    scores=(
        PublishedScores(2, "accuracy (%) of four learners", 1, (_POOLED,), close=0.15),
        PublishedScores(
            3,
            "accuracy (%) of naive Bayes by ranker",
            decimals=1,
            notes=(_POOLED,),
            close=0.15,
            renamed={"NB": "full"},
            reference="NB",
        ),
    ),
    pooled=("accuracy",),
    # The paper has no figures for these. With so many classes, RBFNetwork takes minutes a fold.
    skipped=tuple((name, "weka-rbf") for name in ("primary-tumor", "audiology", "soybean")),
)

PAPERS = {paper.name: paper for paper in (RANKING, FEATURE_SELECTION)}
