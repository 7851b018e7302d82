import warnings

import pandas as pd
import pytest

import knncli
from knncli import Session

from helpers import cli, column


def test_the_frame_is_left_alone_and_its_index_comes_back():
    frame = pd.DataFrame({"Size (cm)": [3.0, 1.0, 2.0], "g": list("aab")}, index=list("xyz"))
    before = frame.copy()
    session = knncli.Session(frame)
    session.run("replace Sizecm = Sizecm * 2; sort Sizecm; drop in 1")
    pd.testing.assert_frame_equal(frame, before)
    assert session.data.Sizecm.to_dict() == {"z": 4, "x": 6}


def test_column_types():
    session = knncli.Session(
        pd.DataFrame(
            {
                "flag": [True, False],
                "maybe": pd.array([1, None]),
                "kind": pd.Categorical(["b", None]),
                "rank": pd.Categorical([2, 1]),
                "id": [2**62 + 1, 1],
                "day": pd.to_datetime(["2020-01-31", None]),
            }
        )
    )
    assert {name: column(session, name) for name in session.data} == {
        "flag": [1, 0],
        "maybe": [1, None],
        "kind": ["b", None],
        "rank": [2, 1],
        "id": [str(2**62 + 1), "1"],
        "day": [pd.Timestamp("2020-01-31"), None],
    }


def test_errors_are_exceptions_and_nothing_is_printed(capsys):
    with knncli.Session() as session:
        assert repr(session.run("display 1 + 1")) == "2\n"
        with pytest.raises(knncli.KnnError, match="not found"):
            session.run("summarize x")
    assert capsys.readouterr() == ("", "")


def test_neighbors_go_by_the_frames_own_index():
    training = pd.DataFrame({"x": [0, 1, 10, 11], "g": list("aabb")}, index=list("pqrs"))
    session = knncli.Session(training)
    session.run("gsort -x; discrim knn x, group(g) k(2)")
    session.data = pd.DataFrame({"x": [9, None, 0.25]}, index=[70, 80, 90])
    found = session.neighbors()
    assert found.index.tolist() == [70, 70, 90, 90]
    assert found.to_dict("list") == {
        "neighbor": ["r", "s", "p", "q"],
        "distance": [1, 2, 0.25, 0.75],
        "outcome": ["b", "b", "a", "a"],
        "weight": [1, 1, 1, 1],
    }


def test_added_rows_have_no_label_and_preserved_rows_keep_theirs():
    session = knncli.Session(pd.DataFrame({"x": [3, 1, 2]}))
    session.run("sort x; preserve")
    session.data = pd.DataFrame({"z": [0]})
    session.run("restore; set obs 4")
    assert session.data.index.tolist() == [1, 2, 0, None]


def test_positions_are_not_passed_off_as_labels():
    session = knncli.Session(pd.DataFrame({"x": [0, 9], "g": list("ab")}, index=[1, 0]))
    session.run("discrim knn x, group(g) k(1); estimates save m; estimates use m")
    assert session.neighbors().neighbor.tolist() == [1, 0]
    session.data = pd.DataFrame({"x": [1]})
    assert session.neighbors().position.tolist() == [0]


def test_a_report_gives_no_numpy_warning():
    script = "set obs 3; gen g = _n; gen b = mod(_n - 1, 2); candisc g, group(b)"
    with warnings.catch_warnings(action="error"):
        assert "Canonical" in Session().run(script).text
    assert "Warning" not in cli(script).stderr
