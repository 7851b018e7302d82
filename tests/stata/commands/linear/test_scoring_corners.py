"""Scoring fits that have only a constant, or a perfect predictor."""

import numpy as np
import pytest

from knncli import Session
from tests.helpers import gaussian


def test_a_constant_is_scored_as_a_constant_prediction():
    frame = gaussian(groups=2)
    session = Session(frame)
    session.run("regress q in 51/l")
    expected = ((frame["q"][:50] - frame["q"][50:].mean()) ** 2).mean()
    assert session.run("estat metrics in 1/50")["mse"] == pytest.approx(expected)
    assert "Predicted" in session.run("estat calibration").text
    assert session.run("logit y in 51/l\nestat metrics in 1/50")["auc"] == 0.5


def test_rows_that_a_perfect_predictor_decides_are_passed_over():
    frame = gaussian(groups=2)
    frame["sure"] = (frame["y"] == 1) & (np.arange(len(frame)) < 20)
    session = Session(frame)
    size = session.run("logit y x0 sure")["N"]
    found = session.run("estat metrics if 1")
    assert found["N"] == size < len(frame)
    assert found["auc"] == pytest.approx(session.run("lroc if 1, nograph")["area"])


def test_coefficients_can_be_read_after_discrim_logistic():
    session = Session(gaussian(groups=2))
    slope = session.run("logit y x0")["b"].iloc[0, 0]
    session.run("discrim logistic x0, group(y)\ngenerate double slope = _b[x0]")
    assert abs(session.data["slope"][0]) == pytest.approx(abs(slope), rel=1e-5)
