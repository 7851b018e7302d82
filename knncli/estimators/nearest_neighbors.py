"""The stand-in for scikit-learn's NearestNeighbors."""

from itertools import pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from knncli import limits
from knncli.compute.arrays import Array
from knncli.estimators.listing import GRAPH_MODES
from knncli.estimators.parameters import USUAL_K, require_choice
from knncli.estimators.unsupervised import IndexEstimator
from knncli.neighbors import lookup
from knncli.neighbors.pairs import TooManyPairsError
from knncli.neighbors.votes import Rule


def _checked_radius(radius: Any) -> float:
    if not isinstance(radius, Real) or not float(radius) >= 0:
        raise ValueError(f"radius must be one number of at least 0, not {radius!r}")
    return float(radius)


def _split(values: Array, starts: Array) -> Array:
    """An array of arrays, even if all are of one length."""
    pieces = (values[start:stop] for start, stop in pairwise(starts.tolist()))
    return np.fromiter(pieces, dtype=object, count=len(starts) - 1)


class NearestNeighbors(IndexEstimator):
    """scikit-learn's NearestNeighbors, with equally near rows always in training order.

    `knncli help python` has more.
    """

    def __init__(
        self,
        *,
        n_neighbors: int = USUAL_K,
        radius: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: Any = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.metric = metric
        self.p = p
        self.metric_params = metric_params
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        # As in scikit-learn, either may be None until a search needs it.
        if self.n_neighbors is not None:
            self._usual_k()
        if self.radius is not None:
            _checked_radius(self.radius)
        self._build_index(X)
        return self

    def _within(self, X: Any, radius: float | None) -> tuple[Array, Array, Array]:
        """All rows' distances and neighbours end to end, and where each row's start."""
        check_is_fitted(self)
        radius = _checked_radius(self.radius if radius is None else radius)
        unit = self._distance_unit()
        rule = Rule(radius=radius * unit)
        index, x, ids = self._queries(X)
        with self._working() as workers:
            try:
                pairs = lookup.pairs(index, x, ids, rule, workers, limits.PAIRS)
            except TooManyPairsError:
                raise ValueError(
                    f"more than {limits.PAIRS:,} neighbors to list; use a smaller radius, or pass "
                    "fewer rows at a time"
                ) from None
        starts = pairs.rows.searchsorted(np.arange(len(x) + 1))
        return pairs.distances / unit, pairs.neighbors.astype(np.intp, copy=False), starts

    def radius_neighbors(
        self,
        X: Any = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = False,
    ) -> Any:
        """For each row, an array of the distances within the radius, and one of the positions.

        The nearest come first, whatever `sort_results` says. With no X, each training row's others.
        """
        distances, neighbors, starts = self._within(X, radius)
        if not return_distance:
            return _split(neighbors, starts)
        return _split(distances, starts), _split(neighbors, starts)

    def radius_neighbors_graph(
        self,
        X: Any = None,
        radius: float | None = None,
        mode: str = "connectivity",
        sort_results: bool = False,
    ) -> Any:
        """The same as a sparse matrix, of ones or of distances, with training rows as columns."""
        require_choice("mode", mode, GRAPH_MODES)
        return self._graph(mode, *self._within(X, radius))
