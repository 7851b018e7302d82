"""Array aliases, the few index tricks that are shared, and the errors of work on arrays."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# Work is cut into pieces of about this many numbers. That bounds memory, keeps a piece in the
# processor's cache, and lets Ctrl-C through between pieces.
PIECE = 1 << 18
# A relative margin that is wider than the rounding error of any float64 distance.
ROUNDING = 1e-11
# A number near the smallest that float64 holds in full precision.
TINY = 1e-300
LONG_ROW = 16


def slices(length: int, size: int) -> Iterator[slice]:
    """Cover range(length) with slices of at most `size`."""
    size = max(size, 1)
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def even_slices(length: int, most: int, multiple: int = 1) -> Iterator[slice]:
    """Like `slices`, but of one size, and so many that `multiple` threads get as many each."""
    rounds = math.ceil(length / (max(most, 1) * multiple))
    return slices(length, math.ceil(length / max(rounds * multiple, 1)))


def as_slice_if_unbroken(rows: Array | slice) -> Array | slice:
    """Positions that follow each other as a slice, with which indexing copies nothing."""
    if isinstance(rows, slice) or rows.dtype == bool or not len(rows):
        return rows
    if rows[-1] - rows[0] + 1 != len(rows) or (np.diff(rows) != 1).any():
        return rows
    return slice(int(rows[0]), int(rows[-1]) + 1)


def batches(costs: Array, budget: int = PIECE) -> Iterator[slice]:
    """Cover `costs` with slices whose totals fit the budget; a dearer item stands alone."""
    spent = np.cumsum(costs)
    start = 0
    while start < len(costs):
        before = spent[start - 1] if start else 0
        stop = max(int(spent.searchsorted(before + budget, side="right")), start + 1)
        yield slice(start, stop)
        start = stop


def expand(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """List the members of the chosen runs, where run i is starts[i]:starts[i + 1].

    Returns each member's position, and its run's index within `chosen`.
    """
    if starts[-1] == len(starts) - 1:  # runs are never empty, so each has one member
        return chosen, np.arange(len(chosen))
    first = starts[chosen]
    sizes = starts[chosen + 1] - first
    owner = np.repeat(np.arange(len(chosen)), sizes)
    listed_at = np.cumsum(sizes) - sizes
    shifts = first - listed_at
    return np.arange(len(owner)) + shifts[owner], owner


def run_starts(*keys: Array) -> Array:
    """Where each run of equal keys starts, followed by the keys' length."""
    length = len(keys[0])
    edge = np.zeros(length + 1, dtype=bool)
    edge[[0, length]] = True
    for key in keys:
        edge[1:length] |= key[1:] != key[:-1]
    return np.flatnonzero(edge)


def is_column_major(table: Array) -> bool:
    return table.strides[0] < table.strides[1]


def gather(values: Array, table: Array) -> Array:
    """values[table], in the table's own memory order, and faster than indexing."""
    return values.take(table.T).T if is_column_major(table) else values.take(table)


def running_totals(table: Array) -> Array:
    """The running totals along each line."""
    if not is_column_major(table):
        return table.cumsum(axis=1)
    # np.cumsum goes line by line, which is slow if lines are short and many.
    totals = table.copy("K")
    for before, column in pairwise(totals.T):
        column += before
    return totals


def evenly(length: int, count: int) -> Array:
    """At most `count` positions spread over range(length)."""
    count = min(count, length)
    return (2 * np.arange(count) + 1) * length // (2 * count)


def magnitude(*arrays: Array) -> float:
    """The largest absolute value, or NaN if there is one."""
    # A self-join passes one array twice, and it need be read only once.
    different = {id(values): values for values in arrays}.values()
    extremes = [(values.min(initial=0), values.max(initial=0)) for values in different]
    return float(np.abs(np.array(extremes, dtype=float)).max())


def row_sums(rows: Array) -> Array:
    """The sum along the last axis, in the rows' own type."""
    if rows.flags.c_contiguous:  # here `sum` takes nearly three times as long
        return np.einsum("...j->...", rows)
    return rows.sum(axis=-1, dtype=rows.dtype)


def squared_lengths(rows: Array) -> Array:
    """The sum of squares along the last axis."""
    # vecdot calls BLAS once for each row, which pays only if rows are long and contiguous.
    if rows.shape[-1] >= LONG_ROW and rows.flags.c_contiguous:
        with np.errstate(over="ignore", under="ignore"):
            return np.vecdot(rows, rows)
    return np.einsum("...j,...j->...", rows, rows)


def power_of_two(largest: Any, target: int = 0) -> Any:
    """A factor that brings `largest` just under 2**target, and so rounds nothing."""
    _, exponent = np.frexp(largest)
    return np.ldexp(1.0, np.minimum(target - exponent, 1000))  # the factor must stay finite


class ComputeError(Exception):
    """The job cannot be done; the message says why."""


class SingularError(ComputeError):
    """A covariance matrix has no inverse, first because of `column`."""

    def __init__(self, column: int, group: int | None = None) -> None:
        super().__init__("covariance matrix is singular")
        self.column = column
        self.group = group


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """Missing where the bottom is 0."""
    return np.asarray(top / np.where(np.equal(bottom, 0), np.nan, bottom))
