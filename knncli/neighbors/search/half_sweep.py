"""The sweep of a self-join that visits each pair of points once, and not once from each side.

The points are put in falling order of bound, and each strip is swept against itself and the later
points. A pair that passes the later point's bound also passes the earlier one's, so the sweep
finds it, and its mirror image serves the later point.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import PIECE, Array, slices
from knncli.compute.workers import Advance, Workers
from knncli.neighbors.filters.float_filters import Filter
from knncli.neighbors.search.candidates import Candidates
from knncli.neighbors.search.problem import Block

# All candidates are held until the sweep ends: so many in all or, if that is more, for each point.
BUDGET = 20_000_000
BUDGET_PER_POINT = 100
MOST_STRIPS_SETTLED_TOGETHER = 64


class Swept(NamedTuple):
    """A strip's own candidates, and those that it found for later points, sorted by line.

    Lines and points are both places in the order of falling bounds.
    """

    strip: slice
    own: Candidates
    mirrored: Candidates

    @property
    def size(self) -> int:
        return len(self.own.keys) + len(self.mirrored.keys)


class HalfSweep:
    """`sweep` and `settle` are the methods of the scan that this sweep serves."""

    def __init__(
        self,
        keys: Filter,
        bounds: Array,
        sweep: Callable[[Array, Array, Array], Candidates | None],
        settle: Callable[[Array, Candidates], list[Block]],
    ) -> None:
        self.order = np.argsort(-bounds).astype(np.int32)
        self.bounds = bounds[self.order]
        self.filter = keys
        self.sweep = sweep
        self.settle = settle

    def blocks(self, height: int, workers: Workers, advance: Advance) -> Iterator[Block] | None:
        """Every neighbourhood, from strips of this height, or None if the candidates overflow."""
        swept = self._sweep_all(height, workers, advance)
        if swept is None:
            return None
        return self._settle_all(swept, workers)

    def _sweep_all(self, height: int, workers: Workers, advance: Advance) -> list[Swept] | None:
        count = len(self.order)
        budget = max(BUDGET, BUDGET_PER_POINT * count)
        strips = list(slices(count, height))
        sweep_strip = partial(self._sweep_strip, self.filter.right[self.order])
        swept = []
        held = 0
        done = 0.0
        for strip, found in zip(strips, workers.map(sweep_strip, strips), strict=True):
            share = ((count - strip.start) ** 2 - (count - strip.stop) ** 2) / count**2
            # Early strips have the loosest bounds, so they get some leeway in the forecast.
            allowed = budget * min(1, 0.25 + 2 * (done + share))
            if found is None or held + found.size > allowed:
                advance(-done)
                return None
            swept.append(found)
            held += found.size
            done += share
            advance(share)
        return swept

    def _sweep_strip(self, right: Array, strip: slice) -> Swept | None:
        left = self.filter.left[self.order[strip]]
        found = self.sweep(left, right[strip.start :], self.bounds[strip])
        if found is None:
            return None
        own = Candidates(found.lines + strip.start, found.points + strip.start, found.keys)
        serves_later = (own.points >= strip.stop) & (own.keys <= self.bounds[own.points])
        mirrored = Candidates(own.points, own.lines, own.keys).where(serves_later)
        return Swept(strip, own, mirrored.where(np.argsort(mirrored.lines)))

    def _settle_all(self, swept: list[Swept], workers: Workers) -> Iterator[Block]:
        """Settle the strips in groups that hold about two pieces' worth of candidates."""
        held = sum(found.size for found in swept)
        group_size = min(2 * PIECE * len(swept) // (held + 1), MOST_STRIPS_SETTLED_TOGETHER)
        groups = list(slices(len(swept), group_size))
        starts = [swept[group.start].strip.start for group in groups]
        edges = np.array([*starts, len(self.order)], dtype=np.int32)
        # Where each group's lines start among each strip's mirrored candidates.
        cuts = [found.mirrored.lines.searchsorted(edges) for found in swept]

        def settle_group(number: int) -> list[Block]:
            group = groups[number]
            parts = [found.own for found in swept[group]]
            for found, cut in zip(swept[: group.stop], cuts, strict=False):
                parts.append(found.mirrored.where(slice(cut[number], cut[number + 1])))
            lines, points, keys = Candidates.join(parts)
            start, stop = edges[number : number + 2]
            pairs = Candidates(lines - start, self.order[points], keys)
            return self.settle(self.order[start:stop], pairs)

        return chain.from_iterable(workers.map(settle_group, range(len(groups))))
