"""The scikit-learn face of the models."""

from weka_hnb.estimators.classifiers import (
    AODE,
    HNB,
    KDB,
    SBC,
    TAN,
    BoostedNB,
    NaiveBayes,
    NBTree,
    TunedHNB,
)
from weka_hnb.estimators.own_learners import LearnerClassifier
from weka_hnb.estimators.scorecard import Scorecard

__all__ = [
    "AODE",
    "HNB",
    "KDB",
    "SBC",
    "TAN",
    "BoostedNB",
    "LearnerClassifier",
    "NBTree",
    "NaiveBayes",
    "Scorecard",
    "TunedHNB",
]
