"""The listing of each row's neighbours, and of how their votes make its class."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.data.formats import exact, fixed, general, parse_format
from knncli.data.matrix import Matrix
from knncli.learning.sample import Sample
from knncli.model.fit import Fit
from knncli.model.inputs import schema
from knncli.model.spec import Policy
from knncli.report import text
from knncli.report.blocks import Block, Heading, Table
from knncli.report.data.listing import cells_of
from knncli.report.result import Result

LARGEST_IN_FULL = 1e15  # whole numbers below this keep all their digits


class Detail(NamedTuple):
    """One variable, for the explained rows and for their neighbours.

    It holds text, or else the numbers of the predictor `column`.
    """

    name: str
    own: Array
    theirs: Array
    column: schema.ModelColumn | None = None
    is_free_text: bool = False

    def cells(self, values: Array) -> list[str]:
        if self.is_free_text:
            return [text.excerpt(value) for value in values]
        if self.column is None:
            return [text.one_line(value) for value in values]
        distinct, codes = np.unique(values, return_inverse=True)
        shown = [in_own_units(self.column, value) for value in distinct.tolist()]
        return [shown[code] for code in codes]


def in_own_units(column: schema.ModelColumn, value: float) -> str:
    labeled = column.numbers.labeled
    if math.isnan(value):
        return "."
    if column.texts:
        return text.excerpt(column.texts.texts(np.array([value]))[0])
    if labeled and value in labeled.values:
        return text.one_line(labeled.value_labels[labeled.values.index(value)])
    if column.date_unit:
        return parse_format(f"%t{column.date_unit}").show(value)
    is_whole = value.is_integer() and abs(value) < LARGEST_IN_FULL
    number = exact(value) if is_whole else general(value)
    unit = column.numbers.amounts.unit if column.numbers.amounts else ""
    return number + unit if unit == "%" else unit + number


def predictor_details(
    fit: Fit, data: Dataset, rows: Array, x: Array, neighbors: Array
) -> list[Detail]:
    """Give each predictor for the rows, whose values are `x`, and for these training rows."""
    details = []
    for place, column in enumerate(fit.schema.predictors):
        own = x[:, place]
        theirs = fit.sample.x[neighbors, place]
        if column.texts:
            texts = [np.array(column.texts.texts(keys), dtype=object) for keys in (own, theirs)]
            details.append(Detail(column.name, texts[0], texts[1], is_free_text=True))
            continue
        if column.categories is None:
            details.append(Detail(column.name, own, theirs, column))
            continue
        levels = column.categories.labels()
        labels = np.array([*levels, "", "."], dtype=object)  # then an unseen and a missing level
        own_labels = labels[np.nan_to_num(own, nan=-1).astype(np.intp)]
        unseen = own == len(levels)
        own_labels[unseen] = cells_of(data, column.require(data, "predictor"), rows[unseen])
        their_labels = labels[np.nan_to_num(theirs, nan=-1).astype(np.intp)]
        details.append(Detail(column.name, own_labels, their_labels))
    return details


class VoteCount(NamedTuple):
    """`votes` and `posteriors` are explained rows by groups. `sample` is the training sample."""

    labels: list[str]
    sample: Sample
    policy: Policy
    votes: Array
    posteriors: Array

    def notes(self, evidence: str = "votes") -> list[str]:
        """Say how votes become posteriors, and how those become a class."""
        policy = self.policy
        notes = [f"Posteriors are in proportion to {evidence} times prior over group size"]
        if policy.cutoff is not None:
            positive = self.labels[int(policy.positive)]
            notes.append(f"The class is {positive} if its posterior is above {policy.cutoff:g}")
        elif policy.costs is not None:
            notes.append("The class is the one of least expected cost")
        if policy.threshold:
            notes.append(f"A class needs a posterior of at least {policy.threshold:g}")
        return notes


def shown_outcome(value: float | str) -> str:
    return text.one_line(value) if isinstance(value, str) else general(value)


@dataclass(eq=False, repr=False)
class NeighborListing(Result):
    """`rows` and `predicted` have an entry for each explained row, and the rest for each neighbour.

    Only the `top` nearest neighbours of a row are shown, but all are counted and stored.
    """

    variable: str
    rows: Array
    predicted: Array
    observations: Array
    neighbors: Array
    distances: Array
    outcomes: Array
    weights: Array
    predictors: list[Detail]
    identifier: Detail | None
    count: VoteCount | None
    top: int

    def values(self) -> dict[str, Any]:
        values = {
            "obs": self.observations,
            "neighbor": self.neighbors,
            "distance": self.distances,
            "outcome": self.outcomes,
            "weight": self.weights,
            "neighbor_values": {detail.name: detail.theirs for detail in self.predictors},
            "N": len(self.rows),
            "row": self.rows,
            "row_values": {detail.name: detail.own for detail in self.predictors},
            "predicted": self.predicted,
        }
        if self.identifier:
            values.update(row_id=self.identifier.own, neighbor_id=self.identifier.theirs)
        if self.count:
            numbers = list(map(str, self.rows.tolist()))
            values["votes"] = Matrix(self.count.votes, numbers, self.count.labels)
            values["posteriors"] = Matrix(self.count.posteriors, numbers, self.count.labels)
        return values

    def _lines(self, details: list[Detail]) -> Iterator[list[str]]:
        """Yield each row's own line, and then one for each of its neighbours."""
        own = [detail.cells(detail.own) for detail in details]
        theirs = [detail.cells(detail.theirs) for detail in details]
        for place, number in enumerate(self.rows.tolist()):
            lead = [str(number), shown_outcome(self.predicted[place]), "this row", "", "", ""]
            yield [*lead, *(cells[place] for cells in own)]
            first, last = self.observations.searchsorted([number, number + 1])
            if first == last:
                yield ["", "", "none"]
            for at in range(first, min(last, first + self.top)):
                yield [
                    "",
                    "",
                    str(self.neighbors[at]),
                    general(self.distances[at]),
                    shown_outcome(self.outcomes[at]),
                    general(self.weights[at]),
                    *(cells[at] for cells in theirs),
                ]
            if last - first > self.top:
                yield ["", "", f"{last - first - self.top:,} more"]

    @property
    def details(self) -> list[Detail]:
        return [self.identifier, *self.predictors] if self.identifier else self.predictors

    def neighbor_table(self, last_heads: list[str], lines: Iterable[list[str]]) -> Table:
        """`last_heads` stand between the outcome and the details."""
        heads = ["Obs.", "Predicted", "Neighbor", "Distance", self.variable, *last_heads]
        labeled = [1, 4] if self.count else []
        for detail in self.details:
            if detail.column is None or detail.column.numbers.labeled:
                labeled.append(len(heads))
            heads.append(detail.name)
        return Table.from_rows(heads, lines, stub_columns=0).with_labels_in(*labeled)

    def vote_table(
        self,
        count: VoteCount,
        evidence: dict[str, Array],
        show: Callable[[float], str],
        notes: list[str],
    ) -> Table:
        """Each entry of `evidence` is rows by groups, and makes a column."""
        names = list(map(str, self.rows.tolist()))
        if self.identifier:
            names = self.identifier.cells(self.identifier.own)
        sizes = count.sample.group_sizes()
        priors = count.policy.shares(count.sample)
        lines = []
        for place, name in enumerate(names):
            lead = [name, shown_outcome(self.predicted[place])]
            for group, label in enumerate(count.labels):
                votes = [show(values[place, group]) for values in evidence.values()]
                scaling = [fixed(priors[group], 4), text.count(sizes[group])]
                posterior = fixed(count.posteriors[place, group], 4)
                lines.append([*lead, shown_outcome(label), *votes, *scaling, posterior])
                lead = ["", ""]
        first_head = self.identifier.name if self.identifier else "Obs."
        heads = [first_head, "Class", self.variable, *evidence, "Prior", "Group size", "Posterior"]
        return Table.from_rows(heads, lines, stub_columns=3, notes=notes)

    def blocks(self) -> Iterator[Block]:
        yield Heading("Nearest neighbors")
        yield self.neighbor_table(["Weight"], self._lines(self.details))
        if self.count:
            yield Heading("Votes")
            votes = {"Votes": self.count.votes}
            yield self.vote_table(self.count, votes, general, self.count.notes())
