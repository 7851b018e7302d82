"""The table of outliers, prototypes and absorbed rows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import fixed
from knncli.data.matrix import Matrix
from knncli.neighbors.condense import ROLES
from knncli.report import text
from knncli.report.blocks import Block, Caption, Heading, Table, VariableName
from knncli.report.plain_text.common_tables import discrim
from knncli.report.plain_text.padding import (
    COUNT_WIDTH,
)
from knncli.report.result import Result


class RoleTable(Result):
    """How many rows of each group have each role."""

    def __init__(
        self, variable: str, labels: list[str], groups: Array, roles: Array, weights: Array
    ) -> None:
        self.variable = variable
        counts = np.bincount(groups * len(ROLES) + roles, weights, len(labels) * len(ROLES))
        self.counts = Matrix(counts.reshape(len(labels), -1), labels, list(ROLES))

    def values(self) -> dict[str, Any]:
        totals = self.counts.values.sum(axis=0)
        return {
            "N": totals.sum(),
            **{f"N_{role}": total for role, total in zip(ROLES, totals, strict=True)},
            "counts": self.counts,
        }

    def blocks(self) -> Iterator[Block]:
        rows = []
        for label, counts in zip(self.counts.rows, self.counts.values, strict=True):
            rows += _entry(label, counts)
        yield Heading("Condensed nearest neighbors")
        yield Table.from_rows(
            [VariableName(self.variable), *ROLES, "Total"],
            rows + _entry("Total", self.counts.values.sum(axis=0)),
            draw=partial(discrim, least_width=COUNT_WIDTH),
            captions=[Caption("Role", first=1, span=len(ROLES))],
            total_column=True,
            sections=[len(rows)],
            key=["Number", "Percent"],
        )


def _entry(label: str, counts: Array) -> list[list[str]]:
    total = counts.sum()
    counts = np.append(counts, total)
    percents = [fixed(100 * count / total, 2) for count in counts]
    return [[label, *map(text.count, counts)], ["", *percents]]
