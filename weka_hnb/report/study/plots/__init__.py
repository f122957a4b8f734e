"""A study's figures, from plain arrays."""
