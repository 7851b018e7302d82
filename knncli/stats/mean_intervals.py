"""95% intervals for a mean loss, where rows may be weighted, stratified and clustered."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array

NORMAL_QUANTILE = 1.959963984540054
FEW_CLUSTERS = 20  # with fewer, an interval is rough


class MeanLoss(NamedTuple):
    """`size` is how many independent rows of equal weight the rows would be worth, at most."""

    mean: float
    variance: float
    size: float

    @staticmethod
    def of(
        losses: Array,
        weights: Array,
        copies: Array,
        strata: Array,
        shares: Array,
        clusters: Array | None,
    ) -> "MeanLoss":
        """The strata's means, weighted by their `shares`. A row is `copies` observations."""
        totals = np.bincount(strata, weights, len(shares))
        shares = np.where(totals > 0, shares, 0)
        parts = weights / totals[strata] * shares[strata] / shares.sum()
        means = np.bincount(strata, weights * losses)[strata] / totals[strata]
        influences = parts * (losses - means)
        if clusters is None:
            variance = (influences**2 / copies).sum()
        else:
            _, members = np.unique(clusters, return_inverse=True)
            count = members.max() + 1
            variance = (np.bincount(members, influences) ** 2).sum() * count / max(count - 1, 1)
        return MeanLoss(
            float(parts @ losses), float(variance), float(1 / (parts**2 / copies).sum())
        )

    def interval_of_rate(self) -> tuple[float, float]:
        """Wilson's, at the number of rows that would give this variance."""
        rate = min(self.mean, 1)
        size = rate * (1 - rate) / self.variance if self.variance > 0 else self.size
        pull = NORMAL_QUANTILE**2 / size
        half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        return max((rate + pull / 2 - half) / (1 + pull), 0), (rate + pull / 2 + half) / (1 + pull)

    def interval_of_root(self) -> tuple[float, float]:
        """For the root of a mean square: symmetric in the logarithm, as squares are skewed."""
        root = self.mean**0.5
        if not root:
            return 0, 0
        factor = np.exp(NORMAL_QUANTILE * self.variance**0.5 / self.mean / 2)
        return root / factor, root * factor
