"""Choosing among a tree and the kinds of scan, by the shape of the data and small trials on it."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from knncli.engine.arrays import PIECE, Array, evenly, magnitude, slices
from knncli.engine.failures import EngineError
from knncli.engine.filters import Products
from knncli.engine.measures import LARGEST_DISTANCE, Embedding
from knncli.engine.search.cell_scan import CellScan
from knncli.engine.search.problem import Block, Problem
from knncli.engine.search.projected_scan import Axes, ProjectedScan
from knncli.engine.search.scan import Scan
from knncli.engine.search.tree import Tree
from knncli.engine.workers import Advance, Workers

# Gives the time in seconds, from any start.
Clock: TypeAlias = Callable[[], float]

ALWAYS_TREE_COLUMNS = 4
# A scan this short is over before scipy has loaded, or a trial has paid for itself.
SHORT_SCAN_SECONDS = 0.2
# With this few terms, a scan is quick even if its filter lets every pair through.
TINY_SCAN = 1_000_000
# A tree can rule nothing out once neighbours are this share of a typical distance away.
HOPELESS_NEARNESS = 0.45
# A scan this long pays for loading numba, or for a look at the principal components.
LONG_SECONDS = 1.0
FEWEST_COLUMNS_TO_PROJECT = 200
MOST_LEFT_OVER = 0.2
AXES_PAYOFF = 20
SETTLING_SECONDS = 0.25e-6  # for each neighbour, after a scan's sweep
SPLITTING_SECONDS = 0.5e-6  # for each point, to make cells
BUILDING_SECONDS = 30e-9  # for each coordinate, to make a tree
# Cells or a tree may be made in vain, so the scan must cost this many times their making.
CELLS_PAYOFF = 8
TREE_PAYOFF = 15
FIRST_CALL_SECONDS = 2e-3
LONGEST_PART_SECONDS = 0.05
TRIAL_QUERIES = 16
# A tree is kept if it takes no more than these multiples of the scan's forecast.
GLANCE_LEEWAY = 3
TRIAL_LEEWAY = 1.2
PROBE_TILE = 8192
POINTS_FOR_MEDIAN = 99


class Probe(NamedTuple):
    """What a scan meets on a typical query."""

    scan: Scan
    # The time to apply the filter to every point, and to check the extra ones that get through.
    sweeping_nanoseconds: float
    checking_nanoseconds: float
    # The distance of the kth neighbour, as a share of the median distance.
    nearness: float

    @property
    def nanoseconds(self) -> float:
        return self.sweeping_nanoseconds + self.checking_nanoseconds


def search(
    problem: Problem, workers: Workers, advance: Advance = lambda share: None
) -> Iterator[Block]:
    """Every query's neighbourhood, in blocks of bounded size and in no particular order."""
    check_range(problem.points, problem.queries)
    return choose(problem, workers).blocks(workers, advance)


def check_range(points: Array, queries: Array) -> None:
    """Fail if a distance between these rows could overflow."""
    if points.dtype.kind == "f":
        widest = magnitude(points, queries) * points.shape[1]
        if np.isnan(widest) or widest >= LARGEST_DISTANCE:
            raise EngineError("the values are too large or too small for distances; rescale them")


def choose(problem: Problem, workers: Workers, clock: Clock = time.perf_counter) -> Tree | Scan:
    """The method that looks quickest. Scans are forecast, and a tree is timed by the clock."""
    method = _quickest(problem, workers, clock)
    return _compiled_if_long(method, workers) if isinstance(method, Scan) else method


def _quickest(problem: Problem, workers: Workers, clock: Clock) -> Tree | Scan:
    embedding = problem.measure.embedding(problem.queries, problem.points)
    columns = problem.points.shape[1]
    if embedding is not None and embedding.power == 2 and columns <= ALWAYS_TREE_COLUMNS:
        return _built_tree(problem, embedding)

    if len(problem.queries) * problem.points.size <= TINY_SCAN:
        return Scan(problem, next(problem.measure.filters(problem.queries, problem.points)))

    probe = _best_filter(problem)
    projected = _projected(probe.scan, workers)
    if projected:
        return projected
    if embedding is None or probe.nearness > HOPELESS_NEARNESS:
        return probe.scan

    scan, scan_seconds = _scan_or_cells(probe.scan)
    scan_seconds += SETTLING_SECONDS * problem.k_points
    building_seconds = problem.points.size * BUILDING_SECONDS
    worth_a_tree = max(SHORT_SCAN_SECONDS, TREE_PAYOFF * building_seconds)
    if scan_seconds * len(problem.queries) < worth_a_tree:
        return scan

    tree = _built_tree(problem, embedding)
    # A glance rules out a hopeless tree, and warms up for the trial that counts.
    glance = _trial(tree, 1, scan_seconds * GLANCE_LEEWAY, clock, grace=FIRST_CALL_SECONDS)
    if glance is None:
        return scan
    tree_seconds = _trial(tree, TRIAL_QUERIES, scan_seconds * TRIAL_LEEWAY, clock)
    if tree_seconds is None:
        return scan
    if tree_seconds > 0:
        # Short parts keep the progress bar moving, and let Ctrl-C through.
        fitting = LONGEST_PART_SECONDS / tree_seconds
        tree.most_queries = int(np.clip(fitting, TRIAL_QUERIES, tree.most_queries))
    return tree


