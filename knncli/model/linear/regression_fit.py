"""From a request and a dataset to the estimates of regress, logit or mlogit."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.workers import Workers
from knncli.data import formats
from knncli.data.dataset import Dataset, factorize
from knncli.errors import KnnError, ReturnCode
from knncli.learning.sample import Sample
from knncli.linear import regression
from knncli.linear.regression import Basis, ErrorKind
from knncli.linear.separation import Separation, separations
from knncli.model.fit import Fit
from knncli.model.geometry import Notify, Term
from knncli.model.inputs.categories import Categories, is_blank
from knncli.model.inputs.schema import ModelColumn, Schema, learn_predictors
from knncli.model.linear.design import (
    Effect,
    Factor,
    Regressor,
    design_matrix,
    empty_cells,
    regressors_of,
)
from knncli.model.linear.regression import Equations, Predictor, Regression
from knncli.model.missing_shares import with_missing_shares
from knncli.model.model import Model
from knncli.model.spec import Policy, Spec
from knncli.model.train import complete_rows, read_sample
from knncli.model.weights import WeightedRows, Weighting


class RegressionRequest(NamedTuple):
    """What the user asked for. `errors` is a kind of `ErrorKind`, and `bases` has those of ib#."""

    family: str
    command: str
    cmdline: str
    outcome: str
    terms: tuple[Term, ...]
    effects: tuple[Effect, ...]
    bases: Mapping[str, str]
    constant: bool = True
    errors: str = "plain"
    cluster: str = ""
    base_outcome: str = ""
    as_is: bool = False  # whether perfect predictors stay in a logit

    def spec(self) -> Spec:
        method = "ols" if self.family == "regress" else "logistic"
        # Under the sample's own priors, the posteriors are the fitted probabilities.
        policy = Policy(priors="proportional", ties="first")
        return Spec(method, self.outcome, self.terms, policy=policy, cmdline=self.cmdline)


def fit_regression(
    request: RegressionRequest,
    data: Dataset,
    rows: WeightedRows,
    weighting: Weighting | None,
    workers: Workers,
    notify: Notify,
) -> Regression:
    spec = request.spec()
    spec.check()
    if request.cluster:
        rows = rows.where(~is_blank(data.variables[request.cluster], rows.positions))
    offered = rows
    rows = complete_rows(spec, data, rows, notify)
    schema = with_missing_shares(_schema(request, data, rows.positions, notify), data, offered)
    factors = {factor for effect in request.effects for factor in effect}
    categories = {
        column.name: column.categories or Categories.of(data, column.name, rows.positions)
        for column in schema.predictors
        if Factor(False, column.name) in factors
    }
    regressors = regressors_of(
        request.effects, schema.predictors, categories, request.bases, constant=request.constant
    )
    if not regressors:
        raise KnnError("noconstant needs a predictor", ReturnCode.TOO_FEW_VARIABLES)
    sample = read_sample(schema, data, rows, "training", workers, notify)
    expanded = sample._replace(x=design_matrix(regressors, sample.x))
    empty = empty_cells(regressors, sample.x)
    successes = None
    found: list[Separation] = []
    if request.family == "logit":
        successes = _successes(request.outcome, schema, notify)
        expanded = expanded._replace(y=successes[sample.y].astype(np.intp), groups=2)
        if not request.as_is:
            found, left = _perfect_predictors(expanded, regressors, constant=request.constant)
            rows = rows.where(left)
            sample = sample.rows(left).rescaled()
            expanded = expanded.rows(left).rescaled()
    if sample.size < 2:
        raise KnnError("insufficient observations", ReturnCode.NO_OBSERVATIONS)
    if weighting and sample.surveyed:
        weighting = weighting._replace(scale=rows.weights[0] / sample.weights[0])

    order = _order(request, regressors, expanded)
    basis = Basis.of(expanded.x, expanded.weights, order, constant=request.constant)
    errors = _errors(request, data, rows.positions)
    base = _base(request, schema, sample)
    if request.family == "regress":
        solution = regression.least_squares(expanded, basis, errors, constant=request.constant)
    else:
        weight_scale = weighting.scale if weighting else 1.0
        solution = regression.logit(
            expanded, basis, errors, base, constant=request.constant, weight_scale=weight_scale
        )
    equations = Equations(regressors, solution, errors, base, tuple(found), successes, empty)
    model = Model(Fit(spec, schema, Predictor(sample, equations), weighting), workers)
    return Regression(request.family, request.command, model, equations, request.cluster)


