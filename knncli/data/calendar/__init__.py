"""Stata's calendar, and its formats for dates."""
