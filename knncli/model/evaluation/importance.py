"""How much each predictor matters: the loss in held-out score when it is shuffled."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, ComputeError
from knncli.compute.workers import Workers
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode
from knncli.learning.folds import Fold, order_by_value
from knncli.learning.sample import Answers, Sample
from knncli.model.evaluation.assessment import explain_gaps
from knncli.model.fit import Fit, train_estimator
from knncli.model.geometry import Notify, SpecError
from knncli.model.model import Model
from knncli.model.scored_by import Coverage, Scoring
from knncli.model.selection.fold_plan import FoldPlan
from knncli.model.spec import Policy, Spec
from knncli.model.weights import WeightedRows
from knncli.neighbors.knn import Knn
from knncli.neighbors.permutation import Shuffles, donors, drawn_copies
from knncli.neighbors.rule_scores import HIGHER_IS_BETTER

if TYPE_CHECKING:
    from knncli.linear.discriminant import Parametric

CLASS_SCORES = ("brier", "error", "f1", "auc", "cost")
REGRESSION_SCORES = ("mse", "mae", "mape")
USUAL_REPEATS = 5
# How many observations are scored. Each costs a search among the training rows for every shuffle,
# so fewer are scored where those are many.
USUAL_SAMPLE = 2_000
SMALL_SAMPLE = 500
MANY_TRAINING_ROWS = 50_000
NEW_ROW = -1  # stands for the fold, or the place in the sample, of a row that has none


class Plan(NamedTuple):
    """What to measure, with how many shuffles, and on at most how many observations."""

    criterion: str
    policy: Policy
    repeats: int
    most: int
    seed: int


class Importance(NamedTuple):
    """`losses` is predictors by repeats, the most important first. `baseline` has no shuffle.

    The scored observations were drawn from `available` ones. `selected_here` says that rows which
    were scored had also helped to select the predictors.
    """

    outcome: str
    criterion: str
    names: list[str]
    losses: Array
    baseline: float
    coverage: Coverage
    available: float
    selected_here: bool

    def means(self) -> Array:
        return self.losses.mean(axis=1)

    def spreads(self) -> Array:
        return self.losses.std(axis=1, ddof=1)


def usual_sample(fit: Fit) -> int:
    is_slow = fit.spec.is_knn and len(fit.sample.y) > MANY_TRAINING_ROWS
    return SMALL_SAMPLE if is_slow else USUAL_SAMPLE


def importance(
    model: Model, data: Dataset, named: WeightedRows | None, plan: Plan, notify: Notify
) -> Importance:
    """Score the named rows or, if there are none, the sample that the model keeps.

    A row that trained the model is answered by the model fitted again without the row's fold.
    """
    fit = model.fit
    _check(fit, plan)
    if fit.spec.radius is not None:
        fate = "counts as wholly wrong" if fit.groups else "is left out of that shuffle's score"
        notify(f"a row with no neighbors in the radius {fate}")
    rows, places = _candidates(model, data, named, notify)
    trained = places != NEW_ROW
    folds = _folds(fit) if trained.any() else []
    held_weights = np.zeros(len(fit.sample.y))
    for fold in folds:
        held_weights[fold.places] += fold.weights
    complete = fit.usable(rows.x) & (rows.y < (fit.sample.groups or np.inf))
    in_no_fold = trained & (held_weights[places] == 0)
    scorable = complete & ~in_no_fold
    reasons = {"being in none of the folds that the fit scored": in_no_fold}
    explain_gaps(scorable, rows.y, fit, reasons, notify)
    rows = rows.rows(scorable)
    rows = rows._replace(y=rows.y.astype(fit.sample.y.dtype))

    entries, entry_folds = _in_folds(rows, folds, places[scorable], held_weights)
    # Draws go by the rows' values, so that their order in the file is no matter.
    by_fold = np.lexsort((entry_folds, entries.weights / entries.copies))
    order, _ = order_by_value(entries, np.argsort(fit.spec.names), by_fold.argsort())
    generator = np.random.default_rng(plan.seed)
    drawn, weights = drawn_copies(entries.rows(order), plan.most, generator)
    scored = entries.rows(order[drawn])._replace(weights=weights)
    fold_numbers = entry_folds[order[drawn]]
    dealt = np.array([donors(weights, generator) for _ in range(plan.repeats)])
    decision = plan.policy.decision(fit.sample)
    shuffles = Shuffles(scored, fit.spec.geometry.term_columns, dealt, plan.criterion, decision)
    baseline, losses = _losses(model, folds, fold_numbers, shuffles, plan.policy)

    ranking = np.argsort(-losses.mean(axis=1), kind="stable")
    coverage = _coverage(fold_numbers, passed_over=int(np.count_nonzero(~scorable)))
    is_selected = fit.search is not None and bool(fit.search.steps)
    return Importance(
        outcome=fit.spec.outcome,
        criterion=plan.criterion,
        names=[fit.spec.terms[place].title for place in ranking],
        losses=losses[ranking],
        baseline=baseline,
        coverage=coverage,
        available=rows.size,
        selected_here=is_selected and bool(fit.outer_folds) and bool(folds),
    )


def _check(fit: Fit, plan: Plan) -> None:
    allowed = CLASS_SCORES if fit.groups else REGRESSION_SCORES
    if plan.criterion not in allowed:
        message = f"after {fit.spec.command}, score() is one of: {' '.join(allowed)}"
        raise SpecError(message, part="score")
    if plan.criterion == "auc" and fit.sample.groups != 2:
        raise SpecError(f"score(auc) needs two groups, not {fit.sample.groups}", part="score")
    if plan.criterion == "cost" and plan.policy.costs is None:
        raise SpecError("score(cost) needs costs()", part="score")


def _candidates(
    model: Model, data: Dataset, named: WeightedRows | None, notify: Notify
) -> tuple[Sample, Array]:
    """Read the rows, and find each one's place in the sample."""
    fit = model.fit
    if named is None:
        return fit.sample, np.arange(len(fit.sample.y))
    index = named.index_in(data)
    rows = Sample(
        x=model.matrix(data, index, notify),
        y=fit.schema.truth(data, index, notify),
        weights=named.weights,
        ids=data.ids[index],
        groups=fit.sample.groups,
        surveyed=named.surveyed,
    )
    return rows, model.sample_places(data)[index]


