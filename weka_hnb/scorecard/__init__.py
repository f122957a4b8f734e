"""A table for each column and for some pairs, fitted together for the ranking itself."""

from weka_hnb.scorecard.scorecard import ScorecardLearner

__all__ = ["ScorecardLearner"]
