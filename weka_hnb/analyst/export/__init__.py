"""A model in forms that score without this package. Each reads its terms, never its learner."""
