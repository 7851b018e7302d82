"""The listing of each row's neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.formats import general
from knncli.engine.arrays import Array
from knncli.report import text
from knncli.report.result import Result


def _shown(value: float | str) -> str:
    return value if isinstance(value, str) else general(value)


@dataclass(eq=False, repr=False)
class NeighborListing(Result):
    """`predicted` is by observation number; the arrays have an entry for each neighbour."""

    variable: str
    predicted: dict[int, Any]
    observations: Array
    neighbors: Array
    distances: Array
    outcomes: Array
    weights: Array

    def values(self) -> dict[str, Any]:
        return {
            "obs": self.observations,
            "neighbor": self.neighbors,
            "distance": self.distances,
            "outcome": self.outcomes,
            "weight": self.weights,
        }

    def _rows(self) -> Iterator[list[str]]:
        for number, predicted in self.predicted.items():
            lead = [str(number), _shown(predicted)]
            first, last = self.observations.searchsorted([number, number + 1])
            if first == last:
                yield [*lead, "none", "", "", ""]
            for at in range(first, last):
                yield [
                    *lead,
                    str(self.neighbors[at]),
                    general(self.distances[at]),
                    _shown(self.outcomes[at]),
                    general(self.weights[at]),
                ]
                lead = ["", ""]

    def lines(self) -> Iterator[str]:
        yield from ("", "Nearest neighbors", "")
        yield from text.plain_table(
            ["Obs.", "Predicted", "Neighbor", "Distance", self.variable, "Weight"], self._rows(), 0
        )
