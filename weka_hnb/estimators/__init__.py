"""The scikit-learn face of the models."""

from weka_hnb.estimators.classifiers import (
    AODE,
    HNB,
    KDB,
    SBC,
    TAN,
    BoostedNB,
    LearnerClassifier,
    NaiveBayes,
    Scorecard,
    TunedHNB,
)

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
