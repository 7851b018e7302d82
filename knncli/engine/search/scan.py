"""Search by scanning tiles of pairs.

A first pass over points near each query bounds its kth distance. The sweep then keeps the pairs
whose filter keys pass that bound, and exact distances are computed for the best of those.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import PIECE, Array, slices
from knncli.engine.filters import Filter
from knncli.engine.search.problem import Block, Problem, sorted_block
from knncli.engine.workers import Advance, JobMap, Workers

STRIP = 256
TILE = PIECE // STRIP
NANOSECONDS_PER_CANDIDATE = 25
# Candidates that one strip may gather before it is split.
STRIP_BUDGET = 8 * PIECE
# Candidates that a self-join may hold, in all or for each point, to sweep only half the tiles.
HALF_BUDGET, HALF_BUDGET_PER_POINT = 20_000_000, 100


class Pairs(NamedTuple):
    """Candidates: a query's line within its strip, a point, and their key."""

    lines: Array
    points: Array
    keys: Array

    def where(self, chosen: Array | slice) -> "Pairs":
        return Pairs(*(field[chosen] for field in self))

    @staticmethod
    def join(parts: list["Pairs"]) -> "Pairs":
        return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


class Scan:
    # Whether a self-join may visit each pair just once.
    halves = True

    def __init__(self, problem: Problem, keys: Filter) -> None:
        self.problem = problem
        self.filter = keys
        count = len(problem.points)
        # A wider first pass costs pairs and saves candidates; this balances the two.
        balance = (problem.k_points * count * NANOSECONDS_PER_CANDIDATE / keys.nanoseconds) ** 0.5
        self.window = min(count, int(max(balance, count / 20, 4 * problem.k_points)))
        # Few points make small tiles, unless the strips are taller.
        height = min(max(4 * PIECE // count, STRIP), 8192, 2 * PIECE // problem.k_points)
        self.height = self.first_pass_height = max(height, 1)

    def seconds_per_query(self) -> float:
        """A rough forecast for the first pass and the sweep."""
        pairs = self.window + len(self.problem.points) * (0.5 if self.problem.self_join else 1)
        return pairs * self.filter.nanoseconds * 1e-9

    def loosen(self, kth_keys: Array, queries: Array) -> Array:
        """Given that k points have keys this small, a key that no neighbour exceeds."""
        with np.errstate(over="ignore"):
            if self.problem.radius is None:
                distances = self.filter.farthest(kth_keys.astype(float), queries)
            else:
                distances = np.full(len(queries), self.problem.radius)
            return self.filter.largest_key(self.problem.measure.reach(distances), queries)

    def bounds(self, queries: Array) -> Array:
        """The first pass, for queries that lie near each other."""
        if self.problem.radius is not None:
            return self.loosen(np.zeros(0), queries)
        k = self.problem.k_points
        middle = self.problem.homes[queries[len(queries) // 2]]
        start = np.clip(middle - self.window // 2, 0, len(self.filter.right) - self.window)
        left, right = self.filter.left[queries], self.filter.right[start : start + self.window]
        # Each column keeps the best of its own points, so any k columns name k distinct points.
        tiles = (
            self.filter.tile(left, right[part])
            for part in slices(self.window, max(TILE * self.filter.breadth, 4 * k))
        )
        best = next(tiles)
        for tile in tiles:
            np.minimum(best[:, : tile.shape[1]], tile, out=best[:, : tile.shape[1]])
        while best.shape[1] >= 32 * k:
            half = best.shape[1] // 2
            best = np.minimum(best[:, :half], best[:, half : 2 * half])
        return self.loosen(np.partition(best, k - 1, axis=1)[:, k - 1], queries)

    def sweep(self, left: Array, right: Array, bounds: Array) -> Pairs | None:
        """The pairs within their lines' bounds, or None if they are too many to hold."""
        found, count, limits = [], 0, None
        for part in slices(len(right), max(TILE * self.filter.breadth, PIECE // len(left))):
            tile = self.filter.tile(left, right[part])
            limits = rounded_up(bounds, tile.dtype)[:, None] if limits is None else limits
            flat = np.flatnonzero(tile <= limits)
            count += len(flat)
            if count > STRIP_BUDGET and len(left) > 1:
                return None
            found.append((flat, tile.take(flat), part.start, tile.shape[1]))
        flats, keys, starts, widths = zip(*found, strict=True)
        sizes = [len(flat) for flat in flats]
        lines, points = np.divmod(
            np.concatenate(flats, dtype=np.int32), np.repeat(np.array(widths, np.int32), sizes)
        )
        return Pairs(
            lines, points + np.repeat(np.array(starts, np.int32), sizes), np.concatenate(keys)
        )

    def settle(self, queries: Array, pairs: Pairs) -> list[Block]:
        """Exact neighbourhoods from candidates that include them."""
        problem = self.problem
        if problem.radius is None:
            bounds = self.loosen(_kth_smallest(pairs, len(queries), problem.k_points), queries)
            pairs = pairs.where(pairs.keys <= bounds[pairs.lines])
        pairs = pairs.where(np.argsort(pairs.lines.astype(np.uint16), kind="stable"))
        distances = np.empty(len(pairs.lines))
        for part in slices(len(distances), PIECE // 4 // problem.points.shape[1]):
            distances[part] = problem.measure.distance(
                problem.points.take(pairs.points[part], axis=0),
                problem.queries.take(queries[pairs.lines[part]], axis=0),
            )
        counts = np.bincount(pairs.lines, minlength=len(queries))
        starts = np.cumsum(counts) - counts
        neighbors, distances = np.append(pairs.points, 0), np.append(distances, np.inf)
        # Lines of like length share a block, so that one long line does not pad all the others.
        size_class = np.frexp(counts // (2 * problem.k_points + 8))[1]
        blocks = []
        for lines in (np.flatnonzero(size_class == size) for size in set(size_class.tolist())):
            column = np.arange(max(counts[lines].max(), 1))
            cell = np.where(column < counts[lines, None], starts[lines, None] + column, -1)
            block = sorted_block(queries[lines], neighbors[cell], distances[cell])
            blocks.append(problem.finish(block, problem.limits(block)))
        return blocks

    def candidates(self, queries: Array, bounds: Array) -> Pairs | None:
        return self.sweep(self.filter.left[queries], self.filter.right, bounds)

    def answer(self, part: tuple[Array, Array]) -> list[Block] | None:
        pairs = self.candidates(*part)
        return pairs and self.settle(part[0], pairs)

    def blocks(self, workers: Workers, advance: Advance) -> Iterator[Block]:
        count = len(self.problem.queries)
        queries = np.arange(count)
        with workers.sharing(self) as run:
            first_pass = self.window / (self.window + len(self.problem.points))
            found = []
            for strip in run(
                Scan.bounds, (queries[part] for part in slices(count, self.first_pass_height))
            ):
                found.append(strip)
                advance(first_pass * len(strip) / count)
            bounds = np.concatenate(found)

            def onward(share: float) -> None:
                advance(share * (1 - first_pass))

            halved = None
            if self.halves and self.problem.self_join and not workers.cluster:
                halved = self._half_sweep(bounds, workers, onward)
            yield from halved or self._whole_sweep(bounds, run, onward)

    def _whole_sweep(self, bounds: Array, run: JobMap, advance: Advance) -> Iterator[Block]:
        waiting, height = np.arange(len(bounds)), self.height
        while len(waiting):
            strips = [waiting[part] for part in slices(len(waiting), height)]
            answers = run(Scan.answer, ((strip, bounds[strip]) for strip in strips))
            crowded = [waiting[:0]]
            for strip, blocks in zip(strips, answers, strict=True):
                if blocks is None:
                    crowded.append(strip)
                else:
                    advance(len(strip) / len(bounds))
                    yield from blocks
            waiting, height = np.concatenate(crowded), height // 4

    def _half_sweep(
        self, bounds: Array, workers: Workers, advance: Advance
    ) -> Iterator[Block] | None:
        """Visit each pair of a self-join once, or give up if the candidates will not fit.

        With the points in falling order of bound, a pair that passes the later point's bound
        also passes the earlier one's.
        """
        count = len(bounds)
        order = np.argsort(-bounds).astype(np.int32)
        bounds, right = bounds[order], self.filter.right[order]

        def sweep(strip: slice) -> tuple[Pairs, Pairs] | None:
            own = self.sweep(self.filter.left[order[strip]], right[strip.start :], bounds[strip])
            if own is None:
                return None
            own = Pairs(own.lines + strip.start, own.points + strip.start, own.keys)
            mirrored = Pairs(own.points, own.lines, own.keys)
            mirrored = mirrored.where((own.points >= strip.stop) & (own.keys <= bounds[own.points]))
            return own, mirrored.where(np.argsort(mirrored.lines))

        budget = max(HALF_BUDGET, HALF_BUDGET_PER_POINT * count)
        strips = list(slices(count, STRIP))
        swept: list[tuple[Pairs, Pairs]] = []
        held = done = 0.0
        for strip, pairs in zip(strips, workers.map(sweep, strips), strict=True):
            share = ((count - strip.start) ** 2 - (count - strip.stop) ** 2) / count**2
            held += sum(len(side.keys) for side in pairs or ())
            # Early strips have the loosest bounds, so they get some leeway in the forecast.
            if pairs is None or held > budget * min(1, 0.25 + 2 * (done + share)):
                advance(-done)
                return None
            swept.append(pairs)
            done += share
            advance(share)

        groups = list(slices(len(strips), np.clip(2 * PIECE * len(strips) // int(held + 1), 1, 64)))
        edges = np.array([strips[group.start].start for group in groups] + [count], dtype=np.int32)
        cuts = [mirrored.lines.searchsorted(edges) for _, mirrored in swept]

        def settle(number: int) -> list[Block]:
            group, start, stop = groups[number], edges[number], edges[number + 1]
            parts = [own for own, _ in swept[group]]
            for (_, mirrored), cut in zip(swept[: group.stop], cuts, strict=False):
                parts.append(mirrored.where(slice(cut[number], cut[number + 1])))
            lines, points, keys = Pairs.join(parts)
            return self.settle(order[start:stop], Pairs(lines - start, order[points], keys))

        return (block for blocks in workers.map(settle, range(len(groups))) for block in blocks)


def rounded_up(values: Array, dtype: np.dtype) -> Array:
    """The values in a key's type, such that no key that passed before now fails."""
    if dtype.kind != "f":
        return np.minimum(values, np.iinfo(dtype).max).astype(dtype)
    with np.errstate(over="ignore"):
        return np.nextafter(values.astype(dtype), np.inf)


def _kth_smallest(pairs: Pairs, lines: int, k: int) -> Array:
    """At least the kth smallest key of each line, from one sort of (line, key) as integers."""
    with np.errstate(over="ignore"):
        bits = np.abs(np.maximum(pairs.keys, 0).astype(np.float32)).view(np.uint32)
    packed = np.sort(pairs.lines.astype(np.int64) << 32 | bits)
    kth = packed[packed.searchsorted(np.arange(lines, dtype=np.int64) << 32) + k - 1]
    return np.nextafter(kth.astype(np.uint32).view(np.float32), np.inf)
