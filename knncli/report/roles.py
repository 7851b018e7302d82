"""The table of outliers, prototypes and absorbed rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knncli.data.formats import fixed
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.condense import ROLES
from knncli.report import text
from knncli.report.result import Result


class RoleTable(Result):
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

    def lines(self) -> Iterator[str]:
        def block(label: str, counts: Array) -> list[tuple[str, list[str]]]:
            counts = np.append(counts, counts.sum())
            return [
                (label, [text.count(n) for n in counts]),
                ("", [fixed(100 * n / counts[-1], 2) for n in counts]),
            ]

        body = [
            row
            for label, counts in zip(self.counts.rows, self.counts.values, strict=True)
            for row in block(label, counts)
        ]
        yield from ("", "Condensed nearest neighbors", "")
        yield from text.key_box(["Number", "Percent"], indent="    ")
        yield from text.ruled_table(
            ("", self.variable),
            "Role",
            [*ROLES, "Total"],
            [body, block("Total", self.counts.values.sum(axis=0))],
            6,
        )
