"""Searches of a few queries at a time, as when a service scores rows one by one.

Preparing the points then takes far longer than the search, so what was prepared is kept.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from knncli.compute.arrays import PIECE, evenly, magnitude
from knncli.compute.workers import Advance, Workers
from knncli.neighbors.filters.float_filters import Filter
from knncli.neighbors.measures import LARGEST_SAFE_ROOT
from knncli.neighbors.search import tree_trial
from knncli.neighbors.search.choose import search
from knncli.neighbors.search.line_scan import LineScan
from knncli.neighbors.search.probe import best_filter
from knncli.neighbors.search.problem import Block, Problem
from knncli.neighbors.search.tree import Tree, built_tree

FEW_QUERIES = 64
SEARCHES_BEFORE_KEEPING = 3
# Points are scaled to leave room for queries that are this many times larger.
ROOM = 1000
MOST_TREE_COLUMNS = 30
# For few queries, a scan waits on memory, and takes this long for each number.
SCANNING_SECONDS = 0.25e-9
PREPARING_SECONDS = 4e-9  # for a filter that cannot be kept
TRIAL_QUERIES = 256


class _Kept(NamedTuple):
    """For queries that are no larger than `largest`."""

    tree: Tree | None
    filter: Filter | None
    largest: float


def _worth_keeping(problem: Problem) -> _Kept:
    points = problem.points
    own = evenly(len(points), TRIAL_QUERIES)
    trial = replace(problem, queries=points[own], homes=own)
    largest = ROOM * magnitude(points)
    measure = problem.measure
    if measure.scans_whole_lines:
        return _Kept(None, next(measure.filters(trial.queries, points)), largest)
    if measure.has_embedding and points.shape[1] <= MOST_TREE_COLUMNS:
        per_number = SCANNING_SECONDS if measure.is_euclidean else PREPARING_SECONDS
        by_scan = max(points.size, PIECE) * per_number
        timed = tree_trial.tried(built_tree(trial), by_scan, time.perf_counter)
        if timed:
            return _Kept(timed.tree, None, largest)
    return _Kept(None, best_filter(trial).scan.filter if measure.is_euclidean else None, largest)


class RepeatedSearch:
    """Belongs to one set of points. Threads may race to prepare them, which only costs time."""

    def __init__(self) -> None:
        self._searches = 0
        self._kept: _Kept | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return RepeatedSearch, ()

    def search(self, problem: Problem, workers: Workers, advance: Advance) -> Iterator[Block]:
        if len(problem.queries) > FEW_QUERIES or problem.self_join or workers.cluster:
            return search(problem, workers, advance)
        self._searches += 1
        if self._searches <= SEARCHES_BEFORE_KEEPING:
            return search(problem, workers, advance)
        if self._kept is None:
            self._kept = _worth_keeping(problem)
        method = self._method(self._kept, problem)
        return method.blocks(workers, advance) if method else search(problem, workers, advance)

    @staticmethod
    def _method(kept: _Kept, problem: Problem) -> Tree | LineScan | None:
        if not magnitude(problem.queries) <= kept.largest < LARGEST_SAFE_ROOT:
            return None
        if kept.tree:
            return kept.tree.for_problem(problem)
        keys = kept.filter and problem.measure.refiltered(kept.filter, problem.queries)
        if keys is None:
            return None
        return LineScan(problem, keys)
