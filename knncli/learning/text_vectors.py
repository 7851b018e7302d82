"""Texts as TF-IDF vectors of length 1, and the step that learns them for `text()`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.text_keys import TextKeys
from knncli.learning.adjusting import LEARNED, RELEVANCE
from knncli.learning.sample import Sample
from knncli.learning.step import Recipe, Step
from knncli.learning.text_features import count_features

NO_TEXT = -1.0  # the key of a missing text, where NaN will not do
# After the features come an axis for all that no training text has, and one for a missing text.
OTHER_AXES = 2


def known_keys(column: Array) -> Array:
    return np.nan_to_num(column, nan=NO_TEXT)


def _idf(texts_with_it: Array | float, all_texts: float) -> Array:
    return np.log((1 + all_texts) / (1 + texts_with_it)) + 1


@dataclass(frozen=True, eq=False, repr=False)
class Vocabularies:
    """Term j reads predictors[j]. Its `features` and their `idf` lie in starts[j]:starts[j + 1]."""

    texts: TextKeys
    predictors: Array
    starts: Array
    features: Array
    idf: Array
    unseen_idf: Array

    @staticmethod
    def learn(sample: Sample, predictors: list[int], columns: Array, most: int) -> "Vocabularies":
        """Of each of these columns of the sample, the `most` common features."""
        assert sample.texts
        features = []
        idf = []
        unseen_idf = []
        for column in sample.x[:, columns].T:
            known = ~np.isnan(column)
            keys, members = np.unique(column[known], return_inverse=True)
            weights = np.bincount(members, sample.weights[known], len(keys))
            counts = count_features(sample.texts.texts(keys))
            texts_with_it = weights @ counts.matrix.sign()
            kept = np.sort(np.argsort(-texts_with_it.round(6), kind="stable")[:most])
            features.append(counts.features[kept])
            idf.append(_idf(texts_with_it[kept], weights.sum()))
            unseen_idf.append(_idf(0, weights.sum()))
        return Vocabularies(
            sample.texts,
            predictors=np.array(predictors),
            starts=np.cumsum([0, *map(len, features)]),
            features=np.concatenate(features),
            idf=np.concatenate(idf),
            unseen_idf=np.array(unseen_idf),
        )

    def width(self, term: int) -> int:
        return int(self.starts[term + 1] - self.starts[term]) + OTHER_AXES

    def vectors(self, term: int, keys: Array) -> Any:
        """A sparse row for each key. What is unknown counts in its length, and matches nothing."""
        from scipy import sparse

        own = slice(self.starts[term], self.starts[term + 1])
        found, counts = count_features(self.texts.texts(keys))
        places = self.features[own].searchsorted(found)
        is_known = np.append(self.features[own], np.uint64(0))[places] == found
        idf = np.where(is_known, np.append(self.idf[own], 0)[places], self.unseen_idf[term])
        values = (1 + np.log(counts.data)) * idf[counts.indices]
        rows = np.repeat(np.arange(len(keys)), np.diff(counts.indptr))
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        unknown = ~is_known[counts.indices]
        unknown_part = np.sqrt(np.bincount(rows[unknown], values[unknown] ** 2, len(keys)))
        values[unknown] = 0
        width = self.width(term) - OTHER_AXES
        weighted = sparse.csr_array(
            (values, places.astype(np.int32)[counts.indices], counts.indptr), (len(keys), width + 1)
        )
        weighted.eliminate_zeros()
        weighted.resize(len(keys), width)
        others = sparse.csr_array(np.column_stack([unknown_part, keys == NO_TEXT]))
        return sparse.hstack([weighted, others], format="csr")

    def is_unknown(self, x: Array) -> Array:
        """Flag the rows in which a text has no feature that a training text has."""
        flags = np.zeros(len(x), dtype=bool)
        for term, predictor in enumerate(self.predictors):
            keys, members = np.unique(known_keys(x[:, predictor]), return_inverse=True)
            vectors = self.vectors(term, keys)
            first_axes = vectors.indices[vectors.indptr[:-1]]
            flags |= (first_axes == self.width(term) - OTHER_AXES)[members]
        return flags


def text_columns(recipe: Recipe, sources: Array) -> Array:
    return np.flatnonzero(np.isin(sources, recipe.texts))


@dataclass(frozen=True, eq=False, repr=False)
class Vectorizing(Step):
    """The vectors are sparse, so the measure compares them itself. Their `columns` become 0."""

    name = "text"
    vocabularies: Vocabularies
    columns: Array

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        return bool(recipe.texts) and recipe.requested.get(RELEVANCE) != LEARNED

    @classmethod
    def learn(cls, recipe: Recipe, sample: Sample, sources: Array) -> Self:
        columns = text_columns(recipe, sources)
        return cls(
            Vocabularies.learn(sample, recipe.texts, columns, np.iinfo(np.int32).max), columns
        )

    def apply(self, x: Array) -> Array:
        x = x.copy()
        x[:, self.columns] *= 0  # a gap stays a gap
        return x
