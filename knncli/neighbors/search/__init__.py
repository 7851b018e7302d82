"""Exact neighbour search with every tie kept.

A tree or a scan only proposes candidates; the measure's own float64 definition decides among
them. So every method gives the same answer, and the choice between them is one of speed alone.
man/development/glossary.md explains the words used here.
"""
