"""Judging a classifier: metrics, splits and significance tests."""
