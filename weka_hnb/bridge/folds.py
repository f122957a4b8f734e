"""Moved to instances.py."""

from weka_hnb.bridge.instances import Folds

__all__ = ["Folds"]
