"""Measures are found by name, and survive pickling."""

import pickle

import numpy as np
import pytest

from knncli.compute.arrays import ComputeError
from knncli.neighbors.measure_names import MEASURES, measure_named

SPELLINGS = " ".join(MEASURES).replace("#", "3").split()


def dissimilarity(measure, x, y):
    rows = measure.prepare(np.array([x, y], dtype=float))
    return measure.report(measure.distance(rows[:1], rows[1:]))[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("l2", 5),
        ("Euclidean", 5),
        ("L2squared", 25),
        ("MANHATTAN", 7),
        ("chebyshev", 4),
        ("l(3)", (27 + 64) ** (1 / 3)),
        ("minkowski(3)", (27 + 64) ** (1 / 3)),
        ("lpower(1.5)", 3**1.5 + 4**1.5),
    ],
)
def test_names_and_aliases_in_any_case(name, expected):
    assert dissimilarity(measure_named(name), [0, 0], [3, 4]) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["", "euc", "gower", "l", "l2(3)", "l(3", "lpower"])
def test_unknown_names(name):
    with pytest.raises(ComputeError, match="unknown measure"):
        measure_named(name)


@pytest.mark.parametrize("name", ["l()", "l(#)", "l(0.5)", "l(nan)", "lpower(inf)"])
def test_bad_powers(name):
    with pytest.raises(ComputeError, match="at least 1"):
        measure_named(name)


def test_one_minus_changes_only_the_measure_that_is_asked():
    changed = measure_named("Jaccard")
    changed.use_one_minus()
    x = [1, 1, 1, 1]
    y = [1, 0, 0, 0]
    assert dissimilarity(changed, x, y) == pytest.approx(1 - 1 / 4)
    assert dissimilarity(measure_named("Jaccard"), x, y) == pytest.approx((2 * (1 - 1 / 4)) ** 0.5)


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_measure_can_be_pickled(name):
    measure = measure_named(name)
    restored = pickle.loads(pickle.dumps(measure))
    x = [1, 0, 2, 0, 5]
    y = [1, 3, 0, 0, 4]
    assert dissimilarity(restored, x, y) == dissimilarity(measure, x, y)
