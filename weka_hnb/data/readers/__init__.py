"""One module for each file format, and what they share: finding the header and the rows of data."""
