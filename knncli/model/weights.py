"""A fit's weights, as numbers that it keeps."""

from typing import NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, as_slice_if_unbroken
from knncli.data.dataset import Dataset
from knncli.data.subsets import FREQUENCY, counted_rows
from knncli.errors import counted
from knncli.learning.sample import Sample
from knncli.model.geometry import Notify
from knncli.model.inputs.schema import ModelColumn


class WeightedRows(NamedTuple):
    """Positions in a dataset, rising, and a positive weight for each, of this kind."""

    positions: Array
    weights: Array
    kind: str = FREQUENCY

    @staticmethod
    def all_of(data: Dataset) -> "WeightedRows":
        return WeightedRows(np.arange(len(data)), np.ones(len(data)))

    @property
    def surveyed(self) -> bool:
        return self.kind != FREQUENCY

    def where(self, chosen: Array) -> "WeightedRows":
        return self._replace(positions=self.positions[chosen], weights=self.weights[chosen])

    def index_in(self, data: Dataset) -> Array | slice:
        """Rows that follow each other are a slice, which copies nothing."""
        if len(self.positions) == len(data):
            return slice(None)
        return as_slice_if_unbroken(self.positions)


class Weighting(NamedTuple):
    """`text` is what the user typed. It is shown again, but never evaluated again.

    Rows outside the sample get their weights from `column`, if the weight was a plain variable.
    If it was an expression, `values` has what it came to in the rows `ids` of the training data.
    The sample's weights times `scale` are those that were given.
    """

    kind: str
    text: str
    column: ModelColumn | None = None
    ids: Array = np.empty(0, dtype=np.int64)
    values: Array = np.empty(0)
    scale: float = 1.0

    def given_in(self, data: Dataset, rows: Array | slice) -> Array | None:
        """The weights that these rows have apart from the sample, or None if they have none."""
        if self.column and self.column.find(data):
            return self.column.read(data, rows, "weight")
        if len(self.ids):
            places = row_ids.places(self.ids, data.ids[rows])
            if (places >= 0).all():
                return self.values[places]
        return None

    def weigh(
        self, data: Dataset, positions: Array, sample: Sample, places: Array, notify: Notify
    ) -> WeightedRows:
        """Those of the rows that count. `places` has each one's place in the sample, or -1."""
        weights = sample.weights[places] * self.scale
        others = places < 0
        if others.any():
            given = self.given_in(data, positions[others])
            if given is None:
                notify(self._lacking(int(others.sum())))
            weights[others] = self.scale if given is None else given
        rows = WeightedRows(positions, weights, self.kind)
        return rows.where(counted_rows(weights, self.kind))

    def _lacking(self, count: int) -> str:
        if self.column:
            cause = f"these data lack the fit's weight, {self.text}"
            weight = "exp"
        else:
            cause = f"the fit's weight, {self.text}, is not worked out again in other data"
            weight = self.text
        return (
            f"{cause}, so each row counts once in the {counted(count, 'row')} outside the "
            f"estimation sample; to weigh them, add [{self.kind}={weight}]"
        )
