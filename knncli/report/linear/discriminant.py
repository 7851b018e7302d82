"""The tables that describe the groups after lda and qda."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knncli.data.formats import Format, fixed, general
from knncli.data.matrix import Matrix
from knncli.linear import canonical
from knncli.model.linear.discriminant import LinearDiscriminant
from knncli.report.blocks import Block, Caption, Heading, Paragraph, Table, VariableName
from knncli.report.linear import multivariate_drawing as drawing
from knncli.report.plain_text.padding import (
    COUNT_WIDTH,
    FIGURE_WIDTH,
)
from knncli.report.result import Result
from knncli.report.text import matrix_rows

USUAL_FORMAT = Format("g", FIGURE_WIDTH)
LOADING_TITLES = {
    "L_unstd": "Canonical discriminant function coefficients",
    "L_std": "Standardized canonical discriminant function coefficients",
    "L_totalstd": "Total-sample standardized canonical discriminant function coefficients",
}
ANOVA_HEADS = ["Model MS", "Resid MS", "Total MS", "R-sq", "Adj. R-sq", "F", "Pr > F"]
ANOVA_COLUMNS = ["mss", "rss", "tms", "r2", "r2_a", "F", "pvalue"]


@dataclass(eq=False, repr=False)
class MatrixTable(Result):
    """A matrix under a title, which is stored in r() under its `name`.

    The `corner` goes over the names of the rows, and the `caption` over those of the columns.
    The rows of a `footer` come below a rule. A table `of_distances` has its corner aligned left.
    In one `of_variables`, those are the rows.
    """

    name: str
    title: str
    matrix: Matrix
    form: Format = USUAL_FORMAT
    subtitle: str = ""
    corner: str = ""
    caption: str = ""
    half: bool = False
    transposed: bool = False
    footer: Matrix | None = None
    of_distances: bool = False
    of_variables: bool = False

    def values(self) -> dict[str, Any]:
        return {self.name: self.matrix}

    def blocks(self) -> Iterator[Block]:
        matrix = self.matrix
        if self.transposed:
            matrix = Matrix(matrix.values.T, matrix.columns, matrix.rows)
        if self.of_variables:
            names: list[str] = list(map(VariableName, matrix.rows))
            heads = names if matrix.columns == matrix.rows else matrix.columns
            matrix = Matrix(matrix.values, names, heads)
        rows = matrix_rows(matrix, self.form, half=self.half)
        sections = []
        if self.footer:
            sections.append(len(rows))
            rows += matrix_rows(self.footer, self.form, half=self.half)
        if self.title:
            yield Heading(self.title)
        yield Table.from_rows(
            [self.corner, *matrix.columns],
            rows,
            draw=partial(
                drawing.barred_matrix, least_width=self.form.width, of_distances=self.of_distances
            ),
            title=self.subtitle,
            captions=[Caption(self.caption, 1, len(matrix.columns))] if self.caption else [],
            sections=sections,
        )


def loading_table(fitted: LinearDiscriminant, name: str, form: Format = USUAL_FORMAT) -> Result:
    return MatrixTable(name, LOADING_TITLES[name], fitted.loadings()[name], form, of_variables=True)


def structure_table(fitted: LinearDiscriminant, form: Format = USUAL_FORMAT) -> Result:
    return MatrixTable(
        "canstruct", "Canonical structure", fitted.structure(), form, of_variables=True
    )


def canonical_means_table(fitted: LinearDiscriminant) -> Result:
    title = "Group means on canonical variables"
    return MatrixTable("cmeans", title, fitted.canonical_means(), corner=fitted.group_variable)


def _freedom(value: float) -> str:
    return fixed(value, 0) if value % 1 == 0 else general(value, 7)


@dataclass(eq=False, repr=False)
class CanonicalTests(Result):
    """Each canonical correlation, with a test that it and those after it are zero."""

    fitted: LinearDiscriminant

    def values(self) -> dict[str, Any]:
        fitted = self.fitted
        return {
            "N": fitted.scatter.size,
            "N_groups": len(fitted.labels),
            "k": len(fitted.names),
            "f": len(fitted.functions),
            "stat": fitted.tests(),
        }

    def blocks(self) -> Iterator[Block]:
        rows = []
        for number, test in enumerate(self.fitted.tests().values, start=1):
            correlation, eigenvalue, share, so_far, ratio, f, df1, df2, p, exact = test
            row = [str(number), fixed(correlation, 4), general(eigenvalue, 8)]
            row += [fixed(share, 4), fixed(so_far, 4), fixed(ratio, 4), general(f, 7)]
            rows.append([*row, _freedom(df1), _freedom(df2), fixed(p, 4), "e" if exact else "a"])
        flags = {row[-1] for row in rows}
        meanings = {"e": "e = exact F", "a": "a = approximate F"}
        legend = ", ".join(meaning for flag, meaning in meanings.items() if flag in flags)
        heads = ["Fcn", "Canon. Corr.", "Eigenvalue", "Variance Prop.", "Variance Cumul."]
        heads += ["Likelihood Ratio", "F", "df1", "df2", "Prob>F", ""]
        notes = ["Ho: this and smaller canon. corr. are zero;", legend]
        yield Heading("Canonical linear discriminant analysis")
        yield Table.from_rows(heads, rows, draw=drawing.canonical, notes=notes)


def _sizes(fitted: LinearDiscriminant) -> dict[str, Any]:
    scatter = fitted.scatter
    return {"N": scatter.size, "df_m": scatter.between_freedom, "df_r": scatter.within_freedom}


class Anovas(Result):
    """A one-way analysis of variance for each variable."""

    def __init__(self, fitted: LinearDiscriminant) -> None:
        self.sizes = _sizes(fitted)
        self.matrix = Matrix(canonical.anovas(fitted.scatter), fitted.names, ANOVA_COLUMNS)

    def values(self) -> dict[str, Any]:
        return {**self.sizes, "anova_stats": self.matrix}

    def blocks(self) -> Iterator[Block]:
        rows = []
        for name, values in zip(self.matrix.rows, self.matrix.values, strict=True):
            *squares, explained, adjusted, f, p = values
            row = [VariableName(name), *(general(square, 10) for square in squares)]
            shares = [general(round(share, 4), 7) for share in (explained, adjusted)]
            rows.append([*row, *shares, general(f, 6), fixed(p, 4)])
        note = "Number of obs = {N:,.0f}    Model df = {df_m}    Residual df = {df_r:,.0f}"
        yield Heading("Univariate ANOVA summaries")
        yield Table.from_rows(
            ["Variable", *ANOVA_HEADS],
            rows,
            draw=partial(drawing.barred_matrix, least_width=COUNT_WIDTH, may_fold=False),
            notes=[note.format(**self.sizes)],
        )


class Manova(Result):
    """The four tests that the groups have the same means."""

    def __init__(self, fitted: LinearDiscriminant) -> None:
        self.sizes = _sizes(fitted)
        self.source = fitted.group_variable
        self.tests: Mapping[str, canonical.FTest] = canonical.manova(fitted.canonical)

    def values(self) -> dict[str, Any]:
        rows = [[one.statistic, one.f, one.df1, one.df2, one.p] for one in self.tests.values()]
        columns = ["statistic", "F", "df1", "df2", "pvalue"]
        return {**self.sizes, "stat_m": Matrix(np.array(rows), list(self.tests), columns)}

    def _rows(self) -> Iterator[Sequence[str]]:
        source = self.source
        freedom = fixed(self.sizes["df_m"], 0)
        for name, test in self.tests.items():
            inexact = "u" if name == "Roy" else "a"
            row = [source, name[0], fixed(test.statistic, 4), freedom]
            row += [fixed(test.df1, 1), fixed(test.df2, 1), fixed(test.f, 2), fixed(test.p, 4)]
            yield [*row, "e" if test.exact else inexact]
            source = ""
            freedom = ""
        yield ["Residual", "", "", fixed(self.sizes["df_r"], 0)]
        yield ["Total", "", "", fixed(self.sizes["N"] - 1, 0)]

    def blocks(self) -> Iterator[Block]:
        indent = 23
        yield Paragraph(f"Number of obs = {self.sizes['N']:>10,.0f}", spaced=True, indent=indent)
        yield Paragraph(
            "W = Wilks' lambda      L = Lawley-Hotelling trace",
            "P = Pillai's trace     R = Roy's largest root",
            spaced=True,
            indent=indent,
        )
        yield Table.from_rows(
            ["Source", "", "Statistic", "df", "df1", "df2", "F", "Prob>F", ""],
            self._rows(),
            stub_columns=2,
            draw=drawing.manova,
            sections=[len(self.tests), len(self.tests) + 1],
            notes=["e = exact, a = approximate, u = upper bound on F"],
        )
