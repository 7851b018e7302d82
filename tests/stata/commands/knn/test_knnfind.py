"""knnfind against the plain reference, and its bad input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli import Session, limits
from knncli.neighbors import lookup

import reference
from helpers import column, failure, printed, table_of, with_data

SEEDS = st.integers(0, 10**6)


def coarse(seed, rows=30):
    random = np.random.default_rng(seed)
    return table_of(
        random.integers(0, 4, (rows, 2)),
        id=random.permutation(rows) + 100,
        g=random.choice(["a", "b", "c"], rows, p=[0.6, 0.35, 0.05]),
        treated=random.integers(0, 2, rows),
    )


def expected_pairs(frame, pool, measure, k=None, radius=None):
    """For each row's id: its neighbours in its stratum as (distance, id), with ties by id."""
    found = {}
    for row in frame.itertuples():
        others = pool[(pool.g == row.g) & (pool.id != row.id)].sort_values("id")
        points = others[["x0", "x1"]].to_numpy().tolist()
        near = []
        if points:
            count = min(k or 1, len(points))
            near = reference.neighbors(points, [row.x0, row.x1], measure, count, radius)
        found[row.id] = [(reference.reported(measure, d), others.id.iloc[i]) for d, i in near]
    return found


@given(SEEDS, st.integers(1, 5), st.sampled_from(["L2", "L1", "Jaccard"]), st.booleans())
def test_long_and_wide_equal_the_reference(seed, k, measure, only_controls):
    frame = coarse(seed)
    pool = frame[frame.treated == 0] if only_controls else frame
    expected = expected_pairs(frame, pool, measure, k)
    command = f"knnfind x0 x1, k({k}) id(id) by(g) measure({measure})"
    if only_controls:
        command += " among(!treated)"
    session = Session(frame)
    summary = session.run(f"{command} generate(n)")
    for row in session.data.drop(columns="g").astype(float).to_dict("records"):
        own = [*expected[row["id"]], *[(np.nan, np.nan)] * k][:k]
        found = [(row[f"n_dist{place}"], row[f"n{place}"]) for place in range(1, k + 1)]
        np.testing.assert_allclose(found, own, atol=1e-12)
    assert summary["N_tied"] == sum(len(own) > k for own in expected.values())
    assert summary["N_short"] == sum(len(own) < k for own in expected.values())
    session.run(f"{command} long")
    assert len(session.data) == sum(map(len, expected.values()))
    for own_id, pairs in session.data.groupby("id"):
        np.testing.assert_allclose(pairs[["nn_dist", "nn"]].astype(float), expected[own_id])


@given(SEEDS, st.sampled_from([0, 1, 2.5]))
def test_a_radius_in_a_file(seed, radius):
    frame = coarse(seed)
    pool = coarse(seed + 1).assign(id=lambda rows: rows.id + 100)
    pool[pool.columns[::-1]].to_csv("pool.csv", index=False)
    expected = expected_pairs(frame, pool, "L2", radius=radius)
    session = Session(frame)
    command = f"knnfind x0 x1 using pool.csv, radius({radius}) id(id) by(g)"
    session.run(f"{command} generate(n) saving(pairs.csv, replace)")
    for own_id, pairs in pd.read_csv("pairs.csv").groupby("id"):
        np.testing.assert_allclose(pairs[["n_dist", "n"]], expected[own_id])
    ids = session.data.set_index("id").filter(regex=r"^n\d")
    for own_id, own in expected.items():
        assert ids.loc[own_id].dropna().tolist() == [neighbor for _, neighbor in own]


def test_many_rows_are_looked_up_in_batches(monkeypatch):
    frame = coarse(0, 200)
    command = "knnfind x0 x1, k(3) among(treated) id(id) generate(n)"
    expected = expected_pairs(frame.assign(g="a"), frame[frame.treated == 1].assign(g="a"), "L2", 3)
    monkeypatch.setattr(lookup, "ROWS_AT_ONCE", 7)
    session = Session(frame)
    session.run(command)
    assert column(session, "n3") == [expected[own][2][1] for own in frame.id]


