"""NearestNeighbors, KNNImputer and LocalOutlierFactor, and the metrics for places and gaps."""

import inspect
import pickle
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import impute, neighbors
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.utils.estimator_checks import check_estimator

from knncli import (
    KNNClassifier,
    KNNImputer,
    KNNRegressor,
    LocalOutlierFactor,
    NearestNeighbors,
    limits,
)
from knncli.neighbors.index import Neighborhoods

from helpers import ENVIRONMENT

PEERS = {
    NearestNeighbors: neighbors.NearestNeighbors,
    LocalOutlierFactor: neighbors.LocalOutlierFactor,
    KNNImputer: impute.KNNImputer,
    KNNClassifier: neighbors.KNeighborsClassifier,
    KNNRegressor: neighbors.KNeighborsRegressor,
}
METRICS = ["minkowski", "manhattan", "cosine", "sqeuclidean", "haversine", "nan_euclidean"]


def both(kind, **parameters):
    return kind(**parameters), PEERS[kind](**parameters)


def with_gaps(x, share, seed=0):
    return np.where(np.random.default_rng(seed).random(x.shape) < share, np.nan, x)


def rows_for(metric, rows=400):
    """Rows without ties, of the kind that the metric is for."""
    random = np.random.default_rng(1)
    if metric == "haversine":
        latitudes = np.arcsin(random.uniform(-1, 1, rows))
        return np.column_stack([latitudes, random.uniform(-np.pi, np.pi, rows)])
    x = random.normal(size=(rows, 6))
    if metric == "nan_euclidean":
        x[:, 1:] = with_gaps(x[:, 1:], 0.2)
    return x


@pytest.mark.filterwarnings("ignore:n_neighbors .* is greater than")
@pytest.mark.parametrize(
    "estimator",
    [
        NearestNeighbors(),
        NearestNeighbors(metric="nan_euclidean"),
        KNNImputer(),
        KNNImputer(add_indicator=True, keep_empty_features=True, weights="distance"),
        LocalOutlierFactor(),
        LocalOutlierFactor(novelty=True),
        KNNRegressor(metric="nan_euclidean"),
    ],
    ids=repr,
)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 35


@pytest.mark.parametrize("kind", [NearestNeighbors, KNNImputer, LocalOutlierFactor])
def test_the_parameters_and_defaults_are_scikit_learns(kind):
    ours, theirs = (
        [(each.name, each.kind, repr(each.default)) for each in signature.parameters.values()]
        for signature in map(inspect.signature, (kind, PEERS[kind]))
    )
    assert ours == theirs


def assert_same_graph(ours, theirs):
    assert type(ours) is type(theirs)
    assert ours.nnz == theirs.nnz
    assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_neighbors_equal_scikit_learns(metric):
    x = rows_for(metric)
    ours, theirs = (model.fit(x[:300]) for model in both(NearestNeighbors, metric=metric))
    assert ours.effective_metric_ == theirs.effective_metric_
    assert ours.effective_metric_params_ == theirs.effective_metric_params_
    radius = 1.01 * np.median(theirs.kneighbors()[0])
    for query in (x[300:], None):
        assert_allclose(ours.kneighbors(query), theirs.kneighbors(query), atol=1e-9)
        found = ours.radius_neighbors(query, radius)
        expected = theirs.radius_neighbors(query, radius, sort_results=True)
        for own, other in zip(found, expected):
            assert list(map(len, own)) == list(map(len, other))
            assert_allclose(np.concatenate(own), np.concatenate(other), atol=1e-9)
        for mode in ("connectivity", "distance"):
            assert_same_graph(*(model.kneighbors_graph(query, 3, mode) for model in (ours, theirs)))
            assert_same_graph(
                *(model.radius_neighbors_graph(query, radius, mode) for model in (ours, theirs))
            )


