from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer

from knncli.learning import transform
from knncli.learning.sample import Sample
from knncli.learning.step import MIXED, Recipe, Step
from knncli.learning.transform import learn


def sample_of(x):
    return Sample(x, np.zeros(len(x)), np.ones(len(x)), np.arange(len(x)))


def test_steps_apply_in_order_and_keep_track_of_their_columns():
    x = np.random.default_rng(0).normal(size=(30, 3))
    x[:, 1] = 7
    x[3, 0] = np.nan
    recipe = Recipe((True,) * 3, (False,) * 3, {"impute": "mean"})
    fitted, coordinates = learn(recipe, sample_of(x))
    filled = SimpleImputer().fit_transform(x)[:, [0, 2]]
    scaled = (filled - filled.mean(axis=0)) / filled.std(axis=0, ddof=1)
    np.testing.assert_allclose(coordinates, scaled, atol=1e-12)
    np.testing.assert_array_equal(fitted.apply(x), coordinates)
    assert fitted.sources().tolist() == [0, 2]
    assert fitted.constant_predictors() == [1]

    rotated, coordinates = learn(
        recipe._replace(requested={"impute": "mean", "pca": 1}), sample_of(x)
    )
    np.testing.assert_allclose(abs(coordinates), abs(PCA(1).fit_transform(scaled)))
    assert rotated.sources().tolist() == [MIXED]


def test_a_new_step_is_one_class(monkeypatch):
    @dataclass(frozen=True)
    class Clipping(Step):
        name = "clip"
        highest: np.ndarray

        @classmethod
        def learn(cls, recipe, sample, sources):
            return cls(np.quantile(sample.x, recipe.requested["clip"], axis=0))

        def apply(self, x):
            return np.minimum(x, self.highest)

    monkeypatch.setattr(transform, "STEPS", (*transform.STEPS, Clipping))
    x = np.array([[1.0], [2.0], [30.0]])
    fitted, _ = learn(Recipe((False,), (False,), {"clip": 0.5}), sample_of(x))
    assert fitted.apply(np.array([[0.0], [9.0]])).tolist() == [[0], [2]]
