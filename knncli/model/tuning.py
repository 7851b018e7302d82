"""Choosing k: by leave-one-out, by folds, or on a validation set."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from knncli import limits
from knncli.data.dataset import factorize
from knncli.data.formats import general
from knncli.data.matrix import Matrix
from knncli.engine import validation
from knncli.engine.arrays import Array
from knncli.engine.sample import Sample
from knncli.errors import KnnError, ReturnCode, counted
from knncli.model.searches import Searches
from knncli.model.spec import Spec, SpecError, Tuning


class Selection(NamedTuple):
    """The scores of each k, by where they come from. Those named `deciding` picked `best`.

    `meanings` pairs the values of the variable `splitter` with the sets that they stand for.
    """

    criterion: str
    deciding: str
    ks: list[int]
    scores: dict[str, list[float]]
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

    def matrix(self) -> Matrix:
        """k or the radius, then the score that decides, then any others."""
        names = sorted(self.scores, key=lambda name: name != self.deciding)
        first_name = "k" if self.radius is None else "radius"
        first: list[float] = [*self.ks] if self.radius is None else [self.radius]
        values = np.column_stack([first, *(self.scores[name] for name in names)])
        return Matrix(values, [general(value) for value in first], [first_name, *names])


def _folds(
    spec: Spec, tuning: Tuning, sample: Sample, fold_values: Array | None
) -> tuple[int, Iterator[tuple[Sample, Sample]]]:
    """How many folds there are, and each one's training and held-out rows."""
    if isinstance(tuning.folds, int):
        total = sample.weights.sum()
        if tuning.folds > total:
            raise SpecError(
                f"folds({tuning.folds}) is more than the {counted(total, 'observation')}",
                part="folds",
            )
        column_order = np.argsort(spec.names)
        return tuning.folds, validation.random_folds(
            sample, tuning.folds, tuning.seed, column_order
        )
    assert fold_values is not None
    fold, values = factorize(fold_values)
    limits.check(len(values), limits.FOLDS, "folds")
    if len(values) < 2:
        raise SpecError(f"{tuning.folds} must have at least two values to make folds", part="folds")
    return len(values), validation.given_folds(sample, fold)


def choose_k(
    spec: Spec,
    tuning: Tuning,
    searches: Searches,
    held_out: Mapping[str, Sample],
    fold_values: Array | None,
) -> Selection:
    """`fold_values` has the fold variable's value in each training row, if there is one."""
    sample = searches.knn.sample
    rules = [spec.rule._replace(k=k) for k in tuning.ks]
    scorer = validation.Scorer(tuning.criterion, rules, spec.policy.decision)
    scores = {}
    fold_count = 0
    if tuning.folds:
        deciding = "folds"
        fold_count, pairs = _folds(spec, tuning, sample, fold_values)
        with searches.workers.as_one_job(searches=fold_count):
            means, errors = scorer.by_folds(pairs, searches.knn.settings, searches.workers)
        scores = {"folds": means, "se": errors}
    elif held_out:
        deciding = "validation"
        scores["training"] = scorer.scores(searches.left_out(rules[-1]), sample)
        for name, rows in held_out.items():
            scores[name] = scorer.scores(searches.at(rows.ids, rows.x, rules[-1]), rows)
    else:
        deciding = "loo"
        scores["loo"] = scorer.scores(searches.left_out(rules[-1]), sample)
    _check_defined(tuning, scores[deciding])
    return Selection(
        criterion=tuning.criterion,
        deciding=deciding,
        ks=list(tuning.ks),
        scores={name: values.tolist() for name, values in scores.items()},
        best=tuning.ks[scorer.best(scores[deciding])],
        radius=spec.radius,
        folds=fold_count,
        splitter=tuning.splitter or "",
        meanings=[],
    )


def _check_defined(tuning: Tuning, scores: Array) -> None:
    if not np.isnan(scores).all():
        return
    if tuning.criterion == "mape":
        reason = "the outcome has zeros; use select(mae)"
    elif len(tuning.ks) > 1:
        reason = "no row could be scored"
    else:
        return
    raise KnnError(f"{tuning.criterion} is undefined, as {reason}", ReturnCode.AMBIGUOUS_DATA)
