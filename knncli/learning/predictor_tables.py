"""What one predictor gives the additive model and the learned space, as tables over its knots."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning import additive
from knncli.learning.curves import OTHER_ROWS
from knncli.stats import moments

QUANTILES = 32
MOST_LEVELS_AS_COLUMNS = 60
MOST_INDICATORS = 400
CLIPPED_DEVIATIONS = 3
LINE_DEVIATIONS = 4  # a line levels off here, so that a few far values cannot run away with it


class PredictorTables:
    """One column's knots, and the tables that it gives the additive model and the space."""

    def __init__(self, values: Array, weights: Array, *, is_category: bool) -> None:
        known = ~np.isnan(values)
        self.has_gaps = not known.all()
        self.is_category = is_category
        self.values, codes = np.unique(values[known], return_inverse=True)
        self.totals = np.bincount(codes, weights[known])
        self.varies = len(self.values) > 1
        self.is_crowded = False
        self.knots = self.values
        if self.varies and not is_category:
            [self.mean], [self.sd] = moments.mean_and_sd(self.values[:, None], self.totals)
            if len(self.values) > QUANTILES:
                edges = self.mean + CLIPPED_DEVIATIONS * self.sd * np.array([-1, 1])
                edges = edges.clip(self.values[0], self.values[-1])
                self.knots = np.union1d(self._quantiles(QUANTILES), edges)

    def _quantiles(self, parts: int) -> Array:
        # A share that falls on the edge between two values must not hang on its rounding.
        shares = (self.totals.cumsum() / self.totals.sum()).round(10)
        places = shares.searchsorted(np.arange(1, parts) / parts)
        return self.values[np.unique([0, *places, len(self.values) - 1])]

    def _table(self, at_knots: Array) -> Array:
        """A number that is missing stands at the median."""
        middle = self.values[(self.totals.cumsum() / self.totals.sum()).round(10).searchsorted(0.5)]
        return np.vstack([at_knots, at_knots[[self.knots.searchsorted(middle)] * OTHER_ROWS]])

    def indicators(self) -> Array:
        """Of the levels, and of a gap."""
        count = len(self.knots)
        wanted = [*range(count)] if self.is_category and not self.is_crowded else []
        if self.has_gaps and not self.is_crowded:
            wanted.append(count)
        return (np.arange(count + OTHER_ROWS)[:, None] == np.array(wanted, dtype=int)).astype(float)

    def blocks(self, ramps: int) -> list[tuple[int, Array]]:
        """The additive model's columns, each block with its kind."""
        blocks = [(additive.LEVELS, self.indicators())]
        if self.varies and not self.is_category:
            line = ((self.knots - self.mean) / self.sd).clip(-LINE_DEVIATIONS, LINE_DEVIATIONS)
            blocks.append((additive.LINE, self._table(line[:, None])))
            edges = self._quantiles(max(ramps, 1))
            if len(edges) > 2:
                rises = (self.knots[:, None] - edges[:-1]) / np.diff(edges)
                blocks.append((additive.RAMPS, self._table(rises.clip(0, 1))))
        return [(kind, table) for kind, table in blocks if table.size]

    def plain_axes(self, common_sd: float | None) -> Array:
        """A number is midway between its rank and its clipped standard score, which tames skew."""
        if self.is_category or not self.varies:
            return self.indicators()
        if common_sd:
            axis = (self.knots - self.mean) / common_sd
        else:
            ranks = np.interp(self.knots, self.values, moments.middle_ranks(self.totals))
            scores = ((self.knots - self.mean) / self.sd).clip(
                -CLIPPED_DEVIATIONS, CLIPPED_DEVIATIONS
            )
            axis = ((ranks - 0.5) * 12**0.5 + scores) / 2
        return np.hstack([self.indicators(), self._table(axis[:, None])])


def mark_crowded(predictors: list[PredictorTables]) -> None:
    """Categories get indicators, those with fewest levels first, while there is room for them."""
    room = MOST_INDICATORS
    categories = [predictor for predictor in predictors if predictor.is_category]
    for category in sorted(categories, key=lambda category: len(category.values)):
        room -= len(category.values)
        category.is_crowded = room < 0 or len(category.values) > MOST_LEVELS_AS_COLUMNS
