"""What every kind of fit offers: kNN, discriminant analysis, the regressions and `pca`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Unsupported

if TYPE_CHECKING:
    from knncli.model.model import Model

DISCRIM = "discrim"  # the family of discrim, candisc and knnregress


class Estimates(ABC):
    """What `e()`, `estimates` and the postestimation commands need. It never changes.

    While it is current, a command declared as `predict after FAMILY` or `estat NAME after FAMILY`
    takes the place of the plain one.
    """

    family: str
    command: str
    cmdline: str
    size: float  # as in e(N)
    # Names in e() that read as missing when they are absent, as they then are in Stata too.
    stored_if_applicable = "wtype wexp prefix"
    stores_all = False  # if so, any name that is absent reads as missing
    has_sample = True
    added: Mapping[str, Any] = {}  # by a user's program, with ereturn

    def e(self) -> Mapping[str, Any]:
        return {**self.stored(), **self.added} if self.added else self.stored()

    def with_added(self, values: Mapping[str, Any]) -> "Estimates":
        estimates = copy(self)
        estimates.added = {**self.added, **values}
        return estimates

    @abstractmethod
    def stored(self) -> Mapping[str, Any]:
        """Give everything that the fit itself puts in e()."""

    @abstractmethod
    def in_sample(self, data: Dataset) -> Array:
        """Say of each row whether it was used."""

    def scoring_model(self) -> "Model":
        """Give the model whose predictions are scored against the outcome."""
        raise KnnError(
            f"{self.command} predicts no outcome, so it cannot be scored or compared",
            ReturnCode.WRONG_ESTIMATES,
        )

    def discrim_model(self) -> "Model":
        """Give the model, for a command that follows only discrim and knnregress."""
        raise Unsupported(
            f"knncli has this after discrim or knnregress, not after {self.command}",
            code=ReturnCode.WRONG_ESTIMATES,
        )


class OutcomeEstimates(Estimates):
    """Those that predict an outcome, through a model that reads data and knows its rows."""

    def __init__(self, model: "Model") -> None:
        self.model = model
        self.cmdline = model.fit.spec.cmdline
        self.size = model.fit.sample.size

    def in_sample(self, data: Dataset) -> Array:
        return self.model.in_sample(data)

    def scoring_model(self) -> "Model":
        return self.model
