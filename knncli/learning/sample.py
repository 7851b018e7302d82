"""Training rows, and what estimators make of a query."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.text_keys import TextKeys


def with_mean_one(weights: Array) -> Array:
    """Survey weights, scaled to add up to their number. Equal ones become exactly 1."""
    relative = weights / weights.max()
    return relative * (len(weights) / relative.sum())


class Sample(NamedTuple):
    """Predictors, outcomes (group numbers or values), weights and row identities.

    A weight is a number of copies, unless the sample is `surveyed`: then each row is one copy,
    whose weight scales its vote, and the weights have a mean of 1. Where there is no outcome, `y`
    is empty. Rows with the same number in `clusters` are not independent, and stay together.
    If there are `times`, a row is scored only by models of earlier rows. A column of text holds
    keys, whose `texts` can be looked up.
    """

    x: Array
    y: Array
    weights: Array
    ids: Array
    groups: int = 0  # none in regression
    surveyed: bool = False
    clusters: Array | None = None
    times: Array | None = None
    texts: TextKeys | None = None

    @staticmethod
    def of_rows(x: Array, ids: Array) -> "Sample":
        """Rows with no outcome, which count once each."""
        return Sample(x, np.empty(0), np.ones(len(x)), ids)

    def without_outcome(self) -> "Sample":
        return self._replace(y=np.empty(0), groups=0)

    @property
    def copies(self) -> Array:
        """How many places each row takes among k neighbours."""
        return np.ones(len(self.x)) if self.surveyed else self.weights

    @property
    def size(self) -> float:
        """The number of observations."""
        return float(len(self.x) if self.surveyed else self.weights.sum())

    @property
    def has_units(self) -> bool:
        """Whether its folds go by clusters or by times."""
        return self.clusters is not None or self.times is not None

    def outcome_columns(self) -> Array:
        """An indicator for each group, or else the one quantity."""
        return np.eye(self.groups)[self.y] if self.groups else self.y[:, None]

    def rescaled(self) -> "Sample":
        """Part of a surveyed sample, as a sample in its own right."""
        return self._replace(weights=with_mean_one(self.weights)) if self.surveyed else self

    def rows(self, chosen: Array) -> "Sample":
        y = self.y[chosen] if len(self.y) else self.y
        clusters = None if self.clusters is None else self.clusters[chosen]
        return self._replace(
            x=self.x[chosen],
            y=y,
            weights=self.weights[chosen],
            ids=self.ids[chosen],
            clusters=clusters,
            times=None if self.times is None else self.times[chosen],
        )

    def columns(self, chosen: Sequence[int]) -> "Sample":
        if list(chosen) == list(range(self.x.shape[1])):
            return self
        return self._replace(x=self.x.take(chosen, axis=1))

    def group_sizes(self) -> Array:
        return np.bincount(self.y, self.weights, minlength=self.groups)


class Estimate(NamedTuple):
    """For some query rows: fitted values, or evidence for each group (groups by rows).

    Evidence over the group's `sizes` is a likelihood. `closest` narrows a mask of tied groups,
    for the given columns, to those with the closest member.
    """

    rows: Array
    values: Array
    sizes: Array | float = 1.0
    closest: Callable[[Array, Array], Array] | None = None


class Answers(Protocol):
    """An estimator's view of a fixed set of query rows."""

    def visit(self, use: Callable[[Estimate], None]) -> None:
        """Pass each row's estimate to `use` once, a piece at a time, possibly from threads."""
