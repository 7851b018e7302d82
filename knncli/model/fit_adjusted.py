"""Fitting the model of `auto`, which has only k to choose, and scoring it by folds."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.workers import Workers
from knncli.learning.folds import Fold
from knncli.learning.recorded_answers import Recorded
from knncli.learning.sample import Sample
from knncli.model.fit import Fit
from knncli.model.inputs.schema import Schema
from knncli.model.selection.choose_k import KSelection, TuningRows, check_defined
from knncli.model.selection.choose_model import (
    ENOUGH_IN_GROUP,
    CandidateScore,
    ModelSelection,
    with_feasible_ks,
)
from knncli.model.selection.fold_plan import FoldPlan
from knncli.model.spec import Spec, Tuning
from knncli.neighbors.knn import Knn
from knncli.neighbors.rule_scores import Scorer, Tally, first_best

KS = (10, 20, 30, 50)
MOST_ROWS_ALL_SCORED = 50_000


class _ScoredFold(NamedTuple):
    """`answers` has those under each k."""

    tally: Tally
    answers: list[Recorded]


def fit_adjusted(
    spec: Spec, schema: Schema, rows: TuningRows, plan: FoldPlan, workers: Workers
) -> Fit:
    """Each fold's model learns everything anew. A validation set, if any, chooses k."""
    assert spec.tuning
    sample = rows.sample
    folds = plan.folds(sample)
    tuning = with_feasible_ks(spec.tuning, TuningRows(sample, folds), KS)
    rules = [spec.rule._replace(k=k) for k in tuning.ks]
    scorer = Scorer(tuning.criterion, spec.policy.decision(sample), rules)
    # Learning takes one thread, so the models are made side by side.
    jobs: list[Callable[[Workers], Any]] = [partial(Knn.train, sample, spec.settings())]
    for fold, part in _worth_scoring(folds, sample, plan):
        jobs.append(partial(_scored, spec, scorer, sample, fold, part))
    knn, *scored = workers.run_jobs(jobs)
    tallies = [fold.tally for fold in scored]
    selection = _selection(tuning, scorer, tallies, len(folds), knn, rows.held_out, workers)
    best = tuning.ks.index(selection.best)
    rival = CandidateScore(spec.space, spec.vote, selection.best, selection.best_score)
    return Fit(
        spec._replace(k=selection.best),
        schema,
        knn,
        selection=selection,
        held_out=rows.held_out,
        search=ModelSelection([rival], [], selection.sizes[selection.deciding], selection.method),
        outer_folds=tuple(fold.answers[best] for fold in scored),
    )


def _worth_scoring(folds: list[Fold], sample: Sample, plan: FoldPlan) -> list[tuple[Fold, Fold]]:
    """Folds to hold out, each with the part of it to score.

    On large data, a sample of a random fold stands for all, if it has enough of each group.
    """
    if len(sample.y) <= MOST_ROWS_ALL_SCORED or not plan.are_alike(sample):
        return [(fold, fold) for fold in folds]
    chosen = []
    counts = np.zeros(sample.groups)
    for fold in folds:
        part = plan.part_to_score(fold, sample)
        chosen.append((fold, part))
        if sample.groups:
            counts += np.bincount(sample.y[part.places], minlength=sample.groups)
        if (counts >= ENOUGH_IN_GROUP).all():
            break
    return chosen


def _scored(
    spec: Spec, scorer: Scorer, sample: Sample, fold: Fold, part: Fold, workers: Workers
) -> _ScoredFold:
    training = fold.training(sample)
    held_out = part.held_out(sample)
    decision = spec.policy.decision(training)
    knn = Knn.train(training, spec.settings(), workers)
    poll = knn.at(held_out.x, scorer.rules[-1], workers)
    answers = [
        Recorded.of(part, poll._replace(rule=rule), training, decision) for rule in scorer.rules
    ]
    return _ScoredFold(scorer.tally(poll, held_out, decision), answers)


def _selection(
    tuning: Tuning,
    scorer: Scorer,
    tallies: Sequence[Tally],
    fold_count: int,
    knn: Knn,
    held_out: Mapping[str, Sample],
    workers: Workers,
) -> KSelection:
    scores = {"folds": scorer.scores(tallies)}
    if len(tallies) > 1:
        scores["se"] = scorer.standard_errors(tallies)
    sizes = {"folds": sum(tally.truth.size for tally in tallies)}
    if "validation" in held_out:
        rows = held_out["validation"]
        poll = knn.at(rows.x, scorer.rules[-1], workers)
        scores = {"validation": scorer.scores([scorer.tally(poll, rows, scorer.decision)])}
        sizes = {"validation": rows.size}
    deciding = next(iter(scores))
    check_defined(tuning, scores[deciding])
    return KSelection(
        criterion=tuning.criterion,
        deciding=deciding,
        ks=list(tuning.ks),
        scores={name: values.tolist() for name, values in scores.items()},
        sizes=sizes,
        best=tuning.ks[first_best(tuning.criterion, scores[deciding])],
        radius=None,
        folds=fold_count if deciding == "folds" else 0,
        splitter=tuning.divider,
        meanings=[],
    )