@pytest.mark.parametrize("radius", [0, 0.25, 0.5, np.inf])
def test_a_radius_takes_in_its_edge_and_duplicates(radius):
    x = np.random.default_rng(0).integers(0, 3, (80, 4))
    models = [model.fit(x) for model in both(NearestNeighbors, metric="hamming", radius=radius)]
    for query in (x, x[:5] + 7, None):
        assert_same_graph(*(model.radius_neighbors_graph(query) for model in models))


def test_equally_near_rows_come_in_training_order():
    x = np.random.default_rng(0).integers(0, 3, (60, 2))
    distances = np.abs(x[:, None] - x).sum(axis=2).astype(float)
    model = NearestNeighbors(p=1).fit(sparse.csr_array(x))
    assert_array_equal(model.kneighbors(x, 60, False), distances.argsort(kind="stable"))
    np.fill_diagonal(distances, np.inf)
    for k in (1, 4, 59):
        assert_array_equal(model.kneighbors(None, k)[1], distances.argsort(kind="stable")[:, :k])


def test_a_graph_serves_scikit_learns_clustering():
    x = rows_for("minkowski")[:, :2]
    graph = NearestNeighbors(radius=0.2).fit(x).radius_neighbors_graph(x, mode="distance")
    labels = DBSCAN(0.2, metric="precomputed").fit_predict(graph)
    assert_array_equal(labels, DBSCAN(0.2).fit_predict(x))


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAIRS", 1000)
    model = NearestNeighbors(radius=100).fit(rows_for("minkowski"))
    with pytest.raises(ValueError, match="more than 1,000 neighbors to list; use a smaller"):
        model.radius_neighbors()


def test_rows_with_no_column_in_common_are_infinitely_far_apart():
    model = NearestNeighbors(metric="nan_euclidean").fit([[np.nan, 1], [4, np.nan], [2, 2]])
    distances, places = model.kneighbors([[1, np.nan]], 3)
    assert_allclose(distances, [[2**0.5, 18**0.5, np.inf]])
    assert places.tolist() == [[2, 1, 0]]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["haversine", "nan_euclidean"])
def test_models_of_places_and_gaps_equal_scikit_learns(metric, weights):
    x = rows_for(metric)
    y = np.random.default_rng(0).integers(0, 3, 300)
    for kind, method in ((KNNClassifier, "predict_proba"), (KNNRegressor, "predict")):
        models = [model.fit(x[:300], y) for model in both(kind, metric=metric, weights=weights)]
        for query in (x[300:], None):
            assert_allclose(*(getattr(model, method)(query) for model in models), atol=1e-9)


@pytest.mark.parametrize("metric", ["haversine", "nan_euclidean"])
def test_a_list_of_k_is_searched_under_these_metrics(metric):
    x = rows_for(metric, 150)
    y = x[:, 0] + np.random.default_rng(0).normal(size=150)

    def error(k):
        left_out = neighbors.KNeighborsRegressor(k, metric=metric).fit(x, y).predict(None)
        return np.mean((left_out - y) ** 2)

    ks = [1, 4, 12, 100]
    assert KNNRegressor(ks, metric=metric).fit(x, y).best_params_["n_neighbors"] == min(
        ks, key=error
    )


@pytest.mark.parametrize("contamination", ["auto", 0.1])
@pytest.mark.parametrize("metric", METRICS)
def test_outlier_factors_equal_scikit_learns(metric, contamination):
    x = rows_for(metric)
    ours, theirs = both(LocalOutlierFactor, metric=metric, contamination=contamination)
    assert_array_equal(ours.fit_predict(x), theirs.fit_predict(x))
    assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_)
    assert ours.offset_ == pytest.approx(theirs.offset_)
    assert_allclose(ours.kneighbors(), theirs.kneighbors(), atol=1e-9)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_novelty_scores_equal_scikit_learns_on_real_data(load):
    x, y = load(return_X_y=True)
    ours, theirs = (model.fit(x[y == 1]) for model in both(LocalOutlierFactor, novelty=True))
    for method in ("score_samples", "decision_function", "predict"):
        assert_allclose(getattr(ours, method)(x), getattr(theirs, method)(x), atol=1e-7)
    assert_array_equal(ours.predict(), theirs.predict())


