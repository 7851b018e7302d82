"""Choosing k, or the whole model."""
