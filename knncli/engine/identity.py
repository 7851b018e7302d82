"""Row identities, which follow rows through sorts and drops: an origin, and a place within it."""

import itertools

import numpy as np

from knncli.engine.arrays import Array, run_starts
from knncli.engine.distinct import row_hashes

_PLACE_BITS = 32
_origins = itertools.count()


def fresh_ids(count: int, start: int = 0) -> Array:
    first = (next(_origins) << _PLACE_BITS) + start
    return np.arange(first, first + count)


def place_in_file(ids: Array) -> Array:
    return ids & ((1 << _PLACE_BITS) - 1)


def origin(ids: Array) -> int:
    """Of the oldest row; datasets that come from one loading of a file share it."""
    return int(ids.min()) >> _PLACE_BITS if len(ids) else -1


def places(known: Array, ids: Array) -> Array:
    """Where each id stands in `known`, or -1."""
    if np.array_equal(known, ids):
        return np.arange(len(ids))
    if not len(ids) or ids.min() > known.max() or ids.max() < known.min():
        return np.full(len(ids), -1)
    order = known.argsort(kind="stable")
    found = order.take(known[order].searchsorted(ids), mode="clip")
    return np.where(known[found] == ids, found, -1)


def unchanged(known: Array, at: Array, x: Array) -> Array:
    """Which rows of x have a place in `known`, and hold the very bits that they held there."""
    same = at >= 0
    if same.any():
        changed = known.take(at, axis=0).view(np.int64) != x.view(np.int64)
        if changed.any():
            same &= ~changed.any(axis=1)
    return same


def same_rows(known: Array, rows: Array) -> Array | None:
    """For each known row, its equal in `rows`; or None, unless each occurs just as often there."""
    wanted, offered = row_hashes(known), row_hashes(rows)
    order, other_order = wanted.argsort(kind="stable"), offered.argsort(kind="stable")
    wanted, offered = wanted[order], offered[other_order]
    starts = run_starts(wanted)
    first, last = (offered.searchsorted(wanted[starts[:-1]], side) for side in ("left", "right"))
    if (last - first != np.diff(starts)).any():
        return None
    matches = np.empty(len(known), dtype=np.intp)
    matches[order] = other_order[
        np.arange(len(known)) + np.repeat(first - starts[:-1], np.diff(starts))
    ]
    return matches
