"""Macros, and their functions."""
