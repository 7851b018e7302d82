"""From a specification and rows that are numbers already to a fit, choosing what is left open."""

from collections.abc import Iterator
from contextlib import contextmanager

from knncli import limits
from knncli.compute.arrays import Array, SingularError
from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode, counted
from knncli.learning.recorded_answers import Recorded
from knncli.learning.sample import Sample
from knncli.learning.transform import Rotating, Whitening
from knncli.model.fit import Fit, train_estimator
from knncli.model.fit_adjusted import fit_adjusted
from knncli.model.geometry import SpecError
from knncli.model.inputs.schema import Schema
from knncli.model.search_cache import SearchCache
from knncli.model.selection.choose_k import TuningRows, choose_k
from knncli.model.selection.choose_model import Chooser
from knncli.model.selection.fold_plan import FoldPlan
from knncli.model.selection.leaks import with_copies_together
from knncli.model.spec import Spec, Tuning


def fit_sample(
    spec: Spec,
    schema: Schema,
    rows: TuningRows,
    workers: Workers,
    fold_values: Array | None = None,
    *,
    score_the_search: bool = True,
) -> tuple[Fit, SearchCache | None]:
    """`rows` has the sample and any held-out sets. Also returns searches that are worth keeping."""
    sample = with_copies_together(spec, rows.sample)
    rows = rows._replace(sample=sample)
    tuning = spec.tuning
    _check_sizes(spec, schema, sample)
    dealer = FoldPlan.of(spec, sample, fold_values)._replace(given=tuple(rows.folds))
    with _naming_singular_columns(spec, schema):
        if tuning and tuning.automatic and not tuning.spaces:
            return fit_adjusted(spec, schema, rows, dealer, workers), None
        if tuning and tuning.is_search:
            chooser = Chooser(
                spec, tuning._replace(spaces=tuning.spaces or (spec.space,)), dealer, workers
            )
            return _searched(chooser, schema, rows, scored=score_the_search), None
        fitted = Fit(spec, schema, train_estimator(spec, sample, workers), held_out=rows.held_out)
        if rows.folds or spec.learns_from_outcome or (tuning and tuning.needs_folds):
            fitted = fitted._replace(folds=tuple(dealer.folds(sample)))
        return _with_best_k(fitted, tuning, workers) if tuning else (fitted, None)


def _with_best_k(fitted: Fit, tuning: Tuning, workers: Workers) -> tuple[Fit, SearchCache]:
    searches = SearchCache.of(fitted.knn("choosing k"), workers)
    trial = TuningRows(fitted.sample, fitted.folds, fitted.held_out)
    [selection] = choose_k(fitted.spec, tuning, trial, searches).values()
    return fitted._replace(
        spec=fitted.spec._replace(k=selection.best), selection=selection
    ), searches


def _searched(chooser: Chooser, schema: Schema, rows: TuningRows, *, scored: bool) -> Fit:
    outer_folds: list[Recorded] = []
    if rows.held_out or not scored:
        choice = chooser.choose(rows.sample, rows.held_out.get("validation"))
    else:
        choice, outer_folds = chooser.choose_and_score(rows.sample)
    # Where a validation set made the choice, plain folds of the training rows are honest.
    folds = chooser.dealer.folds(rows.sample) if rows.held_out else []
    rows = rows.columns(choice.columns)
    return Fit(
        choice.spec,
        schema._replace(predictors=tuple(schema.predictors[place] for place in choice.columns)),
        train_estimator(choice.spec, rows.sample, chooser.workers),
        selection=choice.selection,
        folds=tuple(folds),
        held_out=rows.held_out,
        search=choice.search,
        outer_folds=tuple(outer_folds),
    )


def _check_sizes(spec: Spec, schema: Schema, sample: Sample) -> None:
    spec.policy.check(sample.groups)
    total = sample.size
    deepest = max(spec.tuning.ks, default=1) if spec.tuning else spec.k
    if spec.tuning and spec.tuning.criterion == "auc" and sample.groups != 2:
        raise SpecError(f"select(auc) needs two groups, not {sample.groups}", part="select")
    if spec.tuning and spec.tuning.criterion == "cost" and spec.policy.costs is None:
        raise SpecError("select(cost) needs costs()", part="select")
    if spec.is_knn and deepest > total:
        raise SpecError(
            f"k({deepest}) is more than the {counted(total, 'observation')} in the "
            "estimation sample",
            part="k",
        )
    spaces = spec.tuning.spaces if spec.tuning else ()
    has_ridge = any(space.relevance == "ridge" for space in (spec.space, *spaces))
    mixes_columns = Rotating.name in spec.transforms or Whitening.name in spec.transforms
    if has_ridge or mixes_columns or not spec.is_knn:
        columns = 0
        for term, column in zip(spec.geometry.column_terms, schema.predictors, strict=True):
            coded = term.indicators and column.categories
            columns += len(coded.values) if coded else 1
        limits.check(columns, limits.MATRIX_COLUMNS, "columns for a covariance matrix")


@contextmanager
def _naming_singular_columns(spec: Spec, schema: Schema) -> Iterator[None]:
    try:
        yield
    except SingularError as error:
        term = spec.geometry.column_terms[error.column]
        groups = schema.outcome.categories
        matrix = "the covariance matrix"
        if groups and error.group is not None:
            matrix += f" of group {groups.labels()[error.group]}"
        if term.indicators and not spec.is_knn:
            cause = f"a level of {term.name} is constant or collinear there; join it with another"
        elif term.indicators:
            cause = (
                f"the indicators of i.{term.name} sum to 1; "
                "make them with xi, which omits one, or add pca()"
            )
        else:
            constant = "constant within groups" if groups else "constant"
            cause = f"{term.title} is {constant} or collinear with earlier predictors; drop it"
        raise KnnError(f"{matrix} is singular: {cause}", ReturnCode.SINGULAR) from error
