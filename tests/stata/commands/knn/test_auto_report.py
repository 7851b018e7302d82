"""What auto reports, and that the report agrees with itself and with new rows."""

import numpy as np
import pytest

from knncli import Session
from knncli.model import fit_adjusted
from tests.helpers import gaussian, printed, table_of


def curved(rows, seed=0):
    """The noise, and so the least possible RMSE, is 0.3. Two of the five columns are useless."""
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, size=(rows, 5))
    signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] / 2
    return table_of(x * [1, 1000, 0.01, 1, 50], q=signal + random.normal(scale=0.3, size=rows))


def test_the_error_comes_first_and_the_candidates_only_on_request():
    session = Session(gaussian())
    text = printed(session, "discrim knn x*, group(y) auto notable")
    assert text.index("95% interval") < text.index("Predictors") < text.index("adjusted")
    assert "Choice of" not in text
    assert "Choice of k by Brier score" in printed(session, "discrim, detail")


@pytest.mark.parametrize("options", ["", "priors(.2 .3 .5)", "forward"])
def test_the_leading_error_is_that_of_the_table(options):
    session = Session(gaussian())
    leading = session.run(f"discrim knn x*, group(y) auto {options}")["errors"]["folds"]
    assert leading["error"] == pytest.approx(session.run("estat metrics")["error_rate"])
    assert leading["without_predictors"] == pytest.approx(0.5 if "priors" in options else 2 / 3)


def test_the_interval_holds_the_error_on_new_rows_which_is_near_the_least_possible():
    session = Session(curved(1500))
    reported = session.run("knnregress q x*, auto")["errors"]["folds"]
    session.run("estimates save m")
    true = Session(curved(5000, seed=1)).run("estimates use m\nestat metrics")["rmse"]
    assert reported["low"] < true < reported["high"]
    assert true < 0.36


def test_every_row_is_scored_up_to_a_stated_size(monkeypatch):
    session = Session(gaussian(rows=600, groups=2))
    command = "discrim knn x*, group(y) auto"
    assert session.run(command)["errors"]["folds"]["size"] == 600
    monkeypatch.setattr(fit_adjusted, "MOST_ROWS_ALL_SCORED", 599)
    assert session.run(command)["errors"]["folds"]["size"] == 120


def test_a_test_set_gives_the_leading_error():
    frame = curved(600).assign(part=["train"] * 400 + ["valid", "test"] * 100)
    session = Session(frame)
    found = session.run("knnregress q x*, auto validation(part)")
    session.run("predict double fitted")
    tested = session.data.query("part == 'test'")
    expected = ((tested["fitted"] - tested["q"]) ** 2).mean() ** 0.5
    assert found["errors"]["test"]["error"] == pytest.approx(expected)
