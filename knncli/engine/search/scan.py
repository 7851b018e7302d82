"""Search by scanning tiles of pairs.

A first pass over points near each query bounds its kth distance. The sweep then keeps the pairs
whose filter keys pass that bound, and exact distances are computed for the best of those.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, evenly, slices
from knncli.engine.filters import Filter
from knncli.engine.search.half_sweep import HalfSweep
from knncli.engine.search.pairs import Pairs, rounded_up
from knncli.engine.search.problem import Block, Problem, sorted_block
from knncli.engine.workers import Advance, JobMap, Workers

# The usual number of queries in a strip, and of points in a tile.
STRIP = 256
TILE = PIECE // STRIP
# Lines are sorted as 16-bit numbers, so no strip may have more than 65,536.
TALLEST_STRIP = 8192
QUERIES_FOR_FORECAST = 16
NANOSECONDS_PER_CANDIDATE = 25
# Candidates that one strip may gather before it is split.
STRIP_BUDGET = 8 * PIECE


class Strip(NamedTuple):
    """Queries that are swept together, and the bound of each."""

    queries: Array
    bounds: Array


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
        self.first_pass_height = self.height

    def seconds_per_query(self) -> float:
        """A rough forecast for the first pass and the sweep."""
        swept_share = 0.5 if self.problem.self_join else 1
        pairs = self.window + len(self.problem.points) * swept_share
        return pairs * self.filter.nanoseconds * 1e-9

    def blocks(self, workers: Workers, advance: Advance) -> Iterator[Block]:
        """Every query's neighbourhood."""
        first_pass_share = self.window / (self.window + len(self.problem.points))

        def advance_first_pass(share: float) -> None:
            advance(share * first_pass_share)

        def advance_sweep(share: float) -> None:
            advance(share * (1 - first_pass_share))

        with workers.sharing(self) as run:
            bounds = self._first_pass(run, advance_first_pass)
            found = None
            if self.can_halve and self.problem.self_join and not workers.cluster:
                found = self._half_sweep(bounds, workers, advance_sweep)
            if found is None:
                found = self._whole_sweep(bounds, run, advance_sweep)
            yield from found

    def _first_pass(self, run: JobMap, advance: Advance) -> Array:
        count = len(self.problem.queries)
        queries = self.queries_in_order()
        strips = [queries[part] for part in slices(count, self.first_pass_height)]
        bounds = np.empty(count)
        for strip, found in zip(strips, run(type(self).bounds, strips), strict=True):
            bounds[strip] = found
            advance(len(strip) / count)
        return bounds

    def queries_in_order(self) -> Array:
        """Such that those that follow each other lie near each other."""
        return np.arange(len(self.problem.queries))

    def _half_sweep(
        self, bounds: Array, workers: Workers, advance: Advance
    ) -> Iterator[Block] | None:
        half_sweep = HalfSweep(self.filter, bounds, self.sweep, self.settle)
        return half_sweep.blocks(STRIP, workers, advance)

    def _whole_sweep(self, bounds: Array, run: JobMap, advance: Advance) -> Iterator[Block]:
        """Sweep strip by strip. Those with too many candidates are tried again as shorter ones."""
        waiting = np.arange(len(bounds))
        height = self.height
        while len(waiting):
            strips = [waiting[part] for part in slices(len(waiting), height)]
            answers = run(Scan.answer, (Strip(queries, bounds[queries]) for queries in strips))
            crowded = []
            for queries, blocks in zip(strips, answers, strict=True):
                if blocks is None:
                    crowded.append(queries)
                else:
                    advance(len(queries) / len(bounds))
                    yield from blocks
            if not crowded:
                return
            waiting = np.concatenate(crowded)
            height //= 4

    def window_of(self, queries: Array, homes: Array) -> slice:
        """The points that the first pass looks at, for queries that lie near each other."""
        home = homes[queries[len(queries) // 2]]
        start = np.clip(home - self.window // 2, 0, len(self.filter.right) - self.window)
        return slice(start, start + self.window)

    def bounds(self, queries: Array) -> Array:
        """The first pass, for queries that lie near each other."""
        if self.problem.radius is not None:
            return self.loosen(np.zeros(0), queries)
        k = self.problem.k_points
        left = self.filter.left[queries]
        right = self.filter.right[self.window_of(queries, self.problem.homes)]
        tile_width = max(TILE * self.filter.breadth, 4 * k)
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
            return self.filter.largest_key(self.reach(kth_keys, queries), queries)

    def reach(self, kth_keys: Array, queries: Array) -> Array:
        """Like `loosen`, but as a distance."""
        if self.problem.radius is None:
            distances = self.filter.farthest(kth_keys.astype(float), queries)
        else:
            distances = np.full(len(queries), self.problem.radius)
        return self.problem.measure.reach(distances)

    def trial_bounds(self) -> tuple[Array, Array]:
        """A few queries from all over the data, and their bounds, for a forecast."""
        queries = evenly(len(self.problem.queries), QUERIES_FOR_FORECAST)
        # These queries lie far apart, so each needs a first pass of its own.
        return queries, np.concatenate([self.bounds(query) for query in queries[:, None]])

    def answer(self, strip: Strip) -> list[Block] | None:
        """The strip's neighbourhoods, or None if its candidates are too many to hold."""
        pairs = self.candidates(strip.queries, strip.bounds)
        if pairs is None:
            return None
        return self.settle(strip.queries, pairs)

    def candidates(self, queries: Array, bounds: Array) -> Pairs | None:
        return self.sweep(self.filter.left[queries], self.filter.right, bounds)

    def sweep(self, left: Array, right: Array, bounds: Array) -> Pairs | None:
        """The pairs within their lines' bounds, or None if they are too many to hold."""
        parts = list(slices(len(right), max(TILE * self.filter.breadth, PIECE // len(left))))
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
        return Pairs(lines, columns + np.repeat(starts, sizes), np.concatenate(keys))

    def settle(self, queries: Array, pairs: Pairs) -> list[Block]:
        """Exact neighbourhoods from candidates that include them."""
        if self.problem.radius is None:
            bounds = self.loosen(pairs.kth_keys(len(queries), self.problem.k_points), queries)
            pairs = pairs.where(pairs.keys <= bounds[pairs.lines])
        pairs = pairs.by_line()
        return self._as_blocks(queries, pairs, self._exact_distances(queries, pairs))

    def _exact_distances(self, queries: Array, pairs: Pairs) -> Array:
        problem = self.problem
        distances = np.empty(len(pairs.lines))
        for part in slices(len(distances), PIECE // 4 // problem.points.shape[1]):
            distances[part] = problem.measure.distance(
                problem.points.take(pairs.points[part], axis=0),
                problem.queries.take(queries[pairs.lines[part]], axis=0),
            )
        return distances

    def _as_blocks(self, queries: Array, pairs: Pairs, distances: Array) -> list[Block]:
        """Lay out pairs, which are sorted by line, as blocks."""
        problem = self.problem
        counts = np.bincount(pairs.lines, minlength=len(queries))
        starts = np.cumsum(counts) - counts
        # One more entry, at position -1, fills up the short lines.
        neighbors = np.append(pairs.points, 0)
        distances = np.append(distances, np.inf)
        # Lines of like length share a block, so that one long line does not pad all the others.
        _, size_classes = np.frexp(counts // (2 * problem.k_points + 8))
        blocks = []
        for size_class in set(size_classes.tolist()):
            lines = np.flatnonzero(size_classes == size_class)
            columns = np.arange(max(counts[lines].max(), 1))
            entries = np.where(columns < counts[lines, None], starts[lines, None] + columns, -1)
            block = sorted_block(queries[lines], neighbors[entries], distances[entries])
            blocks.append(problem.finish(block, problem.limits(block)))
        return blocks
