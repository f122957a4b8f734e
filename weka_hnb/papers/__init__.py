"""The two papers as data: their protocols, sets and published tables."""
