"""Reading arrays, sparse matrices and DataFrames as scikit-learn does, and then by the schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from knncli.compute.arrays import Array, ComputeError
from knncli.compute.host_threads import HostedWorkers, threads_allowed_by_host
from knncli.compute.workers import Workers, allowed_cpus
from knncli.errors import KnnError
from knncli.files.dataframes import as_pandas
from knncli.model.frame_inputs import frame_matrix, learn_frame
from knncli.model.geometry import Geometry, Notify, Term, say_nothing
from knncli.model.inputs.schema import ModelColumn
from knncli.neighbors.given_measures import Precomputed
from knncli.neighbors.measures import Measure, Minkowski
from knncli.neighbors.sparse_measures import SparseMatrixMeasure

MOST_CELLS_MADE_DENSE = 500_000_000
LEAST_SHARE_MADE_DENSE = 0.1  # of the cells, that are filled
ALL_ROWS = slice(None)
# Under these, a row is one number: its key in a table that the measure holds.
KeyedMeasure = Precomputed | SparseMatrixMeasure
KEY = "row"


def _is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame)


def _is_numeric(frame: Any) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes)


def _is_better_sparse(X: Any) -> bool:
    return sparse.issparse(X) and X.nnz < LEAST_SHARE_MADE_DENSE * np.prod(X.shape, dtype=float)


def _dense(x: Any) -> Array:
    if not sparse.issparse(x):
        return x
    if x.shape[0] * x.shape[1] > MOST_CELLS_MADE_DENSE:
        raise ValueError(
            f"these parameters make a sparse matrix dense, up to {MOST_CELLS_MADE_DENSE:,} cells; "
            'it stays sparse under plain metric="euclidean" or "cosine"'
        )
    return x.toarray(order="C")


class ArrayReader(BaseEstimator):
    """`_headers` names every column of X, and `_is_plain` says that all are used as they are.

    New rows are read as `_columns`, and may have missing values if `_takes_gaps`.
    """

    n_jobs: int | None = None
    _columns: tuple[ModelColumn, ...]
    _keyed: KeyedMeasure | None = None
    _array_format: ClassVar[dict[str, Any]] = {"accept_sparse": "csr", "dtype": float, "order": "C"}
    _for_categories: ClassVar[str] = "OneHotEncoder"

    def _allows_gaps(self) -> bool:
        """Whether the parameters let X have missing values."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = bool(self._array_format["accept_sparse"])
        tags.input_tags.allow_nan = self._allows_gaps()
        return tags

    @contextmanager
    def _working(self) -> Iterator[Workers]:
        """Threads for one call. Failures become the ValueError that scikit-learn expects."""
        threads = self.n_jobs or threads_allowed_by_host()
        if threads < 0:
            threads = max(allowed_cpus() + 1 + threads, 1)
        try:
            with HostedWorkers(threads).visit() as workers:
                yield workers
        except KnnError as error:
            raise ValueError(error.message) from error
        except ComputeError as error:
            raise ValueError(str(error)) from error

    def _numbers(self, X: Any, **options: Any) -> Array:
        finite = "allow-nan" if self._takes_gaps else True
        return _dense(
            validate_data(self, X, ensure_all_finite=finite, **self._array_format, **options)
        )

    def _training_rows(
        self,
        X: Any,
        geometry: Geometry,
        *,
        least_rows: int = 1,
        automatic: bool = False,
        may_stay_sparse: bool = False,
        learned_from: Array | slice = ALL_ROWS,
        notify: Notify = say_nothing,
    ) -> tuple[Geometry, Array]:
        """The geometry with a term for each column, and the rows as numbers."""
        X = as_pandas(X)
        self._keyed = None
        self._takes_gaps = self._allows_gaps()
        if isinstance(geometry.given_measure, Precomputed):
            return self._keyed_rows(X, geometry, geometry.given_measure, least_rows)
        if may_stay_sparse and geometry.given_measure is None and _is_better_sparse(X):
            with self._working():
                like = geometry.metric().measure
            if isinstance(like, Minkowski) and SparseMatrixMeasure.can_be_like(like):
                return self._keyed_rows(X, geometry, SparseMatrixMeasure(like), least_rows)
        has_text = _is_frame(X) and not _is_numeric(X)
        self._is_plain = not (has_text or automatic)
        if has_text:
            rows = validate_data(self, X, skip_check_array=True)  # records the headers
            check_array(np.zeros((len(X), 1)), ensure_min_samples=least_rows)
        else:
            # A copy, so that the fit does not change when the caller's array does.
            rows = self._numbers(X, copy=True, ensure_min_samples=least_rows)
        headers = getattr(self, "feature_names_in_", range(self.n_features_in_))
        self._headers = list(map(str, headers))
        geometry = geometry._replace(terms=tuple(map(Term, self._headers)))
        if self._is_plain:
            self._columns = tuple(ModelColumn(own, header=own) for own in self._headers)
            return geometry, rows
        frame = pd.DataFrame(rows).set_axis(self._headers, axis="columns")
        with self._working() as workers:
            geometry, self._columns = learn_frame(
                frame.iloc[learned_from],
                geometry,
                automatic=automatic,
                for_categories=self._for_categories,
                notify=notify,
            )
            self._takes_gaps = self._takes_gaps and geometry.takes_gaps
            x = frame_matrix(self._columns, frame, workers, allow_missing=self._takes_gaps)
        return geometry, x

    def _table(self, X: Any, measure: KeyedMeasure, **options: Any) -> Any:
        is_distances = isinstance(measure, Precomputed)
        if is_distances and getattr(X, "format", "") in ("dok", "bsr", "dia"):
            raise TypeError(
                f"the format {X.format} is not supported due to its handling of explicit zeros, "
                "which are distances here; use csr"
            )
        return validate_data(
            self, X, ensure_non_negative=is_distances, **self._array_format, **options
        )

    def _keyed_rows(
        self, X: Any, geometry: Geometry, measure: KeyedMeasure, least_rows: int
    ) -> tuple[Geometry, Array]:
        table = self._table(X, measure, copy=True, ensure_min_samples=least_rows)
        if isinstance(measure, Precomputed) and table.shape[0] != table.shape[1]:
            raise ValueError(f"precomputed distances must be square in fit, not {table.shape}")
        keys, self._keyed = measure.of_training(table)
        self._is_plain = True
        self._headers = [KEY]
        self._columns = (ModelColumn(KEY),)
        return geometry._replace(terms=(Term(KEY),), given_measure=self._keyed), keys

    def _new_points(self, X: Any, notify: Notify = say_nothing) -> tuple[Array, Measure | None]:
        """The rows and, if they are keys, the measure that knows them."""
        if self._keyed:
            return self._keyed.of_new(self._table(as_pandas(X), self._keyed, reset=False))
        return self._new_rows(X, notify), None

    def _new_rows(self, X: Any, notify: Notify = say_nothing) -> Array:
        if self._is_ready(X):
            return X
        X = as_pandas(X)
        frame = self._frame_to_match(X)
        if frame is None:
            return self._numbers(X, reset=False)
        with self._working() as workers:
            x = frame_matrix(
                self._columns, frame, workers, allow_missing=self._takes_gaps, notify=notify
            )
        return check_array(x, order="C", ensure_all_finite="allow-nan")

    def _is_ready(self, X: Any) -> bool:
        """Whether validation would change nothing. For one row, it takes as long as the search."""
        return (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == (self.n_features_in_,)
            and X.flags.c_contiguous
            and self._is_plain
            and not hasattr(self, "feature_names_in_")
            and len(X) > 0
            and bool(np.isfinite(X).all())
        )

    def _frame_to_match(self, X: Any) -> Any:
        """X as a frame to read through the schema, or None if it is numbers in the right order."""
        is_plain = self._is_plain and (not _is_frame(X) or _is_numeric(X))
        has_headers = _is_frame(X) and any(isinstance(header, str) for header in X.columns)
        if has_headers and hasattr(self, "feature_names_in_"):
            if is_plain and list(X.columns) == self._headers:
                return None
            return X.set_axis(list(map(str, X.columns)), axis="columns")
        if is_plain:
            return None
        rows = X
        if not _is_frame(X):  # this refuses what is not a table
            rows = check_array(X, accept_sparse=True, dtype=None, ensure_all_finite=False)
        validate_data(self, X, reset=False, skip_check_array=True)  # counts the columns
        return pd.DataFrame(_dense(rows)).set_axis(self._headers, axis="columns")
