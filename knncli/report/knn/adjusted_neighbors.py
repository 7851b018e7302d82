"""The listing of neighbours after `adjust`: a sum that ends in each row's prediction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knncli.data.formats import fixed, general
from knncli.data.matrix import Matrix
from knncli.model.evaluation.adjusted_sums import AdjustedSums
from knncli.report import text
from knncli.report.blocks import Block, Heading
from knncli.report.knn.neighbors import NeighborListing, shown_outcome
from knncli.report.result import Result

DECIMALS = 4
NOTES = (
    "Adjustment: the baseline of the row, less that of the neighbor",
    "Part: the adjusted outcome times its weight",
)


@dataclass(eq=False, repr=False)
class AdjustedListing(Result):
    """The plain `listing`, with the terms of each row's sum."""

    listing: NeighborListing
    sums: AdjustedSums

    def values(self) -> dict[str, Any]:
        sums = self.sums
        values = self.listing.values() | {
            "adjustment": sums.adjustments,
            "adjusted": sums.adjusted,
            "weight": sums.weights,
            "baseline": sums.baselines,
            "baseline_weight": sums.baseline_weights,
        }
        count = self.listing.count
        if count:
            numbers = list(map(str, self.listing.rows.tolist()))
            values["share_of"] = np.array(count.labels, dtype=object)[sums.groups]
            values["shares"] = Matrix(sums.shares, numbers, count.labels)
        return values

    def _amount(self, value: float) -> str:
        if not self.listing.count:
            return general(value)
        return fixed(round(value, DECIMALS) or 0.0, DECIMALS)  # never -0.0000

    def _weighted(self, weight: float, part: float) -> list[str]:
        return [fixed(weight, DECIMALS), self._amount(part)]

    def _lines(self) -> Iterator[list[str]]:
        """Yield each row's own line, those of its neighbours and its baseline, and their total."""
        listing = self.listing
        sums = self.sums
        own = [detail.cells(detail.own) for detail in listing.details]
        theirs = [detail.cells(detail.theirs) for detail in listing.details]
        adjusted = sums.adjusted
        parts = adjusted * sums.weights
        # The cells from the distance to the adjustment. Groups have one more, for membership.
        blanks = [""] * (4 if listing.count else 3)
        for place, number in enumerate(listing.rows.tolist()):
            lead = [str(number), shown_outcome(listing.predicted[place]), "this row"]
            yield [*lead, *blanks, "", "", "", *(cells[place] for cells in own)]
            first, last = listing.observations.searchsorted([number, number + 1])
            cut = min(last, first + listing.top)
            for at in range(first, cut):
                outcome = [shown_outcome(listing.outcomes[at])]
                if listing.count:
                    outcome.append(general(sums.outcomes[at]))
                yield [
                    "",
                    "",
                    str(listing.neighbors[at]),
                    general(listing.distances[at]),
                    *outcome,
                    self._amount(sums.adjustments[at]),
                    self._amount(adjusted[at]),
                    *self._weighted(sums.weights[at], parts[at]),
                    *(cells[at] for cells in theirs),
                ]
            if cut < last:
                rest = self._weighted(sums.weights[cut:last].sum(), parts[cut:last].sum())
                yield ["", "", f"{last - cut:,} more", *blanks, "", *rest]
            baseline = sums.baselines[place]
            weight = sums.baseline_weights[place]
            weighted = self._weighted(weight, weight * baseline)
            yield ["", "", "baseline", *blanks, self._amount(baseline), *weighted]
            total = self._weighted(1, parts[first:last].sum() + weight * baseline)
            yield ["", "", self._name_of_total(place), *blanks, "", *total]

    def _name_of_total(self, place: int) -> str:
        if self.listing.count is None or self.sums.groups is None:
            return "total"
        return f"share of {text.one_line(self.listing.count.labels[self.sums.groups[place]])}"

    def blocks(self) -> Iterator[Block]:
        count = self.listing.count
        heads = ["Adjustment", "Adjusted", "Weight", "Part"]
        notes = list(NOTES)
        if count:
            heads.insert(0, "Member")
            notes.insert(0, "Member: 1 for a neighbor in the group whose share is added up")
        yield Heading("Nearest neighbors")
        yield self.listing.neighbor_table(heads, self._lines())._replace(notes=notes)
        if count and self.sums.chances is not None:
            evidence = {"Share": self.sums.shares, "Bounded": self.sums.chances}
            notes = ["Bounded: the shares, kept above 0 and below 1, and scaled to add up to 1"]
            notes += count.notes("bounded share")
            yield Heading("Shares")
            yield self.listing.vote_table(count, evidence, self._amount, notes)
