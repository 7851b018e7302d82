"""How rows were scored. Every score carries this with it."""

from enum import StrEnum
from typing import NamedTuple


class Scoring(StrEnum):
    RESUBSTITUTION = "resubstitution"
    LEAVE_ONE_OUT = "leave-one-out"
    CROSS_VALIDATED = "cross-validated"
    HELD_OUT = "held-out"


class Coverage(NamedTuple):
    """How many observations were scored in each way, and how many rows were passed over.

    `name` is that of a validation or test set. Rows `apart_from_search` took no part in choosing
    the model that scored them.
    """

    counts: dict[Scoring, float]
    passed_over: int = 0
    is_whole_sample: bool = False
    name: str = ""
    apart_from_search: bool = False

    @property
    def total(self) -> float:
        return sum(self.counts.values())

    @property
    def only(self) -> Scoring | None:
        """The way in which all were scored, if there was just one."""
        return next(iter(self.counts)) if len(self.counts) == 1 else None

    @property
    def ways(self) -> str:
        return " and ".join(self.counts)
