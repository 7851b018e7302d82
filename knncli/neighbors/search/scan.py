"""Search by scanning tiles of pairs.

A first pass over points near each query bounds its kth distance. The sweep then keeps the pairs
whose filter keys pass that bound, and exact distances are computed for the best of those.
"""

from collections.abc import Iterator

import numpy as np

from knncli.compute.arrays import PIECE, Array, even_slices, slices
from knncli.compute.workers import Advance, JobMap, Workers
from knncli.neighbors.filters.float_filters import Filter
from knncli.neighbors.search.candidates import Candidates, rounded_up
from knncli.neighbors.search.half_sweep import HalfSweep
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.settling import as_blocks, measured

# The usual number of queries in a strip, and of points in a tile.
STRIP = 256
TILE = PIECE // STRIP
# Lines are sorted as 16-bit numbers, so no strip may have more than 65,536.
TALLEST_STRIP = 8192
# A share of the pairs that takes less than this is not worth a thread of its own.
SMALLEST_SHARE_NANOSECONDS = 1e6
SHORTEST_SHARE = 64
NANOSECONDS_PER_CANDIDATE = 25
NANOSECONDS_PER_QUERY = 3000
SETTLING_NANOSECONDS = 300  # for each neighbour
# Candidates that one strip may gather before it is split.
STRIP_BUDGET = 6 * PIECE
# The very smallest floats round by a fixed amount, which no relative margin covers.
SUBNORMAL_ROUNDING = 1e-320


def off_beat(width: int) -> int:
    """A width near this one that is no power of two, whose lines would clash in the cache."""
    return width // 32 * 32 + 16


