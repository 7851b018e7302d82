"""A scan of points so few that one tile holds all of a query's keys.

The keys that give the bound then give the candidates too, and those are hardly more than k.
"""

from knncli.compute.arrays import PIECE, Array, even_slices
from knncli.neighbors.filters.float_filters import Filter
from knncli.neighbors.search.candidates import Candidates, UprightTile
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.scan import STRIP_BUDGET, TALLEST_STRIP, Scan
from knncli.neighbors.search.settling import as_blocks, measured

MOST_POINTS = 16_384
# Past this, the half sweep of a self-join is quicker.
MOST_POINTS_IN_SELF_JOIN = 4_096
# With fewer queries in a tile, a filter's inner loops would be too short.
FEWEST_QUERIES = 144
FOLDING_NANOSECONDS = 0.1


class OnePassScan(Scan):
    can_halve = False

    def __init__(self, problem: Problem, keys: Filter) -> None:
        super().__init__(problem, keys)
        count = len(problem.points)
        self.queries_per_tile = max(2 * PIECE // count, FEWEST_QUERIES * keys.breadth)
        most = min(32 * PIECE // count, TALLEST_STRIP, 2 * PIECE // problem.k_points)
        self.height = max(most, 1)

    def seconds_per_query(self) -> float:
        return len(self.problem.points) * (self.filter.nanoseconds + FOLDING_NANOSECONDS) * 1e-9

    def candidates(self, queries: Array) -> Candidates | None:
        found = []
        count = 0
        for part in even_slices(len(queries), self.queries_per_tile):
            lines, points, keys = self.of_one_tile(queries[part])
            count += len(keys)
            if count > STRIP_BUDGET and len(queries) > 1:
                return None
            found.append(Candidates(lines + part.start, points, keys))
        return Candidates.join(found)

    def of_one_tile(self, queries: Array) -> Candidates:
        tile = UprightTile(self.filter, self.filter.right, queries, self.problem.k_points)
        return tile.within(self.loosen(tile.kth_keys(), queries))

    def settle(self, queries: Array, pairs: Candidates) -> list[Block]:
        """The candidates are already as few as their keys can make them."""
        return as_blocks(self.problem, queries, measured(self.problem, queries, pairs).by_line())


def plain_scan(problem: Problem, keys: Filter) -> Scan:
    """A scan of all pairs, in one pass or two, whichever looks quicker."""
    scans = [Scan(problem, keys)]
    most = MOST_POINTS_IN_SELF_JOIN if problem.self_join else MOST_POINTS
    if len(problem.points) * keys.breadth <= most:
        scans.append(OnePassScan(problem, keys))
    return min(scans, key=lambda scan: scan.seconds_per_query())
