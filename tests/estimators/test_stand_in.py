"""Sparse matrices, given distances, functions, several outputs and polars, against scikit-learn."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn import over_sampling, under_sampling
from scipy import sparse
from sklearn import neighbors
from sklearn.metrics import DistanceMetric, pairwise_distances
from sklearn.model_selection import cross_val_score

import knncli
from knncli import KNNClassifier, KNNRegressor, LocalOutlierFactor, NearestNeighbors, Session

RANDOM = np.random.default_rng(0)
X = RANDOM.random((90, 4))
NEW = RANDOM.random((25, 4))
Y = RANDOM.integers(0, 3, 90)
Q = RANDOM.normal(size=90)


def words(rows, seed, columns=3000):
    """A few columns are common, and most are rare."""
    random = np.random.default_rng(seed)
    places = (np.arange(rows).repeat(20), (random.zipf(1.3, rows * 20) - 1) % columns)
    return sparse.csr_array((random.random(rows * 20), places), shape=(rows, columns))


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "sqeuclidean", "manhattan"])
def test_sparse_rows_have_scikit_learns_neighbors(metric):
    old = words(600, 1)
    new = words(50, 2)
    expected = neighbors.NearestNeighbors(metric=metric).fit(old.toarray())
    ours = pickle.loads(pickle.dumps(NearestNeighbors(metric=metric).fit(old)))
    for queries, dense in ((new, new.toarray()), (new.toarray(), new.toarray()), (None, None)):
        np.testing.assert_allclose(ours.kneighbors(queries), expected.kneighbors(dense), atol=1e-9)


@pytest.mark.filterwarnings("ignore:whole numbers")
@settings(max_examples=60)
@given(
    st.integers(0, 10_000),
    st.sampled_from(["cosine", "euclidean"]),
    st.sampled_from([1, 1e-30, 1e30]),
)
def test_sparse_rows_vote_as_dense_ones_with_ties_copies_and_empty_rows(seed, metric, unit):
    random = np.random.default_rng(seed)
    x = np.zeros((60, 80))
    x[:, :6] = random.choice([0, 0, 0, 0, 1, -2], (60, 6)) * unit
    weights = random.integers(0, 3, 40)
    model = KNNRegressor(3, metric=metric, weights="distance")
    answers = []
    for rows in (x, sparse.coo_array(x).tocsr()):
        model.fit(rows[:40], Q[:40], sample_weight=weights)
        answers.append(np.append(model.predict(rows[40:]), model.predict(None)))
    np.testing.assert_allclose(*answers, atol=1e-9)


def test_a_sparse_matrix_stays_sparse():
    x = words(2000, 3, columns=1_000_000)
    tracemalloc.start()
    model = KNNClassifier([1, 5], metric="cosine", cv=3).fit(x, np.arange(2000) % 2)
    labels = LocalOutlierFactor(novelty=True).fit(x).predict(x[:9])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert model.predict(x[:9]).shape == labels.shape
    assert peak < 200e6  # it would take 16 GB dense


def squared_gap(a, b, factor=1):
    return factor * ((a - b) ** 2).sum()


@pytest.mark.filterwarnings("ignore:Mind that")
@pytest.mark.parametrize(
    "parameters",
    [
        {"p": 0.5},
        {"p": 3, "metric_params": {"w": np.arange(1.0, 5)}},
        {"metric": "braycurtis"},
        {"metric": "seuclidean", "metric_params": {"V": np.arange(1.0, 5)}},
        {"metric": "mahalanobis", "metric_params": {"VI": np.linalg.inv(np.cov(X.T))}},
        {"metric": "mahalanobis", "metric_params": {"V": np.cov(X.T)}, "algorithm": "ball_tree"},
        {"metric": squared_gap, "metric_params": {"factor": 2}, "algorithm": "brute"},
        {"metric": DistanceMetric.get_metric("manhattan")},
        {"weights": lambda distances: np.exp(-distances / distances.max(axis=1, keepdims=True))},
    ],
)
def test_other_metrics_and_weights(parameters):
    theirs = neighbors.KNeighborsRegressor(**({"weights": "distance"} | parameters)).fit(X, Q)
    ours = KNNRegressor(**({"weights": "distance"} | parameters)).fit(X, Q)
    np.testing.assert_allclose(ours.kneighbors(NEW), theirs.kneighbors(NEW))
    for rows in (NEW, None):
        np.testing.assert_allclose(ours.predict(rows), theirs.predict(rows))


@pytest.mark.filterwarnings("ignore:Data was converted")
@pytest.mark.parametrize(
    "metric",
    sorted(
        {*neighbors.VALID_METRICS["brute"], *neighbors.VALID_METRICS["ball_tree"]}
        # These need parameters or other data, and have tests of their own.
        - {"precomputed", "pyfunc", "mahalanobis", "seuclidean", "haversine", "wminkowski"}
    ),
)
def test_every_name_of_a_metric(metric):
    x = (np.random.default_rng(1).random((40, 12)) < 0.5).astype(float)
    expected, _ = neighbors.NearestNeighbors(metric=metric).fit(x).kneighbors()
    found, _ = NearestNeighbors(metric=metric).fit(x).kneighbors()
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_an_infinite_weight_decides_alone():
    model = KNNRegressor(3, weights=lambda distances: 1 / distances).fit(X, Q)
    np.testing.assert_allclose(model.predict(X), Q)


@pytest.mark.parametrize("is_graph", [False, True])
def test_precomputed_distances(is_graph):
    among = pairwise_distances(X)
    to_new = pairwise_distances(NEW, X)
    if is_graph:
        nearest = neighbors.KNeighborsTransformer(n_neighbors=8).fit(X)
        among = nearest.transform(X)
        to_new = nearest.transform(NEW)
    ours = KNNClassifier(metric="precomputed", weights="distance").fit(among, Y)
    theirs = neighbors.KNeighborsClassifier(weights="distance").fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(to_new), theirs.predict_proba(NEW))
    np.testing.assert_allclose(ours.predict_proba(None), theirs.predict_proba(None))
    detector = LocalOutlierFactor(5, metric="precomputed", novelty=True).fit(among)
    expected = neighbors.LocalOutlierFactor(5, novelty=True).fit(X).score_samples(NEW)
    np.testing.assert_allclose(detector.score_samples(to_new), expected)


def test_precomputed_distances_are_split_both_ways_and_must_be_enough():
    scores = cross_val_score(KNNRegressor(metric="precomputed"), pairwise_distances(X), Q)
    np.testing.assert_allclose(scores, cross_val_score(neighbors.KNeighborsRegressor(), X, Q))
    graph = neighbors.kneighbors_graph(X, 3, mode="distance")
    with pytest.raises(ValueError, match="has only 3"):
        KNNRegressor(metric="precomputed").fit(graph, Q).predict(graph)


def test_several_outputs():
    labels = np.column_stack([np.array(["a", "b", "c"])[Y], np.where(Q > 0, "up", "down")])
    ours = KNNClassifier(weights="distance").fit(X, labels)
    theirs = neighbors.KNeighborsClassifier(weights="distance").fit(X, labels)
    for rows in (NEW, None):
        assert ours.predict(rows).tolist() == theirs.predict(rows).tolist()
        np.testing.assert_allclose(*(np.hstack(own.predict_proba(rows)) for own in (ours, theirs)))
    for y in (np.column_stack([Q, Y]), Q[:, None]):
        expected = neighbors.KNeighborsRegressor().fit(X, y).predict(NEW)
        np.testing.assert_allclose(KNNRegressor().fit(X, y).predict(NEW), expected, strict=True)
    with pytest.raises(ValueError, match="MultiOutputRegressor"):
        KNNRegressor([1, 3]).fit(X, np.column_stack([Q, Y]))


def test_a_polars_frame_is_read_as_a_pandas_one():
    frame = pd.DataFrame(X).add_prefix("x")
    frame = frame.assign(
        color=np.array(["red", "blue", None])[Y],
        count=pd.Series(Y, dtype="Int64").mask(Q > 1),
        big=pd.Series(Y + 2**60, dtype="Int64").mask(Q > 1),
        day=pd.date_range("2020-01-01", periods=90, freq="7h", tz="Asia/Tokyo"),
        flag=Q > 0,
    )
    polars = pl.from_pandas(frame).with_columns(pl.col("color").cast(pl.Categorical))
    pd.testing.assert_frame_equal(Session(polars).data, Session(frame).data)
    model = KNNRegressor(auto=True)
    expected = model.fit(frame, Q).predict(frame)
    found = model.fit(polars, pl.Series(Q)).predict(polars[polars.columns[::-1]])
    np.testing.assert_allclose(found, expected)
    imputer = knncli.KNNImputer().set_output(transform="polars")
    assert imputer.fit_transform(polars["x0", "count"])["count"].is_finite().all()


@pytest.mark.parametrize(
    ("sampler", "parameter", "kind"),
    [
        (over_sampling.SMOTE(random_state=0), "k_neighbors", "NearestNeighbors"),
        (over_sampling.ADASYN(random_state=0), "n_neighbors", "NearestNeighbors"),
        (over_sampling.BorderlineSMOTE(random_state=0), "m_neighbors", "NearestNeighbors"),
        (under_sampling.EditedNearestNeighbours(), "n_neighbors", "NearestNeighbors"),
        (under_sampling.NearMiss(), "n_neighbors", "NearestNeighbors"),
        (under_sampling.CondensedNearestNeighbour(random_state=0), "n_neighbors", "KNNClassifier"),
        (under_sampling.OneSidedSelection(random_state=0), "n_neighbors", "KNNClassifier"),
    ],
)
def test_the_samplers_of_imbalanced_learn(sampler, parameter, kind):
    theirs = getattr(neighbors, kind.replace("KNN", "KNeighbors"))(n_neighbors=3)
    ours = getattr(knncli, kind)(n_neighbors=3)
    results = [
        sampler.set_params(**{parameter: own}).fit_resample(X, Y == 0) for own in (ours, theirs)
    ]
    np.testing.assert_allclose(results[0][0], results[1][0])


def test_braycurtis_on_negative_values():
    found = knncli.NearestNeighbors(n_neighbors=1, metric="braycurtis").fit([[1.0, -2]])
    assert found.kneighbors([[3.0, 1]])[0].item() == pytest.approx((2 + 3) / (4 + 3))
