"""Choosing among a tree and the kinds of scan, by the shape of the data and small trials on it."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from knncli.compute.arrays import Array, ComputeError, magnitude
from knncli.compute.workers import Advance, Workers
from knncli.neighbors.filters.float_filters import Filter, Products
from knncli.neighbors.measures import LARGEST_DISTANCE
from knncli.neighbors.search import tree_trial
from knncli.neighbors.search.cell_scan import CellScan
from knncli.neighbors.search.line_scan import LineScan
from knncli.neighbors.search.one_pass_scan import plain_scan
from knncli.neighbors.search.probe import Probe, best_filter
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.projected_scan import ProjectedScan
from knncli.neighbors.search.projection import Projection
from knncli.neighbors.search.scan import SETTLING_NANOSECONDS, Scan
from knncli.neighbors.search.tree import Tree, built_tree
from knncli.neighbors.search.tree_trial import Clock

ALWAYS_TREE_COLUMNS = 4
# With this few terms, a scan is quick even if its filter lets every pair through.
TINY_SCAN = 1_000_000
# A tree or cells can rule nothing out once neighbours are this share of a typical distance away.
HOPELESS_FOR_TREE = 0.45
HOPELESS_FOR_CELLS = 0.6
# A scan this long pays for loading numba, and so do shorter ones that add up to it.
LONG_SECONDS = 1.0
SHORTEST_COMPILED_SECONDS = 0.002
SECONDS_TO_LOAD_SCIPY = 0.2
FEWEST_COLUMNS_TO_PROJECT = 200
MOST_LEFT_OVER = 0.2
# Axes, cells or a tree may be made in vain, so the scan must cost this many times their making.
AXES_PAYOFF = 10
CELLS_PAYOFF = 5
TREE_PAYOFF = 15
# A search by rare features is tried with this many queries for each feature that a point has.
QUERIES_PER_FEATURE = 100
# The time that this process has spent on scans which numba would have made quicker.
_UNCOMPILED = SimpleNamespace(seconds=0.0)


def search(
    problem: Problem, workers: Workers, advance: Advance = lambda share: None
) -> Iterator[Block]:
    """Every query's neighbourhood, in blocks of bounded size and in no particular order."""
    _check_magnitude(problem.magnitude, problem.points.shape[1])
    features = problem.measure.features_per_point()
    if features and len(problem.queries) >= QUERIES_PER_FEATURE * features:
        return _by_rare_features_first(problem, workers, advance)
    return _by_chosen_method(problem, workers, advance)


def _by_rare_features_first(
    problem: Problem, workers: Workers, advance: Advance
) -> Iterator[Block]:
    from knncli.neighbors.search.rare_features import by_rare_features  # it loads scipy

    rest = yield from by_rare_features(problem, workers, advance)
    if not len(rest):
        return
    share = len(rest) / len(problem.queries)
    remaining = replace(problem, queries=problem.queries[rest], homes=problem.homes[rest])
    for block in _by_chosen_method(remaining, workers, lambda done: advance(done * share)):
        yield block._replace(queries=rest[block.queries])


def _by_chosen_method(problem: Problem, workers: Workers, advance: Advance) -> Iterator[Block]:
    method = choose(problem, workers)
    if isinstance(method, Scan) and method.filter.can_be_compiled:
        _UNCOMPILED.seconds += _seconds_in_all(method) / workers.threads
    return method.blocks(workers, advance)


def check_range(points: Array, queries: Array) -> None:
    """Fail if a distance between these rows could overflow."""
    _check_magnitude(magnitude(points, queries), points.shape[1])


def _check_magnitude(largest: float, columns: int) -> None:
    if np.isnan(largest) or largest * columns >= LARGEST_DISTANCE:
        raise ComputeError("the values are too large or too small for distances; rescale them")


def choose(problem: Problem, workers: Workers, clock: Clock = time.perf_counter) -> Tree | Scan:
    """The method that looks quickest. Scans are forecast, and a tree is timed by the clock."""
    if problem.measure.scans_whole_lines:
        return _by_lines(problem, workers)
    columns = problem.points.shape[1]
    is_l2 = problem.measure.is_euclidean
    if is_l2 and columns <= ALWAYS_TREE_COLUMNS:
        return built_tree(problem)
    if len(problem.queries) * problem.points.size <= TINY_SCAN:
        return plain_scan(problem, next(problem.measure.filters(problem.queries, problem.points)))
    if is_l2 and columns >= FEWEST_COLUMNS_TO_PROJECT:
        projected = _projected(problem, workers)
        if projected:
            return projected
    return _tree_or_scan(best_filter(problem), workers, clock)


