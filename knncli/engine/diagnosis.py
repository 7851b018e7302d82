"""How well a score tells cases from controls: the rates at a cutoff, and the ROC area's error."""

from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.moments import middle_ranks


class Ratings(NamedTuple):
    """The distinct scores in ascending order, and how many controls and cases have each."""

    levels: Array
    controls: Array
    cases: Array

    @staticmethod
    def of(is_case: Array, scores: Array, weights: Array) -> "Ratings":
        levels, places = np.unique(scores, return_inverse=True)
        controls = np.bincount(places, np.where(is_case, 0, weights))
        return Ratings(levels, controls, np.bincount(places, np.where(is_case, weights, 0)))

    @property
    def size(self) -> float:
        return float(self.controls.sum() + self.cases.sum())

    def _placements(self) -> tuple[Array, Array]:
        """At each level: the shares of the controls below and of the cases above, ties as half."""
        below = middle_ranks(self.controls)
        above = 1 - middle_ranks(self.cases)
        return below, above

    def area(self) -> float:
        return float(self.cases @ self._placements()[0] / self.cases.sum())

    def delong_error(self) -> float:
        area = self.area()
        variance = 0.0
        for counts, shares in zip((self.cases, self.controls), self._placements(), strict=True):
            variance += counts @ (shares - area) ** 2 / (counts.sum() - 1) / counts.sum()
        return float(np.sqrt(variance))

    def hanley_error(self) -> float:
        area = self.area()
        variance = area * (1 - area)
        sides = [(self.cases, self.controls), (self.controls, self.cases)]
        for (own, other), shares in zip(sides, self._placements(), strict=True):
            tied = other / other.sum()
            both_beyond = own @ (shares**2 + tied**2 / 12) / own.sum()
            variance += (other.sum() - 1) * (both_beyond - area**2)
        return float(np.sqrt(variance / (self.cases.sum() * self.controls.sum())))

    def by_cutpoint(self) -> Array:
        """Give a row for each level and one past the last, taking scores from it up as positive.

        The columns are the percentages of cases, controls and all rows that are classified
        correctly, and the positive and negative likelihood ratios.
        """
        missed = np.append(0, self.cases.cumsum())
        cleared = np.append(0, self.controls.cumsum())
        sensitivity = 1 - missed / missed[-1]
        specificity = cleared / cleared[-1]
        correct = (missed[-1] - missed + cleared) / self.size
        ratios = [sensitivity / (1 - specificity), (1 - sensitivity) / specificity]
        return np.column_stack([100 * sensitivity, 100 * specificity, 100 * correct, *ratios])

    def classified(self, cutoff: float) -> Array:
        """Count positive, negative and all rows, by cases, controls and both."""
        positive = self.levels >= cutoff
        counts = np.column_stack([self.cases, self.controls, self.cases + self.controls])
        return np.array([positive @ counts, ~positive @ counts, counts.sum(axis=0)])


def classification_rates(table: Array) -> dict[str, float]:
    """Give the percentages of a `Ratings.classified` table, under Stata's names."""
    of_truth = 100 * table / table[-1]
    of_class = 100 * table / table[:, -1:]
    return {
        "P_corr": 100 * (table[0, 0] + table[1, 1]) / table[2, 2],
        "P_p1": of_truth[0, 0],
        "P_n0": of_truth[1, 1],
        "P_p0": of_truth[0, 1],
        "P_n1": of_truth[1, 0],
        "P_1p": of_class[0, 0],
        "P_0n": of_class[1, 1],
        "P_0p": of_class[0, 1],
        "P_1n": of_class[1, 0],
    }
