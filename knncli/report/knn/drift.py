"""What estat drift shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.errors import counted
from knncli.model.evaluation.drift import ColumnDrift, Drift
from knncli.report import text
from knncli.report.blocks import Block, Heading, Paragraph, Table, VariableName
from knncli.report.result import Result

STORED = [
    "missing_train",
    "missing",
    "unseen",
    "shift",
    "p_missing",
    "p_unseen",
    "p_shift",
    "clear",
]
MOST_NAMED = 8


def _shares(column: ColumnDrift) -> list[float]:
    return [column.missing.expected, *(change.found for change in column.changes)]


def verdict(drift: Drift) -> str:
    """Name what has clearly changed, or say that nothing has."""
    names = drift.shifted
    parts = []
    if names:
        more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        parts.append(" ".join(names[:MOST_NAMED]) + more)
    if drift.is_far:
        parts.append("the distance to the neighbors")
    return f"clear shift in {', and in '.join(parts)}" if parts else "no clear shift"


@dataclass(eq=False, repr=False)
class DriftTable(Result):
    """A row for each predictor, and then the distance to the neighbours."""

    drift: Drift

    def values(self) -> dict[str, Any]:
        drift = self.drift
        rows = []
        for column in drift.columns:
            is_clear = bool(drift.clear_changes(column))
            rows.append([*_shares(column), *(change.p for change in column.changes), is_clear])
        numbers = np.array(rows, dtype=float).reshape(-1, len(STORED))
        values = {
            "N": drift.size,
            "N_train": drift.training_size,
            "drift": int(bool(drift.shifted) or drift.is_far),
            "shifted": " ".join(drift.shifted),
            "table": Matrix(numbers, [column.name for column in drift.columns], STORED),
        }
        if drift.distance:
            values |= {
                "distance_train": drift.distance.training_median,
                "distance": drift.distance.new_median,
                "far_train": drift.distance.far.expected,
                "far": drift.distance.far.found,
                "p_far": drift.distance.far.p,
            }
        return values

    def blocks(self) -> Iterator[Block]:
        drift = self.drift
        rows = []
        for column in drift.columns:
            shares = [fixed(share, 3) for share in _shares(column)]
            changes = ", ".join(drift.clear_changes(column))
            rows.append([VariableName(column.name), *shares, changes])
        heads = ["Predictor", "Was missing", "Missing", "Unseen", "Shift", "Clear change"]
        notes = [
            "Unseen: the share with a new level, or outside the training range",
            "Shift: from 0, the same distribution, to 1, no overlap",
        ]
        yield Heading(
            f"Drift of {counted(drift.size, 'observation')} from the "
            f"{text.count(drift.training_size)} that trained the model"
        )
        yield Table.from_rows(heads, rows, notes=notes).with_labels_in(len(heads) - 1)
        distance = drift.distance
        if distance:
            medians = [general(distance.training_median, 7), general(distance.new_median, 7)]
            far = [fixed(distance.far.expected, 3), fixed(distance.far.found, 3)]
            rows = [["Median", *medians], ["Share far", *far, "far" if drift.is_far else ""]]
            heads = [f"Distance to neighbor {distance.rank}", "Training", "Now", "Clear change"]
            yield Table.from_rows(heads, rows).with_labels_in(len(heads) - 1)
        yield Paragraph(f"Result: {verdict(drift)}", spaced=True, indent=4)
