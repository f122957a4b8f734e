"""Moved to schemes.py."""

from weka_hnb.bridge.schemes import StockTrial

__all__ = ["StockTrial"]
