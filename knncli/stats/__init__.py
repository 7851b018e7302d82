"""Descriptive statistics and random draws, by Stata's definitions. It knows no model."""
