"""Datasets and their variables."""

import pickle

import numpy as np
import pytest

from knncli.data import missing
from knncli.data.dataset import Dataset, Variable, factorize

DOT_A = missing.BY_NAME[".a"]


def numbers(*values):
    return Variable.of(np.array(values, dtype=float))


@pytest.mark.parametrize(
    ("value", "storage"),
    [
        (100, "byte"),
        (101, "int"),
        (-127, "byte"),
        (-128, "int"),
        (32_740, "int"),
        (32_741, "long"),
        (2_147_483_620, "long"),
        (2_147_483_621, "double"),
        (0.5, "double"),
    ],
)
def test_storage_types_end_where_statas_do(value, storage):
    assert numbers(value, np.nan).type == storage


def test_a_fraction_far_down_a_column_is_seen():
    assert numbers(*range(1000), 0.5).type == "double"


@pytest.mark.parametrize("rows", [50, 5000])  # hashed, and counted
@pytest.mark.parametrize("step", [1, 3])  # without and with gaps between the values
def test_factorize_equals_numpy(rows, step):
    values = np.random.default_rng(0).integers(-5, 5, rows) * float(step)
    codes, distinct = factorize(values)
    expected_distinct, expected_codes = np.unique(values, return_inverse=True)
    np.testing.assert_array_equal(distinct, expected_distinct)
    np.testing.assert_array_equal(codes, expected_codes)


def test_sorting_is_stable_with_missing_values_last():
    data = Dataset.of({"x": numbers(DOT_A, 2, np.nan, 1, 2)})
    assert data.sort_order(["x"]).tolist() == [3, 1, 4, 2, 0]
    assert data.sort_order(["x"], descending=["x"]).tolist() == [1, 4, 3, 2, 0]


def test_only_the_sort_keys_before_a_changed_one_still_hold():
    data = Dataset.of({name: numbers(2, 1) for name in ("a", "b", "c")}).sorted(["a", "b", "c"])
    assert data.with_variables({"b": numbers(9, 8)}).sorted_by == ("a",)
    assert data.keeping(["b", "c"]).sorted_by == ()
    assert data.renamed({"a": "z"}).sorted_by == ("z", "b", "c")


def test_one_missing_value_differs_from_another():
    old = numbers(1, 2, np.nan, np.nan)
    new = numbers(1, 5, np.nan, DOT_A)
    changed, now_missing = new.changes_from(old)
    assert changed == 2
    assert now_missing == 1


def test_pickling_keeps_row_ids_labels_and_kinds_of_missing():
    variable = numbers(DOT_A, 1)._replace(value_label="answer")
    data = Dataset.of({"x": variable}, value_labels={"answer": {1.0: "yes"}}).sorted(["x"])
    copy = pickle.loads(pickle.dumps(data))
    assert copy.shown("x", copy.variables["x"].values) == ["yes", ".a"]
    np.testing.assert_array_equal(copy.ids, data.ids)


@pytest.mark.parametrize("repeats", [1, 20_000])  # pandas takes over for long columns
def test_factorize_numbers_text_in_order_or_as_it_comes(repeats):
    values = np.array(["b", "", "é", "B", "b"] * repeats, dtype=object)
    codes, distinct = factorize(values)
    assert distinct.tolist() == ["", "B", "b", "é"]
    assert codes.tolist() == [2, 0, 3, 1, 2] * repeats
    codes, distinct = factorize(values, ordered=False)
    assert distinct.tolist() == ["b", "", "é", "B"]
    assert codes.tolist() == [0, 1, 2, 3, 0] * repeats