def _folds(fit: Fit) -> Sequence[Fold]:
    """Use the fit's own folds where they serve, and otherwise deal some.

    A search keeps only the folds that it scored. They serve if they keep the user's clusters
    together, or if there is just one, which then has rows enough.
    """
    has_clusters = fit.selection is not None and bool(fit.selection.splitter)
    if fit.outer_folds and (has_clusters or len(fit.outer_folds) == 1):
        return [recorded.fold for recorded in fit.outer_folds]
    return fit.folds or FoldPlan.of(fit.spec, fit.sample).folds(fit.sample)


def _in_folds(
    rows: Sample, folds: Sequence[Fold], places: Array, held_weights: Array
) -> tuple[Sample, Array]:
    """Give the rows with their folds. One whose copies lie in several folds comes once for each."""
    members = [np.flatnonzero(places == NEW_ROW)]
    weights = [rows.weights[members[0]]]
    for fold in folds:
        at = row_ids.places(fold.places, places)
        inside = np.flatnonzero(at >= 0)
        shares = fold.weights[at[inside]] / held_weights[places[inside]]
        members.append(inside)
        weights.append(rows.weights[inside] * shares)
    entries = rows.rows(np.concatenate(members))._replace(weights=np.concatenate(weights))
    numbers = np.repeat([NEW_ROW, *range(len(folds))], [len(part) for part in members])
    return entries, numbers


def _refitted(spec: Spec, training: Sample, workers: Workers) -> "Knn | Parametric":
    if spec.is_knn and training.size < spec.k:
        raise _too_few(f"too few rows are left for k = {spec.k}")
    if not spec.is_knn and not training.group_sizes().all():
        raise _too_few("a group has no rows left")
    try:
        return train_estimator(spec, training, workers)
    except ComputeError as error:
        raise _too_few(str(error)) from error


def _too_few(cause: str) -> KnnError:
    return KnnError(
        f"the model cannot be fitted again without one of its folds ({cause}); "
        "score rows that did not train it, with if or from another file",
        ReturnCode.CANNOT_COMPUTE,
    )


def _ask(spec: Spec, estimator: "Knn | Parametric", workers: Workers, x: Array) -> Answers:
    if isinstance(estimator, Knn):
        return estimator.at(x, spec.rule, workers)
    return estimator.at(x)


def _losses(
    model: Model, folds: Sequence[Fold], fold_numbers: Array, shuffles: Shuffles, policy: Policy
) -> tuple[float, Array]:
    """Give the score with no shuffle, and how much worse each shuffle makes it."""
    answered = np.empty((shuffles.versions, len(fold_numbers)))
    fit = model.fit

    def answer(number: int, workers: Workers) -> None:
        """By an estimator that the fold did not train."""
        estimator = fit.estimator
        if number != NEW_ROW:
            estimator = _refitted(fit.spec, folds[number].training(fit.sample), workers)
        members = np.flatnonzero(fold_numbers == number)
        ask = partial(_ask, fit.spec, estimator, workers)
        answered[:, members] = shuffles.answered(members, ask, policy.decision(estimator.sample))

    model.workers.run_jobs([partial(answer, number) for number in np.unique(fold_numbers)])
    baseline, *scores = [shuffles.score(version) for version in answered]
    if np.isnan(baseline):
        raise SpecError(
            f"{shuffles.criterion} is undefined for these rows; name other rows or another score()",
            ReturnCode.AMBIGUOUS_DATA,
            "score",
        )
    shuffled = np.reshape(scores, (-1, len(shuffles.donors)))
    if shuffles.criterion in HIGHER_IS_BETTER:
        return baseline, baseline - shuffled
    return baseline, shuffled - baseline


def _coverage(fold_numbers: Array, passed_over: int) -> Coverage:
    new = np.count_nonzero(fold_numbers == NEW_ROW)
    counts = {Scoring.CROSS_VALIDATED: len(fold_numbers) - new, Scoring.HELD_OUT: new}
    return Coverage({way: float(count) for way, count in counts.items() if count}, passed_over)
