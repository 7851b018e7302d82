"""The k-nearest-neighbour estimator: a transform and an index, to be polled under any rule."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from knncli.compute.arrays import Array, batches, magnitude
from knncli.compute.distinct_rows import distinct
from knncli.compute.workers import Workers
from knncli.learning.sample import Estimate, Sample
from knncli.learning.transform import NEGLIGIBLE, Recipe, Rotating, Transform, Whitening, learn
from knncli.neighbors.index import Index, Neighborhoods
from knncli.neighbors.measures import Measure
from knncli.neighbors.outcomes import Likelihoods, Means, Medians, Outcome
from knncli.neighbors.search.problem import Block
from knncli.neighbors.votes import Ballot, Rule

Summary = TypeVar("Summary")


class Settings(NamedTuple):
    """All that shapes the space in which neighbours are found, and how values are averaged."""

    recipe: Recipe
    measure: Measure
    median: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Knn:
    """It never changes, and remembers no search. Who votes is a `Rule`, given with each query."""

    settings: Settings
    transform: Transform
    index: Index

    @staticmethod
    def train(
        sample: Sample, settings: Settings, workers: Workers, transform: Transform | None = None
    ) -> "Knn":
        """The transform is learned from the sample, unless one is given."""
        if transform is None:
            transform, coordinates = learn(settings.recipe, sample)
        else:
            coordinates = transform.apply(sample.x)
        if transform.step(Rotating) and settings.measure.shift_invariant:
            # Rows that differ only in dropped components coincide, but for rounding.
            measure = copy(settings.measure)
            measure.absolute_tie = NEGLIGIBLE * magnitude(coordinates)
        else:
            measure = settings.measure
        points = distinct(measure.prepare(coordinates), workers)
        return Knn(settings, transform, Index(sample, measure, points))

    @property
    def sample(self) -> Sample:
        return self.index.sample

    @property
    def measure(self) -> Measure:
        return self.index.measure

    @property
    def is_whitened(self) -> bool:
        return self.transform.step(Whitening) is not None

    def coordinates(self, x: Array) -> Array:
        return self.measure.prepare(self.transform.apply(x))

    def _radius(self, rule: Rule) -> float | None:
        return None if rule.radius is None else self.measure.unreport(rule.radius)

    def at(self, x: Array, rule: Rule, workers: Workers) -> "Poll":
        """For new rows."""
        found = self.index.neighborhoods(workers, rule.k, self._radius(rule), self.coordinates(x))
        return Poll(self, found, rule)

    def at_own_rows(self, rule: Rule, workers: Workers) -> "Poll":
        """For the training rows. It finds one more than k, so that it serves leave-one-out too."""
        found = self.index.neighborhoods(workers, rule.k + 1, self._radius(rule))
        return Poll(self, found, rule)

    def downdated(self, rule: Rule, workers: Workers) -> "Poll":
        """Leave-one-out that also takes each row out of the Mahalanobis covariance."""
        from knncli.neighbors.mahalanobis_loo import DowndatedSearch

        whitened = self.transform.apply(self.sample.x)
        search = DowndatedSearch(
            whitened, self.sample, self.measure, rule.k + 1, self._radius(rule), workers
        )
        return Poll(self, search.neighborhoods(), rule, leave_out=True)


class Poll(NamedTuple):
    """The neighbourhoods of a set of query rows, and how to count them.

    The same neighbourhoods serve any rule with a smaller k.
    """

    knn: Knn
    neighborhoods: Neighborhoods
    rule: Rule
    leave_out: bool = False

    @property
    def sizes(self) -> Array:
        """Those of the groups that vote."""
        return self.knn.sample.group_sizes()

    def _outcome(self) -> Outcome:
        index = self.neighborhoods.index
        if index.sample.groups:
            return Likelihoods(index)
        if self.knn.settings.median:
            return Medians(index)
        return Means(index)

    def summaries(
        self, rules: Sequence[Rule], summarize: Callable[[Estimate], Summary]
    ) -> Iterator[tuple[int, Summary]]:
        """Summaries of pieces of the estimates, each with the number of its rule."""
        found = self.neighborhoods
        outcome = self._outcome()

        def count(block: Block) -> list[tuple[int, Summary]]:
            counted = []
            for part in batches(outcome.line_costs(block)):
                ballot = Ballot(block.lines(part), found.index, leave_out=self.leave_out)
                estimates = outcome.counter(ballot.block, found.queries)
                for number, rule in enumerate(rules):
                    for estimate in estimates(ballot.count(rule)):
                        counted.append((number, summarize(estimate)))
            return counted

        for counted in found.workers.map(count, found.blocks()):
            yield from counted

    def visit(self, use: Callable[[Estimate], None]) -> None:
        for _ in self.summaries([self.rule], use):
            pass
