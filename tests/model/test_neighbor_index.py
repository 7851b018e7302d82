"""An index needs no outcome, and gives each row its neighbours with all ties."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from knncli.compute.workers import Workers
from knncli.model.geometry import Geometry, Term
from knncli.model.neighbor_index import NeighborIndex
from knncli.neighbors.votes import Rule

import reference
from helpers import dataset, table_of


def listed(index, data, rows, k):
    queries = index.reader.placed(data, rows, Workers())
    pairs = index.pairs(queries, Rule(k), Workers())
    return sorted(zip(queries.positions[pairs.rows].tolist(), pairs.neighbors.tolist()))


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from(["L2", "L1", "Russell"]))
def test_pairs_equal_the_reference(seed, k, measure):
    x = np.random.default_rng(seed).integers(0, 3, (30, 3)).tolist()
    data = dataset(table_of(x))
    geometry = Geometry(tuple(map(Term, data.variables)), measure)
    index = NeighborIndex.learn(geometry, data, np.arange(20), Workers())
    own = []
    others = []
    for row in range(30):
        without = row if row < 20 else None
        found = reference.neighbors(x[:20], x[row], measure, k=k, without=without)
        (own if row < 20 else others).extend((row, neighbor) for _, neighbor in found)
    assert listed(index, data, np.arange(20), k) == sorted(own)
    assert listed(index, data, np.arange(30), k) == sorted(own + others)


def test_other_data_are_read_through_the_schema():
    data = dataset(pd.DataFrame({"size": [np.nan, 1, 1, 9], "kind": ["a", "a", "b", "b"]}))
    geometry = Geometry((Term("size", standardized=True), Term("kind", indicators=True)))
    index = NeighborIndex.learn(geometry, data, np.arange(4), Workers())
    other = dataset(pd.DataFrame({"kind": ["b", "b"], "size": [np.nan, 2]}))
    assert listed(index, other, np.arange(2), 1) == [(1, 2)]
