"""Intervals for a mean loss, against statsmodels and against repeated sampling."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

from knncli.stats.mean_intervals import MeanLoss


def unstratified(losses, weights=None, copies=None, clusters=None):
    ones = np.ones(len(losses))
    weights = ones if weights is None else weights
    copies = ones if copies is None else copies
    return MeanLoss.of(losses, weights, copies, np.zeros(len(ones), int), np.ones(1), clusters)


@pytest.mark.parametrize("wrong", [0, 1, 17, 50])
def test_a_plain_rate_gets_wilsons_interval(wrong):
    loss = unstratified((np.arange(50) < wrong).astype(float))
    expected = proportion_confint(wrong, 50, method="wilson")
    assert loss.interval_of_rate() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_variance_under_weights_and_clusters_is_the_sandwich(seed):
    random = np.random.default_rng(seed)
    clusters = random.integers(12, size=90) * 3
    losses = random.exponential(size=90) + clusters / 10
    weights = random.uniform(1, 5, 90)
    model = sm.WLS(losses, np.ones(90), weights)
    expected = model.fit(cov_type="cluster", cov_kwds={"groups": clusters})
    loss = unstratified(losses, weights, clusters=clusters)
    assert (loss.mean, loss.variance) == pytest.approx((expected.params[0], expected.bse[0] ** 2))


def test_copies_count_as_rows():
    losses = np.array([0.0, 1, 4])
    copies = np.array([5, 2, 3])
    assert unstratified(losses, copies, copies) == pytest.approx(
        unstratified(losses.repeat(copies))
    )


def test_intervals_cover_the_truth_95_times_in_100():
    random = np.random.default_rng(0)
    strata = (np.arange(400) < 40).astype(int)
    ones = np.ones(400)
    rates = roots = 0
    for _ in range(1000):
        wrong = random.random(400) < np.array([0.1, 0.3])[strata]
        loss = MeanLoss.of(wrong.astype(float), ones, ones, strata, np.array([0.5, 0.5]), None)
        low, high = loss.interval_of_rate()
        rates += low < 0.2 < high
        low, high = unstratified(random.normal(scale=2, size=400) ** 2).interval_of_root()
        roots += low < 2 < high
    assert (rates, roots) == pytest.approx((950, 950), abs=20)
