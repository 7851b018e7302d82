"""The k-nearest-neighbour classifier and regressor: an index, and the outcomes of its rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from knncli.compute.arrays import Array, batches
from knncli.compute.workers import Workers
from knncli.learning.adjusting import Adjusting
from knncli.learning.sample import Estimate, Sample
from knncli.learning.transform import Transform, Whitening
from knncli.neighbors.index import Index, Metric, Neighborhoods
from knncli.neighbors.outcomes import (
    AVERAGES,
    Adjusted,
    Adjustment,
    Combiner,
    Likelihoods,
    members_of,
)
from knncli.neighbors.search.problem import Block
from knncli.neighbors.votes import Ballot, Rule

Summary = TypeVar("Summary")


class Settings(NamedTuple):
    """How distances are made, and how a quantity is averaged: a key of AVERAGES."""

    metric: Metric
    average: str = "mean"
    adjusts: bool = False


class Knn:
    """It never changes, and remembers no search. Who votes is a `Rule`, given with each query."""

    def __init__(self, settings: Settings, sample: Sample, index: Index) -> None:
        self.settings = settings
        self.sample = sample
        self.index = index
        self.transform = index.transform
        self.measure = index.measure
        self.members = members_of(index, sample)
        self.adjustment = None
        if settings.adjusts:
            self.adjustment = Adjustment.of(
                index, sample, self.baselines(sample.x), self._adjusting
            )

    @staticmethod
    def train(
        sample: Sample, settings: Settings, workers: Workers, transform: Transform | None = None
    ) -> "Knn":
        """The transform is learned from the sample, unless one is given."""
        return Knn(settings, sample, Index.build(sample, settings.metric, workers, transform))

    def with_transform(self, transform: Transform) -> "Knn":
        """The same points, for queries that reach them by another transform."""
        index = Index(self.sample, transform, self.measure, self.index.distinct)
        return Knn(self.settings, self.sample, index)

    def unadjusted(self) -> "Knn":
        """The same space, in which neighbours vote with their outcomes as they are."""
        return Knn(self.settings._replace(adjusts=False), self.sample, self.index)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "combiner"}

    @cached_property
    def combiner(self) -> Combiner:
        """For outcomes as they are."""
        kind = Likelihoods if self.sample.groups else AVERAGES[self.settings.average]
        return kind(self.index, self.sample, self.members)

    @property
    def is_whitened(self) -> bool:
        return self.transform.step(Whitening) is not None

    @property
    def _adjusting(self) -> Adjusting:
        step = self.transform.step(Adjusting)
        assert step
        return step

    def baselines(self, x: Array) -> Array:
        """What the additive model says of these rows, in a model that adjusts."""
        return self._adjusting.baselines(self.transform.before(self._adjusting).apply(x))

    def at(self, x: Array, rule: Rule, workers: Workers) -> "Poll":
        """For new rows."""
        return self.among(self.index.around(x, rule.k, rule.radius, workers), x, rule)

    def among(self, found: Neighborhoods, x: Array, rule: Rule) -> "Poll":
        """For new rows whose neighbourhoods have been found."""
        return Poll(self, found, rule, baselines=self.baselines(x) if self.adjustment else None)

    def at_own_rows(self, rule: Rule, workers: Workers) -> "Poll":
        """For the training rows. It serves leave-one-out too."""
        found = self.index.around_own_rows(rule.k, rule.radius, workers)
        return Poll(
            self, found, rule, baselines=self.adjustment.baselines if self.adjustment else None
        )

    def downdated(self, rule: Rule, workers: Workers) -> "Poll":
        """Leave-one-out that also takes each row out of the Mahalanobis covariance."""
        from knncli.neighbors.mahalanobis_loo import DowndatedSearch

        search = DowndatedSearch(self.index, self.sample, rule, workers)
        knn = Knn(self.settings, self.sample, search.index)
        return Poll(knn, search.neighborhoods(), rule, leave_out=True)


class Poll(NamedTuple):
    """The neighbourhoods of a set of query rows, and how to count them.

    The same neighbourhoods serve any rule with a smaller k.
    """

    knn: Knn
    neighborhoods: Neighborhoods
    rule: Rule
    leave_out: bool = False
    baselines: Array | None = None  # of the query rows, in a model that adjusts

    @property
    def sizes(self) -> Array:
        """Those of the groups that vote."""
        return self.knn.sample.group_sizes()

    def _combiner(self) -> Combiner:
        knn = self.knn
        if knn.adjustment and self.baselines is not None:
            return Adjusted(knn.index, knn.sample, knn.members, knn.adjustment, self.baselines)
        return knn.combiner

    def summaries(
        self, rules: Sequence[Rule], summarize: Callable[[Estimate], Summary]
    ) -> Iterator[tuple[int, Summary]]:
        """Summaries of pieces of the estimates, each with the number of its rule."""
        found = self.neighborhoods
        combiner = self._combiner()

        def count(block: Block) -> list[tuple[int, Summary]]:
            counted = []
            for part in batches(combiner.line_costs(block)):
                ballot = Ballot(block.lines(part), found.index, leave_out=self.leave_out)
                estimates = combiner.counter(ballot.block, found.queries)
                for number, rule in enumerate(rules):
                    for estimate in estimates(ballot.count(rule)):
                        counted.append((number, summarize(estimate)))
            return counted

        for counted in found.workers.map(count, found.blocks()):
            yield from counted

    def visit(self, use: Callable[[Estimate], None]) -> None:
        for _ in self.summaries([self.rule], use):
            pass
