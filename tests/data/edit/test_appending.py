"""Appending one dataset to another."""

import numpy as np
import pytest

from knncli.data.dataset import Dataset, Variable
from knncli.data.edit.appending import appended
from knncli.errors import KnnError

NUMBERS = Dataset.of({"x": Variable.of(np.array([1.0]))})
TEXT = Dataset.of({"x": Variable.of(np.array(["a"], dtype=object))})
EMPTY_TEXT = Dataset.of({"x": Variable.of(np.array([""], dtype=object))})


def test_text_below_numbers_is_refused_unless_forced():
    with pytest.raises(KnnError, match="numeric in memory but a string in the file"):
        appended(NUMBERS, TEXT)
    forced = appended(NUMBERS, TEXT, force=True)
    np.testing.assert_array_equal(forced.variables["x"].values, [1, np.nan])


def test_an_empty_column_takes_the_kind_of_the_other():
    np.testing.assert_array_equal(appended(EMPTY_TEXT, NUMBERS).variables["x"].values, [np.nan, 1])


def test_a_label_with_two_codes_is_refused():
    variables = {"x": NUMBERS.variables["x"]._replace(value_label="pet")}
    top = Dataset.of(variables, value_labels={"pet": {1.0: "cat", 2.0: "dog"}})
    bottom = Dataset.of(variables, value_labels={"pet": {1.0: "dog"}})
    with pytest.raises(KnnError, match='"dog" is coded 2 in memory but 1 in the file'):
        appended(top, bottom)
