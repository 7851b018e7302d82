"""The coefficients and statistics of several fits, matched by name."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from knncli.data.matrix import Matrix
from knncli.model.estimates import Estimates
from knncli.model.linear.design import CONSTANT
from knncli.model.linear.regression import Regression
from knncli.stats.inference import Inference

FIRST_EQUATION = "#1"


class RowKey(NamedTuple):
    equation: str
    name: str


class Coefficient(NamedTuple):
    """`absence` says why it was not estimated, if it was not."""

    variable: str
    label: str
    absence: str
    estimate: float
    error: float
    ratio: float
    p_value: float


def criteria(stored: Mapping[str, Any], size: float | None = None) -> dict[str, float]:
    """AIC and BIC, or missing values for a fit with no likelihood."""
    deviance = -2 * stored.get("ll", math.nan)
    rank = stored.get("rank", math.nan)
    size = size or stored.get("N", math.nan)
    return {"aic": deviance + 2 * rank, "bic": deviance + rank * float(np.log(size))}


def posted_inference(stored: Mapping[str, Any], level: float) -> Inference:
    """The tests of e(b), which are missing if there is no e(V)."""
    estimates = stored["b"].values[0]
    variances = np.diag(stored["V"].values) if "V" in stored else np.full(len(estimates), np.nan)
    return Inference.of(estimates, np.sqrt(variances.clip(0)), level, stored.get("df_r", np.inf))


def _coefficients(fit: Estimates) -> dict[RowKey, Coefficient]:
    """Without the base outcome of an mlogit."""
    stored = fit.e()
    b = stored.get("b")
    if not isinstance(b, Matrix):
        return {}
    figures = np.column_stack(posted_inference(stored, 95)[:4]).tolist()
    found = {}
    if not isinstance(fit, Regression):
        for full_name, own in zip(b.columns, figures, strict=True):
            equation, _, name = full_name.rpartition(":")
            found[RowKey(equation, name)] = Coefficient(name, "", "", *own)
        return found
    regressors = fit.equations.regressors
    for place, equation in enumerate(fit.equation_names):
        if equation and place == fit.equations.base:
            continue
        for column, regressor in enumerate(regressors):
            own = figures[place * len(regressors) + column]
            absence = fit.equations.why_absent(column)
            found[RowKey(equation, regressor.name)] = Coefficient(
                regressor.variable, regressor.label, absence, *own
            )
    return found


def _with_first_equation_numbered(found: dict[RowKey, Coefficient]) -> dict[RowKey, Coefficient]:
    first = next(iter(found), RowKey("", "")).equation
    return {
        key._replace(equation=FIRST_EQUATION) if key.equation == first else key: own
        for key, own in found.items()
    }


class SideBySide(NamedTuple):
    """Each row, and each statistic, has an entry for each of the fits' `names`."""

    names: list[str]
    rows: dict[RowKey, list[Coefficient | None]]
    statistics: dict[str, list[float]]

    @staticmethod
    def of(
        fits: Mapping[str, Estimates], statistics: Sequence[str], *, by_first_equations: bool
    ) -> "SideBySide":
        by_fit = [_coefficients(fit) for fit in fits.values()]
        if by_first_equations and any(key.equation for found in by_fit for key in found):
            by_fit = [_with_first_equation_numbered(found) for found in by_fit]
        # A level that is the base wherever it occurs has no row.
        variables = {
            key: own.variable
            for found in by_fit
            for key, own in found.items()
            if own.absence != "(base)"
        }
        equations = list(dict.fromkeys(key.equation for key in variables))
        headings = list(dict.fromkeys(variables.values()))

        def place(key: RowKey) -> tuple[int, bool, int]:
            return (
                equations.index(key.equation),
                key.name == CONSTANT,
                headings.index(variables[key]),
            )

        rows = {key: [found.get(key) for found in by_fit] for key in sorted(variables, key=place)}
        scalars = [{**criteria(fit.e()), **fit.e()} for fit in fits.values()]
        figures = {name: [_scalar(own.get(name)) for own in scalars] for name in statistics}
        return SideBySide(list(fits), rows, figures)


def _scalar(value: Any) -> float:
    return float(value) if isinstance(value, int | float) else math.nan
