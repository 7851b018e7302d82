"""knnoutlier against the plain reference and scikit-learn."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import LocalOutlierFactor

from knncli import Session

import reference
from helpers import SAMPLES, column, failure, gaussian, table_of, with_data


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_coarse_data_equal_the_reference(seed, k):
    x = (np.random.default_rng(seed).geometric(0.5, (50, 2)) ** 2).tolist()
    normal = x[:40]
    table_of(normal).to_csv("normal.csv", index=False)
    session = Session(table_of(x))
    session.run(
        f"knnoutlier x* in 1/40, k({k}) generate(own); knnoutlier x* in 1/40, k({k}) lof gen(lof);"
        f"knnoutlier x* using normal.csv, k({k}) generate(new) pvalue(p);"
        f"knnoutlier x* using normal.csv, k({k}) generate(new_lof) lof"
    )

    def mean_distance(row, without=None):
        return np.mean([d for d, _ in reference.neighbors(normal, row, k=k, without=without)[:k]])

    found = session.data
    own = [mean_distance(row, place) for place, row in enumerate(normal)]
    new = [mean_distance(row) for row in x]
    np.testing.assert_allclose(found.own[:40], own)
    np.testing.assert_allclose(found.new, new)
    np.testing.assert_allclose(found.lof[:40], reference.outlier_factors(normal, k))
    np.testing.assert_allclose(found.new_lof, reference.outlier_factors(normal, k, x))
    as_high = [sum(usual >= score - 1e-9 for usual in own) for score in new]
    np.testing.assert_allclose(found.p, (np.array(as_high) + 1) / 41)


def test_the_factor_equals_scikit_learns_without_ties():
    frame = gaussian(500, 4)
    session = Session(frame)
    session.run("knnoutlier x*, lof generate(s)")
    peer = LocalOutlierFactor().fit(frame.filter(like="x"))
    np.testing.assert_allclose(session.data.s, -peer.negative_outlier_factor_)


def test_identical_rows_are_all_usual():
    session = with_data(x=[5.0] * 6)
    session.run("knnoutlier x, k(2) lof generate(s)")
    assert column(session, "s") == [1] * 6


@pytest.mark.parametrize("options", ["", "lof"])
def test_p_values_are_calibrated_on_real_data(options):
    splits = 4
    p_values = []
    for seed in range(splits):
        frame = pd.read_csv(SAMPLES / "credit.csv").sample(frac=1, random_state=seed)
        frame[:2200].to_csv("normal.csv", index=False)
        session = Session(frame[2200:])
        session.run(f"knnoutlier seniority-price using normal.csv, auto k(10) pvalue(p) {options}")
        p_values.append(session.data.p)
    for level in (0.01, 0.05, 0.2):
        error = np.sqrt(level * (1 - level) * 2 / 2200 / splits)
        assert (pd.concat(p_values) <= level).mean() == pytest.approx(level, abs=3 * error)


@pytest.mark.parametrize("options", ["", "lof", "mahalanobis", "pca(3)"])
def test_the_listing_names_what_is_unusual(options):
    frame = gaussian().assign(code=[f"r{row}" for row in range(200)])
    frame.loc[7, "x1"] = 99
    frame.loc[9, "x2"] = np.nan
    found = Session(frame).run(f"knnoutlier std(x*), id(code) top(3) {options}")
    assert (found["table"].index[0], len(found["table"])) == ("r7", 3)
    assert found["reasons"][0] == ["x1"]
    assert "x1 99 (" in found.text
    assert (found["N"], found["N_missing"]) == (199, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("k(3) generate(s)", "k(3) is more than the 2 rows"),
        ("k(1) pvalue(p)", "using"),
        ("k(1) id(x)", "x has 1 more than once"),
    ],
)
def test_bad_input(options, message):
    session = with_data(x=[1, 4, 1])
    assert message in failure(session, f"knnoutlier x, {options}").message
    assert list(session.data.columns) == ["x"]


@pytest.mark.parametrize(
    "rest",
    [
        "* using normal.csv, auto",
        "* using normal.csv, auto lof",
        "std(x* valve level i.mode) using normal.csv,",
        "std(x* valve level i.mode) using normal.csv, mahalanobis",
    ],
)
def test_a_change_in_what_is_normally_constant_is_the_most_unusual(rest):
    frame = gaussian(103).filter(like="x").assign(valve=0.0, level=0.1, mode="a")
    frame[3:].to_csv("normal.csv", index=False)
    frame.loc[0, "valve"] = 0.001
    frame.loc[1, "mode"] = "ZZ"
    frame.loc[2, "x1"] = 500
    session = Session(frame)
    session.run("drop level; generate float level = 0.1")
    found = session.run(f"knnoutlier {rest} top(3) pvalue(p)")
    reasons = {row: own[0] for row, own in zip(found["table"].index, found["reasons"])}
    assert reasons == {"1": "valve", "2": "mode", "3": "x1"}
    assert found["table"].index[2] == "3"
    assert column(session, "p")[:2] == pytest.approx([1 / 101] * 2)
    assert session.data.p.median() > 0.3


def test_under_auto_neither_a_rare_level_nor_a_gap_makes_an_outlier():
    size = np.linspace(0, 10, 300)
    frame = pd.DataFrame({"size": size, "price": size * 3, "kind": ["a", "b"] * 150})
    frame.loc[[100, 101], "kind"] = "rare"
    frame.loc[290, "price"] = np.nan
    frame.loc[200, "kind"] = None
    frame.loc[10, "price"] = 35
    session = Session(frame)
    found = session.run("knnoutlier size price kind, auto generate(s) top(1)")
    assert list(found["table"].index) == ["11"]
    assert session.data.s[[200, 290]].max() < session.data.s[0]


@given(st.integers(0, 10**6))
def test_no_reason_shows_equal_values(seed):
    random = np.random.default_rng(seed)
    frame = table_of(random.integers(0, 3, (30, 2)), kind=random.choice(list("abc"), 30))
    text = Session(frame).run("knnoutlier x0 x1 i.kind, k(9) top(30)").text
    shown = re.findall(r"(?:x0|x1|kind) (\S+) \((\S+)\)", text)
    assert shown
    assert all(own != usual for own, usual in shown)
