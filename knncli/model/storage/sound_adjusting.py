"""Whether the arrays of a loaded `adjust` step still agree with each other."""

import numpy as np

from knncli.learning.adjusting import Adjusting
from knncli.learning.curves import OTHER_ROWS


def is_sound_adjusting(step: Adjusting) -> bool:
    """Arrays of the wrong kind may also raise TypeError or ValueError, as a damaged file does."""
    knots = step.knots
    single_numbers = [step.spread, step.trust, step.reserve, step.floor]
    numbers = [knots.values, step.effects, step.constant, step.mean, step.axes, *single_numbers]
    table_rows = np.diff(knots.starts) + OTHER_ROWS
    return bool(
        all(np.isfinite(array).all() for array in numbers)
        and all(array.shape == () and array >= 0 for array in single_numbers)
        and knots.is_category.dtype == step.is_logistic.dtype == bool
        and knots.starts[-1] == len(knots.values)
        and step.effects.shape == (table_rows.sum(), len(step.constant))
        and len(step.axes) == (table_rows @ step.widths if step.widths.size else 0)
    )
