"""Choosing k: by leave-one-out, by folds, or on a validation set."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import factorize
from knncli.data.formats import general
from knncli.data.matrix import Matrix
from knncli.engine.arrays import Array
from knncli.engine.folds import Fold, given_folds, random_folds
from knncli.engine.sample import Sample
from knncli.engine.validation import Scorer
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.searches import Searches
from knncli.model.spec import Spec, SpecError, Tuning


class Selection(NamedTuple):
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


def dealt_folds(spec: Spec, count: int, seed: int, sample: Sample) -> list[Fold]:
    if count > sample.size:
        raise SpecError(
            f"folds({count}) is more than the {counted(sample.size, 'observation')}", part="folds"
        )
    return random_folds(sample, count, seed, column_order=np.argsort(spec.names))


def folds_by_value(name: str, values: Array, sample: Sample) -> list[Fold]:
    """One for each value that the variable has in the training rows."""
    fold_of_row, distinct = factorize(values)
    limits.check(len(distinct), limits.FOLDS, "folds")
    if len(distinct) < 2:
        raise SpecError(f"{name} must have at least two values to make folds", part="folds")
    return given_folds(sample, fold_of_row)


def choose_k(
    spec: Spec,
    tuning: Tuning,
    searches: Searches,
    held_out: Mapping[str, Sample],
    folds: Sequence[Fold],
) -> Selection:
    sample = searches.knn.sample
    decision = spec.policy.decision(sample)
    rules = [spec.rule._replace(k=k) for k in tuning.ks]
    scorer = Scorer(tuning.criterion, rules, decision.priors if decision else None)
    if folds:
        deciding = "folds"
        by_fold = np.array(
            [
                scorer.sums(poll, fold.held_out(sample), spec.policy.decision(poll.knn.sample))
                for fold, poll in searches.by_folds(folds, rules[-1])
            ]
        )
        scores = {
            "folds": scorer.scores(by_fold.sum(axis=0)),
            "se": scorer.standard_errors(by_fold),
        }
        sizes = {"folds": sample.size}
    else:
        deciding = "validation" if held_out else "loo"
        own_name = "training" if held_out else "loo"
        sums = {own_name: scorer.sums(searches.left_out(rules[-1]), sample, decision)}
        sizes = {own_name: sample.size}
        for name, rows in held_out.items():
            sums[name] = scorer.sums(searches.at(rows.ids, rows.x, rules[-1]), rows, decision)
            sizes[name] = rows.size
        scores = {name: scorer.scores(values) for name, values in sums.items()}
    _check_defined(tuning, scores[deciding])
    return Selection(
        criterion=tuning.criterion,
        deciding=deciding,
        ks=list(tuning.ks),
        scores={name: values.tolist() for name, values in scores.items()},
        sizes=sizes,
        best=tuning.ks[scorer.best(scores[deciding])],
        radius=spec.radius,
        folds=len(folds),
        splitter=tuning.splitter or "",
        meanings=[],
    )


def _check_defined(tuning: Tuning, scores: Array) -> None:
    if not np.isnan(scores).all():
        return
    if tuning.criterion == "mape":
        reason = "the outcome has zeros; use select(mae)"
    elif len(tuning.ks) > 1 or tuning.folds:
        reason = "no row could be scored; widen the radius"
    else:
        return
    raise KnnError(f"{tuning.criterion} is undefined, as {reason}", ReturnCode.AMBIGUOUS_DATA)
