"""Coarse rows: about half of all new rows equal some training row by chance."""

import numpy as np
import pytest

from knncli.engine.repeats import repeated_rows


def coarse(generator, count):
    return np.column_stack([generator.integers(0, size, count) for size in (20, 20, 4, 2)]).astype(
        float
    )


@pytest.mark.parametrize("seed", range(10))
def test_training_rows_are_told_from_chance_matches(seed):
    generator = np.random.default_rng(seed)
    known = coarse(generator, 2000)
    new = coarse(generator, 3000)
    assert (repeated_rows(known, new) == -1).all()
    assert (repeated_rows(known, new[np.lexsort(new.T)]) == -1).all()

    some = generator.permutation(known)[:300]
    assert np.array_equal(known[repeated_rows(known, some)], some)

    mixed = repeated_rows(known, np.vstack([some, new]))
    assert (mixed[:300] >= 0).all()
    assert (mixed[320:] == -1).all()  # a chance match right after the stretch prolongs it
