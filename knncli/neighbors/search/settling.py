"""The last step of a scan: from its candidates to blocks of exact distances."""

import numpy as np

from knncli.compute.arrays import PIECE, Array, slices
from knncli.neighbors.search.candidates import Candidates
from knncli.neighbors.search.problem import Block, Problem, sorted_block


def measured(problem: Problem, queries: Array, pairs: Candidates) -> Candidates:
    """The same pairs, with their exact distances for keys."""
    distances = np.empty(len(pairs.lines))
    for part in slices(len(distances), PIECE // 4 // problem.points.shape[1]):
        distances[part] = problem.measure.distance_overwriting(
            problem.points.take(pairs.points[part], axis=0),
            problem.queries.take(queries.take(pairs.lines[part]), axis=0),
        )
    return pairs._replace(keys=distances)


def as_blocks(problem: Problem, queries: Array, pairs: Candidates) -> list[Block]:
    """Lay out pairs, which are measured and sorted by line, as blocks."""
    counts = np.bincount(pairs.lines, minlength=len(queries))
    starts = np.cumsum(counts) - counts
    # One more entry, at position -1, fills up the short lines.
    neighbors = np.append(pairs.points, 0)
    distances = np.append(pairs.keys, np.inf)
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
