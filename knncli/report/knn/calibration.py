"""The table of predicted against observed outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.model.evaluation.calibration import Calibration
from knncli.report import text
from knncli.report.blocks import Block, Heading, Table
from knncli.report.knn import coverage_text
from knncli.report.knn.metrics import measure_list
from knncli.report.result import Result

HEADS = {
    "N": "Obs.",
    "lowest": "From",
    "highest": "To",
    "predicted": "Predicted",
    "observed": "Observed",
    "lift": "Lift",
    "cum_lift": "Cum. lift",
    "captured": "Captured",
}
MEASURES = {
    "predicted": "Mean predicted",
    "observed": "Mean observed",
    "ks": "KS",
    "brier": "Brier score",
}
LIFTS = ("lift", "cum_lift")
# A prior that is further than this from the observed share gets a note.
NOTABLE_GAP = 0.05


@dataclass(eq=False, repr=False)
class CalibrationTable(Result):
    """`priors_replaced` says that proportional priors stand in for the fit's equal ones."""

    calibration: Calibration
    priors_replaced: bool = False

    def title(self) -> str:
        calibration = self.calibration
        subject = calibration.outcome
        if calibration.event is not None:
            subject += f" = {text.one_line(calibration.event)}"
        if calibration.groups > 2:
            subject += ", against the other groups"
        return coverage_text.titled(calibration.coverage, f"calibration for {subject}")

    def notes(self) -> list[str]:
        calibration = self.calibration
        observed = self.overall()["observed"]
        notes = [coverage_text.sentence(calibration.coverage)]
        if self.priors_replaced:
            notes.append(
                "Note: these posteriors use priors(proportional), as equal priors do not give "
                "real chances; give predict that option too"
            )
        if abs(calibration.prior - observed) > NOTABLE_GAP:
            notes.append(
                f"Note: the group's prior is {calibration.prior:.4f} but its share of these rows "
                f"is {observed:.4f}, which alone sets predicted and observed apart"
            )
        if calibration.unanswered:
            left_out = counted(calibration.unanswered, "observation")
            notes.append(f"Note: {left_out} left out, with no neighbors")
        return notes

    def overall(self) -> dict[str, float]:
        calibration = self.calibration
        bins = calibration.bins
        means = {"predicted": bins.overall(bins.predicted), "observed": bins.overall(bins.observed)}
        if not calibration.groups:
            return means
        return {**means, "ks": calibration.ks, "brier": calibration.brier}

    def _by_bin(self) -> Matrix:
        bins = self.calibration.bins
        columns = list(bins)
        if self.calibration.groups:
            columns += [bins.lift(), bins.cumulative_lift(), bins.captured()]
        numbers = [str(place + 1) for place in range(len(bins.weights))]
        return Matrix(np.column_stack(columns), numbers, list(HEADS)[: len(columns)])

    def values(self) -> dict[str, Any]:
        calibration = self.calibration
        values: dict[str, Any] = {"calibration": self._by_bin(), **self.overall()}
        if calibration.groups:
            values.update(positive=calibration.event, prior=calibration.prior)
        values["N_unfitted"] = calibration.unanswered
        return values | coverage_text.values(calibration.coverage)

    def _shown(self, name: str, value: float) -> str:
        if name == "N":
            return text.count(value)
        if not self.calibration.groups:
            return general(value)
        return fixed(value, 2 if name in LIFTS else 4)

    def blocks(self) -> Iterator[Block]:
        table = self._by_bin()
        rows = [
            [number, *map(self._shown, table.columns, line)]
            for number, line in zip(table.rows, table.values, strict=True)
        ]
        yield Heading(self.title())
        yield Table.from_rows(["Bin", *(HEADS[name] for name in table.columns)], rows)
        overall = self.overall()
        rows = [[MEASURES[name], self._shown(name, value)] for name, value in overall.items()]
        yield measure_list(rows, self.notes())