def test_novelty_decides_which_methods_there_are():
    for novelty in (False, True):
        ours, theirs = both(LocalOutlierFactor, novelty=novelty)
        for method in ("fit_predict", "predict", "score_samples", "decision_function"):
            assert hasattr(ours, method) == hasattr(theirs, method)


def test_with_few_rows_all_the_others_are_neighbors():
    x = rows_for("minkowski", 8)
    with pytest.warns(UserWarning, match="n_neighbors"):
        ours, theirs = (model.fit(x) for model in both(LocalOutlierFactor))
    assert ours.n_neighbors_ == theirs.n_neighbors_ == 7
    assert_allclose(ours.negative_outlier_factor_, theirs.negative_outlier_factor_)


def test_factors_among_duplicates_are_moderate_and_ignore_row_order():
    random = np.random.default_rng(0)
    x = np.vstack([np.zeros((30, 2)), random.integers(-3, 4, (200, 2)), [[20, 20]]])
    order = random.permutation(len(x))
    factors = -LocalOutlierFactor(5).fit(x).negative_outlier_factor_
    assert factors[:-1].max() < 2 < factors[-1] < 100
    assert_array_equal(
        -LocalOutlierFactor(5).fit(x[order]).negative_outlier_factor_, factors[order]
    )


def test_a_row_with_too_few_distances_has_no_factor():
    x = rows_for("nan_euclidean")
    model = LocalOutlierFactor(metric="nan_euclidean", novelty=True).fit(x)
    x[0] = np.nan
    for call in (model.score_samples, model.fit):
        with pytest.raises(ValueError, match="share a column with fewer than 20"):
            call(x)


def plainly_imputed(donors, x, k, weights):
    """One gap at a time, with every donor that ties with the kth."""
    result = x.copy()
    for row, column in zip(*np.nonzero(np.isnan(x))):
        known = donors[~np.isnan(donors[:, column])]
        squares = (known - x[row]) ** 2
        shared = (~np.isnan(squares)).sum(axis=1)
        if not shared.any():
            result[row, column] = known[:, column].mean()
            continue
        values = known[shared > 0, column]
        distances = np.sqrt(np.nanmean(squares[shared > 0], axis=1))
        near = distances <= np.sort(distances)[:k].max() * (1 + 1e-9)
        votes = None
        if weights == "distance":
            votes = distances[near] == 0 if distances.min() == 0 else 1 / distances[near]
        result[row, column] = np.average(values[near], weights=votes)
    return result


def gappy(pattern, seed, rows=500):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 6))
    if pattern == "rare columns":
        return with_gaps(x, [0, 0.1, 0.5, 0.8, 0.95, 0.98], seed)
    if pattern == "disjoint":
        x[::2, :3] = np.nan
        x[1::2, 3:] = np.nan
        x[:3] = random.normal(size=(3, 6))
        x[:3, 0] = np.nan
    elif pattern == "far donors":
        x[:, 0] *= 10
        x[x[:, 0] > 0, 1] = np.nan
    elif pattern == "duplicates":
        return with_gaps(x[:40], 0.3, seed)[random.integers(0, 40, rows)]
    elif pattern == "few values":
        x = x.round()
    elif pattern == "large offsets":
        x += [1e9, 0, -1e7, 1e12, 0, 5]
    elif pattern == "uneven scales":
        x *= [1e8, 1, 1e-8, 1e3, 1, 1e-3]
    elif pattern == "mostly gaps":
        return with_gaps(x, 0.75, seed)
    return with_gaps(x, 0.15, seed)


PATTERNS_WITHOUT_TIES = ["scattered", "rare columns", "disjoint", "far donors", "mostly gaps"]
PATTERNS = [*PATTERNS_WITHOUT_TIES, "duplicates", "few values", "large offsets", "uneven scales"]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("pattern", PATTERNS_WITHOUT_TIES)
def test_imputed_values_equal_scikit_learns(pattern, weights):
    x = gappy(pattern, 0)
    models = [model.fit(x) for model in both(KNNImputer, weights=weights)]
    for rows in (x, gappy("mostly gaps", 1)):
        assert_allclose(*(model.transform(rows) for model in models), atol=1e-4)


