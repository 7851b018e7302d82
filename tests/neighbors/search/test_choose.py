"""The choice among tree, scan and cells, with a clock that the test controls."""

import itertools
import sys

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from knncli.compute.arrays import ComputeError
from knncli.compute.distinct_rows import distinct
from knncli.compute.workers import Workers
from knncli.neighbors.filters.compiled_filters import PackedOverlaps, SummedGaps
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.search import choose as choosing
from knncli.neighbors.search import tree_trial
from knncli.neighbors.search.cell_scan import CellScan
from knncli.neighbors.search.choose import choose, search
from knncli.neighbors.search.one_pass_scan import OnePassScan
from knncli.neighbors.search.problem import Problem
from knncli.neighbors.search.projected_scan import ProjectedScan
from knncli.neighbors.search.scan import Scan
from knncli.neighbors.search.tree import Tree

import reference

K = 3


def no_trial():
    raise AssertionError("this choice should need no trial")


def clock_reading(*first, then_step):
    """A clock that gives the first readings, and then rises by a step at each reading."""
    return itertools.chain(first, itertools.count(then_step, then_step)).__next__


def self_join(name, rows):
    measure = measure_named(name)
    points = measure.prepare(rows)
    return Problem(measure, points, np.ones(len(rows)), points, np.arange(len(rows)), K)


def normal_rows(count, columns):
    return np.random.default_rng(0).normal(size=(count, columns))


