"""An index merges equal rows, does not change as it is used, and can be pickled."""

import pickle

import numpy as np
import pytest

from knncli.compute.workers import Workers
from knncli.learning.sample import Sample
from knncli.learning.step import Recipe
from knncli.neighbors.index import Index, Metric
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.outcomes import members_of

SAMPLE = Sample(
    x=np.array([[0.0, 1], [3, 0], [0, 1], [0, 1]]),
    y=np.array([0, 1, 1, 0]),
    weights=np.array([1.0, 2, 4, 8]),
    ids=np.arange(4),
    groups=2,
)


def index_of(name):
    metric = Metric(Recipe((False, False), (False, False)), measure_named(name))
    return Index.build(SAMPLE.without_outcome(), metric, Workers())


def distances(index):
    blocks = index.around_own_rows(14, None, Workers()).blocks()
    return [line for block in blocks for line in block.distances.tolist()]


def test_members_total_the_weights_of_each_outcome_at_a_point():
    index = index_of("L2")
    starts, outcomes, weights = members_of(index, SAMPLE)
    found = {}
    for point, start, stop in zip(index.distinct.points.tolist(), starts, starts[1:]):
        found[tuple(point)] = dict(zip(outcomes[start:stop], weights[start:stop]))
    assert found == {(0, 1): {0: 1 + 8, 1: 4}, (3, 0): {1: 2}}


@pytest.mark.parametrize(("name", "apart"), [("L1", 4), ("Jaccard", 1)])
def test_an_index_is_unchanged_by_use_and_survives_pickling(name, apart):
    index = index_of(name)
    before = pickle.dumps(index)
    assert distances(index) == [[0, apart], [0, apart]]
    assert pickle.dumps(index) == before
    assert distances(pickle.loads(before)) == [[0, apart], [0, apart]]