def test_k_within_a_radius():
    session = with_data(x=[0, 1, 3, 10])
    assert session.run("knnfind x, k(2) radius(2) generate(n)")["N_short"] == 3
    assert (column(session, "n1"), column(session, "n2")) == (
        [2, 1, 2, None],
        [None, 3, None, None],
    )


def test_if_says_who_is_looked_up_and_all_rows_may_be_neighbors():
    session = with_data(x=[0, 1, 3, np.nan], name=list("abcd"))
    found = session.run("knnfind x in 3/4, k(1) keep(name) generate(n)")
    assert (found["N"], found["N_missing"], found["N_candidates"]) == (1, 1, 3)
    assert column(session, "n_name1")[2] == "b"
    assert column(session, "n1") == [None, None, 2, None]


def test_countless_ties_are_no_burden_to_the_wide_form():
    session = with_data(x=np.zeros(200_000))
    assert session.run("knnfind x, k(2) generate(n)")["N_tied"] == 200_000
    assert session.data[["n1", "n2"]].head(3).to_numpy().tolist() == [[2, 3], [1, 3], [1, 2]]
    error = failure(session, "knnfind x, k(2) long")
    assert (error.code, f"{limits.PAIRS:,}" in error.message) == (1000, True)


def test_kept_labels_do_not_disturb_those_in_memory():
    session = Session()
    session.run(
        "set obs 2; gen x = _n; gen g = _n; label define g 1 low 2 high; label values g g;"
        "save pool; label define g 1 one 2 two, replace; knnfind x using pool, k(1) keep(g) gen(n)"
    )
    assert (column(session, "g"), column(session, "n_g1")) == (["one", "two"], ["low", "high"])


@pytest.mark.parametrize("name", ["pairs.dta", "pairs.xlsx", "pairs.parquet", "pairs.tsv"])
def test_pairs_are_saved_in_the_format_of_the_name(name):
    session = with_data(x=[0, 1, 3], code=list("abc"))
    session.run(f"knnfind x, k(1) id(code) saving({name})")
    assert list(session.data.columns) == ["x", "code"]
    session.run(f"use {name}, clear")
    assert (column(session, "nn"), column(session, "nn_dist")) == (["b", "a", "b"], [1, 1, 2])


def test_auto_codes_fills_and_scales():
    frame = coarse(0).assign(x1=lambda rows: rows.x1.where(rows.index != 3) * 1000)
    session = Session(frame)
    assert "identifiers: id" in session.run("knnfind *, k(2) auto generate(a)").text
    session.run("knnfind std(x0 x1 treated) i.g, k(2) impute(mean) generate(b)")
    assert column(session, "a_dist2") == column(session, "b_dist2")


def test_the_listing():
    session = with_data(x=[0, 1, 3], code=list("abc"))
    assert "a 0 b 1 1 b 1 a 1 0 c 3 b 2 1" in printed(session, "knnfind x, k(1) id(code)")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("knnfind x, generate(n)", "k() or radius()"),
        ("knnfind x, k(1) id(twice) generate(n)", "twice has 7 more than once"),
        ("knnfind x, k(1) id(gap) long", "gap is missing in observation 2"),
        ("knnfind x twice using pool.csv, k(1) long", "pool.csv has no single match for twice"),
        ("knnfind x using pool.csv, k(1) among(x > 0)", "cannot go with using"),
        ("knnfind x, k(1) generate(taken)", "taken1 already defined"),
        ("knnfind x, k(1) generate(n) saving(pool.csv)", "already exists"),
        ("knnfind x, k(1) generate(n) saving(nowhere/pairs.csv)", "folder does not exist"),
        ("knnfind x, k(1) among(x > 99)", "no observations can be neighbors"),
        ("knnfind geo(x twice), k(1) generate(n)", "x is 95 in observation 3"),
    ],
)
def test_bad_input_leaves_the_data_as_they_were(command, message):
    pd.DataFrame({"x": [1, 2]}).to_csv("pool.csv", index=False)
    session = with_data(x=[0, 1, 95], twice=[7, 7, 8], gap=[1, np.nan, 2], taken1=[0, 0, 0])
    before = session.data
    assert message in failure(session, command).message
    pd.testing.assert_frame_equal(session.data, before)


