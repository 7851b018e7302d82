"""The tables that describe data."""
