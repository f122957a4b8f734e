"""Hidden naive Bayes whose terms have exponents, fitted on leave-one-out estimates."""

from weka_hnb.learners.tuned.tuned_hnb import TunedHNBLearner

__all__ = ["TunedHNBLearner"]
