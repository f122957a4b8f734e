"""Documents and figures for people. Nothing here computes a figure."""
