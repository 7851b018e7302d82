"""The model as a library, with no command strings."""

import pickle

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knncli.compute.workers import Workers
from knncli.model.geometry import SpecError, Term
from knncli.model.model import Model
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy, Spec, Tuning
from knncli.model.train import fit
from knncli.model.weights import WeightedRows

from helpers import dataset, gaussian

NAMES = ["x0", "x1", "x2"]
SCALED = tuple(Term(name, standardized=True) for name in NAMES)
MAJORITY = Policy("proportional", "first")


def posteriors(fitted, data, **options):
    model = Model(fitted, Workers())
    groups = range(fitted.sample.groups)
    found, _ = model.predict(data, slice(None), fitted.spec.policy, posteriors=groups, **options)
    return found.posteriors


def test_a_specification_is_fitted_to_some_rows():
    frame = gaussian()
    data = dataset(frame)
    rows = WeightedRows(np.arange(150), np.ones(150))
    fitted = fit(Spec("knn", "y", SCALED, k=7, policy=MAJORITY), data, rows)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(7))
    peer.fit(frame[NAMES][:150], frame.y[:150])
    np.testing.assert_allclose(posteriors(fitted, data), peer.predict_proba(frame[NAMES]))


def test_k_is_chosen_by_folds():
    frame = gaussian(groups=2).assign(fold=np.arange(200) % 4)
    tuning = Tuning((1, 5, 15), "error", folds="fold")
    fitted = fit(
        Spec("knn", "y", SCALED, policy=Policy("equal", "first"), tuning=tuning), dataset(frame)
    )
    assert fitted.spec.k == fitted.selection.best
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    classes = cross_val_predict(peer, frame[NAMES], frame.y, cv=PredefinedSplit(frame.fold))
    balanced_error = (classes != frame.y).groupby(frame.y).mean().mean()
    assert fitted.selection.scores["folds"][0] == pytest.approx(balanced_error)


@pytest.mark.parametrize(
    "spec",
    [
        Spec("knn", "y", SCALED, transforms={"pca": 2, "mahalanobis": True}, k=3),
        Spec("knn", "y", SCALED, tuning=Tuning((1, 2, 9), "f1")),
        Spec("knn", "y", (Term("x0"), Term("x1")), measure="jaccard", k=3),
        Spec("qda", "y", SCALED),
    ],
)
def test_a_fit_is_pickled_and_does_not_change_as_it_is_read(spec):
    data = dataset(gaussian().round(0))
    fitted = fit(spec, data)
    before = pickle.dumps(fitted)
    expected = posteriors(fitted, data, scoring=Scoring.LEAVE_ONE_OUT)
    assert pickle.dumps(fitted) == before
    np.testing.assert_array_equal(
        posteriors(pickle.loads(before), data, scoring=Scoring.LEAVE_ONE_OUT), expected
    )
    with pytest.raises(AttributeError):
        fitted.spec = spec


@pytest.mark.parametrize(
    ("changes", "part"),
    [
        ({"k": 201}, "k"),
        ({"outcome": "x0"}, "terms"),
        ({"policy": Policy((0.5, 0.5))}, "priors"),
        ({"transforms": {"pca": 1.5}}, "pca"),
        ({"measure": "dice"}, "terms"),
        ({"tuning": Tuning((1,), "error", folds=201)}, "folds"),
    ],
)
def test_an_error_names_the_part_at_fault(changes, part):
    with pytest.raises(SpecError) as caught:
        fit(Spec("knn", "y", SCALED)._replace(**changes), dataset(gaussian()))
    assert caught.value.part == part
