"""On data without ties, scikit-learn is an independent reference."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, f1_score, mean_absolute_error, mean_squared_error
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from knncli import Session

from helpers import FIXTURES, gaussian

FRAME = gaussian(300, 4)
X, TRAIN, TEST = FRAME.filter(like="x"), slice(200), slice(200, None)
MAJORITY = "group(y) priors(proportional) ties(first)"
K7 = KNeighborsClassifier(7)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ("x* in 1/200, k(7)", [K7]),
        ("x* in 1/200, k(4) measure(L1)", [KNeighborsClassifier(4, p=1)]),
        ("x* in 1/200, k(7) vote(inverse)", [KNeighborsClassifier(7, weights="distance")]),
        (
            "x* in 1/200, k(7) vote(inverse) measure(cosine)",
            [KNeighborsClassifier(7, weights="distance", metric="cosine")],
        ),
        ("x* in 1/200, radius(9)", [RadiusNeighborsClassifier(9)]),
        ("std(x*) in 1/200, k(7)", [StandardScaler(), K7]),
        ("x* in 1/200, k(7) pca(2)", [PCA(2), K7]),
        ("std(x*) in 1/200, k(7) pca(.8)", [StandardScaler(), PCA(0.8), K7]),
    ],
)
def test_classes_and_posteriors(options, steps):
    session = Session(FRAME)
    session.run(f"discrim knn {options} {MAJORITY}; predict c; predict p*, pr")
    model, data = make_pipeline(*steps).fit(X[TRAIN], FRAME.y[TRAIN]), session.data[TEST]
    assert data.c.tolist() == model.predict(X[TEST]).tolist()
    np.testing.assert_allclose(data[["p1", "p2", "p3"]], model.predict_proba(X[TEST]), atol=1e-9)


def test_neighbors_and_distances():
    session = Session(FRAME)
    session.run(
        f"discrim knn x* in 1/200, k(7) vote(inverse) {MAJORITY}; predict n*, neighbors; "
        "predict d*, distances"
    )
    distances, rows = K7.fit(X[TRAIN], FRAME.y[TRAIN]).kneighbors(X[TEST])
    np.testing.assert_array_equal(session.data.filter(regex="^n")[TEST], rows + 1)
    np.testing.assert_allclose(session.data.filter(regex="^d")[TEST], distances)
    listed = session.run("estat neighbors in 201")
    assert listed["neighbor"].tolist() == (rows[0] + 1).tolist()
    np.testing.assert_allclose(listed["weight"], 1 / distances[0])


def test_mixed_and_incomplete_predictors():
    frame = pd.read_csv(FIXTURES / "Hitters.csv")[["AtBat", "CHits", "Salary", "Division", "Walks"]]
    session = Session(frame)
    session.run(
        "knnregress Walks AtBat CHits Salary i.Division in 1/200, k(3) impute(mean) "
        "vote(inverse); predict f"
    )
    coding = make_column_transformer(
        (SimpleImputer(), ["AtBat", "CHits", "Salary"]), (OneHotEncoder(), ["Division"])
    )
    model = make_pipeline(coding, KNeighborsRegressor(3, weights="distance")).fit(
        frame[TRAIN], frame.Walks[TRAIN]
    )
    np.testing.assert_allclose(session.data.f[TEST], model.predict(frame[TEST]))


def test_regression_measures():
    session = Session(FRAME)
    fit = session.run("knnregress q x* in 1/200, k(5)")
    model = KNeighborsRegressor(5).fit(X[TRAIN], FRAME.q[TRAIN])
    held_out = session.run("predict e, residuals; estat metrics in 201/300")
    for found, truth, fitted in (
        (fit, FRAME.q[TRAIN], model.predict(None)),
        (held_out, FRAME.q[TEST], model.predict(X[TEST])),
    ):
        assert found["mae"] == pytest.approx(metrics.mean_absolute_error(truth, fitted))
        assert found["rmse"] == pytest.approx(metrics.root_mean_squared_error(truth, fitted))
        assert found["mape"] == pytest.approx(
            100 * metrics.mean_absolute_percentage_error(truth, fitted)
        )
        assert found["r2"] == pytest.approx(metrics.r2_score(truth, fitted))
    np.testing.assert_allclose(session.data.e[TEST], truth - fitted)


def test_class_metrics():
    frame = FRAME.assign(y=FRAME.y.clip(upper=1))
    found = Session(frame).run(
        f"discrim knn x* in 1/200, k(7) {MAJORITY}; estat metrics in 201/300"
    )
    model, truth = K7.fit(X[TRAIN], frame.y[TRAIN]), frame.y[TEST]
    classes = model.predict(X[TEST])
    np.testing.assert_allclose(
        found["metrics"].T, metrics.precision_recall_fscore_support(truth, classes)
    )
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, classes))
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, classes)
    )
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(truth, classes, average="macro"))
    assert found["auc"] == pytest.approx(
        metrics.roc_auc_score(truth, model.predict_proba(X[TEST])[:, 1])
    )


@pytest.mark.parametrize(
    ("command", "model", "outcome", "scoring", "as_ours"),
    [
        (
            f"discrim knn std(x*), {MAJORITY}",
            KNeighborsClassifier(),
            "y",
            "accuracy",
            lambda s: 1 - s,
        ),
        (
            f"discrim knn std(x*), {MAJORITY} select(f1)",
            KNeighborsClassifier(),
            "y",
            "f1_macro",
            lambda s: s,
        ),
        (
            "knnregress q std(x*),",
            KNeighborsRegressor(),
            "q",
            "neg_mean_squared_error",
            lambda s: -s,
        ),
        (
            "knnregress q std(x*), select(mae)",
            KNeighborsRegressor(),
            "q",
            "neg_mean_absolute_error",
            lambda s: -s,
        ),
    ],
)
def test_cross_validation_with_given_folds(command, model, outcome, scoring, as_ours):
    frame = FRAME.assign(fold=np.arange(len(FRAME)) ** 2 % 7)  # four folds, of two sizes
    found = Session(frame).run(f"{command} k(1/15) folds(fold) pca(3)")
    split = PredefinedSplit(frame.fold)
    score = {
        "accuracy": accuracy_score,
        "f1_macro": partial(f1_score, average="macro"),
        "neg_mean_squared_error": lambda *pair: -mean_squared_error(*pair),
        "neg_mean_absolute_error": lambda *pair: -mean_absolute_error(*pair),
    }[scoring]
    scores = []
    for k in range(1, 16):
        pipeline = make_pipeline(StandardScaler(), PCA(3), model.set_params(n_neighbors=k))
        pooled = cross_val_predict(pipeline, frame.filter(like="x"), frame[outcome], cv=split)
        scores.append(score(frame[outcome], pooled))
    np.testing.assert_allclose(found["ktable"]["folds"], as_ours(np.array(scores)))
    assert found["k_nn"] == 1 + np.round(scores, 12).argmax()


def test_the_standard_error_of_equal_folds():
    frame = FRAME.groupby("y").head(80)
    frame = frame.assign(fold=frame.groupby("y").cumcount() % 5)
    found = Session(frame).run(f"discrim knn x*, {MAJORITY} k(1/15) folds(fold)")
    grid = {"n_neighbors": range(1, 16)}
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=PredefinedSplit(frame.fold))
    scores = search.fit(frame.filter(like="x"), frame.y).cv_results_
    np.testing.assert_allclose(found["ktable"]["se"], scores["std_test_score"] / 2)


def test_choosing_k_by_leave_one_out():
    found = Session(FRAME).run(f"discrim knn x*, k(1(2)9) {MAJORITY}")
    errors = [
        (KNeighborsClassifier(k).fit(X, FRAME.y).predict(None) != FRAME.y).mean()
        for k in range(1, 10, 2)
    ]
    np.testing.assert_allclose(found["ktable"]["loo"], errors)


def test_as_many_folds_as_rows_is_leave_one_out():
    found = Session(FRAME[:40]).run("knnregress q std(x*), k(3) folds(40)")
    model = make_pipeline(StandardScaler(), KNeighborsRegressor(3))
    fitted = cross_val_predict(model, X[:40], FRAME.q[:40], cv=40)
    assert found["ktable"]["folds"].item() == pytest.approx(((fitted - FRAME.q[:40]) ** 2).mean())
