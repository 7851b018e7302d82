"""Telling which rows of a dataset are a fit's own training rows."""

import weakref
from typing import NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.compute.distinct_rows import row_hashes
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset
from knncli.errors import KnnError
from knncli.model.fit import Fit


class _Compared(NamedTuple):
    """The sample's rows and the data's, with the same columns."""

    known: Array
    rows: Array
    has_outcome: bool


class RowMatcher:
    """Rows are known by their identities or, in a file that holds them all again, by value.

    When the training file is loaded again, a row's identity is its place there.
    """

    def __init__(self, fit: Fit, workers: Workers) -> None:
        self._fit = fit
        self._workers = workers
        # The sample's rows, under each identity that they have had.
        self._sample_ids = [fit.sample.ids]
        # For the last data that lacked the whole sample: their identities, and the answer.
        self._last: tuple[weakref.ref[Array], Array] | None = None

    def places(self, data: Dataset) -> Array:
        """Each row's place in the estimation sample, or -1."""
        for ids in self._sample_ids:
            places = row_ids.places(ids, data.ids)
            if (places >= 0).any():
                return places
        if self._last and self._last[0]() is data.ids:
            return self._last[1]
        compared = self._weighted_rows_to_compare(data)
        if compared:
            rows = self._whole_sample(data, compared)
            if rows is not None:
                self._sample_ids.append(data.ids[rows])
                return row_ids.places(data.ids[rows], data.ids)
            places = self._in_old_places(data, compared)
        self._last = (weakref.ref(data.ids), places)
        return places

    def is_training_data(self, data: Dataset) -> bool:
        """Whether these are the data that were fitted, and not a file that holds the rows again."""
        return bool((row_ids.places(self._fit.sample.ids, data.ids) >= 0).any())

    def _rows_to_compare(self, data: Dataset) -> _Compared | None:
        """The predictors, and the outcome if the data have it."""
        sample = self._fit.sample
        schema = self._fit.schema
        try:
            rows = schema.matrix(data, slice(None), self._workers)
            if schema.outcome.find(data) is None:
                return _Compared(sample.x, rows, has_outcome=False)
            truth = schema.truth(data, slice(None))
        except KnnError:
            return None
        known = np.column_stack([sample.x, sample.y])
        return _Compared(known, np.column_stack([rows, truth]), has_outcome=True)

    def _weighted_rows_to_compare(self, data: Dataset) -> _Compared | None:
        """The same cells with other counts are other data."""
        compared = self._rows_to_compare(data) if len(data) else None
        weighting = self._fit.weighting
        weights = weighting.given_in(data, slice(None)) if compared and weighting else None
        if compared is None or weighting is None or weights is None:
            return compared
        # Survey weights have been scaled and back, which may have moved their last bits.
        given = np.float32(self._fit.sample.weights * weighting.scale)
        return compared._replace(
            known=np.column_stack([compared.known, given]),
            rows=np.column_stack([compared.rows, weights.astype(np.float32)]),
        )

    def _whole_sample(self, data: Dataset, compared: _Compared) -> Array | None:
        """The sample's rows in a file that holds it again: in their old places, or reordered."""
        if len(compared.rows) < len(compared.known):
            return None
        old_places = row_ids.places(
            row_ids.place_in_file(data.ids), row_ids.place_in_file(self._fit.sample.ids)
        )
        if row_ids.unchanged(compared.rows, old_places, compared.known).all():
            return old_places
        return row_ids.same_rows(compared.known, compared.rows) if compared.has_outcome else None

    def _in_old_places(self, data: Dataset, compared: _Compared) -> Array:
        """What is left of the training file, where each training row's place holds that row."""
        places = row_ids.places(
            row_ids.place_in_file(self._fit.sample.ids), row_ids.place_in_file(data.ids)
        )
        changed = (places >= 0) & ~row_ids.unchanged(compared.known, places, compared.rows)
        files = row_ids.origins(data.ids)
        is_training_file = compared.has_outcome & ~np.isin(files, files[changed])
        return np.where(is_training_file, places, -1)

    def equal_to_training_rows(self, data: Dataset) -> Array:
        """Which rows have the predictors and outcome of some training row, if only by chance."""
        compared = self._rows_to_compare(data)
        if compared is None:
            return np.zeros(len(data), dtype=bool)
        places = row_ids.places(row_hashes(compared.known), row_hashes(compared.rows))
        return row_ids.unchanged(compared.known, places, compared.rows)
