"""The scikit-learn face of the models."""

from weka_hnb.estimators.classifiers import (
    AODE,
    HNB,
    KDB,
    SBC,
    TAN,
    BoostedNB,
    NaiveBayes,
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
    "NaiveBayes",
    "Scorecard",
    "TunedHNB",
]
