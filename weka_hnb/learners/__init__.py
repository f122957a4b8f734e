"""The algorithms and their registry."""
