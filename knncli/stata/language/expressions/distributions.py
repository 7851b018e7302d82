"""Student's t, chi-squared and F: each one's two tails, and their inverses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from knncli.stata.language.expressions.operators import Value

# Each takes scipy.special, which is slow to import, and then Stata's arguments.
_FORMULAS: dict[str, Callable[..., Value]] = {
    "t": lambda special, df, x: special.stdtr(df, x),
    "ttail": lambda special, df, x: special.stdtr(df, -x),
    "invt": lambda special, df, p: special.stdtrit(df, _inside(p)),
    "invttail": lambda special, df, p: 0 - special.stdtrit(df, _inside(p)),
    "chi2": lambda special, df, x: special.chdtr(df, np.maximum(x, 0)),
    "chi2tail": lambda special, df, x: special.chdtrc(df, np.maximum(x, 0)),
    "invchi2": lambda special, df, p: 2 * special.gammaincinv(df / 2, p),
    "invchi2tail": lambda special, df, p: 2 * special.gammainccinv(df / 2, p),
    "F": lambda special, df1, df2, x: special.fdtr(df1, df2, np.maximum(x, 0)),
    "Ftail": lambda special, df1, df2, x: special.fdtrc(df1, df2, np.maximum(x, 0)),
    "invF": lambda special, df1, df2, p: special.fdtri(df1, df2, p),
    "invFtail": lambda special, df1, df2, p: np.divide(1, special.fdtri(df2, df1, p)),
}


def _inside(p: Value) -> Value:
    return np.where((p > 0) & (p < 1), p, np.nan)


def _computed(formula: Callable[..., Value]) -> Callable[..., Value]:
    def apply(*values: Any) -> Value:
        import scipy.special

        freedoms = [np.where(df > 0, df, np.nan) for df in values[:-1]]
        return formula(scipy.special, *freedoms, values[-1])

    return apply


def distribution_functions() -> dict[str, tuple[str, Callable[..., Value]]]:
    """Each one's signature and function. The degrees of freedom come first."""
    return {
        name: ("nnn" if "F" in name else "nn", _computed(formula))
        for name, formula in _FORMULAS.items()
    }
