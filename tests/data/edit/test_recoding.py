"""Changing numbers by rule."""

import numpy as np

from knncli.data.dataset import Variable
from knncli.data.edit.recoding import EVERYTHING, RecodeRule, recoded

ALL_ROWS = slice(None)


def test_the_first_rule_that_fits_wins_and_only_real_changes_count():
    variable = Variable.of(np.array([1.0, 2.0, 3.0]))
    rules = [RecodeRule([("min", 2)], target=1), RecodeRule([EVERYTHING], target=9)]
    values, changes = recoded(variable, ALL_ROWS, rules)
    assert values.tolist() == [1, 1, 9]
    assert changes == 2


def test_a_rule_finds_a_value_that_float_storage_rounded():
    variable = Variable.of(np.array([1.1, 2.0]), "float")
    values, _ = recoded(variable, ALL_ROWS, [RecodeRule([(1.1, 1.1)], target=5)])
    assert values.tolist() == [5, 2]
