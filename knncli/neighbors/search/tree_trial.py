"""What a tree would cost. Its speed depends too much on the data to forecast, so it is timed."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from knncli.compute.arrays import evenly
from knncli.neighbors.search.problem import Problem
from knncli.neighbors.search.tree import Tree

# Gives the time in seconds, from any start.
Clock: TypeAlias = Callable[[], float]

BUILDING_SECONDS = 10e-9  # for each coordinate
FIRST_CALL_SECONDS = 2e-3
LONGEST_PART_SECONDS = 0.05
TRIAL_QUERIES = 16
# A tree is kept if it takes no more than these multiples of a scan's forecast, which runs low.
GLANCE_LEEWAY = 3
TRIAL_LEEWAY = 1.5


class TimedTree(NamedTuple):
    """A tree, and the seconds that it took for a query."""

    tree: Tree
    seconds: float

    def beats(self, forecast: float) -> bool:
        return self.seconds <= forecast * TRIAL_LEEWAY


def seconds_to_build(problem: Problem) -> float:
    return problem.points.size * BUILDING_SECONDS


def best_seconds(problem: Problem, nearness: float) -> float:
    """About the least that a query was seen to take, on real data as near and as wide."""
    return (1 + 2 * nearness * problem.points.shape[1]) * 1e-6


def tried(tree: Tree, forecast: float, clock: Clock) -> TimedTree | None:
    """None as soon as it is clear that a scan with this forecast for a query is quicker."""
    # A glance rules out a hopeless tree, and warms up for the trial that counts.
    if _timed(tree, 1, forecast * GLANCE_LEEWAY, clock, grace=FIRST_CALL_SECONDS) is None:
        return None
    seconds = _timed(tree, TRIAL_QUERIES, forecast * TRIAL_LEEWAY, clock)
    if seconds is None:
        return None
    if seconds > 0:
        # Short parts keep the progress bar moving, and let Ctrl-C through.
        fitting = LONGEST_PART_SECONDS / seconds
        tree.most_queries = int(np.clip(fitting, TRIAL_QUERIES, tree.most_queries))
    return TimedTree(tree, seconds)


def _timed(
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
