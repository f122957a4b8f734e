"""A study's tables, plots and files."""
