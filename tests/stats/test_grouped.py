"""Statistics by group, against the standard library's exact arithmetic."""

import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli.stats.grouped import GroupedSummary

from helpers import column, with_data


@pytest.mark.parametrize("constant", [0.1, 0.3, -1e9 / 7])
@pytest.mark.parametrize(
    "command",
    [
        "egen double r = sd(x)",
        "egen double r = sd(x), by(g)",
        "collapse (sd) r = x",
        "collapse (sd) r = x, by(g)",
        "collapse (semean) r = x [fweight = n], by(g)",
        "collapse (sd) r = x [aweight = 1 / n], by(g)",
        "summarize x; generate double r = r(sd)",
    ],
)
def test_a_constant_has_no_spread(command, constant):
    session = with_data(x=[constant] * 13, g=[1] * 3 + [2] * 10, n=range(1, 14))
    session.run(command)
    assert set(column(session, "r")) == {0}


@given(st.integers(0, 10**6), st.floats(-1e12, 1e12).map(lambda number: round(number, 9)))
def test_weights_count_as_copies_and_a_constant_is_exact(seed, constant):
    random = np.random.default_rng(seed)
    codes = np.arange(40) % 3
    values = np.where(codes == 2, constant, random.normal(size=40))
    weights = random.integers(1, 5, 40)
    summary = GroupedSummary(values, codes, 4, weights.astype(float))
    references = {"mean": statistics.mean, "sd": statistics.stdev, "median": statistics.median}
    for name, reference in references.items():
        copies = [values[codes == code].repeat(weights[codes == code]) for code in range(3)]
        expected = [reference(own.tolist()) for own in copies]
        found = summary.statistic(name)
        assert found[:2] == pytest.approx(expected[:2])
        assert found[2] == expected[2]
        assert np.isnan(found[3])