def assert_finds_the_reference(method, name, rows):
    """Every query is answered once, and three of them are checked in plain Python."""
    checked = [0, len(rows) // 2, len(rows) - 1]
    answered = []
    found = {}
    for block in method.blocks(Workers(), lambda share: None):
        answered += block.queries.tolist()
        limits = method.problem.limits(block)
        for line in np.flatnonzero(np.isin(block.queries, checked)):
            inside = block.distances[line] <= limits[line]
            found[block.queries[line]] = set(block.neighbors[line, inside].tolist())
    assert sorted(answered) == list(range(len(rows)))
    plain = rows.tolist()
    for query in checked:
        expected = reference.neighbors(plain, plain[query], name, K, None)
        assert found[query] == {row for _, row in expected}


@pytest.mark.parametrize(
    ("name", "count", "columns", "expected"),
    [
        pytest.param("L2", 500, 4, Tree, id="few columns"),
        pytest.param("L2", 500, 5, OnePassScan, id="a short job"),
        pytest.param("L1", 500, 2, OnePassScan, id="a short job that would have to load scipy"),
        pytest.param("L(3)", 3000, 40, Scan, id="a long job in too many dimensions"),
        pytest.param("hamming", 500, 2, OnePassScan, id="no embedding"),
    ],
)
def test_choices_that_the_data_decide(name, count, columns, expected):
    rows = normal_rows(count, columns)
    method = choose(self_join(name, rows), Workers(), no_trial)
    assert type(method) is expected
    assert_finds_the_reference(method, name, rows)


@pytest.mark.parametrize(
    ("name", "count", "readings", "step", "expected"),
    [
        pytest.param("L2", 50_000, [], 0, Tree, id="a quick tree beats cells"),
        pytest.param("L2", 50_000, [], 60, CellScan, id="a slow tree loses to cells"),
        pytest.param("L2", 50_000, [0, 0, 0], 60, CellScan, id="slow only after the glance"),
        pytest.param("L1", 30_000, [], 0, Tree, id="a quick tree beats them in L1"),
        pytest.param("L1", 30_000, [], 60, CellScan, id="a slow tree loses to cells in L1"),
        pytest.param("Linfinity", 30_000, [], 60, Scan, id="and Linfinity has no cells"),
    ],
)
def test_choices_that_a_trial_decides(name, count, readings, step, expected):
    rows = normal_rows(count, 6)
    # In this order near rows lie together, as the first pass expects.
    rows = distinct(rows, Workers()).points
    method = choose(self_join(name, rows), Workers(), clock_reading(*readings, then_step=step))
    assert type(method) is expected
    assert_finds_the_reference(method, name, rows)


def test_rare_indicators_part_the_rows_into_cells():
    random = np.random.default_rng(0)
    states = np.identity(40)[random.integers(0, 40, 8000)]
    rows = np.hstack([states / states.std(axis=0), normal_rows(8000, 12)])
    method = choose(self_join("L2", rows), Workers(), no_trial)
    assert type(method) is CellScan
    assert method.forecast.reached_points < len(rows) / 10
    assert_finds_the_reference(method, "L2", rows)


def test_very_wide_data_are_not_worth_cells():
    """Their directions would take the square of the columns in memory."""
    kinds = np.random.default_rng(0).integers(0, 2, (20, 6000))
    rows = np.repeat(kinds, 75, axis=0) + normal_rows(1500, 6000) / 100
    assert not isinstance(choose(self_join("L2", rows), Workers()), CellScan)


@pytest.mark.parametrize("value", [1e307, np.inf, np.nan])
def test_values_too_large_for_distances(value):
    with pytest.raises(ComputeError, match="rescale"):
        search(self_join("L2", np.array([[0, 1], [value, 1]])), Workers())


@pytest.fixture
def every_scan_is_long(monkeypatch):
    monkeypatch.setattr(choosing, "LONG_SECONDS", 0)
    monkeypatch.setattr(choosing, "AXES_PAYOFF", 0)


@pytest.mark.usefixtures("every_scan_is_long")
def test_wide_data_are_projected_only_if_they_have_few_real_dimensions():
    noise = normal_rows(20_000, 400)
    assert type(choose(self_join("L2", noise), Workers())) is Scan
    rows = noise[:, :20] @ normal_rows(20, 400) + noise / 5
    method = choose(self_join("L2", rows), Workers())
    assert type(method) is ProjectedScan
    block = next(method.blocks(Workers(), lambda share: None))
    _, expected = NearestNeighbors(n_neighbors=K).fit(rows).kneighbors(rows[block.queries[:50]])
    assert np.array_equal(block.neighbors[:50, :K], expected)


@pytest.mark.usefixtures("every_scan_is_long")
@pytest.mark.parametrize(("name", "kind"), [("L1", SummedGaps), ("Jaccard", PackedOverlaps)])
def test_long_scans_are_compiled_if_numba_is_there(name, kind, monkeypatch):
    monkeypatch.setattr(choosing, "SHORTEST_COMPILED_SECONDS", 0)
    rows = normal_rows(700, 70).clip(0)
    method = choose(self_join(name, rows), Workers())
    assert type(method.filter) is kind
    assert_finds_the_reference(method, name, rows)
    monkeypatch.delitem(sys.modules, "knncli.neighbors.filters.compiled_filters")
    monkeypatch.setitem(sys.modules, "numba", None)
    assert choose(self_join(name, rows), Workers()).filter.can_be_compiled


def test_a_slow_tree_is_weighed_against_the_compiled_scan(monkeypatch):
    """The tree is level with the plain scan, which is several times slower than the compiled."""
    rows = distinct(normal_rows(30_000, 6), Workers()).points
    problem = self_join("L1", rows)
    plain = choose(problem, Workers(), clock_reading(then_step=60))
    monkeypatch.setattr(tree_trial, "_timed", lambda *_, **__: plain.seconds_per_query())
    assert type(choose(problem, Workers())) is Tree
    monkeypatch.setattr(choosing, "LONG_SECONDS", 0)
    assert type(choose(problem, Workers()).filter) is SummedGaps


def test_short_scans_are_compiled_once_they_have_added_up():
    problem = self_join("L1", normal_rows(3000, 30))
    assert type(choose(problem, Workers()).filter) is not SummedGaps
    for _ in range(1000):
        choosing.search(problem, Workers(threads=1))  # it searches only when it is read
        if type(choose(problem, Workers()).filter) is SummedGaps:
            return
    pytest.fail("no scan was compiled")
