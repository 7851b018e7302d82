"""Choosing k and the vote in one space, from one search: by leave-one-out, folds or a set."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.formats import general
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.learning.folds import Fold
from knncli.learning.sample import Sample
from knncli.model.search_cache import SearchCache
from knncli.model.spec import Spec, Tuning
from knncli.neighbors.rule_scores import Scorer, first_best


class KSelection(NamedTuple):
    """The scores of each k, by where they come from. Those named `deciding` picked `best`.

    `sizes` has the number of observations behind each. `meanings` pairs the values of the
    variable `splitter` with the sets that they stand for.
    """

    criterion: str
    deciding: str
    ks: list[int]
    scores: dict[str, list[float]]
    sizes: dict[str, float]
    best: int
    radius: float | None
    folds: int
    splitter: str
    meanings: list[tuple[str, str]]

    @property
    def method(self) -> str:
        names = {
            "loo": "leave-one-out",
            "folds": f"{self.folds}-fold cross-validation",
            "validation": "the validation set",
        }
        return names[self.deciding]

    @property
    def best_score(self) -> float:
        return self.scores[self.deciding][self.ks.index(self.best)]

    def matrix(self) -> Matrix:
        """k or the radius, then the score that decides, then any others."""
        names = sorted(self.scores, key=lambda name: name != self.deciding)
        first_name = "k" if self.radius is None else "radius"
        first: list[float] = [*self.ks] if self.radius is None else [self.radius]
        values = np.column_stack([first, *(self.scores[name] for name in names)])
        return Matrix(values, [general(value) for value in first], [first_name, *names])


class TuningRows(NamedTuple):
    """What candidates are scored on: folds of the sample, held-out sets, or else leave-one-out."""

    sample: Sample
    folds: Sequence[Fold] = ()
    held_out: Mapping[str, Sample] = {}

    @property
    def deciding(self) -> str:
        if self.held_out:
            return "validation"
        return "folds" if self.folds else "loo"

    @property
    def deepest_k(self) -> int:
        """The largest k that every model of the trial has rows for."""
        if self.held_out:
            return int(self.sample.size)
        if not self.folds:
            return int(self.sample.size) - 1
        return int(min(fold.training_size(self.sample) for fold in self.folds))

    def columns(self, chosen: Sequence[int]) -> "TuningRows":
        """With just these predictors."""
        held_out = {name: rows.columns(chosen) for name, rows in self.held_out.items()}
        return self._replace(sample=self.sample.columns(chosen), held_out=held_out)


def choose_k(
    spec: Spec, tuning: Tuning, trial: TuningRows, searches: SearchCache
) -> dict[str, KSelection]:
    """The scores of each k, for each vote."""
    votes = tuning.votes or (spec.vote,)
    rules = [spec.rule._replace(k=k, vote=vote) for vote in votes for k in tuning.ks]
    scorer = Scorer(tuning.criterion, spec.policy.decision(trial.sample), rules)
    scores, sizes = _scores(spec, tuning, trial, scorer, searches)
    check_defined(tuning, scores[trial.deciding])
    selections = {}
    for place, vote in enumerate(votes):
        own = {name: values.reshape(len(votes), -1)[place] for name, values in scores.items()}
        selections[vote] = KSelection(
            criterion=tuning.criterion,
            deciding=trial.deciding,
            ks=list(tuning.ks),
            scores={name: values.tolist() for name, values in own.items()},
            sizes=sizes,
            best=tuning.ks[first_best(tuning.criterion, own[trial.deciding])],
            radius=spec.radius,
            folds=len(trial.folds),
            splitter=tuning.divider,
            meanings=[],
        )
    return selections


def _scores(
    spec: Spec, tuning: Tuning, trial: TuningRows, scorer: Scorer, searches: SearchCache
) -> tuple[dict[str, Array], dict[str, float]]:
    """Each rule's scores by where they come from, and the observations behind those."""
    sample = trial.sample
    deepest = scorer.rules[-1]
    if trial.deciding == "folds":
        tallies = [
            scorer.tally(poll, fold.held_out(sample), spec.policy.decision(poll.knn.sample))
            for fold, poll in searches.by_folds(trial.folds, deepest)
        ]
        scores = {"folds": scorer.scores(tallies), "se": scorer.standard_errors(tallies)}
        return scores, {"folds": sample.size}
    polled = {}
    if not trial.held_out:
        polled["loo"] = (searches.left_out(deepest), sample)
    elif not (tuning.is_search or spec.learns_from_outcome):
        polled["training"] = (searches.left_out(deepest), sample)
    for name, rows in trial.held_out.items():
        polled[name] = (searches.at(rows.ids, rows.x, deepest), rows)
    scores = {
        name: scorer.scores([scorer.tally(poll, rows, scorer.decision)])
        for name, (poll, rows) in polled.items()
    }
    return scores, {name: rows.size for name, (_, rows) in polled.items()}


def check_defined(tuning: Tuning, scores: Array) -> None:
    if not np.isnan(scores).all():
        return
    if tuning.criterion == "mape":
        reason = "the outcome has zeros; use select(mae)"
    elif tuning.criterion == "auc":
        reason = "the scored rows are all of one group; use select(error)"
    elif len(tuning.ks) > 1 or tuning.folds:
        reason = "no row could be scored; widen the radius"
    else:
        return
    raise KnnError(f"{tuning.criterion} is undefined, as {reason}", ReturnCode.AMBIGUOUS_DATA)
