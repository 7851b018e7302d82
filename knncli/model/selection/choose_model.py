"""Searching over spaces, votes, values of k and predictors; and scoring that search honestly."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from knncli.compute.workers import Workers
from knncli.learning.folds import Fold
from knncli.learning.recorded_answers import Recorded
from knncli.learning.sample import Sample
from knncli.model.geometry import SpecError
from knncli.model.search_cache import SearchCache
from knncli.model.selection.choose_k import KSelection, TuningRows, choose_k
from knncli.model.selection.fold_plan import USUAL_FOLDS, FoldPlan
from knncli.model.spec import Space, Spec, Tuning
from knncli.neighbors.knn import Knn
from knncli.neighbors.rule_scores import first_best, loss

# Forward selection stops at this many predictors, or at a step that gains less than this share.
MOST_SELECTED = 20
LEAST_GAIN = 0.01
SHORTLISTED = 3
MOST_NEIGHBORS_TO_SHORTLIST = 30
# Outer folds are scored until they hold this many rows, and this many of each group.
ENOUGH_SCORED_ROWS = 1_000
ENOUGH_IN_GROUP = 30
FEWEST_TIMES = 3  # that make two folds which look forward
# Under `auto`: the most rows that candidates are tried on.
MOST_TUNING_ROWS = 4_000
USUAL_KS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 70, 100)
LARGE_KS = (150, 220, 330, 500)
# On all the rows, k may be up to this many times what suited a sample of them.
K_GROWTH = 8
# Up to this many values, a search is too short to share, so threads take a candidate each.
SMALL_SAMPLE = 1_000_000
# Below this many pairs times columns, the time goes to the interpreter, and threads slow it down.
TINY_SEARCH = 40_000_000
COLUMNS_FOR_THE_REST = 20  # all else that a pair costs is about as much as this many columns


class CandidateScore(NamedTuple):
    """A space and a vote, with their best k and its score."""

    space: Space
    vote: str
    k: int
    score: float

    def loss(self, criterion: str) -> float:
        return float(loss(criterion, self.score))


class ModelSelection(NamedTuple):
    """What was tried, on how many observations and scored how.

    `steps` has each predictor that forward selection added, with the score that it reached.
    """

    rivals: list[CandidateScore]
    steps: list[tuple[str, float]]
    size: float
    method: str


class Choice(NamedTuple):
    """`spec` is the model to fit, to the predictors `columns`. `selection` has its scores by k."""

    spec: Spec
    columns: tuple[int, ...]
    selection: KSelection
    search: ModelSelection


class _SelectionJob(NamedTuple):
    tuning: Tuning
    trial: TuningRows


class _Candidate(NamedTuple):
    spec: Spec
    columns: tuple[int, ...]


def _tried(job: _SelectionJob, candidate: _Candidate, workers: Workers) -> dict[str, KSelection]:
    trial = job.trial.columns(candidate.columns)
    searches = SearchCache(trial.sample, candidate.spec.settings(), workers)
    return choose_k(candidate.spec, job.tuning, trial, searches)


def _tried_on_one_thread(job: _SelectionJob, candidate: _Candidate) -> dict[str, KSelection]:
    with closing(Workers(threads=1)) as workers:
        return _tried(job, candidate, workers)


def _try_all(
    job: _SelectionJob, candidates: Sequence[_Candidate], workers: Workers
) -> list[dict[str, KSelection]]:
    """Threads, or a cluster's workers, take whole candidates where that keeps them all busy."""
    rows, columns = job.trial.sample.x.shape
    is_small = rows * columns <= SMALL_SAMPLE
    if len(candidates) == 1 or not (is_small or workers.cluster):
        with workers.as_one_job(searches=len(candidates)):
            return [_tried(job, candidate, workers) for candidate in candidates]
    if rows**2 * (columns + COLUMNS_FOR_THE_REST) < TINY_SEARCH and not workers.cluster:
        workers = Workers(threads=1, progress=workers.progress)
    results = []
    with workers.sharing(job) as run, workers.progress() as advance:
        for selections in run(_tried_on_one_thread, candidates):
            results.append(selections)
            advance(1 / len(candidates))
    return results


