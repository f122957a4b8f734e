"""The two papers as presets: a protocol, data sets, learners and published figures."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from weka_hnb.study.protocol import Protocol

RANKERS = ("ig", "gr", "su", "cs", "or", "rf")


@dataclass(frozen=True)
class Paper:
    name: str
    citation: str
    protocol: Protocol
    metric: str
    learners: Mapping[str, str]  # our name for each, then the paper's
    skipped: tuple[tuple[str, str], ...] = ()  # data sets and learners that the preset leaves out

    def table(self, number: int) -> list[dict[str, str]]:
        """The rows of a published table, as printed."""
        path = Path(__file__).with_name("published") / f"{self.name}-table{number}.csv"
        with path.open(encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines))

    @property
    def datasets(self) -> list[str]:
        return [row["dataset"] for row in self.table(1)]


RANKING = Paper(
    name="ranking",
    citation='H. Zhang, L. Jiang and J. Su, "Augmenting Naive Bayes for Ranking", ICML 2005',
    protocol=Protocol(),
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
    # The paper has no figures for these. With so many classes, RBFNetwork takes minutes a fold.
    skipped=tuple((name, "weka-rbf") for name in ("primary-tumor", "audiology", "soybean")),
)

PAPERS = {paper.name: paper for paper in (RANKING, FEATURE_SELECTION)}
