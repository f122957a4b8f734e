"""A model's pages: what it learned, and why a row scored as it did."""
