"""Changing the import is enough."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from knncli import KNNClassifier, KNNRegressor

import reference
from helpers import ENVIRONMENT, gaussian

FRAME = gaussian(300, 4)
TRAINING = FRAME.filter(like="x")[:200]
NEW = FRAME.filter(like="x")[200:]


@pytest.mark.parametrize("estimator", [KNNClassifier(), KNNRegressor()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"n_neighbors": 4},
        {"weights": "distance", "p": 1},
        {"p": 3, "n_jobs": -1, "algorithm": "brute"},
        *({"metric": name, "weights": "distance"} for name in
          ("manhattan", "chebyshev", "cosine", "correlation", "canberra", "sqeuclidean")),
    ],
    ids=str,
)  # fmt: skip
def test_answers_equal_scikit_learns(parameters):
    labels = FRAME.y[:200].map({0: "c", 1: "a", 2: "b"})
    ours = KNNClassifier(**parameters).fit(TRAINING, labels)
    theirs = KNeighborsClassifier(**parameters).fit(TRAINING, labels)
    np.testing.assert_array_equal(ours.predict(NEW), theirs.predict(NEW))
    np.testing.assert_allclose(ours.predict_proba(NEW), theirs.predict_proba(NEW), atol=1e-9)
    for query in (NEW, None):
        for found, expected in zip(ours.kneighbors(query, 3), theirs.kneighbors(query, 3)):
            np.testing.assert_allclose(found, expected, atol=1e-9)
    ours = KNNRegressor(**parameters).fit(TRAINING, FRAME.q[:200])
    theirs = KNeighborsRegressor(**parameters).fit(TRAINING, FRAME.q[:200])
    assert ours.score(NEW, FRAME.q[200:]) == pytest.approx(theirs.score(NEW, FRAME.q[200:]))


@pytest.mark.filterwarnings("ignore:Data was converted to boolean")
@pytest.mark.parametrize(
    "metric", ["hamming", "jaccard", "dice", "russellrao", "rogerstanimoto", "sokalsneath", "yule"]
)
def test_distances_between_flags_equal_scikit_learns(metric):
    x = np.random.default_rng(0).random((60, 30)) < 0.5
    distances = [
        kind(metric=metric, algorithm="brute").fit(x[:50], x[:50, 0]).kneighbors(x[50:])[0]
        for kind in (KNNClassifier, KNeighborsClassifier)
    ]
    np.testing.assert_allclose(*distances, atol=1e-12)


@pytest.mark.parametrize(
    ("ours", "theirs", "load"),
    [
        (KNNClassifier, KNeighborsClassifier, load_breast_cancer),
        (KNNRegressor, KNeighborsRegressor, load_diabetes),
    ],
)
def test_a_grid_search_of_a_pipeline_in_two_processes(ours, theirs, load):
    x, y = load(return_X_y=True, as_frame=True)
    scores = []
    for kind in (ours, theirs):
        pipeline = make_pipeline(StandardScaler(), kind())
        grid = {f"{kind.__name__.lower()}__n_neighbors": [1, 4, 9]}
        search = GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(x, y)
        scores.append(search.cv_results_["mean_test_score"])
    np.testing.assert_allclose(*scores)


def test_sparse_indicators_and_ties_follow_the_reference():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 4, (40, 3)))
    y = random.integers(0, 3, 40).tolist()
    pipeline = make_pipeline(OneHotEncoder(), KNNClassifier(3, priors="equal")).fit(table, y)
    rows = pd.get_dummies(table.astype(str)).astype(float).to_numpy().tolist()
    expected = [reference.classify(rows, y, row, ties="first", k=3) for row in rows]
    assert pipeline.predict(table).tolist() == [winner for winner, _ in expected]
    np.testing.assert_allclose(pipeline.predict_proba(table), [shares for _, shares in expected])


def test_there_is_always_a_class():
    x = [[-1], [1], [5]]
    assert KNNClassifier(1, ties="nearest").fit(x, list("bac")).predict([[0]]) == ["a"]
    no_chance = KNNClassifier(1, priors=[0.4, 0.6, 0]).fit(x, list("abc"))
    assert no_chance.predict([[5]]) == ["b"]
    assert no_chance.predict_proba([[5]]).tolist() == [[0.4, 0.6, 0]]


def test_the_fit_does_not_follow_the_callers_array():
    x = np.array([[0.0], [1.0], [5.0]])
    model = pickle.loads(pickle.dumps(KNNRegressor(1).fit(x, [0, 1, 5])))
    x[:] = 0
    assert model.kneighbors(return_distance=False).tolist() == [[1], [0], [1]]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_neighbors": 0}, "n_neighbors"),
        ({"n_neighbors": 201}, "n_samples_fit"),
        ({"weights": len}, "weights"),
        ({"metric": "precomputed"}, "precomputed"),
        ({"p": 0.5}, "0.5"),
        ({"priors": [0.5, 0.5]}, "3 groups"),
        ({"ties": "missing"}, "ties"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        KNNClassifier(**parameters).fit(TRAINING, FRAME.y[:200]).predict(NEW)


def test_nothing_else_imports_scikit_learn():
    script = (
        "import sys; from knncli import *; "
        "Session().run('sysuse iris; discrim knn pet*, group(species) k(3)'); "
        "print('sklearn' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], env=ENVIRONMENT, capture_output=True)
    assert done.stdout.strip() == b"False"
