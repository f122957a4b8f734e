"""Feature selection: which columns a classifier needs."""
