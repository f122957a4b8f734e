"""Counts, and the scorers made from them: integer codes in, log scores out."""
