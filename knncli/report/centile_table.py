"""The table of `centile`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import general
from knncli.engine.arrays import Array
from knncli.engine.centile_limits import Centiles
from knncli.report import text
from knncli.report.blocks import Block, Caption, Table
from knncli.report.layouts import Frame, Layout
from knncli.report.result import Result

METHOD_NAMES = {
    "interpolated": "Binom. Interp.",
    "cci": "Binomial Exact",
    "normal": "Normal, based on observed centiles",
    "meansd": "Normal, based on mean and std. dev.",
}
HELD_NOTE = "* Lower (upper) confidence limit held at minimum (maximum) of sample"


@dataclass(eq=False, repr=False)
class CentileTable(Result):
    """As in Stata, the top-level values are those of the last variable."""

    variables: dict[str, Centiles]
    percents: Array
    level: float
    method: str
    known_names: Collection[str] = ()

    def _figures(self, found: Centiles) -> dict[str, float]:
        figures: dict[str, float] = {"N": found.size, "n_cent": len(self.percents)}
        for stem, values in (("c", found.estimates), ("lb", found.lower), ("ub", found.upper)):
            for number, value in enumerate(values.tolist(), start=1):
                figures[f"{stem}_{number}"] = value
        return figures

    def values(self) -> dict[str, Any]:
        variables = {name: self._figures(found) for name, found in self.variables.items()}
        last = next(reversed(variables.values()))
        return {**last, "variables": variables}

    def _rows(self) -> Iterator[list[str]]:
        for name, found in self.variables.items():
            start = [name, text.count(found.size)]
            for row in zip(self.percents, found.estimates, found.lower, found.upper, strict=True):
                yield [*start, *map(general, row)]
                start = ["", ""]  # only a variable's first row names it

    def blocks(self) -> Iterator[Block]:
        held = np.concatenate([found.held for found in self.variables.values()])
        table = Table.from_rows(
            ["Variable", "Obs", "Percentile", "Centile", "Lower", "Upper"],
            self._rows(),
            layout=Layout(Frame.CENTILES, known_names=self.known_names),
            title=METHOD_NAMES[self.method],
            captions=[Caption(f"{self.level:g}% Conf. Interval", first=4, span=2)],
            notes=[HELD_NOTE] if held.any() else [],
        )
        *others, upper = table.columns
        yield table._replace(columns=[*others, upper._replace(stars=held)])
