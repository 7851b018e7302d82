"""Telling which rows of a dataset are a fit's own training rows."""

import weakref

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.compute.distinct_rows import row_hashes
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset
from knncli.errors import KnnError
from knncli.model.fit import Fit


class RowMatcher:
    """Rows are known by their identities or, in a file that holds them all again, by value."""

    def __init__(self, fit: Fit, workers: Workers) -> None:
        self._fit = fit
        self._workers = workers
        # The sample's rows, under each identity that they have had.
        self._sample_ids = [fit.sample.ids]
        # The identities of the last data that lacked them, to spare a second look.
        self._strangers: weakref.ref[Array] | None = None

    def places(self, data: Dataset) -> Array:
        """Each row's place in the estimation sample, or -1."""
        for ids in self._sample_ids:
            places = row_ids.places(ids, data.ids)
            if (places >= 0).any():
                return places
        if self._strangers is None or self._strangers() is not data.ids:
            rows = self._recognized(data)
            if rows is not None:
                self._sample_ids.append(data.ids[rows])
                return row_ids.places(data.ids[rows], data.ids)
            self._strangers = weakref.ref(data.ids)
        return places

    def is_training_data(self, data: Dataset) -> bool:
        """Whether these are the data that were fitted, and not a file that holds the rows again."""
        return bool((row_ids.places(self._fit.sample.ids, data.ids) >= 0).any())

    def _rows_to_compare(self, data: Dataset) -> tuple[Array, Array] | None:
        """The sample's rows and the data's: the predictors, and the outcome if both have it."""
        sample = self._fit.sample
        schema = self._fit.schema
        try:
            rows = schema.matrix(data, slice(None), self._workers)
            if schema.outcome.find(data) is None:
                return sample.x, rows
            truth = schema.truth(data, slice(None))
        except KnnError:
            return None
        return np.column_stack([sample.x, sample.y]), np.column_stack([rows, truth])

    def _recognized(self, data: Dataset) -> Array | None:
        """The sample's rows in a file that holds it again: in their old places, or reordered."""
        sample = self._fit.sample
        compared = self._rows_to_compare(data) if len(data) >= len(sample.ids) else None
        if compared is None:
            return None
        known, rows = compared
        has_outcome = known.shape[1] > sample.x.shape[1]
        weighting = self._fit.weighting
        weights = weighting.given_in(data, slice(None)) if weighting else None
        if weighting and weights is not None:  # the same cells with other counts are other data
            # Survey weights have been scaled and back, which may have moved their last bits.
            known = np.column_stack([known, np.float32(sample.weights * weighting.scale)])
            rows = np.column_stack([rows, weights.astype(np.float32)])
        old_places = row_ids.places(
            row_ids.place_in_file(data.ids), row_ids.place_in_file(sample.ids)
        )
        if row_ids.unchanged(rows, old_places, known).all():
            return old_places
        return row_ids.same_rows(known, rows) if has_outcome else None

    def equal_to_training_rows(self, data: Dataset) -> Array:
        """Which rows have the predictors and outcome of some training row, if only by chance."""
        compared = self._rows_to_compare(data)
        if compared is None:
            return np.zeros(len(data), dtype=bool)
        known, rows = compared
        places = row_ids.places(row_hashes(known), row_hashes(rows))
        return row_ids.unchanged(known, places, rows)
