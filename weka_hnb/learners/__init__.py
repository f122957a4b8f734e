"""Counts, and the algorithms over them. ``extend`` is their public face."""
