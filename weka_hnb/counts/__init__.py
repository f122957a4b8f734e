"""Encoded rows, their one table of weighted counts, and what is estimated from it."""
