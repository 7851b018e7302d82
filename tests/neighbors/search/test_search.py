"""Every search path equals the plain reference, for every measure."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knncli.compute.workers import Workers
from knncli.neighbors.filters import quantized_filters
from knncli.neighbors.filters.compiled_filters import compiled
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.search import (
    candidates,
    cell_scan,
    cells,
    half_sweep,
    one_pass_scan,
    projected_scan,
    projection,
    scan,
    tree,
)
from knncli.neighbors.search.problem import Problem
from knncli.neighbors.search.projected_scan import ProjectedScan
from knncli.neighbors.search.projection import Projection

import reference
from helpers import counts, with_data

WORKERS = Workers()
# Where a float32 filter is weakest.
SHAPES = {
    "normal": lambda random, size: random.normal(size=size),
    "lattice": lambda random, size: random.integers(-1, 3, size) * 1.0,
    "indicators": lambda random, size: np.where(
        np.arange(size[1]) % 3 == 2, random.normal(size=size), 3.3 * (random.random(size) < 0.3)
    ),
    "decimals": lambda random, size: random.integers(0, 12, size) / 10,
    "offset": lambda random, size: 1.7e9 + random.integers(0, 9, size),
    "scales": lambda random, size: random.normal(size=size) * 1e4 ** np.arange(size[1]),
    "outliers": lambda random, size: (
        random.normal(size=size) * np.where(random.random(size) < 0.03, 1e12, 1)
    ),
    "clusters": lambda random, size: (
        random.normal(size=size) + 1e7 * random.integers(0, 2, (size[0], 1))
    ),
}
EXTREMES = {
    "huge": lambda random, size: random.normal(size=size) * 1e300,
    "tiny": lambda random, size: random.normal(size=size) * 1e-300,
    "both": lambda random, size: (
        random.normal(size=size) * random.choice([1e-300, 1, 1e300], (size[0], 1))
    ),
}


def every_method(problem):
    measure = problem.measure
    if measure.has_embedding:
        yield tree.built_tree(problem)
    if measure.is_euclidean:
        yield ProjectedScan(problem, Projection.of(problem), WORKERS)
    for keys in measure.filters(problem.queries, problem.points):
        yield scan.Scan(problem, keys)
        yield one_pass_scan.OnePassScan(problem, keys)
        if keys.cell_power:
            yield cell_scan.CellScan(problem, keys)
        if keys.can_be_compiled:
            yield scan.Scan(problem, compiled(keys))
        if keys.can_be_compiled and keys.cell_power:
            yield cell_scan.CellScan(problem, compiled(keys))


def check(name, rows, queries, k, radius=None):
    measure = measure_named(name)
    points = measure.prepare(rows)
    asked = points if queries is None else measure.prepare(queries)
    limit = None if radius is None else measure.unreport(radius)
    problem = Problem(
        measure, points, np.ones(len(rows)), asked, np.zeros(len(asked), int), k, limit
    )
    expected = {
        number: {i for _, i in reference.neighbors(rows.tolist(), query, name, k, radius)}
        for number, query in enumerate((rows if queries is None else queries).tolist())
    }
    for method in every_method(problem):
        found = {}
        for block in method.blocks(WORKERS, lambda share: None):
            for query, neighbors, distances, reach in zip(*block, problem.limits(block)):
                assert query not in found
                found[query] = set(neighbors[distances <= reach].tolist())
        assert found == expected, (type(method), type(getattr(method, "filter", None)))


@pytest.fixture
def small_tiles(monkeypatch):
    """So that small inputs cross the edges of strips, tiles and parts."""
    for name, value in {"PIECE": 128, "STRIP": 8, "TILE": 16}.items():
        monkeypatch.setattr(scan, name, value)
    monkeypatch.setattr(half_sweep, "PIECE", 128)
    monkeypatch.setattr(tree, "PIECE", 64)
    monkeypatch.setattr(one_pass_scan, "PIECE", 256)
    monkeypatch.setattr(one_pass_scan, "FEWEST_QUERIES", 2)
    monkeypatch.setattr(candidates, "GROUPS_PER_KEY", 2)
    monkeypatch.setattr(candidates, "LARGEST_GROUP", 3)
    monkeypatch.setattr(cell_scan, "PIECE", 32)
    monkeypatch.setattr(cell_scan, "LARGEST_CELL", 3)
    monkeypatch.setattr(cells, "SMALLEST_CELL", 1)
    monkeypatch.setattr(quantized_filters, "FEWEST_INDICATORS", 2)
    monkeypatch.setattr(projection, "COLUMNS_PER_AXIS", 2)
    monkeypatch.setattr(projected_scan, "SCREEN_WIDTH", 2)
    monkeypatch.setattr(projected_scan, "SPARE_POINTS", 1)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", reference.CONTINUOUS)
@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=3)
@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 9), st.booleans())
def test_continuous_measures(name, shape, seed, columns, k, self_join):
    rows = SHAPES[shape](np.random.default_rng(seed), (70, columns + 2 * (seed % 2 == 0)))
    check(name, rows[:55], None if self_join else rows[45:], k)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(0, 3), st.integers(1, 9), st.booleans())
def test_l1_on_many_indicators_of_any_two_values(seed, others, k, self_join):
    random = np.random.default_rng(seed)
    is_on = random.random((70, 20)) < random.random(20)
    indicators = np.where(is_on, random.normal(size=20), random.normal(size=20))
    rows = random.permutation(np.hstack([indicators, random.normal(size=(70, others))]), axis=1)
    rows[-1, :3] = 0.5  # a query need not have either value
    points = rows[:55]
    queries = points if self_join else rows[45:]
    first_filter = next(measure_named("L1").filters(queries, points))
    assert isinstance(first_filter, quantized_filters.QuantizedIndicators)
    check("L1", points, None if self_join else queries, k)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", reference.BINARY)
@settings(max_examples=8)
@given(
    st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 9), st.sampled_from([0.15, 0.5, 0.9])
)
def test_binary_measures(name, seed, columns, k, density):
    rows = (np.random.default_rng(seed).random((50, columns)) < density) * 2.5
    check(name, rows[:40], None if seed % 2 else rows[30:], k)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", ["L2", "L1", "Linfinity", "L(3)", "Canberra", "angular"])
@pytest.mark.parametrize("shape", EXTREMES)
def test_extreme_values(name, shape):
    check(name, EXTREMES[shape](np.random.default_rng(1), (50, 3)), None, 4)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(
    "name", ["L2", "L2squared", "L1", "Lpower(1.5)", "cosine", "Canberra", "hamming", "Jaccard"]
)
@pytest.mark.parametrize("radius", [0, 0.7, 1, 50])
def test_radius(name, radius):
    rows = SHAPES["lattice"](np.random.default_rng(2), (90, 4))
    check(name, rows[:70], rows[60:], 1, radius)
    check(name, rows[:70], None, 1, radius)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(
    ("module", "limits"),
    [
        (scan, {"STRIP_BUDGET": 40}),
        (one_pass_scan, {"STRIP_BUDGET": 40}),
        (cell_scan, {"STRIP_BUDGET": 40}),
        (half_sweep, {"BUDGET": 1, "BUDGET_PER_POINT": 1}),
    ],
)
def test_candidates_that_do_not_fit(monkeypatch, module, limits):
    for name, value in limits.items():
        monkeypatch.setattr(module, name, value)
    check("L2", SHAPES["lattice"](np.random.default_rng(3), (90, 3)), None, 5)


@pytest.mark.parametrize("seed", range(5))
def test_subnormal_values_lose_no_neighbor(seed):
    """Their distances have a few digits only, so the measure itself is the reference."""
    rows = np.random.default_rng(seed).normal(size=(300, 5)) * 1e-321
    measure = measure_named("L2")
    problem = Problem(measure, rows, np.ones(300), rows.copy(), np.zeros(300, int), 40)
    distances = measure.distance(rows[:, None], rows)
    expected = (distances <= np.sort(distances)[:, 39:40]).sum(axis=1)
    for method in every_method(problem):
        for block in method.blocks(WORKERS, lambda share: None):
            found = (block.distances <= problem.limits(block)[:, None]).sum(axis=1)
            assert found.tolist() == expected[block.queries].tolist(), type(method)


@pytest.mark.parametrize(("rows", "columns"), [(3000, 3), (3000, 8), (2500, 40)])
def test_larger_data_against_all_pairs(rows, columns):
    from scipy.spatial.distance import cdist

    x = np.random.default_rng(4).normal(size=(rows, columns))
    session = with_data(y=np.arange(rows) % 2, **{f"x{n}": values for n, values in enumerate(x.T)})
    for name, metric in (("L2", "euclidean"), ("L1", "cityblock")):
        session.run(f"discrim knn x*, group(y) k(4) measure({name}); predict {name}_*, neighbors")
        found = session.data.filter(like=f"{name}_").to_numpy() - 1
        assert (found == cdist(x, x, metric).argsort(axis=1)[:, :4]).all()


def test_identical_rows_are_one_point():
    session = with_data(x=np.zeros(200_000), y=np.arange(200_000) % 4 == 0)
    results = session.run("discrim knn x, group(y) k(5) priors(proportional) lootable")
    assert counts(results["loo"]) == "150000 0 / 50000 0"


def test_mass_ties_need_no_matrix_of_all_pairs(monkeypatch):
    monkeypatch.setattr("knncli.neighbors.index.KEPT_IN_ALL", 1000)
    rows = 8000
    session = with_data(code=[f"c{n}" for n in range(rows)], y=np.arange(rows) % 4 == 0)
    session._workspace.workers.threads = 2
    tracemalloc.start()
    results = session.run("discrim knn code, group(y) k(2) measure(hamming) priors(proportional)")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts(results["resubstitution"]) == "6000 0 / 2000 0"
    assert peak < rows * rows * 8
