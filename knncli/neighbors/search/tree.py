"""Search by k-d tree: ask for one point more than needed, and widen only where that one ties."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pykdtree.kdtree import KDTree

from knncli.compute.arrays import PIECE, Array, slices
from knncli.compute.workers import Advance, Workers
from knncli.neighbors.measures import Embedding
from knncli.neighbors.search.problem import Block, Problem, sorted_block

# pykdtree loads and searches fastest, but knows L2 only and slows down on long lists.
PYKDTREE_WIDTH = 110
# pykdtree keeps a dimension's number in one signed byte.
PYKDTREE_COLUMNS = 127
FIRST_RADIUS_WIDTH = 16
# Each further look asks for this many times more points.
GROWTH = 4
# A part is worth a thread if it asks for this many points in all.
SMALLEST_PART = 64_000


class Part(NamedTuple):
    """Some queries, and how many points to ask the tree for on behalf of each."""

    queries: Array
    width: int


class Tree:
    def __init__(self, problem: Problem, embedding: Embedding, most_queries: int = 8192) -> None:
        self.problem = problem
        self.embedding = embedding
        self.most_queries = most_queries
        self.places = embedding.place(problem.points)
        self._mean_copies = problem.copies.mean()
        self._built: dict[str, Any] = {}

    def for_problem(self, problem: Problem) -> "Tree":
        """The same points, as far as they are built, for other queries."""
        tree = object.__new__(Tree)  # a copy would go by way of __reduce__, and build anew
        vars(tree).update(vars(self), problem=problem)
        return tree

    @property
    def first_width(self) -> int:
        wanted = FIRST_RADIUS_WIDTH if self.problem.radius is not None else self._points_for_k() + 1
        return min(wanted, len(self.problem.points))

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers build their own trees, which cannot be pickled."""
        return Tree, (self.problem, self.embedding, self.most_queries)

    def _points_for_k(self) -> int:
        """Where rows repeat, fewer points usually hold k of them."""
        return min(self.problem.k, int(2 * self.problem.k / self._mean_copies) + 4)

    @property
    def _pykdtree(self) -> Any:
        if "pykdtree" not in self._built:
            self._built["pykdtree"] = KDTree(self.places, leafsize=20)
        return self._built["pykdtree"]

    @property
    def _scipy(self) -> Any:
        from scipy.spatial import KDTree as ScipyTree

        if "scipy" not in self._built:
            options = {"leafsize": 24, "balanced_tree": False, "compact_nodes": False}
            self._built["scipy"] = ScipyTree(self.places, **options)
        return self._built["scipy"]

    def _uses_pykdtree(self, width: int) -> bool:
        columns = self.places.shape[1]
        return self.embedding.power == 2 and width <= PYKDTREE_WIDTH and columns <= PYKDTREE_COLUMNS

    def build(self) -> None:
        """Build now, so that threads need not race to."""
        _ = self._pykdtree if self._uses_pykdtree(self.first_width) else self._scipy

    def _propose(self, queries: Array, width: int) -> tuple[Array, Array]:
        """Candidates, and a distance that no other point is nearer than."""
        count = len(self.places)
        if width >= count:
            everything = np.broadcast_to(np.arange(count), (len(queries), count))
            return everything, np.full(len(queries), np.inf)
        places = self.embedding.place(queries)
        if self._uses_pykdtree(width):
            distances, found = self._pykdtree.query(places, k=width)
        else:
            distances, found = self._scipy.query(places, k=width, p=self.embedding.power)
        return found.astype(np.intp), self.embedding.floor(distances[:, -1])

    def parts(self, queries: Array, width: int) -> list[Part]:
        # A small job is still cut in a few, so that threads can share it.
        most = min(self.most_queries, max(len(queries) // 4, SMALLEST_PART // width))
        size = min(4 * PIECE // (width * self.places.shape[1]), most)
        return [Part(queries[part], width) for part in slices(len(queries), size)]

    def answer(self, part: Part) -> tuple[Block, Array]:
        """The lines that this width settles, and the queries that need a wider look."""
        problem = self.problem
        queries = problem.queries.take(part.queries, axis=0)
        found, floor = self._propose(queries, part.width)
        # Column-major, so that numpy's inner loops run along the queries and not the few variables.
        found = np.asfortranarray(found)
        near = np.asfortranarray(problem.points.take(found.T, axis=0).transpose(1, 0, 2))
        distances = problem.measure.distance(near, np.asfortranarray(queries)[:, None])
        block = sorted_block(part.queries, found, distances)
        limits = problem.limits(block)
        settled = (limits < floor) | (floor == np.inf)
        if not settled.all():
            block = block.lines(settled)
            limits = limits[settled]
        return problem.finish(block, limits), part.queries[~settled]

    def wider(self, width: int) -> int:
        """The next width to try. Near the number of points, taking them all is quicker."""
        count = len(self.places)
        return count if width * GROWTH**2 > count else width * GROWTH

    def blocks(self, workers: Workers, advance: Advance) -> Iterator[Block]:
        """Every query's neighbourhood."""
        total = len(self.problem.queries)
        waiting = np.arange(total)
        width = self.first_width
        with workers.sharing(self) as run:
            while len(waiting):
                unsettled = []
                for block, rest in run(Tree.answer, self.parts(waiting, width)):
                    unsettled.append(rest)
                    advance(len(block.queries) / total)
                    if len(block.queries):
                        yield block
                waiting = np.concatenate(unsettled)
                width = self.wider(width)


def built_tree(problem: Problem) -> Tree:
    tree = Tree(problem, problem.measure.embedding(problem.queries, problem.points))
    tree.build()
    return tree