@pytest.mark.parametrize(("k", "weights"), [(1, "uniform"), (5, "distance"), (30, "uniform")])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_imputed_values_follow_the_definition_in_any_row_order(pattern, k, weights):
    x = gappy(pattern, k)
    new = gappy(pattern, k + 1, rows=60)
    model = KNNImputer(n_neighbors=k, weights=weights)
    result = model.fit_transform(x)
    assert_allclose(result, plainly_imputed(x, x, k, weights), rtol=1e-12, atol=1e-14)
    assert_allclose(
        model.transform(new), plainly_imputed(x, new, k, weights), rtol=1e-12, atol=1e-14
    )
    order = np.random.default_rng(0).permutation(len(x))
    assert_array_equal(model.fit_transform(x[order]), result[order])


def test_donors_with_no_column_in_common_are_not_all_listed(monkeypatch):
    blocks = Neighborhoods.blocks
    sizes = []

    def counted(found):
        for block in blocks(found):
            sizes.append(block.distances.size)
            yield block

    monkeypatch.setattr(Neighborhoods, "blocks", counted)
    KNNImputer().fit_transform(gappy("disjoint", 0, rows=2000))
    assert 0 < sum(sizes) < 2000 * 500


def test_imputing_real_data_equals_scikit_learn():
    x = with_gaps(load_breast_cancer().data, 0.2)
    assert_allclose(*(model.fit_transform(x) for model in both(KNNImputer)))


@pytest.mark.parametrize("marker", [np.nan, -99.9, 0])
@pytest.mark.parametrize("keep_empty_features", [False, True])
@pytest.mark.parametrize("add_indicator", [False, True])
def test_empty_columns_indicators_and_markers(add_indicator, keep_empty_features, marker):
    x = with_gaps(rows_for("minkowski", 60), [0, 0.2, 1, 0.2, 0, 0.1])
    frame = pd.DataFrame(x, columns=list("abcdef"), index=range(100, 160)).fillna(marker)
    new = pd.DataFrame(gappy("scattered", 0, 20), columns=list("abcdef")).fillna(marker)
    ours, theirs = both(
        KNNImputer,
        missing_values=marker,
        add_indicator=add_indicator,
        keep_empty_features=keep_empty_features,
    )
    assert_allclose(ours.fit_transform(frame), theirs.fit_transform(frame))
    assert_allclose(ours.transform(new), theirs.transform(new))
    named = ours.set_output(transform="pandas").transform(frame)
    assert named.index.equals(frame.index)
    assert named.shape == theirs.transform(frame).shape
    if not keep_empty_features:
        assert list(named.columns) == list(theirs.get_feature_names_out())


def test_a_marker_is_found_in_float32_columns_in_any_order():
    frame = pd.DataFrame({"a": [1, 2, 9], "b": [5, -99.9, 7]}, dtype="float32")
    model = KNNImputer(missing_values=-99.9, n_neighbors=1).fit(frame)
    assert model.transform(frame)[1, 1] == model.transform(frame[["b", "a"]])[1, 1] == 5


@pytest.mark.parametrize("order", ["C", "F"])
def test_only_copy_false_fills_the_callers_array(order):
    x = gappy("scattered", 0, 50).copy(order)
    expected = KNNImputer().fit_transform(x)
    assert np.isnan(x).any()
    assert KNNImputer(copy=False).fit_transform(x) is x
    assert_array_equal(x, expected)


ANSWERS = [
    (NearestNeighbors(metric="nan_euclidean"), "kneighbors"),
    (LocalOutlierFactor(metric="nan_euclidean", novelty=True), "score_samples"),
    (KNNImputer(), "transform"),
    (KNNRegressor(metric="nan_euclidean"), "kneighbors"),
]


