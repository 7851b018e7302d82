"""The estimators' adjusted neighbours, weights, groups, splitters, scores and warnings."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knncli import KNNClassifier, KNNRegressor, KnnWarning, Session

pytestmark = pytest.mark.filterwarnings("error::knncli.KnnWarning")
ADJUSTED = {"adjust": True, "relevance": "learned", "weights": "kernel"}


def table(rows=150, seed=0):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    return x, (x.a + np.sin(2 * x.b) + random.normal(size=rows) / 3).to_numpy()


X, Y = table()
NEW, _ = table(30, seed=1)


@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({"auto": True}, "auto rseed(0)"),
        ({"auto": True, "metric": "euclidean", "cv": 3}, "auto folds(3) rseed(0)"),
        ({"auto": True, "weights": "dudani"}, "auto vote(dudani) rseed(0)"),
        (ADJUSTED, "k(5) adjust relevance(learned) vote(kernel)"),
        ({"adjust": True}, "k(5) adjust"),
        ({"relevance": "learned"}, "k(5) relevance(learned)"),
        ({"weights": "kernel", "ranks": True}, "k(5) vote(kernel) ranks"),
    ],
    ids=str,
)
def test_answers_equal_the_commands(parameters, options):
    session = Session(X.assign(y=Y, high=Y > 0))
    session.run(f"knnregress y a b c, {options}; estimates store amount")
    session.run(f"discrim knn a b c, group(high) priors(proportional) {options}")
    session.data = NEW
    session.run("predict p0 p1, pr; estimates restore amount; predict fitted")
    fitted = KNNRegressor(**parameters).fit(X, Y).predict(NEW)
    chances = KNNClassifier(**parameters).fit(X, Y > 0).predict_proba(NEW)
    np.testing.assert_allclose(fitted, session.data["fitted"], atol=1e-6)
    np.testing.assert_allclose(chances, session.data[["p0", "p1"]], atol=1e-6)


@pytest.mark.parametrize(
    "parameters",
    [
        {"auto": True},
        {"auto": True, "n_neighbors": [5]},
        {"auto": True, "weights": ["uniform"]},
        {"auto": True, "metric": ["l2", "chebyshev"]},
        {"n_neighbors": [3, 9], "relevance": [None, "ridge"], "adjust": True},
    ],
    ids=str,
)
def test_best_params_reproduce_the_model(parameters):
    model = KNNRegressor(**parameters).fit(X, Y)
    again = clone(model).set_params(**model.best_params_).fit(X, Y)
    np.testing.assert_array_equal(again.predict(NEW), model.predict(NEW))


def test_autos_model_needs_no_auto_on_numbers():
    model = KNNRegressor(auto=True).fit(X, Y)
    assert ADJUSTED.items() <= model.best_params_.items()
    plain = KNNRegressor(**model.best_params_).fit(X, Y)
    np.testing.assert_allclose(plain.predict(NEW), model.predict(NEW))
    assert model.kneighbors(X, 1, return_distance=False).ravel().tolist() == list(range(len(X)))


def test_auto_takes_a_categorical_of_integers_as_categories():
    codes = np.random.default_rng(0).integers(0, 40, 400)
    y = np.random.default_rng(1).normal(size=40)[codes]
    as_numbers = pd.DataFrame({"code": pd.Categorical(codes + 10)})
    as_text = pd.DataFrame({"code": [f"c{code + 10}" for code in codes]})
    fits = []
    for frame in (as_numbers, as_text):
        with warnings.catch_warnings(action="ignore"):
            fits.append(KNNRegressor([20], auto=True).fit(frame, y).predict(frame))
    np.testing.assert_allclose(*fits)


@pytest.mark.parametrize("parameters", [{"relevance": "ridge"}, {"adjust": True}], ids=str)
def test_a_model_that_learns_from_the_outcome_scores_chance_on_noise(parameters):
    x = np.random.default_rng(0).normal(size=(100, 400))
    y = np.arange(100) % 2
    assert 0.35 < KNNClassifier(**parameters).fit(x, y).score(None, y) < 0.65


@pytest.mark.parametrize(
    "cv", [KFold(5), TimeSeriesSplit(4), GroupKFold(5), ShuffleSplit(3, random_state=0)], ids=repr
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
@pytest.mark.parametrize(
    ("ours", "theirs", "y", "scoring"),
    [
        (KNNRegressor, KNeighborsRegressor, Y, "neg_mean_squared_error"),
        (KNNClassifier, KNeighborsClassifier, Y > 0, "accuracy"),
    ],
)
def test_scores_equal_a_grid_searchs(cv, ours, theirs, y, scoring):
    groups = np.arange(len(X)) % 10
    grid = {"n_neighbors": [1, 5, 15]}
    expected = GridSearchCV(theirs(), grid, cv=cv, scoring=scoring).fit(X, y, groups=groups)
    found = ours(**grid, cv=cv).fit(X, y, groups=groups)
    # Classes are weighed by their shares of all rows, which some splitters' test rows do not have.
    tests_every_row = isinstance(cv, KFold | GroupKFold)
    slack = 1e-9 if tests_every_row or ours is KNNRegressor else 0.01
    assert found.best_score_ == pytest.approx(expected.best_score_, abs=slack)
    assert len(pd.DataFrame(found.cv_results_)) == 3
    compared = ["mean_test_score", "param_n_neighbors"]
    if ours is KNNRegressor:
        compared += ["std_test_score", "rank_test_score"]
    for name in compared:
        wanted = pytest.approx(list(expected.cv_results_[name]), abs=slack)
        assert list(found.cv_results_[name]) == wanted


@pytest.mark.parametrize("parameters", [{"auto": True}, {"weights": ["uniform", "distance"]}])
def test_a_search_follows_a_splitter_that_looks_forward(parameters):
    splits = list(TimeSeriesSplit(4).split(X))
    model = KNNRegressor([10], cv=splits, **parameters).fit(X, Y)
    winner = KNNRegressor(**model.best_params_)
    scores = cross_val_score(winner, X, Y, cv=splits, scoring="neg_mean_squared_error")
    assert model.best_score_ == pytest.approx(scores.mean())
    with pytest.raises(ValueError, match="tests every row"):
        model.predict(None)


def test_own_rows_are_predicted_by_the_splitter():
    expected = cross_val_predict(KNeighborsRegressor(), X, Y, cv=KFold(3))
    np.testing.assert_allclose(KNNRegressor(cv=KFold(3)).fit(X, Y).predict(None), expected)


@pytest.mark.parametrize("parameters", [{"n_neighbors": [1, 3]}, {"cv": 3}, {"auto": True}])
def test_groups_keep_a_persons_rows_from_predicting_each_other(parameters):
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(60), 6)
    x = random.normal(size=(60, 4))[person] + random.normal(size=(360, 4)) / 100
    y = random.normal(size=60)[person]
    model = KNNRegressor(**parameters).fit(x, y, groups=[f"p{own}" for own in person])
    assert -model.best_score_ > 0.8 * y.var()
    assert model.score(None, y) < 0.2
    assert KNNRegressor().fit(x, y, groups=person).score(None, y) < 0.2


@pytest.mark.parametrize("parameters", [{}, ADJUSTED], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_whole_weights_are_repeated_rows_in_any_order(parameters, seed):
    random = np.random.default_rng(seed)
    weights = random.integers(0, 4, len(X))
    rows = random.permutation(np.repeat(np.arange(len(X)), weights))
    weighted = KNNRegressor(**parameters).fit(X, Y, sample_weight=weights)
    repeated = KNNRegressor(**parameters).fit(X.iloc[rows], Y[rows])
    np.testing.assert_allclose(weighted.predict(NEW), repeated.predict(NEW))


def test_other_weights_scale_the_votes():
    weights = np.random.default_rng(0).random(len(X))
    near = KNeighborsRegressor().fit(X, Y).kneighbors(NEW, return_distance=False)
    expected = np.average(Y[near], weights=weights[near], axis=1)
    np.testing.assert_allclose(KNNRegressor().fit(X, Y, weights).predict(NEW), expected)


@pytest.mark.parametrize("scale", [1, 0.3])
def test_neighbors_keep_their_positions_where_rows_have_no_weight(scale):
    weights = np.arange(len(X)) % 3 * scale
    kept = np.flatnonzero(weights)
    model = KNNRegressor().fit(X, Y, weights)
    theirs = KNeighborsRegressor().fit(X.iloc[kept], Y[kept])
    np.testing.assert_array_equal(model.kneighbors(NEW)[1], kept[theirs.kneighbors(NEW)[1]])
    own = model.kneighbors(return_distance=False)
    np.testing.assert_array_equal(own[kept], kept[theirs.kneighbors()[1]])
    np.testing.assert_array_equal(own[::3], kept[theirs.kneighbors(X[::3])[1]])
    assert model.kneighbors_graph(NEW).shape == (len(NEW), len(X))
    with warnings.catch_warnings(action="ignore", category=KnnWarning):
        np.testing.assert_allclose(model.predict(None)[::3], model.predict(X[::3]))


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {"sample_weight": -np.ones(150)}, "Negative"),
        ({}, {"sample_weight": np.ones(3)}, "each of the 150 rows"),
        ({}, {"groups": [None] * 150}, "missing"),
        ({"cv": 3}, {"groups": [1] * 150}, "cluster|group"),
        ({"cv": 1}, {}, "at least 2"),
        ({"cv": "five"}, {}, "cv"),
        ({"cv": []}, {}, "no splits"),
        ({"cv": [([0, 1], [1])]}, {}, "both"),
        ({"cv": [([0, 1], [150])]}, {}, "positions"),
        ({"cv": GroupKFold()}, {}, "groups"),
        ({"adjust": True, "relevance": "learned"}, {}, 'weights="kernel"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments(parameters, arguments, message):
    with pytest.raises(ValueError, match=message):
        KNNRegressor(**parameters).fit(X, Y, **arguments)


def test_warnings_speak_python_and_point_at_the_caller():
    with pytest.warns(KnnWarning, match="^a spreads .*; put a StandardScaler first") as caught:
        KNNRegressor().fit(X.assign(a=X.a * 1000), Y)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(KnnWarning, match='always naming .*priors="equal"'):
        KNNClassifier([15, 25]).fit(X, np.arange(len(X)) % 10 == 0)
    with pytest.warns(KnnWarning, match="copies stay"):
        KNNRegressor([1, 5]).fit(X, Y, sample_weight=2)


def test_new_rows_in_other_units_are_named():
    model = KNNRegressor().fit(X + 10, Y)
    with pytest.warns(KnnWarning, match="^b seems to be on another scale"):
        model.predict((NEW + 10).assign(b=lambda rows: rows.b / 1000))
    with pytest.warns(KnnWarning, match="far outside the training data, in: c"):
        model.predict((NEW[:1] + 10).assign(c=-999))


@pytest.mark.parametrize(
    ("model", "load"),
    [
        (make_pipeline(StandardScaler(), KNNClassifier()), load_breast_cancer),
        (KNNClassifier(), load_digits),
    ],
)
def test_ordinary_use_is_quiet(model, load):
    assert cross_val_score(model, *load(return_X_y=True), error_score="raise").mean() > 0.9