def _best(job: _SelectionJob, candidates: Sequence[_Candidate], workers: Workers) -> Choice:
    tried = [
        (candidate, vote, selection)
        for candidate, selections in zip(
            candidates, _try_all(job, candidates, workers), strict=True
        )
        for vote, selection in selections.items()
    ]
    rivals = [
        CandidateScore(candidate.spec.space, vote, selection.best, selection.best_score)
        for candidate, vote, selection in tried
    ]
    candidate, vote, selection = tried[first_best(job.tuning.criterion, [r.score for r in rivals])]
    search = ModelSelection(rivals, [], selection.sizes[selection.deciding], selection.method)
    spec = candidate.spec._replace(k=selection.best, vote=vote)
    return Choice(spec, candidate.columns, selection, search)


def _shortlist(
    job: _SelectionJob, candidates: list[_Candidate], workers: Workers
) -> list[_Candidate]:
    """Under `auto`, one quick leave-one-out says which predictors deserve a full trial.

    Among clusters or times it would favour those that identify a row's unit, so there all do.
    """
    sample = job.trial.sample
    if (
        not job.tuning.automatic
        or sample.has_units
        or job.tuning.splitter
        or len(candidates) <= SHORTLISTED
    ):
        return candidates
    spec = candidates[0].spec
    k = min(spec.k, MOST_NEIGHBORS_TO_SHORTLIST, int(sample.size) - 1)
    quick = _SelectionJob(job.tuning._replace(ks=(k,), votes=(spec.vote,)), TuningRows(sample))
    scores = [found[spec.vote].best_score for found in _try_all(quick, candidates, workers)]
    best = np.argsort(loss(job.tuning.criterion, np.array(scores)).round(12), kind="stable")
    return [candidates[place] for place in np.sort(best[:SHORTLISTED])]


def _forward(job: _SelectionJob, whole: Choice, workers: Workers) -> Choice:
    """Add the predictor that helps most, again and again, in the space that suited them all."""
    criterion = job.tuning.criterion
    columns_of = dict(zip(whole.spec.terms, whole.spec.geometry.term_columns, strict=True))
    by_name = sorted(columns_of, key=lambda term: term.title)
    chosen = None
    steps: list[tuple[str, float]] = []
    while len(steps) < min(MOST_SELECTED, len(by_name)):
        taken = chosen.spec.terms if chosen else ()
        candidates = []
        for added in by_name:
            if added not in taken:
                terms = (*taken, added)
                columns = tuple(column for term in terms for column in columns_of[term])
                candidates.append(_Candidate(whole.spec._replace(terms=terms), columns))
        best = _best(job, _shortlist(job, candidates, workers), workers)
        score = best.selection.best_score
        if steps and loss(criterion, score) >= loss(criterion, steps[-1][1]) * (1 - LEAST_GAIN):
            break
        chosen = best
        steps.append((best.spec.terms[-1].title, score))
    assert chosen
    return chosen._replace(search=whole.search._replace(steps=steps))


