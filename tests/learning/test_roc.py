import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli.learning.roc import roc


@given(st.integers(0, 10**6), st.booleans())
def test_the_area_counts_pairs_and_the_curve_encloses_it(seed, with_twins):
    random = np.random.default_rng(seed)
    positive = np.arange(30) < 12
    score = random.integers(0, 6, 30) / 5
    weights = random.uniform(0.1, 3, 30)
    twins = random.integers(0, 8, 30) if with_twins else np.arange(30)
    won = 0
    for i in range(12):
        for j in range(12, 30):
            tied = score[i] == score[j] or twins[i] == twins[j]
            won += weights[i] * weights[j] * (0.5 if tied else score[i] > score[j])
    expected = won / weights[:12].sum() / weights[12:].sum()
    found = roc(positive, score, weights, twins if with_twins else None)
    false, true = found.curve()
    assert found.area() == pytest.approx(expected)
    assert np.trapezoid(true, false) == pytest.approx(expected)
    assert [false[0], true[0], false[-1], true[-1]] == pytest.approx([0, 0, 1, 1])
    assert (np.diff(true) > -1e-9).all()
