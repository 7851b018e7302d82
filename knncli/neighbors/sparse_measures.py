"""L2 between rows that are, in part or whole, sparse vectors: texts, and sparse matrices.

The vectors stay in tables of their own. A point has only their keys, in its last columns.
"""

from collections.abc import Iterator
from copy import copy
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from knncli.compute.arrays import PIECE, Array, batches, power_of_two
from knncli.learning.text_vectors import Vocabularies, known_keys
from knncli.neighbors.filters.float_filters import Filter
from knncli.neighbors.filters.sparse_filter import SparseProducts
from knncli.neighbors.measures import ABSOLUTE_TIE, Angular, Measure, Minkowski

# Texts with a smaller cosine have nothing in common. It is well above the filter's rounding.
LEAST_COSINE = 1e-3


class Vectors(NamedTuple):
    """A row of the sparse `matrix` for each of the rising `keys`."""

    keys: Array
    matrix: Any

    def places(self, keys: Array) -> Array | None:
        """None unless they are all here."""
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return places if np.array_equal(self.keys[places], keys) else None


class SparseMeasure(Measure):
    """`dense` measures the columns before the keys.

    For each key, there is a table of the index's vectors, and perhaps one of the queries'.
    """

    scans_whole_lines = True

    def __init__(self, dense: Measure, key_count: int) -> None:
        self.dense = dense
        self.takes_missing = dense.takes_missing
        self.tables: list[list[Vectors]] = [[] for _ in range(key_count)]

    def with_tables(self, tables: list[Vectors]) -> Self:
        measure = copy(self)
        measure.tables = [[*own[:1], new] for own, new in zip(self.tables, tables, strict=True)]
        return measure

    def features_per_point(self) -> float:
        return sum(own[0].matrix.nnz / len(own[0].keys) for own in self.tables)

    def _vectors(self, key: int, rows: Array) -> tuple[Any, Array]:
        """A matrix, and the place in it of each row's vector."""
        for table in self.tables[key]:
            places = table.places(rows[:, key - len(self.tables)])
            if places is not None:
                return table.matrix, places
        raise AssertionError("these rows were not shown to the measure")

    def side_by_side(self, rows: Array) -> Any:
        """The vectors of all these rows' keys, as one sparse matrix."""
        located = (self._vectors(key, rows) for key in range(len(self.tables)))
        return sparse.hstack([matrix[places] for matrix, places in located], format="csr")

    def _dense_part(self, rows: Array) -> Array:
        return rows[..., : -len(self.tables)]

    def squared_gaps(self, key: int, x: Array, y: Array) -> Array:
        """Between the vectors of one key, for two tables of as many rows."""
        left, left_places = self._vectors(key, x)
        right, right_places = self._vectors(key, y)
        sizes = left.indptr[left_places + 1] - left.indptr[left_places]
        sizes += right.indptr[right_places + 1] - right.indptr[right_places]
        squares = np.empty(len(x))
        for part in batches(sizes, 4 * PIECE):
            gaps = left[left_places[part]] - right[right_places[part]]
            gaps.data **= 2
            squares[part] = gaps.sum(axis=1)
        return squares

    def distance(self, x: Array, y: Array) -> Array:
        x, y = np.broadcast_arrays(x, y)
        shape = x.shape[:-1]
        x = x.reshape(-1, x.shape[-1])
        y = y.reshape(x.shape)
        squares = sum(self.squared_gaps(key, x, y) for key in range(len(self.tables)))
        dense = self.dense.distance(self._dense_part(x), self._dense_part(y))
        return np.hypot(dense, np.sqrt(squares)).reshape(shape)

    def filters(self, queries: Array, points: Array) -> Iterator[Filter]:
        point_vectors = self.side_by_side(points)
        query_vectors = point_vectors if queries is points else self.side_by_side(queries)
        dense_parts = (self._dense_part(queries), self._dense_part(points))
        with_gaps = self.dense.distance if self.takes_missing else None
        yield SparseProducts(query_vectors, point_vectors, *dense_parts, with_gaps)

    def refiltered(self, keys: Filter, queries: Array) -> Filter | None:
        assert isinstance(keys, SparseProducts)
        return keys.for_sparse_queries(self.side_by_side(queries), self._dense_part(queries))


class SparseMatrixMeasure(SparseMeasure):
    """L2 or cosine, as the measure that it is `like`, for rows that are all in a sparse matrix."""

    def __init__(self, like: Minkowski) -> None:
        super().__init__(Minkowski(2), key_count=1)
        self.is_angular = isinstance(like, Angular)
        self.factor = like.factor
        self.exponent = like.exponent
        self.absolute_tie = like.absolute_tie

    @staticmethod
    def can_be_like(measure: Measure) -> bool:
        return measure.is_euclidean and not (isinstance(measure, Angular) and measure.centered)

    def of_training(self, matrix: Any) -> tuple[Array, Self]:
        """The points for these rows, and a measure that knows them.

        Equal rows get one key, and keys do not depend on the order of the rows.
        """
        matrix = self._prepared(matrix)
        contents = [
            matrix.indices[start:stop].tobytes() + matrix.data[start:stop].tobytes()
            for start, stop in pairwise(matrix.indptr.tolist())
        ]
        _, firsts, keys = np.unique(
            np.array(contents, dtype=object), return_index=True, return_inverse=True
        )
        table = Vectors(np.arange(len(firsts), dtype=float), matrix[firsts])
        return keys.astype(float)[:, None], self.with_tables([table])

    def of_new(self, matrix: Any) -> tuple[Array, Self]:
        keys = np.arange(matrix.shape[0], dtype=float) + len(self.tables[0][0].keys)
        return keys[:, None], self.with_tables([Vectors(keys, self._prepared(matrix))])

    def _prepared(self, matrix: Any) -> Any:
        matrix = sparse.csr_array(matrix, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if not self.is_angular:
            return matrix
        sizes = np.diff(matrix.indptr)
        matrix.data *= power_of_two(abs(matrix).max(axis=1).toarray().ravel()).repeat(sizes)
        matrix.data /= np.sqrt(matrix.power(2).sum(axis=1)).repeat(sizes)
        # Rows with no direction get an axis of their own, at right angles to all others.
        return sparse.hstack([matrix, sparse.csr_array(sizes[:, None] == 0)], format="csr")


class TextMeasure(SparseMeasure):
    """Two texts are the root of 2 (1 - cosine) apart, so at most as far as two levels are.

    Where texts are all that there is, users see 1 - cosine, or its mean over the texts. Rows that
    have nothing in common are then no neighbours.
    """

    absolute_tie = ABSOLUTE_TIE

    def __init__(self, dense: Measure, vocabularies: Vocabularies, *, is_alone: bool) -> None:
        count = len(vocabularies.predictors)
        super().__init__(dense, count)
        self.vocabularies = vocabularies
        if is_alone:
            self.factor = 0.5 / count
            self.exponent = 2.0
            self.horizon = self.unreport(1 - LEAST_COSINE)

    def place(self, coordinates: Array, x: Array) -> Array:
        keys = known_keys(x[:, self.vocabularies.predictors])
        return np.hstack([self.dense.prepare(coordinates), keys])

    def knowing(self, points: Array) -> Self:
        tables = []
        for term, column in enumerate(points[:, -len(self.tables) :].T):
            keys = np.unique(column)
            tables.append(Vectors(keys, self.vocabularies.vectors(term, keys)))
        return self.with_tables(tables)