@pytest.mark.parametrize("rest", ["std(x valve) using pool.csv,", "x valve using pool.csv, auto"])
def test_what_is_constant_among_the_neighbors_keeps_its_units(rest):
    pd.DataFrame({"x": [1, 2, 3], "valve": 0}).to_csv("pool.csv", index=False)
    session = with_data(x=[1, 2], valve=[1000, 0])
    assert "valve" not in session.run(f"knnfind {rest} k(1) generate(n)").text
    assert column(session, "n_dist1") == [1000, 0]


DATED = "generate date = td(8jun2005) + x; format date %td"


@pytest.mark.parametrize("dates", ["08jun2005 09jun2005", "2005-06-08 2005-06-09"])
@pytest.mark.parametrize(
    ("making", "command"),
    [
        (DATED, "knnfind x using pool.csv, k(1) by(date) keep(y) generate(n)"),
        (DATED, "knnfind date using pool.csv, k(1) keep(y) generate(n)"),
        (DATED, "knnfind date using pool.csv, k(1) keep(y) generate(n) auto"),
        (DATED, "gen y = .; knnimpute x y using pool.csv, k(1) by(date) replace; rename y n_y1"),
        (
            'generate date = cond(x, "2005-06-09", "2005-06-08")',
            "knnfind x using pool.csv, k(1) by(date) keep(y) generate(n)",
        ),
    ],
)
def test_dates_match_those_that_a_file_spells_out(dates, making, command):
    pd.DataFrame({"x": [1, 0], "y": [8, 9], "date": dates.split()}).to_csv("pool.csv", index=False)
    session = with_data(x=[0, 1])
    session.run(f"{making}; {command}")
    assert column(session, "n_y1") == [8, 9]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "knnfind x using pool.csv, k(1) by(date)",
            "using file pool.csv, date is a date in memory",
        ),
        ("format date %9.0g; knnfind x using pool.csv, k(1) by(date)", "no date that is written"),
        ("knnfind geo(x lon) using pool.csv, k(1)", "Load that file to change it"),
        ("knnimpute x z using pool.csv, replace", "using file pool.csv, z is a string"),
        ("knnfind x using pool.csv, k(1) keep(w)", "using file pool.csv, variable w not found"),
        ("geonear z x lon using pool.csv, n(z x lon)", "using file pool.csv, lon is 200"),
    ],
)
def test_faults_of_the_file_are_laid_on_the_file(command, message):
    pool = {"x": [0, 1], "lon": 200, "z": ["a", "b"], "date": ["8/6/2005", "9/6/2005"]}
    pd.DataFrame(pool).to_csv("pool.csv", index=False)
    session = with_data(x=[0, 1], lon=[0, 0], z=[1, 2])
    assert message in failure(session, f"{DATED}; {command}").message


def test_long_has_only_pairs():
    session = with_data(x=[0, 1, 9])
    session.run("knnfind x, radius(1) long")
    assert column(session, "nn") == [2, 1]
    session = with_data(x=[0, 1])
    assert session.run("knnfind x, radius(.5) long")["N_short"] == 2
    assert len(session.data) == 0


def test_notes_speak_of_no_model():
    pd.DataFrame({"x": [0, 1], "kind": ["a", "b"]}).to_csv("pool.csv", index=False)
    session = with_data(x=[0, 1], kind=["A", "new"])
    notes = " ".join(session.run("knnfind x i.kind using pool.csv, k(1)").notes)
    assert "a level unseen among the neighbors" in notes
    assert "model" not in notes
