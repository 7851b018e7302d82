"""knnimpute and impute(knn), against the plain reference and scikit-learn."""

import statistics
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import KNNImputer
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knncli import Session

import reference
from helpers import column, failure, gaussian, table_of, with_data


def with_gaps(frame, seed, shares):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < shares)


def as_lists(frame):
    return [[None if pd.isna(cell) else cell for cell in row] for row in frame.to_numpy().tolist()]


def commonest(donors):
    votes = Counter(level for _, level in donors)
    tied = [(d, level) for d, level in donors if votes[level] == max(votes.values())]
    return min(level for d, level in tied if d <= tied[0][0] * (1 + 1e-9))


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([1, 2]), st.booleans())
def test_coarse_data_with_rare_columns_equal_the_reference(seed, k, power, median):
    random = np.random.default_rng(seed)
    frame = table_of(random.integers(0, 5, (90, 3)), kind=random.choice(list("abc"), 90))
    frame = with_gaps(frame, seed, [0.1, 0.5, 0.9, 0.3])
    session = Session(frame)
    average = statistics.median if median else statistics.mean
    options = f"k({k}) measure(L{power}) statistic({average.__name__}) nostandardize"
    summary = session.run(f"knnimpute *, replace {options}")
    rows = as_lists(frame)
    open_gaps = 0
    for row, found in zip(rows, as_lists(session.data.replace("", None))):
        expected = list(row)
        for place in (place for place, cell in enumerate(row) if cell is None):
            donors = reference.donors(rows, row, place, k, categorical=[3], power=power)
            if not donors:
                open_gaps += 1
            elif place == 3:
                expected[place] = commonest(donors)
            else:
                expected[place] = pytest.approx(average(value for _, value in donors))
        assert found == expected
    assert summary["N_unfilled"] == open_gaps


@pytest.mark.parametrize(("vote", "weights"), [("uniform", "uniform"), ("inverse", "distance")])
def test_standardised_numbers_equal_scikit_learns(vote, weights):
    frame = with_gaps(gaussian(2500, 8).filter(like="x") + 1000, 0, 0.12)
    session = Session(frame)
    session.run(f"knnimpute x*, k(4) vote({vote}) generate(f_)")
    scaled = (frame - frame.mean()) / frame.std()
    filled = KNNImputer(n_neighbors=4, weights=weights).fit_transform(scaled)
    expected = filled * frame.std().to_numpy() + frame.mean().to_numpy()
    np.testing.assert_allclose(session.data.filter(like="f_"), expected, rtol=1e-9)
    pd.testing.assert_frame_equal(session.data[frame.columns], frame)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_values_of_any_size(scale):
    frame = with_gaps(gaussian(700, 4).filter(like="x"), 0, 0.1)
    filled = []
    for data in (frame, frame * scale):
        session = Session(data)
        assert session.run("knnimpute x*, k(1 3 9) nostandardize replace")["N_filled"] > 200
        filled.append(session.data)
    np.testing.assert_allclose(filled[0] * scale, filled[1])


def test_hidden_cells_give_the_errors_and_choose_k():
    frame = gaussian(60, 3).filter(like="x")
    frame.loc[0, "x2"] = np.nan
    rows = as_lists(frame)
    errors = {}
    for k in (1, 4, 40):
        guesses = []
        for place, row in enumerate(rows[1:], start=1):
            donors = reference.donors(rows[:place] + rows[place + 1 :], [*row[:2], None], 2, k)
            guesses.append(statistics.mean(value for _, value in donors))
        errors[k] = np.sqrt(((frame.x2[1:] - guesses) ** 2).mean())
    found = Session(frame).run("knnimpute x*, k(1 4 40) nostandardize replace")
    assert found["k"] == min(errors, key=errors.get)
    assert found["table"].error.x2 == pytest.approx(min(errors.values()))
    assert found["table"].plain_error.x2 == pytest.approx(frame.x2.std(ddof=0) * 59 / 58)


def test_strata_and_a_file_of_donors_that_codes_levels_otherwise():
    session = with_data(x=[0, 9, 0, 9], y=[1, 2, 3, 4], kind=list("pqqr"), g=list("aabb"))
    session.run("encode kind, generate(coded); drop kind; rename coded kind; save donors")
    session.data = pd.DataFrame({"x": [1, 8, 8, 8], "y": np.nan, "g": list("abac")})
    session.run("generate kind = 1 in 3; label define own 1 q; label values kind own")
    found = session.run("knnimpute x y kind using donors, k(1) by(g) replace")
    assert column(session, "y") == [1, 4, 2, None]
    assert column(session, "kind") == ["p", "r", "q", None]
    assert found["N_unfilled"] == 2
    assert "2 gaps left open" in found.notes[-1]


