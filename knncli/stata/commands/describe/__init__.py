"""Commands that describe the data."""
