"""Changing the import is enough."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, make_classification
from sklearn.model_selection import GridSearchCV, LeaveOneOut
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


@pytest.mark.parametrize(
    "estimator",
    [
        KNNClassifier(),
        KNNRegressor(),
        KNNClassifier([1, 3]),
        KNNRegressor(3, forward=True),
        KNNRegressor(weights="kernel", relevance="learned", adjust=True),
    ],
    ids=repr,
)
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
        ({"metric": "precomputed"}, "Negative"),
        ({"p": 0}, "above 0"),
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


@pytest.mark.parametrize("kind", [KNNClassifier, KNNRegressor])
def test_no_rows_means_leave_one_out_as_in_scikit_learn(kind):
    x, y = make_classification(80, 5, random_state=1)
    theirs = KNeighborsClassifier() if kind is KNNClassifier else KNeighborsRegressor()
    assert kind().fit(x, y).predict(None) == pytest.approx(theirs.fit(x, y).predict(None))


def test_lists_choose_as_a_leave_one_out_grid_search_does():
    random = np.random.default_rng(3)
    x = random.normal(size=(40, 3))
    y = x[:, 0] + random.normal(size=40)
    grid = {"n_neighbors": [1, 4, 9], "weights": ["uniform", "distance"], "metric": ["l1", "l2"]}
    theirs = GridSearchCV(
        KNeighborsRegressor(), grid, cv=LeaveOneOut(), scoring="neg_mean_squared_error"
    ).fit(x, y)
    ours = KNNRegressor(**grid).fit(x, y)
    assert ours.best_params_ == theirs.best_params_ | {"relevance": None}
    assert ours.predict(x + 0.1) == pytest.approx(theirs.predict(x + 0.1))


def test_auto_takes_text_gaps_and_identifiers():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(300),
            "y": random.normal(size=300) * 1000,
            "region": random.choice(["north", "south"], 300),
        }
    )
    frame.loc[::7, "y"] = np.nan
    wanted = np.where(frame["region"] == "north", "a", "b")
    model = KNNClassifier(auto=True).fit(frame[:200], wanted[:200])
    assert model.support_.tolist() == [False, True, True]
    assert model.predict(frame[200:][["region", "y"]]).tolist() == wanted[200:].tolist()


def test_forward_selection_finds_the_one_column_that_matters():
    x = np.random.default_rng(0).normal(size=(300, 4))
    model = KNNRegressor(forward=True).fit(x[:200], x[:200, 2])
    assert model.support_.tolist() == [False, False, True, False]
    assert model.score(x[200:], x[200:, 2]) > 0.95


def test_decisions_can_be_set_after_the_fit():
    x, y = make_classification(200, 5, flip_y=0.3, random_state=2)
    share = KNeighborsClassifier(7).fit(x, y).predict_proba(x)[:, 1]
    model = KNNClassifier(7).fit(x, y)
    assert (model.set_params(costs=[[0, 1], [4, 0]]).predict(x) == (share > 0.2)).all()
    assert (model.set_params(cutoff=0.8, positive=0).predict(x) == (share >= 0.2)).all()
    assert model.predict_proba(x)[:, 1] == pytest.approx(share)