@pytest.mark.parametrize(("model", "method"), ANSWERS, ids=str)
def test_columns_are_matched_by_header(model, method):
    frame = pd.DataFrame(rows_for("nan_euclidean"), columns=list("abcdef"))
    answer = getattr(model.fit(frame, np.arange(400)), method)
    assert_array_equal(answer(frame[list("fedcba")].assign(note="text")), answer(frame))
    with pytest.raises(ValueError, match="variable c not found"):
        answer(frame.drop(columns="c"))


@pytest.mark.parametrize(("model", "method"), ANSWERS, ids=str)
def test_no_threads_are_left(model, method):
    x = rows_for("nan_euclidean", 4000)
    before = threading.enumerate()
    getattr(model.fit(x, x[:, 0]), method)(x)
    assert threading.enumerate() == before


def test_a_pickled_fit_gives_the_same_answers_in_a_new_process(tmp_path):
    """Each process numbers its rows afresh, which must not make new rows pass for training rows."""
    x = rows_for("nan_euclidean")
    (tmp_path / "job").write_bytes(pickle.dumps((ANSWERS[::-1], x)))
    start = "import pickle, pathlib; job = pathlib.Path('job'); "
    start += "models, x = pickle.loads(job.read_bytes()); "
    fit = "[model.fit(x, x[:, 0]) for model, _ in models]; "
    fit += "job.write_bytes(pickle.dumps((models, x)))"
    use = "job.write_bytes(pickle.dumps([getattr(model, name)(x) for model, name in models]))"
    for step in (fit, use):
        command = [sys.executable, "-c", start + step]
        subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, check=True)
    answers = pickle.loads((tmp_path / "job").read_bytes())
    for (model, method), answer in zip(ANSWERS[::-1], answers):
        assert_array_equal(answer, getattr(model.fit(x, x[:, 0]), method)(x))


PLACES = rows_for("haversine", 30)
WORDS = pd.DataFrame({"size": range(30), "kind": ["a", "b", "c"] * 10})


@pytest.mark.parametrize(
    ("model", "x", "message"),
    [
        (NearestNeighbors(metric="precomputed"), abs(PLACES), "square"),
        (NearestNeighbors(metric=3), PLACES, "a name or a function"),
        (NearestNeighbors(metric="far"), PLACES, "unknown measure"),
        (NearestNeighbors(radius=-1), PLACES, "radius"),
        (NearestNeighbors(radius=np.nan), PLACES, "radius"),
        (NearestNeighbors(n_neighbors=[1, 2]), PLACES, "n_neighbors"),
        (NearestNeighbors(), with_gaps(PLACES, 0.2), "NaN"),
        (NearestNeighbors(), WORDS, 'use metric="hamming" or OneHotEncoder'),
        (NearestNeighbors(metric="haversine"), np.degrees(PLACES), "radians"),
        (NearestNeighbors(metric="haversine"), PLACES[:, ::-1], "latitude first"),
        (NearestNeighbors(metric="haversine"), PLACES[:, :1], "two columns"),
        (LocalOutlierFactor(contamination=0.6), PLACES, "contamination"),
        (LocalOutlierFactor(), PLACES[:1], "1 sample"),
        (KNNImputer(weights=len), PLACES, "weights"),
        (KNNImputer(metric=len), PLACES, "metric"),
        (KNNImputer(missing_values="?"), PLACES, "missing_values"),
        (KNNImputer(missing_values=-1), with_gaps(PLACES, 0.2), "NaN"),
        (KNNImputer(), WORDS, "use OneHotEncoder"),
        (KNNRegressor(metric="haversine", auto=True), PLACES, "as they are"),
        (KNNRegressor(metric=["nan_euclidean", "l1"]), with_gaps(PLACES, 0.2), "NaN"),
        (KNNRegressor(metric="nan_euclidean", relevance="ridge"), PLACES, "complete rows"),
    ],
)
def test_bad_input(model, x, message):
    with pytest.raises(ValueError, match=message):
        model.fit(x, np.arange(len(x)))
