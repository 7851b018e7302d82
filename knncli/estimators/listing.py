"""Listing each row's nearest training rows, as tables or as a graph."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.utils.validation import check_is_fitted

from knncli.compute.arrays import Array
from knncli.estimators.metrics import PRECOMPUTED
from knncli.estimators.parameters import require_choice, whole_k
from knncli.estimators.reading import ArrayReader
from knncli.neighbors import lookup
from knncli.neighbors.given_measures import Precomputed
from knncli.neighbors.index import Index
from knncli.neighbors.measures import Hamming

GRAPH_MODES = ("connectivity", "distance")


def ids_of_new_rows(x: Array) -> Array:
    """Ids that no training row has. Fresh ones could repeat those of a fit in another process."""
    return np.full(len(x), -1)


def require_enough_rows(k: int, rows: int, *, left_out: bool) -> None:
    available = rows - 1 if left_out else rows
    if k > available:
        raise ValueError(
            f"Expected n_neighbors <= n_samples_fit, but n_neighbors = {k} and "
            f"n_samples_fit = {available}"
        )


class NeighborLister(ArrayReader):
    n_neighbors: Any
    metric: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.metric, str) and self.metric == PRECOMPUTED
        tags.input_tags.positive_only = tags.input_tags.pairwise
        return tags

    def _keep_index(self, index: Index) -> None:
        self._index = index
        self.n_samples_fit_ = len(index.rows.x)

    def _usual_k(self) -> int:
        return whole_k(self.n_neighbors)

    def _distance_unit(self) -> int:
        """Our Hamming distance counts the columns that differ. scikit-learn's is their share."""
        return self._index.rows.x.shape[1] if isinstance(self._index.measure, Hamming) else 1

    def _check_enough_rows(self, k: int, *, left_out: bool) -> None:
        require_enough_rows(k, len(self._index.rows.x), left_out=left_out)

    def _positions(self, neighbors: Array) -> Array:
        """From places in the index to places in the X of the fit."""
        return neighbors

    def _queries(self, X: Any) -> tuple[Index, Array, Array]:
        """The index to ask, rows and their ids. With no X, they are the training rows."""
        if X is None:
            return self._index, self._index.rows.x, self._index.rows.ids
        x, measure = self._new_points(X)
        index = self._index.measured_by(measure) if measure else self._index
        return index, x, ids_of_new_rows(x)

    def _check_enough_stored(self, index: Index, k: int) -> None:
        if isinstance(index.measure, Precomputed) and index.measure.fewest_stored < k:
            raise ValueError(
                f"n_neighbors is {k}, but a row of the precomputed distances "
                f"has only {index.measure.fewest_stored}; store more, or lower n_neighbors"
            )

    def _graph(self, mode: str, distances: Array, neighbors: Array, starts: Array) -> Any:
        """Row i's entries lie in starts[i]:starts[i + 1]."""
        values = distances if mode == "distance" else np.ones(len(neighbors))
        wants_array = get_config().get("sparse_interface") == "sparray"
        kind = sparse.csr_array if wants_array else sparse.csr_matrix
        return kind((values, neighbors, starts), shape=(len(starts) - 1, self.n_samples_fit_))

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to each row's nearest training rows, and their positions.

        Equally near rows come in training order. With no X, each training row's nearest others.
        """
        check_is_fitted(self)
        k = self._usual_k() if n_neighbors is None else whole_k(n_neighbors)
        index, x, ids = self._queries(X)
        self._check_enough_rows(k, left_out=X is None)
        self._check_enough_stored(index, k)
        with self._working() as workers:
            found = lookup.nearest(index, x, ids, k, workers)
        neighbors = np.ascontiguousarray(self._positions(found.neighbors))
        if not return_distance:
            return neighbors
        return found.distances / self._distance_unit(), neighbors

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        """The same as a sparse matrix, of ones or of distances, with training rows as columns."""
        require_choice("mode", mode, GRAPH_MODES)
        distances, neighbors = self.kneighbors(X, n_neighbors)
        starts = np.arange(len(neighbors) + 1) * neighbors.shape[1]
        return self._graph(mode, distances.ravel(), neighbors.ravel(), starts)