def _built_tree(problem: Problem, embedding: Embedding) -> Tree:
    tree = Tree(problem, embedding)
    tree.build()
    return tree


def _seconds_in_all(scan: Scan) -> float:
    return scan.seconds_per_query() * len(scan.problem.queries)


def _projected(scan: Scan, workers: Workers) -> ProjectedScan | None:
    """A scan through principal components, if the data are wide and it looks quicker."""
    problem = scan.problem
    columns = problem.points.shape[1]
    if columns < FEWEST_COLUMNS_TO_PROJECT or not isinstance(scan.filter, Products):
        return None
    is_long = _seconds_in_all(scan) > max(LONG_SECONDS, AXES_PAYOFF * Axes.seconds_to_find(columns))
    # Placing a point costs nearly as much as scanning it against one query for each column.
    if not is_long or len(problem.queries) < 2 * columns:
        return None
    axes = Axes.of(problem.points, problem.queries)
    if axes.left_over > MOST_LEFT_OVER:
        return None
    projected = ProjectedScan(scan, axes, workers)
    return projected if projected.seconds_per_query() < scan.seconds_per_query() else None


def _compiled_if_long(scan: Scan, workers: Workers) -> Scan:
    """A cluster's workers may not have numba, so they get the plain filter."""
    if not scan.filter.can_be_compiled or workers.cluster:
        return scan
    if _seconds_in_all(scan) < LONG_SECONDS * workers.threads:
        return scan
    try:
        from knncli.engine.compiled_filters import compiled
    except (ImportError, RuntimeError):  # numba is absent, or has no folder for its cache
        return scan
    return Scan(scan.problem, compiled(scan.filter))


def _scan_or_cells(scan: Scan) -> tuple[Scan, float]:
    """The quicker of this scan and one by cells, with its forecast in seconds for a query."""
    problem = scan.problem
    seconds = scan.seconds_per_query()
    worth_cells = max(SHORT_SCAN_SECONDS, CELLS_PAYOFF * len(problem.points) * SPLITTING_SECONDS)
    if isinstance(scan.filter, Products) and seconds * len(problem.queries) > worth_cells:
        by_cells = CellScan(problem, scan.filter)
        cell_seconds = by_cells.seconds_per_query()
        if cell_seconds < seconds:
            return by_cells, cell_seconds
    return scan, seconds


def _trial(
    tree: Tree, run_length: int, allowed: float, clock: Clock, *, grace: float = 0
) -> float | None:
    """Seconds for a query, on runs of queries from all over the data.

    Gives up with None on taking longer than `allowed` for each query, plus `grace` in all.
    """
    total = len(tree.problem.queries)
    runs = evenly(total, TRIAL_QUERIES)[:, None] + np.arange(run_length)
    waiting = np.unique(runs % total)
    tried = len(waiting)
    width = tree.first_width
    started = clock()
    deadline = started + allowed * tried + grace
    while len(waiting):
        unsettled = []
        for part in tree.parts(waiting, width):
            _, rest = tree.answer(part)
            unsettled.append(rest)
            if clock() > deadline:
                return None
        waiting = np.concatenate(unsettled)
        width = tree.wider(width)
    return (clock() - started) / tried


def _best_filter(problem: Problem) -> Probe:
    """Try ever more precise filters, until one lets few enough points through."""
    probes = []
    for keys in problem.measure.filters(problem.queries, problem.points):
        probe = _probe(Scan(problem, keys))
        probes.append(probe)
        if probe.checking_nanoseconds < probe.sweeping_nanoseconds:
            break
    return min(probes, key=lambda probe: probe.nanoseconds)


def _probe(scan: Scan) -> Probe:
    """Apply the scan's filter to a few queries and all the points."""
    count, columns = scan.problem.points.shape
    k = scan.problem.k_points
    sample = evenly(len(scan.problem.queries), TRIAL_QUERIES)
    candidates = 0
    nearness = []
    for part in slices(len(sample), 4 * PIECE // count):
        queries = sample[part]
        left = scan.filter.left[queries]
        right = scan.filter.right
        keys = np.hstack([scan.filter.tile(left, right[cut]) for cut in slices(count, PROBE_TILE)])
        kth_keys = np.partition(keys, k - 1, axis=1)[:, k - 1]
        candidates += int(np.count_nonzero(keys <= scan.loosen(kth_keys, queries)[:, None]))
        nearness += _nearness(scan, queries, keys, kth_keys).tolist()
    extra_candidates = candidates / len(sample) - 2 * k
    nanoseconds_per_check = 50 + 2 * columns
    return Probe(
        scan,
        sweeping_nanoseconds=count * scan.filter.nanoseconds,
        checking_nanoseconds=extra_candidates * nanoseconds_per_check,
        nearness=sum(nearness) / len(sample),
    )


def _nearness(scan: Scan, queries: Array, keys: Array, kth_keys: Array) -> Array:
    """For each query, the distance of its kth neighbour as a share of its median distance."""
    sampled = np.sort(keys[:, evenly(keys.shape[1], POINTS_FOR_MEDIAN)], axis=1)
    median_keys = sampled[:, sampled.shape[1] // 2]
    with np.errstate(all="ignore"):
        near = scan.filter.farthest(kth_keys.astype(float), queries)
        typical = scan.filter.farthest(median_keys.astype(float), queries)
        return np.nan_to_num(near / typical)
