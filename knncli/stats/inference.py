"""Tests and confidence limits for estimates with known standard errors."""

from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array


class Inference(NamedTuple):
    estimates: Array
    errors: Array
    ratios: Array
    p_values: Array
    lower: Array
    upper: Array
    critical_value: float

    @staticmethod
    def of(estimates: Array, errors: Array, level: float, freedom: float = np.inf) -> "Inference":
        """Use Student's t, which with infinite `freedom` is the normal. `level` is a percentage."""
        from scipy import special

        ratios = estimates / np.where(errors > 0, errors, np.nan)
        quantile = (1 + level / 100) / 2
        if np.isinf(freedom):
            tails = special.ndtr(-np.abs(ratios))
            critical = float(special.ndtri(quantile))
        else:
            tails = special.stdtr(freedom, -np.abs(ratios))
            critical = float(special.stdtrit(freedom, quantile))
        lower = estimates - critical * errors
        upper = estimates + critical * errors
        return Inference(estimates, errors, ratios, 2 * tails, lower, upper, critical)

    def exponentiated(self) -> "Inference":
        """Give odds ratios or relative risks. The tests stay as they are."""
        with np.errstate(all="ignore"):  # limits overflow when outcomes are separated
            return self._replace(
                estimates=np.exp(self.estimates),
                errors=np.exp(self.estimates) * self.errors,
                lower=np.exp(self.lower),
                upper=np.exp(self.upper),
            )


def f_tail(f: Any, df1: float, df2: float) -> Any:
    """The chance of a greater F, for a number or an array. It is missing if nothing is tested."""
    from scipy.special import fdtrc

    return fdtrc(df1 or np.nan, df2, f)
