"""A model's figures."""
