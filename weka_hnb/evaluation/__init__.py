"""Splitters, metrics and significance tests, which studies and models share."""
