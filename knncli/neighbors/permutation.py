"""Scoring held-out rows again with one predictor's values dealt out among them at random."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ratio
from knncli.learning.decision import Decision, predict
from knncli.learning.roc import roc
from knncli.learning.sample import Answers, Sample
from knncli.learning.scores import ErrorSums, Hits, brier_losses, cost_losses, with_total

# A search is cheapest for many rows at once. This many values bound the memory that it takes.
VALUES_PER_QUERY = 4_000_000


def drawn_copies(rows: Sample, most: int, generator: np.random.Generator) -> tuple[Array, Array]:
    """Draw at most so many observations, and give the place and the weight of each.

    The largest groups give up observations first, and the weights restore each group's share.
    """
    copies = rows.copies.round().astype(np.int64)
    strata = rows.y if rows.groups else np.zeros(len(rows.y), dtype=np.intp)
    sizes = np.bincount(strata, copies)
    smallest_first = [group for group in sizes.argsort(kind="stable") if sizes[group]]
    places = []
    weights = []
    for turn, group in enumerate(smallest_first):
        members = np.flatnonzero(strata == group)
        size = int(sizes[group])
        quota = min(size, max(1, most // (len(smallest_first) - turn)))
        most -= quota
        drawn = np.sort(generator.choice(size, quota, replace=False))
        chosen = members[copies[members].cumsum().searchsorted(drawn, side="right")]
        each = rows.weights[chosen] / copies[chosen]
        places.append(chosen)
        weights.append(each * (rows.weights[members].sum() / each.sum()))
    return np.concatenate(places), np.concatenate(weights)


def donors(weights: Array, generator: np.random.Generator) -> Array:
    """Choose, for each row, the row whose value it gets.

    Rows give in proportion to their weights, so equal weights make a plain permutation.
    """
    count = len(weights)
    ends = weights.cumsum() * (count / weights.sum())
    givers = ends.searchsorted(np.arange(count) + generator.random())
    return generator.permutation(givers.clip(max=count - 1))


class Shuffles(NamedTuple):
    """Versions of the rows: first as they are, then each predictor shuffled in each way.

    `donors` has a line for each repeat. `decision` is the whole sample's, or None in regression.
    """

    rows: Sample
    term_columns: list[range]
    donors: Array
    criterion: str
    decision: Decision | None

    @property
    def versions(self) -> int:
        return 1 + len(self.term_columns) * len(self.donors)

    def _changed(self, number: int, places: Array) -> tuple[Array, Array]:
        """Which of these rows a version changes, and their values in it. The first has them all."""
        if not number:
            return np.arange(len(places)), self.rows.x[places]
        term, repeat = divmod(number - 1, len(self.donors))
        columns = self.term_columns[term]
        given = self.rows.x[self.donors[repeat, places, None], columns]
        changed = np.flatnonzero((given != self.rows.x[places[:, None], columns]).any(axis=1))
        x = self.rows.x[places[changed]]
        x[:, columns] = given[changed]
        return changed, x

    def answered(
        self, places: Array, ask: Callable[[Array], Answers], decision: Decision | None
    ) -> Array:
        """Ask one model about some rows. Returns what the score needs, as versions by rows."""
        step = max(1, VALUES_PER_QUERY // (len(places) * self.rows.x.shape[1]))
        answered = np.empty((self.versions, len(places)))
        is_changed = np.zeros(answered.shape, dtype=bool)
        for start in range(0, self.versions, step):
            numbers = range(start, min(start + step, self.versions))
            changed, tables = zip(*(self._changed(own, places) for own in numbers), strict=True)
            rows = np.concatenate(changed)
            if len(rows):
                cells = (np.repeat(numbers, [len(own) for own in changed]), rows)
                answered[cells] = self._needed(ask(np.concatenate(tables)), places[rows], decision)
                is_changed[cells] = True
        return np.where(is_changed, answered, answered[0])

    def _needed(self, answers: Answers, places: Array, decision: Decision | None) -> Array:
        """Give each row's Brier loss, its positive posterior, or else its prediction."""
        ids = self.rows.ids[places]
        if self.criterion == "brier":
            posteriors = predict(answers, ids, decision, range(self.rows.groups)).posteriors
            return brier_losses(self.rows.y[places], posteriors.T)
        if decision and self.criterion == "auc":
            return predict(answers, ids, decision, [decision.positive]).posteriors[:, 0]
        return predict(answers, ids, decision).values

    def score(self, answered: Array) -> float:
        """Score one version, from its line of what `answered` gave for all the rows."""
        y = self.rows.y
        weights = self.rows.weights
        groups = self.rows.groups
        decision = self.decision
        if decision is None:
            return float(
                ErrorSums(*ErrorSums.sums(y, answered, weights)).measures()[self.criterion]
            )
        if self.criterion == "auc":
            return roc(y == decision.positive, answered, weights).area()
        if self.criterion == "f1":
            hits = Hits(*Hits.sums(y, answered.astype(np.intp), weights, groups))
            return float(hits.macro(hits.f1()))
        losses = answered
        if self.criterion == "error":
            losses = np.where(answered == y, 0.0, 1.0)
        elif self.criterion == "cost" and decision.costs is not None:
            losses = cost_losses(y, answered.astype(np.intp), decision.costs)
        by_group = ratio(np.bincount(y, weights * losses, groups), self.rows.group_sizes())
        return float(with_total(by_group, decision.priors)[-1])
