"""Correlation and covariance matrices."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.report import text
from knncli.report.result import Result


@dataclass(eq=False, repr=False)
class Correlations(Result):
    """A lower triangle. Under each entry come its `extras`, such as p-values, by name."""

    names: list[str]
    matrix: Array
    count: float | None
    covariance: bool
    extras: dict[str, Array]
    stars: Array | None = None

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {
            name: Matrix(grid, self.names, self.names)
            for name, grid in {"C": self.matrix, **self.extras}.items()
        }
        if len(self.names) > 1:
            values["cov_12" if self.covariance else "rho"] = float(self.matrix[1, 0])
        return values | {"N": self.count}

    def lines(self) -> Iterator[str]:
        heads, stub = text.abbreviated(self.names, 8), text.widest(self.names, 12)
        size = text.widest(heads, 8) + 1
        yield ""
        yield f"{'':>{stub}} |" + "".join(text.right(head, size) for head in heads)
        yield f"{'-' * (stub + 1)}+{'-' * size * len(heads)}"
        for row, name in enumerate(self.names):
            cells = [
                general(value, 8) if self.covariance else fixed(value, 4)
                for value in self.matrix[row, : row + 1]
            ]
            if self.stars is not None:
                cells = [
                    cell + ("*" if star else " ")
                    for cell, star in zip(cells, self.stars[row], strict=False)
                ]
            yield f"{text.right(name, stub)} |" + "".join(cell.rjust(size) for cell in cells)
            for kind, grid in self.extras.items():
                cells = [
                    fixed(value, 4 * (kind == "sig"))
                    for value in grid[row, : row + (kind != "sig")]
                ]
                yield f"{'':>{stub}} |" + "".join(
                    (cell + " " * (self.stars is not None)).rjust(size) for cell in cells
                )
            yield from [f"{'':>{stub}} |"] * bool(self.extras)
