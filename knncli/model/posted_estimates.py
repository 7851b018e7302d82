"""The estimates that a user's own program leaves with `ereturn`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.model.estimates import Estimates


class PostedEstimates(Estimates):
    """`sample_ids` is None until they are posted. All their values are in `added`."""

    family = "posted"
    command = "ereturn"
    cmdline = ""
    stores_all = True

    def __init__(self, sample_ids: Array | None = None) -> None:
        self.sample_ids = sample_ids
        self.has_sample = sample_ids is not None
        self.size = 0 if sample_ids is None else len(sample_ids)

    def stored(self) -> Mapping[str, Any]:
        return {}

    def in_sample(self, data: Dataset) -> Array:
        return np.isin(data.ids, [] if self.sample_ids is None else self.sample_ids)
