"""From likelihoods to classes: priors, posteriors and tied groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.distinct_rows import scramble
from knncli.compute.row_ids import place_in_file
from knncli.learning.sample import Answers, Estimate

POSTERIOR_TIE = 1e-12
UNCLASSIFIED = -1


def posteriors_from(scores: Array) -> Array:
    """Groups by rows. A row with no evidence for any group has none."""
    total = scores.sum(axis=0)
    total[total == 0] = np.nan
    return scores / total


class Decision(NamedTuple):
    """The likeliest group wins, unless there are `costs` (true groups by classified ones).

    A `cutoff` outranks both: the `positive` group of two wins if its posterior is above that.
    A row whose class has a posterior below `threshold` is left unclassified.
    """

    priors: Array
    ties: str = "missing"
    seed: int = 0
    costs: Array | None = None
    cutoff: float | None = None
    positive: int = 1
    threshold: float = 0.0

    def scores(self, estimate: Estimate) -> Array:
        """Groups by rows, in proportion to the posteriors."""
        factors = self.priors / estimate.sizes
        factors /= factors.max() or 1
        # Where priors cancel sizes, they must do so exactly, or 3 votes of 5 would not be 0.6.
        factors[factors > 1 - 1e-15] = 1
        return estimate.values * factors[:, None]

    def best_groups(self, scores: Array) -> Array:
        """For each row, mark the group that should be its class, or all that tie for that."""
        if self.cutoff is not None:
            above = scores[self.positive] > self.cutoff * scores.sum(axis=0) * (1 + POSTERIOR_TIE)
            return np.array([above == (group == self.positive) for group in range(2)])
        if self.costs is None:
            return scores >= scores.max(axis=0) * (1 - POSTERIOR_TIE)
        expected_costs = np.einsum("tc,tr->cr", self.costs - self.costs.min(), scores)
        return expected_costs <= expected_costs.min(axis=0) * (1 + POSTERIOR_TIE)

    def classes(self, estimate: Estimate, ids: Array) -> tuple[Array, Array]:
        """Each row's class, and its scores. `ids` covers all query rows."""
        scores = self.scores(estimate)
        top = self.best_groups(scores)
        total = scores.sum(axis=0)
        # Where one group is on top, this product is its number.
        classes = np.einsum("i,ij->j", np.arange(len(scores)), top)
        classes[total == 0] = UNCLASSIFIED
        tied = np.flatnonzero((top.sum(axis=0, dtype=np.int32) > 1) & (total > 0))
        if len(tied):
            classes[tied] = self._break_ties(top[:, tied], tied, estimate, ids)
        if self.threshold:
            own = scores[classes, np.arange(len(classes))]
            classes[own < self.threshold * total * (1 - POSTERIOR_TIE)] = UNCLASSIFIED
        return classes, scores

    def _break_ties(self, top: Array, columns: Array, estimate: Estimate, ids: Array) -> Array:
        if self.ties == "first":
            return top.argmax(axis=0)
        if self.ties == "random":
            turn = np.floor(self._draws(ids[estimate.rows[columns]]) * top.sum(axis=0))
            return (top.cumsum(axis=0) > turn).argmax(axis=0)
        if self.ties == "nearest" and estimate.closest:
            top = estimate.closest(top, columns)
        return np.where(top.sum(axis=0) == 1, top.argmax(axis=0), UNCLASSIFIED)

    def _draws(self, ids: Array) -> Array:
        """A uniform number for each row, fixed by the seed and the row's place in its file."""
        place = place_in_file(ids).astype(np.uint64)
        bits = scramble(place * np.uint64(0x9E3779B97F4A7C15) + np.uint64(self.seed))
        return (bits >> np.uint64(11)) / 2.0**53


class Prediction(NamedTuple):
    """For each row: its class or fitted value, that class's posterior, and any others asked for."""

    values: Array
    winning: Array
    posteriors: Array

    @staticmethod
    def blank(rows: int, decision: Decision | None, groups: Sequence[int]) -> "Prediction":
        values = np.full(rows, UNCLASSIFIED if decision else np.nan)
        return Prediction(values, np.full(rows, np.nan), np.full((rows, len(groups)), np.nan))

    @staticmethod
    def join(parts: "Sequence[Prediction]") -> "Prediction":
        return Prediction(*map(np.concatenate, zip(*parts, strict=True)))

    def rows(self, chosen: Array | slice) -> "Prediction":
        return Prediction(*(field[chosen] for field in self))

    def fill(self, rows: Array, source: "Prediction", places: Array) -> None:
        """Copy the source's rows at `places` into these `rows`."""
        for field, values in zip(self, source, strict=True):
            field[rows] = values.take(places, axis=0)


def predict(
    answers: Answers, ids: Array, decision: Decision | None, groups: Sequence[int] = ()
) -> Prediction:
    """Classify, keeping the posteriors of `groups`; or, with no decision to make, regress."""
    result = Prediction.blank(len(ids), decision, groups)

    def store(estimate: Estimate) -> None:
        if decision is None:
            result.values[estimate.rows] = estimate.values
            return
        classes, scores = decision.classes(estimate, ids)
        result.values[estimate.rows] = classes
        total = scores.sum(axis=0)
        total[total == 0] = np.nan
        winning = scores.max(axis=0)
        if decision.costs is not None or decision.cutoff is not None:
            of_class = scores[classes, np.arange(len(classes))]
            winning = np.where(classes == UNCLASSIFIED, winning, of_class)
        result.winning[estimate.rows] = winning / total
        if groups:
            result.posteriors[estimate.rows] = (scores[list(groups)] / total).T

    answers.visit(store)
    return result
