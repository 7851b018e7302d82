"""Relevance weights and ranks, against scikit-learn, scipy and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif
from sklearn.linear_model import Ridge
from sklearn.metrics import mutual_info_score

from knncli.learning.relevance import RELEVANCES
from knncli.learning.sample import Sample
from knncli.learning.step import Recipe
from knncli.learning.transform import Ranking

ROWS = 900  # enough for ten bins


def sample_of(x, y, groups, weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    return Sample(x, y, weights, np.arange(len(y)), groups)


@pytest.fixture(params=range(3))
def rows(request):
    random = np.random.default_rng(request.param)
    y = random.integers(0, 3, ROWS)
    x = random.normal(size=(ROWS, 4)) + np.outer(y, [0, 0.2, 1, -0.5])
    return stats.zscore(x, ddof=1), y


def test_eta_is_the_root_of_the_share_between_groups(rows):
    x, y = rows
    ratio = f_classif(x, y)[0] * 2 / (ROWS - 3)
    assert RELEVANCES["eta"](sample_of(x, y, 3)) == pytest.approx(np.sqrt(ratio / (1 + ratio)))


def test_eta_of_a_quantity_goes_by_deciles(rows):
    x, _ = rows
    y = pd.Series(x[:, 2] ** 2 + x[:, 0])
    wanted = [
        y.groupby(pd.qcut(own, 10, labels=False)).transform("mean").std() / y.std() for own in x.T
    ]
    assert RELEVANCES["eta"](sample_of(x, y.to_numpy(), 0)) == pytest.approx(wanted)


def test_information_is_that_of_deciles_less_chance(rows):
    x, y = rows
    raw = np.array([mutual_info_score(y, pd.qcut(own, 10, labels=False)) for own in x.T])
    chance = (10 - 1) * (3 - 1) / (2 * ROWS)
    assert RELEVANCES["mi"](sample_of(x, y, 3)) ** 2 == pytest.approx(np.maximum(raw - chance, 0))


def test_ridge_is_the_size_of_the_coefficients(rows):
    x, y = rows
    indicators = stats.zscore(np.eye(3)[y], ddof=1)
    coefficients = Ridge(alpha=0.1 * (ROWS - 1)).fit(x, indicators).coef_
    wanted = np.linalg.norm(coefficients, axis=0)
    assert RELEVANCES["ridge"](sample_of(x, y, 3)) == pytest.approx(wanted)


@pytest.mark.parametrize("kind", RELEVANCES)
def test_a_frequency_weight_is_so_many_copies(rows, kind):
    x, y = rows
    copies = np.random.default_rng(0).integers(1, 4, ROWS)
    x = x - np.average(x, axis=0, weights=copies)
    expanded = sample_of(x.repeat(copies, axis=0), y.repeat(copies), 3)
    weighted = sample_of(x, y, 3, copies.astype(float))
    assert RELEVANCES[kind](weighted) == pytest.approx(RELEVANCES[kind](expanded))


def test_ranks_are_mid_ranks(rows):
    x = rows[0].round(1)
    step = Ranking.learn(Recipe((), ()), sample_of(x, rows[1], 3), np.arange(4))
    assert step.apply(x) == pytest.approx((stats.rankdata(x, axis=0) - 0.5) / ROWS)
