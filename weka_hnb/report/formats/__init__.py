"""How a report looks: one module for each format, none of which computes a figure."""