class Scan:
    # Whether a self-join may visit each pair just once.
    can_halve = True

    def __init__(self, problem: Problem, keys: Filter) -> None:
        self.problem = problem
        self.filter = keys
        count = len(problem.points)
        k = problem.k_points
        # The window is the number of points that the first pass looks at. A wider one costs
        # pairs and saves candidates; this balances the two.
        balance = (k * count * NANOSECONDS_PER_CANDIDATE / keys.nanoseconds) ** 0.5
        self.window = min(count, int(max(balance, count / 20, 4 * k)))
        # Few points make small tiles, unless the strips are taller.
        wanted_height = max(4 * PIECE // count, STRIP)
        self.height = max(min(wanted_height, TALLEST_STRIP, 2 * PIECE // k), 1)

    def seconds_per_query(self) -> float:
        """A rough forecast, for all but the settling."""
        count = len(self.problem.points)
        swept = count / 2 if self.problem.self_join else count
        sweeping = (self.window + swept) * self.filter.nanoseconds
        candidates = self.problem.k_points * count / self.window
        return (sweeping + candidates * NANOSECONDS_PER_CANDIDATE + NANOSECONDS_PER_QUERY) * 1e-9

    def blocks(self, workers: Workers, advance: Advance) -> Iterator[Block]:
        """Every query's neighbourhood."""
        if self.can_halve and self.problem.self_join and not workers.cluster:
            found = self._half_sweep(workers, advance)
            if found is not None:
                yield from found
                return
        with workers.sharing(self) as run:
            yield from self._strip_by_strip(run, workers.threads, advance)

    def _half_sweep(self, workers: Workers, advance: Advance) -> Iterator[Block] | None:
        """None if the candidates are too many to hold."""
        count = len(self.problem.queries)
        first_pass_share = self.window / (self.window + count)
        strips = [np.arange(part.start, part.stop) for part in slices(count, self.height)]
        bounds = []
        for found in workers.map(self.bounds, strips):
            bounds.append(found)
            advance(first_pass_share * len(found) / count)
        half_sweep = HalfSweep(self.filter, np.concatenate(bounds), self.sweep, self.settle)
        blocks = half_sweep.blocks(
            STRIP, workers, lambda share: advance(share * (1 - first_pass_share))
        )
        if blocks is None:
            advance(-first_pass_share)
        return blocks

    def strip_height(self) -> int:
        return self.height

    def queries_in_order(self) -> Array:
        """Such that those that follow each other lie near each other."""
        return np.arange(len(self.problem.queries))

    def _strip_by_strip(self, run: JobMap, threads: int, advance: Advance) -> Iterator[Block]:
        """Strips with too many candidates are tried again as shorter ones."""
        waiting = self.queries_in_order()
        height = self.strip_height()
        while len(waiting):
            sharing = min(threads, self._worthwhile_shares(len(waiting)))
            strips = [waiting[part] for part in even_slices(len(waiting), height, sharing)]
            crowded = []
            for queries, blocks in zip(strips, run(Scan.answer, strips), strict=True):
                if blocks is None:
                    crowded.append(queries)
                else:
                    advance(len(queries) / len(self.problem.queries))
                    yield from blocks
            if not crowded:
                return
            waiting = np.concatenate(crowded)
            height = len(crowded[0]) // 4

    def _worthwhile_shares(self, queries: int) -> int:
        count = len(self.problem.points)
        per_query = count * self.filter.nanoseconds + self.problem.k_points * SETTLING_NANOSECONDS
        shares = min(queries * per_query / SMALLEST_SHARE_NANOSECONDS, queries / SHORTEST_SHARE)
        return max(int(shares), 1)

    def window_at(self, home: int) -> slice:
        """The points that the first pass looks at, for queries near this one."""
        start = min(max(home - self.window // 2, 0), len(self.problem.points) - self.window)
        return slice(start, start + self.window)

    def bounds(self, queries: Array) -> Array:
        """The first pass, for queries that lie near each other."""
        if self.problem.radius is not None:
            return self.loosen(np.zeros(0), queries)
        k = self.problem.k_points
        left = self.filter.left[queries]
        right = self.filter.right[self.window_at(self.problem.homes[queries[len(queries) // 2]])]
        tile_width = off_beat(max(TILE * self.filter.breadth, 4 * k))
        tiles = (self.filter.tile(left, right[part]) for part in slices(self.window, tile_width))
        # Each column keeps the best of its own points, so any k columns name k distinct points.
        best = next(tiles)
        for tile in tiles:
            overlap = best[:, : tile.shape[1]]
            np.minimum(overlap, tile, out=overlap)
        # Folding is much cheaper than partitioning, and loses little while columns far exceed k.
        while best.shape[1] >= 32 * k:
            half = best.shape[1] // 2
            best = np.minimum(best[:, :half], best[:, half : 2 * half])
        return self.loosen(np.partition(best, k - 1, axis=1)[:, k - 1], queries)

    def loosen(self, kth_keys: Array, queries: Array) -> Array:
        """Given that k points have keys this small, a key that no neighbour exceeds.

        A search by radius needs no keys, and ignores them.
        """
        with np.errstate(over="ignore"):
            if self.problem.radius is None:
                distances = self.filter.farthest(kth_keys.astype(float), queries)
            else:
                distances = np.full(len(queries), self.problem.radius)
            measure = self.problem.measure
            reach = measure.reach(np.minimum(distances, measure.horizon)) + SUBNORMAL_ROUNDING
            return self.filter.largest_key(reach, queries)

    def answer(self, queries: Array) -> list[Block] | None:
        """A strip's neighbourhoods, or None if its candidates are too many to hold."""
        pairs = self.candidates(queries)
        if pairs is None:
            return None
        return self.settle(queries, pairs)

    def candidates(self, queries: Array) -> Candidates | None:
        return self.sweep(self.filter.left[queries], self.filter.right, self.bounds(queries))

    def sweep(self, left: Array, right: Array, bounds: Array) -> Candidates | None:
        """The pairs within their lines' bounds, or None if they are too many to hold."""
        tile_width = off_beat(max(TILE * self.filter.breadth, PIECE // len(left)))
        parts = list(slices(len(right), tile_width))
        positions = []  # within each tile, read line by line
        keys = []
        count = 0
        limits = None
        for part in parts:
            tile = self.filter.tile(left, right[part])
            if limits is None:  # only a tile tells the type of the keys
                limits = rounded_up(bounds, tile.dtype)[:, None]
            passed = np.flatnonzero(tile <= limits)
            count += len(passed)
            if count > STRIP_BUDGET and len(left) > 1:
                return None
            positions.append(passed)
            keys.append(tile.take(passed))
        sizes = [len(passed) for passed in positions]
        starts = np.array([part.start for part in parts], np.int32)
        widths = np.array([part.stop - part.start for part in parts], np.int32)
        flat = np.concatenate(positions, dtype=np.int32)
        lines, columns = np.divmod(flat, np.repeat(widths, sizes))
        return Candidates(lines, columns + np.repeat(starts, sizes), np.concatenate(keys))

    def settle(self, queries: Array, pairs: Candidates) -> list[Block]:
        """Exact neighbourhoods from candidates that include them."""
        if self.problem.radius is None:
            bounds = self.loosen(pairs.kth_keys(len(queries), self.problem.k_points), queries)
            pairs = pairs.where(pairs.keys <= bounds[pairs.lines])
        pairs = measured(self.problem, queries, pairs).by_line()
        return as_blocks(self.problem, queries, pairs)
