"""Commands that change the data."""
