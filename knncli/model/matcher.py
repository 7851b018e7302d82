"""Telling which rows of a dataset are a fit's own training rows."""

import weakref

import numpy as np

from knncli.data.dataset import Dataset
from knncli.engine import identity
from knncli.engine.arrays import Array
from knncli.engine.workers import Workers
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
            places = identity.places(ids, data.ids)
            if (places >= 0).any():
                return places
        if self._strangers is None or self._strangers() is not data.ids:
            rows = self._recognized(data)
            if rows is not None:
                self._sample_ids.append(data.ids[rows])
                return identity.places(data.ids[rows], data.ids)
            self._strangers = weakref.ref(data.ids)
        return places

    def _recognized(self, data: Dataset) -> Array | None:
        """The sample's rows in a file that holds it again: in their old places, or reordered."""
        sample = self._fit.sample
        schema = self._fit.schema
        if len(data) < len(sample.ids):
            return None
        has_outcome = schema.outcome.find(data) is not None
        known = sample.x
        try:
            rows = schema.matrix(data, slice(None), self._workers)
            if has_outcome:
                known = np.column_stack([known, sample.y])
                rows = np.column_stack([rows, schema.truth(data, slice(None))])
        except KnnError:
            return None
        old_places = identity.places(
            identity.place_in_file(data.ids), identity.place_in_file(sample.ids)
        )
        if identity.unchanged(rows, old_places, known).all():
            return old_places
        return identity.same_rows(known, rows) if has_outcome else None
