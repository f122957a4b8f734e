"""Reading users' files, and the catalogue of benchmark sets."""
