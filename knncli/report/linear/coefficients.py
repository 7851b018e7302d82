"""The report of regress, logit, logistic and mlogit."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data import missing
from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.linear.separation import Separation
from knncli.model.linear.design import Regressor
from knncli.model.linear.regression import TITLES, Regression
from knncli.model.linear.side_by_side import posted_inference
from knncli.report.blocks import Block, Drawing, Iterations, Paragraph, Table, VariableName
from knncli.report.linear import regression_drawing as drawing
from knncli.report.result import Result
from knncli.stats.inference import Inference, f_tail

RATIO_HEADS = {"logit": "Odds ratio", "mlogit": "RRR"}
RATIO_NOTES = {
    "logit": "Note: _cons estimates baseline odds.",
    "mlogit": "Note: _cons estimates baseline relative risk for each outcome.",
}


class Display(NamedTuple):
    """What to show. `fitting` adds the notes of a new fit, which a replay leaves out."""

    level: float = 95
    fitting: bool = False
    iterations: bool = False
    header: bool = True
    table: bool = True
    ratios: bool = False
    betas: bool = False
    bases: bool = False


class RegressionReport(Result):
    def __init__(self, fitted: Regression, display: Display) -> None:
        self.fitted = fitted
        self.display = display
        self.equations = fitted.equations
        self.statistics = fitted.equations.solution.statistics

    def values(self) -> dict[str, Any]:
        return self.fitted.stored()

    def returned_by_fit(self) -> dict[str, Any]:
        return {"level": self.display.level, "table": self._table_matrix()}

    def _inference(self) -> Inference:
        inference = self.fitted.inference(self.display.level)
        return inference.exponentiated() if self.display.ratios else inference

    def _table_matrix(self) -> Matrix:
        """Give r(table). A base or omitted column has a coefficient, and no test."""
        inference = self._inference()
        freedom = self.statistics.get("df_r", math.nan)
        is_tested = inference.errors > 0
        rows: dict[str, Any] = {
            "b": inference.estimates,
            "se": np.where(is_tested, inference.errors, np.nan),
            "t" if self.fitted.family == "regress" else "z": inference.ratios,
            "pvalue": inference.p_values,
            "ll": np.where(is_tested, inference.lower, np.nan),
            "ul": np.where(is_tested, inference.upper, np.nan),
            "df": freedom,
            "crit": inference.critical_value,
            "eform": float(self.display.ratios),
        }
        values = np.array(np.broadcast_arrays(*rows.values()))
        return Matrix(missing.cleaned(values), list(rows), self.fitted.column_names())

    def blocks(self) -> Iterator[Block]:
        notes = list(self._fitting_notes()) if self.display.fitting else []
        if notes:
            yield Paragraph(*notes)
        iterations = self.equations.solution.iterations
        if self.display.iterations and iterations:
            lines = [
                f"{f'Iteration {number}:':<14}{self._likelihood} = {general(value, 10):>10}"
                for number, value in enumerate(iterations)
            ]
            yield Iterations(*lines, spaced=True)
        if self.display.header:
            yield self._header()
        if self.display.table:
            yield self._coefficients()

    @property
    def _likelihood(self) -> str:
        return "Log pseudolikelihood" if self.equations.errors.is_robust else "Log likelihood"

    def _fitting_notes(self) -> Iterator[str]:
        equations = self.equations
        weighting = self.fitted.model.fit.weighting
        if self.fitted.family == "regress" and weighting and weighting.kind != "fweight":
            yield f"(sum of wgt is {general(weighting.scale * self.fitted.size, 12, commas=True)})"
        for separation in equations.separations:
            yield from _separation_note(equations.regressors[separation.column].name, separation)
        separated = {separation.column for separation in equations.separations}
        for column, regressor in enumerate(equations.regressors):
            has_reason = regressor.is_base or column in separated
            if column in equations.empty:
                name = regressor.marked_name(omitted=False)
                yield f"note: {name} identifies no observations in the sample."
            elif not equations.solution.basis.kept[column] and not has_reason:
                yield f"note: {regressor.name} omitted because of collinearity."

    def _header(self) -> Table:
        if self.fitted.family == "regress":
            return self._regression_header()
        statistics = self.statistics
        rows = [
            ["Number of obs", fixed(self.fitted.size, 0, commas=True)],
            [f"{self.fitted.test_name} chi2({statistics['df_m']})", _fixed(statistics["chi2"], 2)],
            ["Prob > chi2", _fixed(statistics["p"], 4)],
        ]
        if "r2_p" in statistics:
            rows.append(["Pseudo R2", _fixed(statistics["r2_p"], 4)])
        notes = [f"{self._likelihood} = {general(statistics['ll'], 10)}"]
        return self._summary(rows, drawing.likelihood_summary, notes)

    def _summary(self, rows: list[list[str]], draw: Drawing, notes: list[str]) -> Table:
        title = TITLES[self.fitted.family]
        return Table.from_rows(["Statistic", "Value"], rows, draw=draw, title=title, notes=notes)

    def _regression_header(self) -> Table:
        statistics = self.statistics
        df_m = statistics["df_m"]
        df_r = statistics["df_r"]
        rows = [
            ["Number of obs", fixed(self.fitted.size, 0, commas=True)],
            [f"F({df_m}, {df_r:.0f})", _fixed(statistics["F"], 2)],
            ["Prob > F", _fixed(f_tail(statistics["F"], df_m, df_r), 4)],
            ["R-squared", _fixed(statistics["r2"], 4)],
            ["Root MSE", _general(statistics["rmse"], 7)],
        ]
        if self.equations.errors.is_robust:
            return self._summary(rows, drawing.robust_summary, [])
        rows.insert(-1, ["Adj R-squared", _fixed(statistics["r2_a"], 4)])
        sources = [
            _source("Model", statistics["mss"], df_m),
            _source("Residual", statistics["rss"], df_r),
            _source("Total", statistics["mss"] + statistics["rss"], df_m + df_r),
        ]
        return Table.from_rows(
            ["Source", "SS", "df", "MS"],
            sources,
            draw=partial(drawing.sums_of_squares, statistics=rows),
            sections=[2],
            notes=[" = ".join(row) for row in rows],
        )

    def _coefficients(self) -> Table:
        """The stub has the equation if there are several, the variable, and any level."""
        fitted = self.fitted
        regressors = self.equations.regressors
        figures = self._figures(self._inference())
        rows: list[list[str]] = []
        starts = []
        for place, equation in enumerate(fitted.equation_names):
            starts.append(len(rows))
            if equation and place == self.equations.base:
                rows.append([equation, "", "", "(base outcome)"])
                continue
            for column, regressor in enumerate(regressors):
                cells = figures[place * len(regressors) + column]
                reason = self.equations.why_absent(column)
                if reason:
                    cells = [cells[0], reason]
                if self._is_shown(column):
                    variable = VariableName(regressor.variable)
                    rows.append([equation, variable, regressor.label, *cells])
        heads = ["Equation", VariableName(fitted.outcome), "Level", *self._heads()]
        has_levels = any(regressor.label for regressor in regressors)
        wanted = [len(starts) > 1, True, has_levels]
        confidence = None if self.display.betas else self.display.level
        draw = partial(
            drawing.coefficients,
            error_kind=self._error_kind(),
            confidence=confidence,
            lone_levels=self._lone_levels(),
        )
        table = Table.from_rows(heads, rows, len(wanted), draw=draw, sections=starts[1:])
        stub = [column for column, shown in zip(table.columns, wanted, strict=False) if shown]
        title = ""
        if fitted.cluster:
            clusters = self.equations.errors.cluster_count
            title = f"(Std. err. adjusted for {clusters:,} clusters in {fitted.cluster})"
        return table._replace(
            columns=[*stub, *table.columns[len(wanted) :]],
            stub_columns=len(stub),
            title=title,
            notes=list(self._footnotes()),
        )

    def _is_shown(self, column: int) -> bool:
        """`baselevels` adds the bases, but for those that the rows of main effects imply."""
        if self.equations.why_absent(column) != "(base)":
            return True
        if not self.display.bases:
            return False
        regressors = self.equations.regressors
        parts = regressors[column].parts
        main_effects = {other.parts[0] for other in regressors if len(other.parts) == 1}
        return len(parts) == 1 or not all(part in main_effects for part in parts if part.level)

    def _lone_levels(self) -> dict[str, str]:
        """The factors that have one row, each with its name there, or "" if it has a label."""
        shown: dict[str, list[Regressor]] = {}
        for column, regressor in enumerate(self.equations.regressors):
            is_level = regressor.is_indicator and len(regressor.parts) == 1
            if is_level and self._is_shown(column):
                shown.setdefault(regressor.variable, []).append(regressor)
        return {
            variable: only.name if only.label == only.parts[0].level else ""
            for variable, (only, *others) in shown.items()
            if not others
        }

    def _error_kind(self) -> str:
        return str(self.fitted.stored().get("vcetype") or "")

    def _heads(self) -> list[str]:
        family = self.fitted.family
        letter = "t" if family == "regress" else "z"
        kind = self._error_kind()
        heads = [
            RATIO_HEADS[family] if self.display.ratios else "Coefficient",
            f"{kind} std. err." if kind else "Std. err.",
            letter,
            f"P>|{letter}|",
        ]
        if self.display.betas:
            return [*heads, "Beta"]
        return [*heads, f"{self.display.level:g}% lower", f"{self.display.level:g}% upper"]

    def _figures(self, inference: Inference) -> list[list[str]]:
        last = [self.fitted.betas()] if self.display.betas else [inference.lower, inference.upper]
        return _figure_rows(inference, last)

    def _footnotes(self) -> Iterator[str]:
        if self.display.ratios and self.equations.has_constant:
            yield RATIO_NOTES[self.fitted.family]
        determined = [int(count) for count in self.equations.solution.determined]
        if any(determined) and self.fitted.family == "logit":
            failures = counted(determined[0], "failure")
            successes = "1 success" if determined[1] == 1 else f"{determined[1]:,} successes"
            yield f"Note: {failures} and {successes} completely determined."
        elif any(determined):
            rows = counted(sum(determined), "observation")
            yield f"Note: {rows} completely determined. Standard errors questionable."


def _figure_rows(inference: Inference, last: list[Array]) -> list[list[str]]:
    return [
        [_general(value), _general(error), _fixed(ratio, 2), _fixed(p, 3), *map(_general, rest)]
        for value, error, ratio, p, *rest in zip(*inference[:4], *last, strict=True)
    ]


def posted_coefficients(stored: Mapping[str, Any], level: float) -> Table:
    """The table of e(b) and e(V), as a user's program posted them."""
    inference = posted_inference(stored, level)
    figures = _figure_rows(inference, [inference.lower, inference.upper])
    rows = [[name, *own] for name, own in zip(stored["b"].columns, figures, strict=True)]
    letter = "t" if "df_r" in stored else "z"
    heads = [stored.get("depvar", ""), "Coefficient", "Std. err.", letter, f"P>|{letter}|"]
    draw = partial(drawing.coefficients, error_kind="", confidence=level, lone_levels={})
    return Table.from_rows([*heads, f"{level:g}% lower", f"{level:g}% upper"], rows, draw=draw)


def _separation_note(name: str, separation: Separation) -> Iterator[str]:
    value = general(separation.value)
    if separation.successes and separation.failures:
        sign = ">" if separation.rising else "<"
        yield (
            f"note: outcome = {name} {sign} {value} predicts data perfectly except for "
            f"{name} == {value} subsample;"
        )
    else:
        outcome = "success" if separation.successes else "failure"
        yield f"note: {name} != {value} predicts {outcome} perfectly;"
    yield f"      {name} omitted and {separation.successes + separation.failures:.0f} obs not used."


def _source(name: str, squares: float, freedom: float) -> list[str]:
    mean = squares / freedom if freedom else math.nan
    return [name, _general(squares, 11), fixed(freedom, 0, commas=True), _general(mean, 11)]


def _general(value: float, width: int = 9) -> str:
    return general(value, width) if math.isfinite(value) else "."


def _fixed(value: float, decimals: int) -> str:
    return fixed(value, decimals) if math.isfinite(value) else "."