def _by_lines(problem: Problem, workers: Workers) -> LineScan:
    scan = LineScan(problem, next(problem.measure.filters(problem.queries, problem.points)))
    if _deserves_compiling(scan, scan.seconds_per_query(), workers):
        return LineScan(problem, _compiled_if_possible(scan.filter))
    return scan


def _tree_or_scan(probe: Probe, workers: Workers, clock: Clock) -> Tree | Scan:
    """Make a tree or cells only if, at their best, they would beat what is at hand."""
    scan = probe.scan
    problem = scan.problem
    best_by_cells = _best_by_cells(probe)
    best_by_scan = min(scan.seconds_per_query(), best_by_cells)
    settling = SETTLING_NANOSECONDS * problem.k_points * 1e-9
    trial = None
    if _deserves_a_tree(probe, best_by_scan + settling):
        trial = tree_trial.tried(built_tree(problem), scan.seconds_per_query() + settling, clock)
    by_tree = trial.seconds if trial else np.inf
    is_long = _deserves_compiling(scan, by_tree, workers)
    if trial and trial.beats(best_by_scan + settling) and not is_long:
        return trial.tree
    if best_by_cells < scan.seconds_per_query():
        scan = min(scan, CellScan(problem, scan.filter), key=lambda own: own.seconds_per_query())
    if _deserves_compiling(scan, min(scan.seconds_per_query(), by_tree), workers):
        scan = _compiled(scan)
    if trial and trial.beats(scan.seconds_per_query() + settling):
        return trial.tree
    return scan


def _best_by_cells(probe: Probe) -> float:
    """The fewest seconds that a query could take by cells; infinite if they are not worth a try."""
    scan = probe.scan
    if not scan.filter.cell_power or probe.nearness > HOPELESS_FOR_CELLS:
        return np.inf
    if _seconds_in_all(scan) < CELLS_PAYOFF * CellScan.seconds_to_build(scan.problem):
        return np.inf
    return CellScan.best_seconds_per_query(scan.problem, scan.filter)


def _deserves_a_tree(probe: Probe, rival_seconds: float) -> bool:
    problem = probe.scan.problem
    if not problem.measure.has_embedding or probe.nearness > HOPELESS_FOR_TREE:
        return False
    least_worth = TREE_PAYOFF * tree_trial.seconds_to_build(problem)
    if not problem.measure.is_euclidean and "scipy.spatial" not in sys.modules:
        least_worth = max(least_worth, SECONDS_TO_LOAD_SCIPY)
    is_worth_it = rival_seconds * len(problem.queries) > least_worth
    return is_worth_it and tree_trial.best_seconds(problem, probe.nearness) < rival_seconds


def _seconds_in_all(scan: Scan) -> float:
    return scan.seconds_per_query() * len(scan.problem.queries)


def _projected(problem: Problem, workers: Workers) -> ProjectedScan | None:
    """A scan through principal components, if that looks quicker than one of all the columns."""
    count, columns = problem.points.shape
    pairs_per_query = count / 2 if problem.self_join else count
    plain_seconds = pairs_per_query * Products.nanoseconds_for(columns) * 1e-9
    if plain_seconds * len(problem.queries) < AXES_PAYOFF * Projection.seconds_to_find(columns):
        return None
    # Placing a point costs nearly as much as scanning it against one query for each column.
    if len(problem.queries) < 2 * columns:
        return None
    projection = Projection.of(problem)
    if projection.left_over > MOST_LEFT_OVER:
        return None
    projected = ProjectedScan(problem, projection, workers)
    return projected if projected.seconds_per_query() < plain_seconds else None


def _deserves_compiling(scan: Scan, seconds_per_query: float, workers: Workers) -> bool:
    """Given the best time so far. A cluster's workers may not have numba, so they go without."""
    if not scan.filter.can_be_compiled or workers.cluster:
        return False
    seconds = seconds_per_query * len(scan.problem.queries) / workers.threads
    return seconds + _UNCOMPILED.seconds >= LONG_SECONDS and seconds >= SHORTEST_COMPILED_SECONDS


def _compiled_if_possible(keys: Filter) -> Filter:
    try:
        from knncli.neighbors.filters.compiled_filters import compiled
    except ImportError:  # numba is absent
        return keys
    _UNCOMPILED.seconds = LONG_SECONDS  # it is loaded now
    return compiled(keys)


def _compiled(scan: Scan) -> Scan:
    keys = _compiled_if_possible(scan.filter)
    if keys is scan.filter:
        return scan
    scans = [Scan(scan.problem, keys)]  # not in one pass, as the binary filter has no reverse
    if isinstance(scan, CellScan):
        scans.append(CellScan(scan.problem, keys))
    return min(scans, key=lambda own: own.seconds_per_query())
