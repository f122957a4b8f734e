"""Cells of text as typed columns, for files and frames alike. Importing these loads polars."""
