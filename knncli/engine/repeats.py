"""Finding training rows in a file that may also hold new rows.

Coarse data repeat by chance, so equal rows count only where chance cannot explain them. How often
a training row has a twin says how often a new row will have one.
"""

import math

import numpy as np

from knncli.engine import identity
from knncli.engine.arrays import Array
from knncli.engine.distinct import row_hashes

BEYOND_CHANCE = 5  # scattered matches must be this many times what chance would give
RISK_OF_FALSE_RUN = 1e-5
LEAST_CHANCE = 0.5  # in a sorted file, chance matches crowd together


def repeated_rows(known: Array, rows: Array) -> Array:
    """Each row's place in `known`, or -1 if it is new. The last column is the outcome."""
    hashes = row_hashes(known)
    places = identity.places(hashes, row_hashes(rows))
    matches = identity.unchanged(known, places, rows)
    if not matches.any() or _is_rerun(known, rows, matches):
        return np.full(len(rows), -1)
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    incomplete = np.isnan(rows).any(axis=1)
    repeated = matches & _in_long_runs(
        misses=~matches & ~incomplete,
        lone_matches=matches & (counts[kinds[places]] == 1) & (np.diff(places, prepend=-1) != 0),
        counts=counts,
    )
    by_chance = np.count_nonzero(~repeated) * _twin_rate(counts)
    if np.count_nonzero(matches & ~repeated) >= BEYOND_CHANCE * (by_chance + by_chance**0.5):
        repeated = matches
    return np.where(repeated, places, -1)


def _twin_rate(counts: Array) -> float:
    """The share of rows that have a twin, from how often each distinct row occurs. Never 0."""
    return float((counts[counts > 1].sum() + 1) / counts.sum())


def _is_rerun(known: Array, rows: Array, matches: Array) -> bool:
    """A designed experiment that is run again repeats its predictors, but not all its outcomes."""
    hashes = row_hashes(known[:, :-1])
    same_predictors = identity.places(hashes, row_hashes(rows[:, :-1])) >= 0
    _, counts = np.unique(hashes, return_counts=True)
    other_outcomes = np.count_nonzero(same_predictors & ~matches)
    return bool(other_outcomes > 2 * len(rows) * _twin_rate(counts))


def _in_long_runs(*, misses: Array, lone_matches: Array, counts: Array) -> Array:
    """The rows of each stretch with no miss, and too many matches with rows that have no twin."""
    lone = np.count_nonzero(counts == 1)
    in_pairs = 2 * np.count_nonzero(counts == 2)
    # Good and Turing's estimate that a new row matches a lone row, given that it does or misses.
    chance = max(LEAST_CHANCE, (in_pairs + 1) / (in_pairs + lone + 2))
    needed = math.log(RISK_OF_FALSE_RUN / len(misses)) / math.log(chance)
    runs = np.cumsum(misses)
    return np.bincount(runs, weights=lone_matches)[runs] >= needed
