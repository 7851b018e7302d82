"""The k-nearest-neighbour estimator: a transform, an index, and a rule for voting."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from knncli.engine.arrays import Array, batches
from knncli.engine.distinct import distinct
from knncli.engine.measures import Measure
from knncli.engine.neighborhoods import Index, Neighborhoods
from knncli.engine.outcomes import Likelihoods, Means, Medians, Outcome
from knncli.engine.sample import Estimate, Sample
from knncli.engine.search.problem import Block
from knncli.engine.transform import Recipe, Transform, learn
from knncli.engine.votes import Ballot, Rule
from knncli.engine.workers import Workers

Summary = TypeVar("Summary")


class Settings(NamedTuple):
    recipe: Recipe
    measure: Measure
    rule: Rule
    median: bool = False


class Knn:
    def __init__(
        self,
        sample: Sample,
        settings: Settings,
        workers: Workers,
        transform: Transform | None = None,
    ) -> None:
        self.sample = sample
        self.settings = settings
        self.measure = settings.measure
        self.workers = workers
        self.transform = transform or learn(settings.recipe, sample, self.measure.shift_invariant)
        # Searches go as deep as the settings' k, and `rule` may then move to any smaller one.
        self.rule = settings.rule
        self._depth = settings.rule.k
        self._radius = None if self.rule.radius is None else self.measure.unreport(self.rule.radius)

    def coordinates(self, x: Array) -> Array:
        return self.measure.prepare(self.transform.apply(x))

    @cached_property
    def index(self) -> Index:
        return Index(
            self.sample, self.measure, distinct(self.coordinates(self.sample.x), self.workers)
        )

    @cached_property
    def _own(self) -> Neighborhoods:
        # One more than k, so that the same search serves leave-one-out.
        return self.index.neighborhoods(self.workers, self._depth + 1, self._radius)

    @cached_property
    def _downdated(self) -> Neighborhoods:
        from knncli.engine.downdate import DowndatedSearch

        whitened = self.transform.apply(self.sample.x)
        return DowndatedSearch(
            whitened, self.sample, self.measure, self._depth + 1, self._radius, self.workers
        ).neighborhoods()

    @property
    def has_searched_itself(self) -> bool:
        return "_own" in vars(self) and self._own.is_kept

    def settle_on(self, rule: Rule) -> None:
        """Move to a smaller k for good. A deep search that could not be kept is not repeated."""
        self.rule = rule
        if "_downdated" not in vars(self) and not self.has_searched_itself:
            self._depth = rule.k
            vars(self).pop("_own", None)

    def at(self, x: Array) -> "Poll":
        found = self.index.neighborhoods(
            self.workers, self.rule.k, self._radius, self.coordinates(x)
        )
        return Poll(self, lambda: found, leave_out=False)

    def resubstituted(self) -> "Poll":
        return Poll(self, lambda: self._own, leave_out=False)

    def left_out(self, update: bool = True) -> "Poll":
        downdating = update and self.settings.recipe.mahalanobis
        return Poll(self, lambda: self._downdated if downdating else self._own, leave_out=True)


class Poll:
    """The neighbourhoods of a set of query rows, to be counted as often as needed."""

    def __init__(self, model: Knn, find: Callable[[], Neighborhoods], leave_out: bool) -> None:
        self.model = model
        self._find = find
        self.leave_out = leave_out

    @cached_property
    def neighborhoods(self) -> Neighborhoods:
        return self._find()

    @cached_property
    def _outcome(self) -> Outcome:
        index = self.neighborhoods.index
        if index.sample.groups:
            return Likelihoods(index)
        return Medians(index) if self.model.settings.median else Means(index)

    def summaries(
        self, rules: Sequence[Rule], summarize: Callable[[Estimate], Summary]
    ) -> Iterator[tuple[int, Summary]]:
        """Summaries of pieces of the estimates, each with the number of its rule."""
        found, outcome = self.neighborhoods, self._outcome

        def count(block: Block) -> list[tuple[int, Summary]]:
            counted = []
            for part in batches(outcome.line_costs(block)):
                ballot = Ballot(block.lines(part), found.index, self.leave_out)
                estimates = outcome.counter(ballot.block, found.queries)
                for number, rule in enumerate(rules):
                    for estimate in estimates(ballot.count(rule)):
                        counted.append((number, summarize(estimate)))
            return counted

        for counted in found.workers.map(count, found.blocks()):
            yield from counted

    def visit(self, use: Callable[[Estimate], None]) -> None:
        for _ in self.summaries([self.model.rule], use):
            pass
