"""Filters whose inner loops numba compiles. Like all filters, they only propose.

Loading numba takes longer than most searches, so only long ones import this module.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np

from knncli.compute.arrays import Array
from knncli.neighbors.filters.float_filters import Direct, Filter, Overlaps
from knncli.neighbors.filters.sparse_filter import PointBlock, SparseProducts

# So many points at a time, with each variable contiguous, stay in the processor's first cache.
BLOCK = 256
# The compiler's vector loop takes this many at a step, and is slow over a remainder.
POINTS_AT_ONCE = 64
VARIABLES_AT_ONCE = 4
BITS_PER_WORD = 64
# The table of binary distances grows with the cube of the number of variables.
LARGEST_TABLE = 16_000_000


def _compiled(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a function that only fills an array, with numba's cache for as long as that works."""
    uncached = numba.njit(function, nogil=True)
    try:
        current = numba.njit(function, nogil=True, cache=True)
    except RuntimeError:  # there is no folder for a cache
        return uncached

    def run(*arrays: Array) -> None:
        nonlocal current
        try:
            current(*arrays)
        except Exception:  # A damaged cache raises every sort of error. Any other comes again.
            current = uncached
            with suppress(Exception):  # This empties the cache, so that the next run renews it.
                numba.njit(function, nogil=True, cache=True).recompile()
            uncached(*arrays)

    return run


def _helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that compiled ones call. It is cached as a part of them."""
    return numba.njit(function, nogil=True)


@_helper
def _gap(x: Any, y: Any) -> Any:
    """Narrowing each result keeps the arithmetic in 16 bits, so that more fits in a vector."""
    return np.int16(max(x, y) - min(x, y))


@_compiled
def _sum_gaps(left: Array, right: Array, keys: Array) -> None:
    variables = right.shape[1]
    block = np.zeros((variables, BLOCK), np.int16)
    sums = np.empty(BLOCK, np.int16)
    for start in range(0, len(right), BLOCK):
        count = min(BLOCK, len(right) - start)
        padded_count = count + -count % POINTS_AT_ONCE
        for point in range(count):
            for variable in range(variables):
                block[variable, point] = right[start + point, variable]
        for query in range(len(left)):
            sums[:] = 0
            for first in range(0, variables, VARIABLES_AT_ONCE):
                a = left[query, first]
                b = left[query, first + 1]
                c = left[query, first + 2]
                d = left[query, first + 3]
                for point in range(padded_count):
                    sums[point] += (
                        _gap(a, block[first, point])
                        + _gap(b, block[first + 1, point])
                        + _gap(c, block[first + 2, point])
                        + _gap(d, block[first + 3, point])
                    )
            line = keys[query, start : start + count]
            for point in range(count):
                line[point] = sums[point]


def _padded(rows: Array, multiple: int) -> Array:
    """With columns of zeros, up to a multiple of this number."""
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % multiple)))


class SummedGaps(Direct):
    """The L1 filter on 16-bit integers, in one pass."""

    cell_power = 1

    def __init__(self, plain: Direct) -> None:
        super().__init__(
            _padded(plain.left, VARIABLES_AT_ONCE),
            _padded(plain.right, VARIABLES_AT_ONCE),
            plain.distance,
            relative=plain.relative,
            absolute=plain.absolute,
            scale=plain.scale,
        )
        self.nanoseconds = 0.1 + 0.01 * self.right.shape[1]

    def tile(self, left: Array, right: Array) -> Array:
        keys = np.empty((len(left), len(right)), np.int16)
        _sum_gaps(left, right, keys)
        return keys


@_helper
def _ones_in(word: Any) -> Any:
    """The compiler knows this way of counting bits, and makes it one instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@_compiled
def _look_up_overlaps(left: Array, right: Array, table: Array, keys: Array) -> None:
    """The last word of a row says where its part of the table starts."""
    last = right.shape[1] - 1
    words = np.ascontiguousarray(right.T)
    places = np.empty(len(right), np.uint32)
    for query in range(len(left)):
        for point in range(len(right)):
            places[point] = words[last, point]
        for word in range(last):
            own = left[query, word]
            for point in range(len(right)):
                places[point] += np.uint32(_ones_in(own & words[word, point]))
        distances = table[left[query, last]]
        for point in range(len(right)):
            keys[query, point] = distances[places[point]]


