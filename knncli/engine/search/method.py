"""Choosing between a tree and a scan, by the shape of the data and small trials on it."""

import time
from collections.abc import Iterator

import numpy as np

from knncli.engine.arrays import PIECE, evenly, magnitude, slices
from knncli.engine.failures import EngineError
from knncli.engine.filters import Products
from knncli.engine.search.cell_scan import CellScan
from knncli.engine.search.problem import Block, Problem
from knncli.engine.search.scan import Scan
from knncli.engine.search.tree import Tree
from knncli.engine.workers import Advance, Workers

ALWAYS_TREE_COLUMNS = 4
# A scan this short is over before scipy has loaded, or a trial has paid for itself.
SHORT_SCAN_SECONDS = 0.2
# What a scan spends on each neighbour, after the sweep.
SETTLING_SECONDS = 0.25e-6
# A tree can rule nothing out once neighbours are this share of a typical distance away.
HOPELESS_NEARNESS = 0.45
SPLITTING_SECONDS = 0.5e-6  # for each point, to make cells
FIRST_CALL_SECONDS = 2e-3
LONGEST_PART_SECONDS = 0.05
TRIAL_QUERIES = 16


def search(
    problem: Problem, workers: Workers, advance: Advance = lambda share: None
) -> Iterator[Block]:
    """Every query's neighbourhood, in blocks of bounded size and in no particular order."""
    if problem.points.dtype.kind == "f":
        largest = magnitude(problem.points, problem.queries)
        if not largest * problem.points.shape[1] < 1e307:
            raise EngineError("the values are too large or too small for distances; rescale them")
    return choose(problem).blocks(workers, advance)


def choose(problem: Problem) -> Tree | Scan:
    count, columns = problem.points.shape
    embedding = problem.measure.embedding(problem.queries, problem.points)
    if embedding and embedding.power == 2 and columns <= ALWAYS_TREE_COLUMNS:
        tree = Tree(problem, embedding)
        tree.build()
        return tree
    scan, nearness = best_scan(problem)
    queries = len(problem.queries)
    if embedding is None or nearness > HOPELESS_NEARNESS:
        return scan
    scan_seconds = scan.seconds_per_query()
    building_seconds = count * columns * 30e-9
    if isinstance(scan.filter, Products) and scan_seconds * queries > max(
        SHORT_SCAN_SECONDS, 8 * count * SPLITTING_SECONDS
    ):
        by_cells = CellScan(problem, scan.filter)
        if (seconds := by_cells.seconds_per_query()) < scan_seconds:
            scan, scan_seconds = by_cells, seconds
    scan_seconds += SETTLING_SECONDS * problem.k_points
    if scan_seconds * queries < max(SHORT_SCAN_SECONDS, 15 * building_seconds):
        return scan
    tree = Tree(problem, embedding)
    tree.build()
    # A glance rules out a hopeless tree, and warms up for the trial that counts.
    for size, leeway in ((1, 3), (TRIAL_QUERIES, 1.2)):
        if (tree_seconds := _trial(tree, size, scan_seconds * leeway)) is None:
            return scan
    tree.most_queries = int(
        np.clip(LONGEST_PART_SECONDS / (tree_seconds or 1e-9), 16, tree.most_queries)
    )
    return tree


def _trial(tree: Tree, size: int, allowed: float) -> float | None:
    """Seconds per query on runs of `size` from all over the data, or None if more than allowed."""
    total = len(tree.problem.queries)
    queries = np.unique((evenly(total, TRIAL_QUERIES)[:, None] + np.arange(size)) % total)
    tried, started, width = len(queries), time.perf_counter(), tree.first_width
    deadline = started + allowed * tried + FIRST_CALL_SECONDS * (size == 1)
    while len(queries):
        unsettled = []
        for part in tree.parts(queries, width):
            unsettled.append(tree.answer(part)[1])
            if time.perf_counter() > deadline:
                return None
        queries, width = np.concatenate(unsettled), tree.wider(width)
    return (time.perf_counter() - started) / tried


def best_scan(problem: Problem) -> tuple[Scan, float]:
    """The scan that looks quickest, given the candidates that a coarse filter lets through.

    Also returns how near neighbours are, as a share of the typical distance.
    """
    count, columns = problem.points.shape
    tried = []
    for keys in problem.measure.filters(problem.queries, problem.points):
        scan = Scan(problem, keys)
        candidates, nearness = _probe(scan)
        sweeping = count * keys.nanoseconds
        checking = (candidates - 2 * problem.k_points) * (50 + 2 * columns)
        tried.append((sweeping + checking, scan, nearness))
        if checking < sweeping:
            break
    return min(tried, key=lambda trial: trial[0])[1:]


def _probe(scan: Scan) -> tuple[float, float]:
    """For a typical query: how many points get through the filter, and how near they are."""
    k, right = scan.problem.k_points, scan.filter.right
    sample, candidates, nearness = evenly(len(scan.problem.queries), TRIAL_QUERIES), 0, []
    for part in slices(len(sample), 4 * PIECE // len(right)):
        queries, left = sample[part], scan.filter.left[sample[part]]
        keys = np.hstack([scan.filter.tile(left, right[cut]) for cut in slices(len(right), 8192)])
        kth = np.partition(keys, k - 1, axis=1)[:, k - 1]
        candidates += int(np.count_nonzero(keys <= scan.loosen(kth, queries)[:, None]))
        others = np.sort(keys[:, evenly(len(right), 99)], axis=1)
        with np.errstate(all="ignore"):
            near, typical = (
                scan.filter.farthest(key.astype(float), queries)
                for key in (kth, others[:, others.shape[1] // 2])
            )
            nearness += np.nan_to_num(near / typical).tolist()
    return candidates / len(sample), sum(nearness) / len(sample)
