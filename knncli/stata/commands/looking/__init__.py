"""Commands that show the data and stored values."""
