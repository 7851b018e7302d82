"""From likelihoods to classes: priors, posteriors and tied groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knncli.engine.arrays import Array
from knncli.engine.distinct import scramble
from knncli.engine.identity import place_in_file
from knncli.engine.sample import Answers, Estimate

POSTERIOR_TIE = 1e-12
UNCLASSIFIED = -1


class Decision(NamedTuple):
    priors: Array
    ties: str = "missing"
    seed: int = 0

    def classes(self, estimate: Estimate, ids: Array) -> tuple[Array, Array]:
        """Each row's class, and its scores (groups by rows). `ids` covers all query rows."""
        factors = self.priors / estimate.sizes
        factors /= factors.max() or 1
        # Where priors cancel sizes, they must do so exactly, or 3 votes of 5 would not be 0.6.
        factors[factors > 1 - 1e-15] = 1
        scores = estimate.values * factors[:, None]
        best = scores.max(axis=0)
        top = scores >= best * (1 - POSTERIOR_TIE)
        # Where one group is on top, this product is its number.
        classes = np.einsum("i,ij->j", np.arange(len(scores)), top)
        classes[best == 0] = UNCLASSIFIED
        tied = np.flatnonzero((top.sum(axis=0, dtype=np.int32) > 1) & (best > 0))
        if len(tied):
            classes[tied] = self._break_ties(top[:, tied], tied, estimate, ids)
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
    """For each row: its class or fitted value, its winning posterior, and any others asked for."""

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
        result.winning[estimate.rows] = scores.max(axis=0) / total
        if groups:
            result.posteriors[estimate.rows] = (scores[list(groups)] / total).T

    answers.visit(store)
    return result
