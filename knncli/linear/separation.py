"""Finding columns that predict a binary outcome perfectly, as Stata's logit does before it fits."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array


class Separation(NamedTuple):
    """Successes lie on one side of `value`, above it if `rising`, and failures on the other.

    Rows at the value itself have both outcomes, unless the separation is `complete`. `successes`
    and `failures` count the other observations.
    """

    column: int
    value: float
    rising: bool
    complete: bool
    successes: float
    failures: float

    def outcomes(self, x: Array) -> Array:
        """Give 1 or 0 for each row that this decides, and a missing value for the others."""
        values = x[:, self.column]
        succeeds = values > self.value if self.rising else values < self.value
        return np.where(values == self.value, np.nan, succeeds)


def separations(
    x: Array, success: Array, copies: Array, *, constant: bool
) -> tuple[list[Separation], Array]:
    """Give the separations, each among the rows that the earlier ones left, and the rows left."""
    found: list[Separation] = []
    left = np.ones(len(x), dtype=bool)
    while True:
        one = _first(x, success & left, ~success & left, copies, constant=constant)
        if one is None:
            return found, left
        found.append(one)
        if one.complete:
            return found, left
        left &= x[:, one.column] == one.value


def _first(
    x: Array, success: Array, failure: Array, copies: Array, *, constant: bool
) -> Separation | None:
    for column, values in enumerate(x.T):
        won = values[success]
        lost = values[failure]
        rising = bool(lost.max() <= won.min())
        falling = bool(won.max() <= lost.min())
        if rising == falling:  # the outcomes overlap, or the column is constant
            continue
        below, above = (lost, won) if rising else (won, lost)
        value = float(below.max())
        if not constant and not value <= 0 <= above.min():  # then the line must pass through 0
            continue
        return Separation(
            column,
            value,
            rising=rising,
            complete=bool(value < above.min()),
            successes=float(copies[success][won != value].sum()),
            failures=float(copies[failure][lost != value].sum()),
        )
    return None
