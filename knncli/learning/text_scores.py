"""Text in a learned space: it becomes what its words say of the outcome, by ridge regression."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from knncli.compute.arrays import Array
from knncli.learning.adjusting import LEARNED, RELEVANCE
from knncli.learning.sample import Sample
from knncli.learning.step import Recipe, Step
from knncli.learning.text_vectors import Vocabularies, known_keys, text_columns
from knncli.stats import moments

FOLDS = 5
PENALTY = 1.0  # as much as one text, whose vector has length 1
TOLERANCE = 1e-6
MOST_COEFFICIENTS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class ScoringText(Step):
    """Each of the `columns` becomes a score for the quantity, or for each group.

    A training text must not be scored by its own outcome, or later steps would trust the score too
    much. So term j's `keys`, in starts[j]:starts[j + 1], have `scores` from regressions without
    them. Other texts go by the mean `coefficients` of those regressions.
    """

    name = "text_scores"
    learns_from_outcome = True
    vocabularies: Vocabularies
    columns: Array
    coefficients: Array
    starts: Array
    keys: Array
    scores: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return bool(recipe.texts) and recipe.requested.get(RELEVANCE) == LEARNED

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        outcomes = sample.outcome_columns()
        if sample.groups == 2:
            outcomes = outcomes[:, 1:]
        means, deviations = moments.mean_and_sd(outcomes, sample.weights)
        targets = (outcomes - means) / np.where(deviations > 0, deviations, 1)
        columns = text_columns(recipe, sources)
        most = MOST_COEFFICIENTS // targets.shape[1]
        vocabularies = Vocabularies.learn(sample, recipe.texts, columns, most)
        all_keys = []
        all_coefficients = []
        all_scores = []
        for term, column in enumerate(columns):
            keys, members = np.unique(known_keys(sample.x[:, column]), return_inverse=True)
            totals = np.zeros((len(keys), targets.shape[1]))
            np.add.at(totals, members, targets * sample.weights[:, None])
            weights = np.bincount(members, sample.weights)
            vectors = vocabularies.vectors(term, keys)
            coefficients, scores = _cross_fitted(vectors, totals, weights, keys % FOLDS)
            all_keys.append(keys)
            all_coefficients.append(coefficients)
            all_scores.append(scores)
        return cls(
            vocabularies,
            columns,
            coefficients=np.vstack(all_coefficients),
            starts=np.cumsum([0, *map(len, all_keys)]),
            keys=np.concatenate(all_keys),
            scores=np.vstack(all_scores),
        )

    def _scores(self, term: int, column: Array) -> Array:
        own = slice(self.starts[term], self.starts[term + 1])
        keys, members = np.unique(known_keys(column), return_inverse=True)
        places = self.keys[own].searchsorted(keys).clip(max=own.stop - own.start - 1)
        scores = self.scores[own][places]
        is_new = self.keys[own][places] != keys
        if is_new.any():
            first = sum(map(self.vocabularies.width, range(term)))
            coefficients = self.coefficients[first : first + self.vocabularies.width(term)]
            scores[is_new] = self.vocabularies.vectors(term, keys[is_new]) @ coefficients
        return np.where(np.isnan(column)[:, None], np.nan, scores[members])

    def apply(self, x: Array) -> Array:
        parts = []
        done = 0
        for term, column in enumerate(self.columns):
            parts += [x[:, done:column], self._scores(term, x[:, column])]
            done = column + 1
        return np.hstack([*parts, x[:, done:]])

    def sources(self, before: Array) -> Array:
        widths = np.ones(len(before), dtype=int)
        widths[self.columns] = self.scores.shape[1]
        return before.repeat(widths)


def _cross_fitted(vectors: Any, totals: Array, weights: Array, folds: Array) -> tuple[Array, Array]:
    """The mean coefficients of the folds' regressions, and each text's scores without its fold."""
    mean = np.zeros((vectors.shape[1], totals.shape[1]))
    scores = np.empty(totals.shape)
    for fold in range(FOLDS):
        others = folds != fold
        coefficients = _ridge(vectors[others], totals[others], weights[others])
        scores[~others] = vectors[~others] @ coefficients
        mean += coefficients / FOLDS
    return mean, scores


def _ridge(vectors: Any, totals: Array, weights: Array) -> Array:
    """`totals` are the targets times the weights. All the targets are solved as one system."""
    from scipy.sparse.linalg import LinearOperator, cg

    moments_with_targets = vectors.T @ totals
    shape = moments_with_targets.shape

    def times_penalized_gram(flat: Array) -> Array:
        fitted = vectors @ flat.reshape(shape)
        return (vectors.T @ (fitted * weights[:, None])).ravel() + PENALTY * flat

    size = moments_with_targets.size
    system = LinearOperator((size, size), times_penalized_gram, dtype=float)
    solution, _ = cg(system, moments_with_targets.ravel(), rtol=TOLERANCE)
    return solution.reshape(shape)
