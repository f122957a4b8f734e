"""Running a study's folds: here, in child processes or on a cluster."""
