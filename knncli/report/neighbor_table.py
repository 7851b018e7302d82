"""The listing of each row's neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from knncli.data.formats import general
from knncli.engine.arrays import Array
from knncli.report.blocks import Block, Heading, Table
from knncli.report.result import Result

OUTCOME_COLUMNS = (1, 4)  # these hold labels, if the outcome is a group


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

    def blocks(self) -> Iterator[Block]:
        heads = ["Obs.", "Predicted", "Neighbor", "Distance", self.variable, "Weight"]
        table = Table.from_rows(heads, self._rows(), stub_columns=0)
        if any(isinstance(value, str) for value in self.predicted.values()):
            table = table.with_labels_in(*OUTCOME_COLUMNS)
        yield Heading("Nearest neighbors")
        yield table
