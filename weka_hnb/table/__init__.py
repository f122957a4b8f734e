"""The table and its schema: names, types, labels and bins."""