def with_feasible_ks(tuning: Tuning, trial: TuningRows, usual: Sequence[int] = USUAL_KS) -> Tuning:
    if not tuning.ks:  # a third of the rows is as far as a neighbourhood is worth taking
        ks = [k for k in usual if k <= trial.deepest_k / 3] or [max(trial.deepest_k // 3, 1)]
    else:
        ks = [k for k in tuning.ks if k <= trial.deepest_k]
    if not ks:
        raise SpecError(
            f"k({tuning.ks[0]}) is more than the {trial.deepest_k:,} rows that are left when some "
            "are set aside to score the search; use a smaller k",
            part="k",
        )
    return tuning._replace(ks=tuple(ks))


def choose(spec: Spec, tuning: Tuning, trial: TuningRows, workers: Workers) -> Choice:
    """The best candidate, by its score in the trial."""
    job = _SelectionJob(with_feasible_ks(tuning, trial), trial)
    columns = tuple(range(len(spec.names)))
    candidates = [_Candidate(spec.in_space(space), columns) for space in tuning.spaces]
    choice = _best(job, candidates, workers)
    return _forward(job, choice, workers) if tuning.forward else choice


def _thinned(rows: Sample, dealer: FoldPlan, most: int) -> Sample:
    """At most so many of the rows, weighted so that each group keeps its share."""
    if len(rows.y) <= most:
        return rows
    part = rows.rows(dealer.at_most(rows, most))
    if not rows.groups:
        return part
    kept = part.group_sizes()
    inflation = rows.group_sizes() / np.where(kept > 0, kept, 1)
    return part._replace(weights=part.weights * inflation[part.y], surveyed=True).rescaled()


class Chooser(NamedTuple):
    """The whole procedure, which can be run on any part of the training rows."""

    spec: Spec
    tuning: Tuning
    dealer: FoldPlan
    workers: Workers

    def _trial(self, sample: Sample) -> TuningRows:
        learns = any(self.spec.in_space(space).learns_from_outcome for space in self.tuning.spaces)
        needs_folds = self.tuning.needs_folds or learns or self.dealer.given
        return TuningRows(sample, self.dealer.folds(sample) if needs_folds else ())

    def choose(self, sample: Sample, validation: Sample | None = None) -> Choice:
        if self.tuning.automatic and len(sample.y) > MOST_TUNING_ROWS and not self.dealer.given:
            return self._choose_on_a_sample(sample, validation)
        trial = (
            TuningRows(sample, (), {"validation": validation})
            if validation
            else self._trial(sample)
        )
        return choose(self.spec, self.tuning, trial, self.workers)

    def _choose_on_a_sample(self, sample: Sample, validation: Sample | None) -> Choice:
        """A sample picks the space. More rows want a larger k, so that is chosen among them all."""
        spec = self.spec
        if sample.groups:  # the sample favours small groups, which must not change the priors
            priors = tuple(spec.policy.shares(sample).tolist())
            spec = spec._replace(policy=spec.policy._replace(priors=priors))
        part = sample.rows(self.dealer.at_most(sample, MOST_TUNING_ROWS)).rescaled()
        rough = choose(spec, self.tuning, self._trial(part), self.workers)
        chosen = rough._replace(spec=rough.spec._replace(policy=self.spec.policy))
        if len(sample.y) < 2 * MOST_TUNING_ROWS:
            return chosen
        if validation is None:
            fold = self.dealer.folds(sample, USUAL_FOLDS)[0 if sample.times is None else -1]
            validation = fold.held_out(sample)
            sample = fold.training(sample)
        scored = _thinned(validation, self.dealer, MOST_TUNING_ROWS)
        trial = TuningRows(sample, (), {"validation": scored})
        usual = [k for k in USUAL_KS + LARGE_KS if k <= K_GROWTH * max(rough.spec.k, 3)]
        job = _SelectionJob(with_feasible_ks(self.tuning, trial, usual), trial)
        finer = _best(job, [_Candidate(chosen.spec, chosen.columns)], self.workers)
        return finer._replace(search=rough.search)

    def _are_enough(self, records: list[Recorded], sample: Sample) -> bool:
        """Random folds are alike, so a few can stand for all; the user's own folds cannot."""
        places = np.concatenate([record.fold.places for record in records])
        if not self.dealer.are_alike(sample) or len(places) < ENOUGH_SCORED_ROWS:
            return False
        if not sample.groups:
            return True
        return bool(np.bincount(sample.y[places], minlength=sample.groups).min() >= ENOUGH_IN_GROUP)

    def choose_and_score(self, sample: Sample) -> tuple[Choice, list[Recorded]]:
        """The choice, and answers for rows that took no part in choosing the model that gave them.

        Each outer fold is answered by a model that was chosen, and trained, without it.
        """
        choices = []
        records = []
        folds = self.dealer.folds(sample, USUAL_FOLDS)
        for fold in folds:
            training = fold.training(sample)
            times = training.times
            is_too_early = times is not None and len(np.unique(times)) < FEWEST_TIMES
            if is_too_early and fold is not folds[-1]:
                continue
            choice = self.choose(training)
            choices.append(choice)
            records.append(self._answered(choice, training, fold, sample))
            if self._are_enough(records, sample):
                break
        # With rows to spare, `auto` keeps the one choice that it has scored.
        if self.tuning.automatic and len(choices) == 1:
            return choices[0], records
        return self.choose(sample), records

    def _answered(self, choice: Choice, training: Sample, fold: Fold, sample: Sample) -> Recorded:
        if self.tuning.automatic:
            fold = self.dealer.part_to_score(fold, sample)
        spec = choice.spec
        knn = Knn.train(training.columns(choice.columns), spec.settings(), self.workers)
        poll = knn.at(fold.held_out(sample).columns(choice.columns).x, spec.rule, self.workers)
        return Recorded.of(fold, poll, training, spec.policy.decision(training))
