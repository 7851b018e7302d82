"""Run every search path that applies to a problem, and report where the chosen one is not fastest.

Run `python tests/benchmarks/search_paths.py [threads]`.
The time of the chosen path includes the choosing.
"""

import sys
import time
from itertools import product

import numpy as np
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from knncli.compute.distinct_rows import distinct
from knncli.compute.workers import Workers
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.search.cell_scan import CellScan
from knncli.neighbors.search.choose import FEWEST_COLUMNS_TO_PROJECT, choose
from knncli.neighbors.search.one_pass_scan import OnePassScan
from knncli.neighbors.search.problem import Problem
from knncli.neighbors.search.projected_scan import ProjectedScan
from knncli.neighbors.search.projection import Projection
from knncli.neighbors.search.scan import Scan
from knncli.neighbors.search.tree import built_tree

ROWS = (2_000, 5_000, 8_000, 14_000, 30_000)
COLUMNS = (6, 16, 64, 256)
K = 6
NEW_QUERIES = 2_000
NOTICEABLY_SLOWER = 1.2
# A path is given up once it has taken this many times as long as the chosen one.
PATIENCE = 3


def problem_of(rows, columns, measure, workers, *, self_join):
    """Data with some structure: a few dimensions that matter, and a little noise."""
    random = np.random.default_rng([rows, columns])
    x = random.normal(size=(rows + NEW_QUERIES, 12)) @ random.normal(size=(12, columns))
    x += random.normal(scale=0.5, size=x.shape)
    points = distinct(x[:rows], workers)
    queries = points if self_join else distinct(x[rows:], workers, points.grid)
    homes = points.codes.searchsorted(queries.codes)
    return Problem(measure_named(measure), points.points, np.ones(rows), queries.points, homes, K)


def paths(problem, workers):
    def keys():
        return next(problem.measure.filters(problem.queries, problem.points))

    found = {
        "Tree": lambda: built_tree(problem),
        "Scan": lambda: Scan(problem, keys()),
        "OnePassScan": lambda: OnePassScan(problem, keys()),
        "CellScan": lambda: CellScan(problem, keys()),
    }
    if problem.measure.is_euclidean and problem.points.shape[1] >= FEWEST_COLUMNS_TO_PROJECT:
        found["ProjectedScan"] = lambda: ProjectedScan(problem, Projection.of(problem), workers)
    return found


def seconds(make, workers, most=np.inf):
    """The best of three runs, or infinity if the path is hopeless."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        for _ in make().blocks(workers, lambda share: None):
            if time.perf_counter() - started > most:
                return min(times, default=np.inf)
        times.append(time.perf_counter() - started)
    return min(times)


def race(problem, workers):
    chosen = seconds(lambda: choose(problem, workers), workers)
    times = {
        name: seconds(make, workers, most=PATIENCE * chosen)
        for name, make in paths(problem, workers).items()
    }
    fastest = min(times, key=times.get)
    return {
        "chosen": type(choose(problem, workers)).__name__,
        "s": chosen,
        "fastest": fastest,
        "ratio": chosen / times[fastest],
    }


if __name__ == "__main__":
    workers = Workers(int(sys.argv[1]) if sys.argv[1:] else None)
    races = []
    with threadpool_limits(1):
        for rows, columns, measure, self_join in product(
            ROWS, COLUMNS, ("L2", "L1"), (True, False)
        ):
            if measure == "L1" and rows * columns > 1_000_000:
                continue
            problem = problem_of(rows, columns, measure, workers, self_join=self_join)
            shape = {"rows": rows, "columns": columns, "measure": measure, "self-join": self_join}
            races.append(shape | race(problem, workers))
    slower = [one for one in races if one["chosen"] != one["fastest"]]
    slower = [one for one in slower if one["ratio"] > NOTICEABLY_SLOWER]
    print(tabulate(slower, "keys", floatfmt=".3f"))
    print(f"Another path was over a fifth faster in {len(slower)} of {len(races)} problems.")
