"""Stata's language, and the commands that are written in it."""
