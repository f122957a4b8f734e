"""Every reader of an old format, and every old name."""
