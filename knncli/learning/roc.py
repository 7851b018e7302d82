"""How well a score tells cases from controls: the ROC curve, its area, and rates at a cutoff."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.stats.moments import middle_ranks

# Posteriors that differ only past this many decimals are equal.
DECIMALS = 12


class Roc(NamedTuple):
    """The cases, each placed among the controls. Cases with one score may share an entry.

    A share `low` of the controls scores above a case, and a share `high` at least as well.
    Its own weight is spread evenly over the false positive rates between.
    """

    low: Array
    high: Array
    weights: Array

    def area(self) -> float:
        if not len(self.weights):
            return np.nan
        return float((self.weights * (1 - (self.low + self.high) / 2)).sum() / self.weights.sum())

    def widest_gap(self) -> float:
        """Give the Kolmogorov-Smirnov statistic: the most that the two rates ever differ."""
        if not len(self.weights):
            return np.nan
        false, true = self.curve()
        return float(np.abs(true - false).max())

    def curve(self) -> tuple[Array, Array]:
        """False and true positive rates, from the strictest threshold down."""
        ends = np.concatenate([self.low, self.high, [0, 1]]).round(DECIMALS)
        false, places = np.unique(ends, return_inverse=True)
        starts, stops = places[:-2].reshape(2, -1)
        shares = self.weights / self.weights.sum()
        sudden = starts == stops
        jumps = np.bincount(starts[sudden], shares[sudden], len(false))
        starts = starts[~sudden]
        stops = stops[~sudden]
        slopes = shares[~sudden] / (false[stops] - false[starts])
        turns = np.bincount(starts, slopes, len(false)) - np.bincount(stops, slopes, len(false))
        climbs = np.append(0, turns.cumsum()[:-1] * np.diff(false))
        # At each false positive rate, the curve has a point before its jump and one after.
        true = np.column_stack([climbs, jumps]).ravel().cumsum()
        return false.repeat(2), true.clip(0, 1)


def roc(positive: Array, posterior: Array, weights: Array, twins: Array | None = None) -> Roc:
    """Rows with the same number in `twins` count as tied with each other, whatever their scores.

    That is for rows with equal predictors under leave-one-out or folds. Leaving a row out lowers
    its own group's share, so each positive row would rank below its negative twins.
    """
    if positive.all() or not positive.any():
        return Roc(np.empty(0), np.empty(0), np.empty(0))
    # A row with no posterior ranks as badly as it can.
    worst = np.where(positive, -1, 2)
    score = np.where(np.isnan(posterior), worst, posterior.round(DECIMALS))
    ratings = Ratings.of(positive, score, weights)
    if twins is None:
        return ratings.roc()
    places = ratings.places[positive]
    reaching = ratings.false_positive_rates()
    # The same count, within each set of twins: keys sort by set, and then by score.
    first_keys = np.unique(twins, return_inverse=True)[1] * len(ratings.levels)
    by_set = Ratings.of(positive, first_keys + ratings.places, weights)
    starts = by_set.levels.searchsorted(first_keys[positive])
    stops = by_set.levels.searchsorted(first_keys[positive] + len(ratings.levels))
    own = by_set.places[positive]
    passed = by_set.false_positive_rates()
    twins_above = passed[own + 1] - passed[stops]
    twins_below = passed[starts] - passed[own]
    return Roc(
        reaching[places + 1] - twins_above, reaching[places] + twins_below, weights[positive]
    )


class Ratings(NamedTuple):
    """The distinct scores in ascending order, and how many controls and cases have each.

    `places` has each row's place among the levels.
    """

    levels: Array
    controls: Array
    cases: Array
    places: Array

    @staticmethod
    def of(is_case: Array, scores: Array, weights: Array) -> "Ratings":
        levels, places = np.unique(scores, return_inverse=True)
        controls = np.bincount(places, np.where(is_case, 0, weights))
        cases = np.bincount(places, np.where(is_case, weights, 0))
        return Ratings(levels, controls, cases, places)

    @property
    def size(self) -> float:
        return float(self.controls.sum() + self.cases.sum())

    def false_positive_rates(self) -> Array:
        """Give the share of the controls at each level or above it, and then 0."""
        reaching = np.append(self.controls[::-1].cumsum()[::-1], 0)
        return reaching / reaching[0]

    def roc(self) -> Roc:
        rates = self.false_positive_rates()
        levels = np.flatnonzero(self.cases > 0)
        return Roc(rates[levels + 1], rates[levels], self.cases[levels])

    def placements(self) -> tuple[Array, Array]:
        """At each level: the shares of the controls below and of the cases above, ties as half."""
        below = middle_ranks(self.controls)
        above = 1 - middle_ranks(self.cases)
        return below, above

    def area(self) -> float:
        return self.roc().area()

    def delong_error(self) -> float:
        area = self.area()
        variance = 0.0
        for counts, shares in zip((self.cases, self.controls), self.placements(), strict=True):
            variance += counts @ (shares - area) ** 2 / (counts.sum() - 1) / counts.sum()
        return float(np.sqrt(variance))

    def hanley_error(self) -> float:
        area = self.area()
        variance = area * (1 - area)
        sides = [(self.cases, self.controls), (self.controls, self.cases)]
        for (own, other), shares in zip(sides, self.placements(), strict=True):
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


class AreaComparison(NamedTuple):
    """The areas of several curves, and their covariances by DeLong's method."""

    areas: Array
    covariances: Array
    sizes: list[float]

    @staticmethod
    def of_separate_samples(ratings: list[Ratings]) -> "AreaComparison":
        areas = np.array([own.area() for own in ratings])
        variances = [own.delong_error() ** 2 for own in ratings]
        return AreaComparison(areas, np.diag(variances), [own.size for own in ratings])

    @staticmethod
    def of(ratings: list[Ratings], is_case: Array, weights: Array) -> "AreaComparison":
        """For scores of the same rows."""
        areas = np.array([own.area() for own in ratings])
        covariances = np.zeros((len(ratings), len(ratings)))
        for side, rows in enumerate([is_case, ~is_case]):
            shares = np.array([own.placements()[side][own.places[rows]] for own in ratings])
            gaps = shares - areas[:, None]
            count = weights[rows].sum()
            covariances += (gaps * weights[rows]) @ gaps.T / (count - 1) / count
        return AreaComparison(areas, covariances, [own.size for own in ratings])

    def test(self, contrasts: Array) -> tuple[float, int]:
        """Wald's chi-squared that the contrasts of the areas are 0, and its degrees of freedom."""
        if not np.isfinite(self.covariances).all():
            return np.nan, 0
        variances, axes = np.linalg.eigh(contrasts @ self.covariances @ contrasts.T)
        scale = self.covariances.max() * np.square(contrasts).sum()
        kept = variances > scale * 10.0**-DECIMALS
        if not kept.any():
            return np.nan, 0
        gaps = contrasts @ self.areas @ axes[:, kept]
        return float((gaps**2 / variances[kept]).sum()), int(kept.sum())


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
