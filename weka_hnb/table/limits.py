"""The most that a table may hold. Past any of these, it is refused before the work grows."""

MOST_COLUMNS = 10_000
MOST_CLASSES = 1_000
MOST_LINE_CHARACTERS = 4_000_000
# Of a file that is held whole once it is unpacked: a workbook, or an ARFF file.
MOST_EXPANDED_BYTES = 1_000_000_000
