"""Moved to ``table.matching``."""

from weka_hnb.table.matching import find_class, find_column, find_name, fold_label

__all__ = ["find_class", "find_column", "find_name", "fold_label"]