def test_only_plain_gaps_in_the_chosen_rows_are_filled():
    session = with_data(x=[1, 2, 3, 4, 5], y=[10, 21, np.nan, np.nan, np.nan])
    found = session.run("replace y = .a in 4; compress; knnimpute x y in 1/4, k(2) replace")
    assert column(session, "y")[:3] == [10, 21, 15.5]
    assert session.run("count if y == .a")["N"] == session.run("count if y == .")["N"] == 1
    assert ".a to .z" in found.notes[-1]


def test_a_place_tells_who_is_near_and_is_not_filled():
    session = with_data(lat=[0, 0, 0, np.nan], lon=[179, -179, 100, np.nan], y=[np.nan, 2, 3, 4])
    session.run("knnimpute geo(lat lon) y, k(1) replace")
    assert (column(session, "y")[0], column(session, "lat")[3]) == (2, None)


@pytest.mark.parametrize("again", ["", "estimates save m; estimates use m;"])
def test_as_a_step_it_is_learned_in_each_fold(again):
    whole = gaussian(200, 6)
    x = with_gaps(whole.filter(like="x"), 1, [0, 0, 0.2, 0.2, 0.2, 0.2])
    frame = x.assign(q=whole.q, f=np.arange(200) % 4)
    session = Session(frame)
    session.run(f"knnregress q std(x*), k(3) impute(knn) folds(f); {again} predict p, cv")
    steps = [KNNImputer(), StandardScaler(), KNeighborsRegressor(3)]
    expected = np.empty(200)
    for training, held_out in PredefinedSplit(frame.f).split():
        scaled = x / x.iloc[training].std()
        model = make_pipeline(*steps).fit(scaled.iloc[training], frame.q[training])
        expected[held_out] = model.predict(scaled.iloc[held_out])
    np.testing.assert_allclose(session.data.p, expected)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("knnimpute x y", "generate() or replace"),
        ("knnimpute y, replace", "at least two variables"),
        ("knnimpute x price, replace", "destring"),
        ("knnimpute x y, replace measure(cosine)", "L2 or L1"),
        ("knnimpute x y, generate(1)", "not a valid name"),
    ],
)
def test_bad_input_leaves_the_data_as_they_were(command, message):
    session = with_data(x=[1, 2, 3], y=[1, np.nan, 3], price=["$1", "", "$3"])
    before = session.data
    assert message in failure(session, command).message
    pd.testing.assert_frame_equal(session.data, before)


@pytest.mark.parametrize(
    ("command", "note"),
    [
        (
            "knnimpute x y if y == ., k(1)",
            "1 gap left open, with no donor to compare the row with; if",
        ),
        ("knnimpute x y, k(1) by(g)", "1 gap left open, in rows with a missing by() value"),
        ("knnimpute x y, k(1)", "2 gaps left open, in rows where all these variables are missing"),
        ("knnimpute x y, k(9)", "1 gap left open, with fewer than 9 donors"),
    ],
)
def test_the_cause_of_open_gaps(command, note):
    session = with_data(x=[1, 2, 3, np.nan], y=[1, 2, np.nan, np.nan], g=[1, 1, np.nan, 1])
    found = session.run(f"{command} replace")
    assert note in " ".join(found.notes)
    assert found["table"].error[found["table"].filled == 0].isna().all()


def test_gaps_in_what_auto_drops_are_counted():
    frame = gaussian(30).filter(like="x").assign(street=["", *(f"road {n}" for n in range(29))])
    found = Session(frame).run("knnimpute street x*, auto replace")
    assert "no gaps" not in found.text
    assert "1 gap left open, in street" in found.notes[-1]
    assert found["N_unfilled"] == 1


def test_equal_shares_are_equal_and_large_errors_are_shown_in_full():
    frame = gaussian(300, 2).filter(like="x").assign(flag=np.arange(300) % 3 // 2)
    frame = with_gaps(frame.assign(price=frame.x0 * 1e7), 0, [0, 0, 0.4, 0.1])
    session = Session(frame)
    found = session.run("knnimpute x* flag price, k(5) replace")
    assert set(session.data.flag) <= {0, 0.2, 0.4, 0.6, 0.8, 1}
    assert f"{found['table'].plain_error.price:.0f}" in found.text