class PackedOverlaps(Direct):
    """A binary measure on bits. Distances are looked up by each row's ones, and those shared.

    Its two sides differ, so unlike other filters it takes `left` and `right` only in that order.
    """

    breadth = 1

    def __init__(self, plain: Overlaps, counts: Array) -> None:
        """`counts` has every number of ones that a row has, in rising order."""
        variables = plain.right.shape[1]
        shared = np.arange(counts[-1] + 1, dtype=np.float32)
        with np.errstate(all="ignore"):  # the table also has counts that cannot occur
            table = plain.from_counts(
                *np.broadcast_arrays(shared, counts[:, None, None], counts[:, None]), variables
            )
        self.table = table.reshape(len(counts), -1)
        left = _packed(plain.left, counts.searchsorted(plain.left.sum(axis=1)))
        right = _packed(plain.right, counts.searchsorted(plain.right.sum(axis=1)) * len(shared))
        super().__init__(left, right, plain.distance, absolute=plain.absolute)
        self.nanoseconds = 0.5 + 0.05 * right.shape[1]

    def tile(self, left: Array, right: Array) -> Array:
        keys = np.empty((len(left), len(right)), np.float32)
        _look_up_overlaps(left, right, self.table, keys)
        return keys


def _packed(rows: Array, places: Array) -> Array:
    words = np.packbits(_padded(rows != 0, BITS_PER_WORD), axis=1).view(np.uint64)
    return np.column_stack([words, places.astype(np.uint64)])


@_compiled
def _add_common(starts: Array, features: Array, values: Array, right: Array, keys: Array) -> None:
    """`right` is blocks by features by points. Each query has a multiple of four values."""
    for block in range(len(right)):
        table = right[block]
        count = min(BLOCK, keys.shape[1] - block * BLOCK)
        for query in range(len(keys)):
            line = keys[query, block * BLOCK : block * BLOCK + count]
            line[:] = 0
            for at in range(starts[query], starts[query + 1], VARIABLES_AT_ONCE):
                a = values[at]
                b = values[at + 1]
                c = values[at + 2]
                d = values[at + 3]
                of_a = table[features[at]]
                of_b = table[features[at + 1]]
                of_c = table[features[at + 2]]
                of_d = table[features[at + 3]]
                for point in range(count):
                    line[point] += (
                        a * of_a[point] + b * of_b[point] + c * of_c[point] + d * of_d[point]
                    )


@_compiled
def _add_rare(
    starts: Array,
    features: Array,
    values: Array,
    point_starts: Array,
    points: Array,
    point_values: Array,
    keys: Array,
) -> None:
    for query in range(len(keys)):
        line = keys[query]
        for at in range(starts[query], starts[query + 1]):
            feature = features[at]
            value = values[at]
            first = np.uint64(point_starts[feature])  # unsigned indices need no check of their sign
            for entry in range(first, np.uint64(point_starts[feature + 1])):
                line[np.uint32(points[entry])] += value * point_values[entry]


class SummedProducts(SparseProducts):
    """The sparse filter, which spends no time on the common features that a query lacks."""

    nanoseconds = 1.5
    can_be_compiled = False

    def __init__(self, plain: SparseProducts) -> None:
        vars(self).update(vars(plain))
        self.blocks = []
        for block in plain.blocks:
            padded = np.pad(block.common, ((0, -len(block.common) % BLOCK), (0, 0)))
            turned = padded.reshape(-1, BLOCK, padded.shape[1]).transpose(0, 2, 1)
            self.blocks.append(block._replace(common=np.ascontiguousarray(turned)))

    def prepared(self, left: Array) -> Any:
        """Each query's values that are not 0, and then zeros up to a multiple of four."""
        counts = np.count_nonzero(left, axis=1)
        counts += -counts % VARIABLES_AT_ONCE
        padded = _padded(left, VARIABLES_AT_ONCE)
        order = (padded == 0).argsort(axis=1, kind="stable")
        lines, places = np.nonzero(np.arange(order.shape[1]) < counts[:, None])
        features = order[lines, places]
        starts = np.append(0, counts.cumsum())
        return starts, features.clip(max=left.shape[1] - 1), padded[lines, features]

    def products(self, left: Any, rare: Any, block: PointBlock) -> Array:
        keys = np.empty((rare.shape[0], len(block.dense)), dtype=self.dtype)
        _add_common(*left, block.common, keys)
        by_feature = (block.rare.indptr, block.rare.indices, block.rare.data)
        _add_rare(rare.indptr, rare.indices, rare.data, *by_feature, keys)
        return keys


def compiled(plain: Filter) -> Filter:
    """The same filter in compiled form or, if its table would be too large, as it is."""
    if isinstance(plain, SparseProducts):
        return SummedProducts(plain)
    if not isinstance(plain, Overlaps):
        assert isinstance(plain, Direct)
        return SummedGaps(plain)
    counts = np.union1d(plain.left.sum(axis=1), plain.right.sum(axis=1))
    if len(counts) ** 2 * (counts[-1] + 1) > LARGEST_TABLE:
        return plain
    return PackedOverlaps(plain, counts)
