"""What a report says: its tables, in no particular format."""
