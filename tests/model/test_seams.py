"""A new step, term or way of combining neighbours is one definition, and the rest follows."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knncli import KnnError, Session
from knncli.compute.workers import Workers
from knncli.learning import transform
from knncli.learning.sample import Estimate
from knncli.learning.step import Step
from knncli.learning.term_functions import TERM_FUNCTIONS, TermFunction
from knncli.model import geometry
from knncli.model.evaluation.assessment import assess_sample
from knncli.model.geometry import Term
from knncli.model.scored_by import Scoring
from knncli.model.spec import Spec
from knncli.model.train import train
from knncli.neighbors.outcomes import AVERAGES, Averages

from helpers import dataset, gaussian, table_of


@dataclass(frozen=True)
class Projecting(Step):
    """The least-squares direction of the outcome, which on wide noise fits its own rows exactly."""

    name = "project"
    learns_from_outcome = True
    direction: np.ndarray

    @classmethod
    def learn(cls, recipe, sample, sources):
        return cls(np.linalg.lstsq(sample.x, sample.y - sample.y.mean())[0])

    def apply(self, x):
        return x @ self.direction[:, None]

    def sources(self, before):
        return np.array([transform.MIXED])


@pytest.fixture
def with_projecting(monkeypatch):
    for module in (transform, geometry):
        monkeypatch.setattr(module, "STEPS", (*module.STEPS, Projecting))


def projected_noise():
    random = np.random.default_rng(0)
    frame = table_of(random.normal(size=(400, 500)))
    spec = Spec("knn", "y", tuple(map(Term, frame)), k=5, transforms={"project": True})
    return train(spec, dataset(frame.assign(y=np.arange(400) % 2)), Workers())


def error_rate(model, scoring):
    return 1 - np.trace(assess_sample(model, scoring, model.fit.spec.policy).counts()) / 400


def test_a_step_that_learns_from_the_outcome_scores_at_chance_on_noise(with_projecting):
    model = projected_noise()
    assert error_rate(model, Scoring.RESUBSTITUTION) == 0
    assert error_rate(model, model.fit.usual_scoring) == pytest.approx(0.5, abs=0.07)
    with pytest.raises(KnnError, match="option project learned from every row's outcome"):
        error_rate(model, Scoring.LEAVE_ONE_OUT)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_step_that_does_not_say_so_is_shown_no_outcome(with_projecting, monkeypatch):
    monkeypatch.setattr(Projecting, "learns_from_outcome", False)
    with pytest.raises(np.linalg.LinAlgError, match="dimensions"):
        projected_noise()


def sum_gap_product(x):
    first, second = x.T
    return np.column_stack([first + second, first - second, first * second])


def test_a_term_of_two_variables_and_three_columns(monkeypatch):
    monkeypatch.setitem(TERM_FUNCTIONS, "mix", TermFunction({"a": 99, "b": 99}, 3, sum_gap_product))
    frame = gaussian(columns=4)
    mixed = sum_gap_product(frame[["x1", "x2"]].to_numpy())
    mixed /= np.sqrt(mixed.var(axis=0, ddof=1).sum())
    x = np.column_stack([frame.x0 / frame.x0.std(), mixed, frame.x3 / frame.x3.std()])
    session = Session(frame)
    session.run("knnregress q std(x0 mix(x1 x2) x3), k(5); predict f")
    np.testing.assert_allclose(session.data.f, KNeighborsRegressor(5).fit(x, frame.q).predict(x))
    assert set(session.run("estat importance")["importance"].index) == {"x0", "mix(x1 x2)", "x3"}
    chosen = session.run("knnregress q std(x0 mix(x1 x2) x3), k(5) forward")["varlist"]
    assert "x1 x2" in chosen


def test_a_way_of_combining_neighbors(monkeypatch):
    class Highest(Averages):
        def _estimates(self, rows, lines, votes):
            highest = np.maximum.reduceat(self.members.outcomes, self.members.starts[:-1])
            values = np.where(votes.inside, highest[votes.block.neighbors], -np.inf)
            yield Estimate(rows, values.max(axis=1)[lines])

    monkeypatch.setitem(AVERAGES, "highest", Highest)
    data = dataset(table_of([[0], [1], [5], [6]], q=[10, 20, 40, 30]))
    spec = Spec("regress", "q", (Term("x0"),), k=2, statistic="highest")
    prediction, _ = train(spec, data, Workers()).predict(data, slice(None), spec.policy)
    assert prediction.values.tolist() == [20, 20, 40, 40]
