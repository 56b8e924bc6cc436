"""The commands and their Python calls."""
