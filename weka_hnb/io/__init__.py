"""Any source of rows, as chunks of a table."""
