"""Stata's own format."""
