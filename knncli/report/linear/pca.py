"""The tables of pca."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from knncli.data.formats import Format, fixed, general
from knncli.data.matrix import Matrix
from knncli.model.linear.pca import PrincipalComponents
from knncli.report.blocks import Block, Column, Heading, Paragraph, Table, VariableName
from knncli.report.linear import multivariate_drawing as drawing
from knncli.report.result import Result

EIGENVALUE_FORMAT = Format("g", 12, 6)
UNEXPLAINED_FORMAT = Format("g", 11, 4)
LOADING_FORMAT = Format("f", 8, 4)


def _vector_table(vectors: Matrix, form: Format, blanks: float = 0) -> Table:
    rows = [
        [VariableName(name), *("" if abs(value) < blanks else form.show(value) for value in values)]
        for name, values in zip(vectors.rows, vectors.values, strict=True)
    ]
    draw = partial(drawing.eigenvectors, least_width=form.width)
    return Table.from_rows(["Variable", *vectors.columns], rows, draw=draw)


@dataclass(eq=False, repr=False)
class ComponentReport(Result):
    """Eigenvalues and eigenvectors. An entry smaller than `blanks` in size is left out."""

    fitted: PrincipalComponents
    blanks: float

    def values(self) -> dict[str, Any]:
        return self.fitted.stored()

    def _header(self) -> Table:
        fitted = self.fitted
        title = f"Principal components/{fitted.request.kind}"
        rows = [
            [title, "Number of obs", f"{fitted.size:,.0f}"],
            ["", "Number of comp.", str(fitted.kept)],
            ["", "Trace", general(fitted.trace, 9)],
            ["Rotation: (unrotated = principal)", "Rho", fixed(fitted.explained, 4)],
        ]
        return Table.from_rows(
            ["", "", ""], rows, stub_columns=2, draw=drawing.pca_header, show_heads=False
        )

    def _eigenvalues(self) -> Table:
        fitted = self.fitted
        falls = -np.diff(fitted.eigenvalues, append=np.nan)
        rows = zip(
            fitted.component_names,
            map(EIGENVALUE_FORMAT.show, fitted.eigenvalues),
            map(EIGENVALUE_FORMAT.show, falls),
            (fixed(share, 4) for share in fitted.shares),
            (fixed(share, 4) for share in fitted.shares.cumsum()),
            strict=True,
        )
        heads = ["Component", "Eigenvalue", "Difference", "Proportion", "Cumulative"]
        return Table.from_rows(heads, rows, draw=drawing.eigenvalues)

    def blocks(self) -> Iterator[Block]:
        yield self._header()
        yield self._eigenvalues()
        title = "Principal components (eigenvectors)"
        if self.blanks:
            title += f"  (blanks are abs(loading)<{general(self.blanks)})"
        yield Heading(title)
        table = _vector_table(self.fitted.loadings(), LOADING_FORMAT, self.blanks)
        cells = [UNEXPLAINED_FORMAT.show(value) for value in self.fitted.unexplained]
        columns = [*table.columns, Column("Unexplained", cells, numeric=True)]
        yield table._replace(columns=columns, total_column=True)


@dataclass(eq=False, repr=False)
class VectorTable(Result):
    """Loadings or scoring coefficients, under a title and a line that says how they are scaled."""

    title: str
    scaling: str
    vectors: Matrix
    form: Format

    def blocks(self) -> Iterator[Block]:
        yield Heading(self.title)
        yield Paragraph(self.scaling, indent=4)
        yield _vector_table(self.vectors, self.form)
