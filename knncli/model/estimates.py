"""Estimates that come from neither `discrim` nor `knnregress`, such as a `logit` or a `pca`."""

from typing import TYPE_CHECKING, Any

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode

if TYPE_CHECKING:
    from knncli.model.model import Model


class OtherEstimates:
    """What `e()`, `estimates` and the choice of a postestimation command need. It never changes.

    While it is current, a command declared as `predict after FAMILY` or `estat NAME after FAMILY`
    takes the place of the plain one.
    """

    family: str
    command: str  # as in e(cmd)
    cmdline: str
    size: float  # as in e(N)
    ids: Array  # the identities of the rows that were used
    stored_if_applicable = "wtype wexp"  # names in e() that read as missing when they are absent

    def stored(self) -> dict[str, Any]:
        """Give everything in e()."""
        raise NotImplementedError

    def comparable(self) -> "Model":
        """Give the model that `estimates compare` scores."""
        raise KnnError(
            f"{self.command} predicts no outcome, so it cannot be compared; name the others",
            ReturnCode.WRONG_ESTIMATES,
        )

    def in_sample(self, data: Dataset) -> Array:
        """Say of each row whether it was used."""
        return row_ids.places(self.ids, data.ids) >= 0