def _schema(request: RegressionRequest, data: Dataset, rows: Array, notify: Notify) -> Schema:
    spec = request.spec()
    if request.family != "logit" or data.variables[request.outcome].is_text:
        return Schema.learn(spec, data, rows, notify)
    # A logit's outcome may have any number of values, as all but 0 mean success.
    categories = Categories.of(data, request.outcome, rows)
    outcome = ModelColumn.numeric(data, request.outcome)._replace(categories=categories)
    return Schema(learn_predictors(spec.geometry, data, rows, notify), outcome)


def _successes(name: str, schema: Schema, notify: Notify) -> Array:
    categories = schema.outcome.categories
    assert categories
    values = categories.values
    if categories.is_text:
        if len(values) != 2:
            raise KnnError(
                f"{name} is text with {len(values)} values, and logit needs two; use mlogit",
                ReturnCode.TYPE_MISMATCH,
            )
        notify(f'{name} is text; "{values[1]}" counts as success')
        return np.array([False, True])
    successes = np.array(values) != 0
    if successes.all() or not successes.any():
        raise KnnError(
            "outcome does not vary; remember: 0 = negative outcome, "
            "all other nonmissing values = positive outcome",
            ReturnCode.NO_OBSERVATIONS,
        )
    return successes


def _perfect_predictors(
    sample: Sample, regressors: list[Regressor], *, constant: bool
) -> tuple[list[Separation], Array]:
    found, left = separations(sample.x, sample.y == 1, sample.copies, constant=constant)
    if found and found[-1].complete:
        last = found[-1]
        sign = ">" if last.rising else "<="
        raise KnnError(
            f"outcome = {regressors[last.column].name} {sign} {formats.general(last.value)} "
            "predicts data perfectly",
            ReturnCode.NO_OBSERVATIONS,
        )
    return found, left


def _order(request: RegressionRequest, regressors: list[Regressor], sample: Sample) -> list[int]:
    """List the columns that may have coefficients. Of collinear ones, the last is omitted."""
    order = [column for column, regressor in enumerate(regressors) if not regressor.is_base]
    if request.family != "regress":
        return order
    # Stata's regress keeps a factor's levels first.
    indicators = [column for column in order if regressors[column].is_indicator]
    others = [column for column in order if not regressors[column].is_indicator]
    plain = [column for column in others if len(regressors[column].parts) < 2]
    products = [column for column in others if len(regressors[column].parts) > 1]
    return indicators + regression.widest_first(sample.x, sample.weights, plain) + products


def _errors(request: RegressionRequest, data: Dataset, rows: Array) -> ErrorKind:
    if not request.cluster:
        return ErrorKind(request.errors)
    clusters, distinct = factorize(data.variables[request.cluster].values[rows], ordered=False)
    if len(distinct) < 2:
        raise KnnError(
            f"{request.cluster} has one cluster, and at least two are needed",
            ReturnCode.CANNOT_COMPUTE,
        )
    return ErrorKind(request.errors, clusters)


def _base(request: RegressionRequest, schema: Schema, sample: Sample) -> int:
    groups = schema.outcome.categories
    if request.family != "mlogit" or groups is None:
        return 0
    if request.base_outcome:
        return groups.place_named(request.base_outcome)
    return int(sample.group_sizes().argmax())
