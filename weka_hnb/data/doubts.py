"""Moved to ``checks``."""

from weka_hnb.data.checks import check_class

__all__ = ["check_class"]
