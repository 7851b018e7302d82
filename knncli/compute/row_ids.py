"""Row identities, which follow rows through sorts and drops: an origin, and a place within it."""

import itertools

import numpy as np

from knncli.compute.arrays import Array, run_starts
from knncli.compute.distinct_rows import row_hashes

_PLACE_BITS = 32
_origins = itertools.count()


def fresh_ids(count: int, start: int = 0) -> Array:
    """Identities with a new origin, and places that count up from `start`."""
    first = (next(_origins) << _PLACE_BITS) + start
    return np.arange(first, first + count)


def place_in_file(ids: Array) -> Array:
    return ids & ((1 << _PLACE_BITS) - 1)


def origins(ids: Array) -> Array:
    """For each row, the number of the loading that it came from."""
    return ids >> _PLACE_BITS


def origin(ids: Array) -> int:
    """The oldest row's origin. Datasets that come from one loading of a file share it."""
    return int(ids.min()) >> _PLACE_BITS if len(ids) else -1


def places(known: Array, ids: Array) -> Array:
    """Where each id stands in `known`, or -1."""
    if np.array_equal(known, ids):
        return np.arange(len(ids))
    if not len(ids) or not len(known) or ids.min() > known.max() or ids.max() < known.min():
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
    """For each known row, its equal in `rows`; or None, unless `rows` hold them all.

    Any large file of coarse values holds them all by chance, many times over. So most of the
    distinct rows must occur just as often as they are known.
    """
    known_order, wanted = _sorted_hashes(known)
    rows_order, offered = _sorted_hashes(rows)
    edges = run_starts(wanted)
    starts = edges[:-1]
    sizes = np.diff(edges)
    hashes = wanted[starts]
    first = offered.searchsorted(hashes, side="left")
    last = offered.searchsorted(hashes, side="right")
    surplus = last - first - sizes
    if (surplus < 0).any() or 2 * np.count_nonzero(surplus) >= len(surplus):
        return None
    # The nth known row with some hash is matched with the nth such row on offer.
    positions = np.arange(len(known)) + np.repeat(first - starts, sizes)
    matches = np.empty(len(known), dtype=np.intp)
    matches[known_order] = rows_order[positions]
    return matches


def _sorted_hashes(rows: Array) -> tuple[Array, Array]:
    """The order that sorts the rows by their hashes, and the hashes in that order."""
    hashes = row_hashes(rows)
    order = hashes.argsort(kind="stable")
    return order, hashes[order]
