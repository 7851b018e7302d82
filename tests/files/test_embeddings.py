"""Lists of numbers, and NumPy's files, as numbered variables."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

from knncli import Session

from helpers import failure

VECTORS = np.random.default_rng(0).normal(size=(30, 12)).astype(np.float32)


def save(name, cells):
    frame = pd.DataFrame({"id": range(len(cells)), "e": cells, "last": "z"})
    if name.endswith(".parquet"):
        frame.to_parquet(name)
    else:
        records = frame.to_dict("records")
        with open(name, "w") as file:
            json.dump(records, file, default=np.ndarray.tolist)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["a.parquet", "a.json", "a.npy"])
def test_similar_rows_are_found(name):
    if name == "a.npy":
        np.save(name, VECTORS.astype(">f4"))
    else:
        save(name, list(VECTORS))
    session = Session()
    session.run(f"use {name}; knnfind e*, measure(cosine) k(1) generate(n)")
    columns = session.data.filter(regex="^e")
    assert list(columns) == [f"e{number}" for number in range(1, 13)]
    np.testing.assert_array_equal(columns, VECTORS)
    _, expected = NearestNeighbors(n_neighbors=1, metric="cosine").fit(VECTORS).kneighbors()
    assert session.data.n1.tolist() == (expected[:, 0] + 1).tolist()


@pytest.mark.parametrize("name", ["a.parquet", "a.json"])
def test_gaps_are_missing_and_unequal_lists_are_refused_by_row(name):
    save(name, [[1, None], None, [3, 4.5]])
    session = Session()
    session.run(f"use {name}")
    assert list(session.data) == ["id", "e1", "e2", "last"]
    np.testing.assert_array_equal(
        session.data[["e1", "e2"]].astype(float), [[1, np.nan], [np.nan] * 2, [3, 4.5]]
    )
    save(name, [[1.0], [1.0, 2.0], [3.0, 4.0]])
    assert "row 1: the list has 1 number" in failure(session, f"use {name}, clear").message


def test_a_stub_that_ends_in_a_digit_keeps_its_numbers_apart():
    session = Session(pd.DataFrame({"v1": [[1, 2]], "v11": [5]}))
    assert list(session.data) == ["v1_1", "v1_2", "v11"]


@pytest.mark.parametrize("array", [np.zeros((2, 3, 4)), np.array([["a"]]), np.array([[{}]])])
def test_other_arrays_are_refused(array):
    np.save("a.npy", array)
    assert "a.npy" in failure(Session(), "use a.npy").message


def test_a_cut_file_is_refused(tmp_path):
    np.save("a.npy", VECTORS)
    (tmp_path / "b.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-9])
    assert "b.npy" in failure(Session(), "use b.npy").message


@pytest.mark.parametrize("header", ["x" * 31, "x" * 29 + "123", "e", "2024", "my vector"])
def test_every_dimension_keeps_one_stub(header):
    rows = np.arange(240.0).reshape(2, 120)
    session = Session(pd.DataFrame({"e1": [7, 8], header: list(rows)}))
    own = list(session.data)[1:]
    assert own == [own[0].removesuffix("1") + str(number) for number in range(1, 121)]
    np.testing.assert_array_equal(session.data, np.column_stack([[7, 8], rows]))


def test_an_empty_list_is_missing_and_long_identifiers_are_not_rounded():
    save("a.parquet", [[1, 2], [], [3, 4]])
    assert Session().run("use a.parquet; count if missing(e1, e2)")["N"] == 1
    save("b.json", [[2**53 + 1], [1]])
    assert "holds lists" in failure(Session(), "use b.json").message
