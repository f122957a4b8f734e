"""How code is compiled and threaded. Every speed trick lives here."""
