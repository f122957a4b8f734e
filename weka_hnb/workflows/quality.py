"""Moved to ``evaluation.ranking``."""

from weka_hnb.evaluation.ranking import auc, lift

LIFT_PERCENT = 10
__all__ = ["LIFT_PERCENT", "auc", "lift"]
