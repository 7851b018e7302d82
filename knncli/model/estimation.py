"""From an estimation command to a Fit: pick the rows, fit, and choose k."""

from collections.abc import Iterator

import numpy as np

from knncli import limits
from knncli.data.dataset import factorize
from knncli.data.lookup import require_numbers
from knncli.engine import validation
from knncli.engine.arrays import Array
from knncli.engine.knn import Poll
from knncli.engine.measures import Measure
from knncli.engine.sample import Sample
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.model.advice import advise
from knncli.model.categories import Categories, groups_of, is_blank
from knncli.model.fit import Fit
from knncli.model.predictors import Predictors, parse_terms
from knncli.model.sets import SETS, validation_sets
from knncli.model.spec import Spec, parse_measure
from knncli.report.tuning_table import Selection
from knncli.stata.commands.estimation.model_options import read_spec, with_decision
from knncli.stata.language import words
from knncli.stata.language.qualifiers import selected, weighted
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import variable_name
from knncli.stata.runtime.workspace import Workspace


def estimate(workspace: Workspace, call: Call, method: str, outcome: Span, terms: Span) -> Fit:
    return _Estimation(workspace, call, method, outcome, terms).fit()


class _Estimation:
    def __init__(
        self, workspace: Workspace, call: Call, method: str, outcome: Span, terms: Span
    ) -> None:
        self.workspace, self.call, self.options = workspace, call, call.options
        self.hint = workspace.console.hint
        spec, self.ks = read_spec(method, call)
        self.measure = parse_measure(Span.of(spec.measure))[1]
        self.data = data = workspace.data
        self.outcome = outcome
        self.spec = spec._replace(outcome=variable_name(data, outcome))
        if method == "regress":
            require_numbers(
                self.spec.outcome,
                data.variables[self.spec.outcome],
                outcome,
                "; for groups, use discrim knn",
            )
        self.fold_count = None
        splitter = self.options.get("validation") or self.options.get("folds")
        if "folds" in self.options and words.SIGNED_NUMBER.fullmatch(self.options["folds"].text):
            self.fold_count, splitter = words.integer(self.options["folds"], 2, limits.FOLDS), None
        self.splitter = variable_name(data, splitter) if splitter else None
        self.predictors = Predictors(parse_terms(data, terms, self.measure.categorical))
        _check_terms(self.predictors, self.spec, self.measure, self.splitter, terms)

    def _rows(self) -> tuple[Array, Array]:
        """The rows that can be used, and their weights."""
        scope, weights = weighted(selected(self.workspace, self.call), self.call.weight)
        needed = [
            self.spec.outcome,
            *filter(None, [self.splitter]),
            *([] if self.spec.impute else self.predictors.names),
        ]
        blanks = {name: is_blank(self.data.variables[name], scope.rows) for name in needed}
        dropped = np.logical_or.reduce(list(blanks.values()))
        culprits = " ".join([name for name, blank in blanks.items() if blank.any()][:8])
        if dropped.all():
            cause = (
                f"every row has a missing value, in: {culprits}"
                if len(dropped)
                else "if, in and the weights leave none"
                if len(self.data)
                else "the data have no rows"
            )
            raise KnnError(f"no observations; {cause}", ReturnCode.NO_OBSERVATIONS)
        if not dropped.any():
            return scope.positions, weights
        self.hint(
            f"{counted(dropped.sum(), 'observation')} dropped for missing values in: {culprits}"
        )
        return scope.positions[~dropped], weights[~dropped]

    def _sample(self, rows: Array, weights: Array, groups: Categories | None, name: str) -> Sample:
        chosen = slice(None) if len(rows) == len(self.data) else rows
        x = self.predictors.matrix(self.data, chosen, self.workspace.workers, self.hint)
        if groups is None:
            return Sample(
                x,
                self.data.variables[self.spec.outcome].values[chosen],
                weights,
                self.data.ids[chosen],
            )
        codes = groups.codes(self.data, self.spec.outcome, chosen).astype(np.intp)
        sample = Sample(x, codes, weights, self.data.ids[chosen], len(groups.values))
        if strangers := np.count_nonzero(codes == sample.groups):
            self.hint(
                f"{counted(strangers, f'{name} row')} left out, being in groups that no "
                "training row is in"
            )
            if strangers == len(codes):
                raise KnnError(
                    f"no {name} row is in a group that the training rows have",
                    ReturnCode.NO_OBSERVATIONS,
                )
            return sample.rows(codes < sample.groups)
        return sample

    def fit(self) -> Fit:
        rows, weights = self._rows()
        sets, meanings = {"training": (rows, weights)}, list[tuple[str, str]]()
        if "validation" in self.options and self.splitter:
            roles, meanings = validation_sets(
                self.data, self.splitter, rows, self.options["validation"]
            )
            sets = {
                name: (rows[roles == n], weights[roles == n])
                for n, name in enumerate(SETS)
                if (roles == n).any()
            }
        training = sets["training"][0]
        groups = (
            None
            if self.spec.method == "regress"
            else groups_of(self.data, self.spec.outcome, training, self.outcome)
        )
        self.predictors = self.predictors.with_categories(
            self.data, training, self.measure.categorical
        )
        samples = {name: self._sample(*chosen, groups, name) for name, chosen in sets.items()}
        sample = samples.pop("training")
        spec = (
            with_decision(self.workspace, self.spec, self.options, sample.groups)
            if groups
            else self.spec
        )
        self._check_sizes(sample)
        # Only a fit that draws moves the stream on, but a later ties(random) needs a seed too.
        draws = spec.ties == "random" or (self.fold_count and "rseed" not in self.options)
        stream = self.workspace.random
        spec = spec._replace(seed=int((stream.bits if draws else stream.peek)(1)[0]))
        with self.predictors.naming_singular_columns(groups):
            workers = self.workspace.workers
            estimator = spec.estimator(self.predictors, sample, workers)
            fit = Fit(spec, self.predictors, groups, estimator, workers)
            fit.held_out = samples
            if len(self.ks) > 1 or self.options.keys() & {"folds", "validation", "select"}:
                self._choose_k(fit, training, meanings)
        advise(fit, self.hint)
        return fit

    def _check_sizes(self, sample: Sample) -> None:
        total = sample.weights.sum()
        if self.spec.is_knn and self.spec.k > total:
            raise KnnError(
                f"k({self.spec.k}) is more than the {counted(total, 'observation')} in the "
                "estimation sample",
                ReturnCode.SYNTAX,
                self.options["k"],
            )
        if self.fold_count and self.fold_count > total:
            raise KnnError(
                f"folds({self.fold_count}) is more than the {counted(total, 'observation')}",
                ReturnCode.SYNTAX,
                self.options["folds"],
            )
        if self.spec.mahalanobis or self.spec.pca or not self.spec.is_knn:
            columns = sum(
                len(t.categories.values) if t.indicators and t.categories else 1
                for t in self.predictors.terms
            )
            limits.check(columns, limits.MATRIX_COLUMNS, "columns for a covariance matrix")

    def _folds(self, fit: Fit, rows: Array) -> tuple[int, Iterator[tuple[Sample, Sample]]]:
        if self.fold_count:
            seed = self.options.integer("rseed", fit.spec.seed)
            return self.fold_count, validation.random_folds(
                fit.sample, self.fold_count, seed, np.argsort(self.predictors.names)
            )
        fold, values = factorize(self.data.variables[str(self.splitter)].values[rows])
        limits.check(len(values), limits.FOLDS, "folds", span=self.options["folds"])
        if len(values) < 2:
            raise KnnError(
                f"{self.splitter} must have at least two values to make folds",
                ReturnCode.SYNTAX,
                self.options["folds"],
            )
        return len(values), validation.given_folds(fit.sample, fold)

    def _choose_k(self, fit: Fit, rows: Array, meanings: list[tuple[str, str]]) -> None:
        model = fit.knn("choosing k")
        criterion = self.options.text("select", "error" if fit.groups else "mse")
        scorer = validation.Scorer(
            criterion, [model.rule._replace(k=k) for k in self.ks], fit.spec.decision
        )
        scores, folds = {}, 0

        def score(poll: object, truth: Sample) -> Array:
            assert isinstance(poll, Poll)
            return scorer.scores(poll, truth)

        if "folds" in self.options:
            folds, pairs = self._folds(fit, rows)
            with model.workers.as_one_job(searches=folds):
                scores["folds"], scores["se"] = scorer.by_folds(
                    pairs, model.settings, model.workers
                )
        else:
            scores["training" if fit.held_out else "loo"] = score(
                fit.own_answers(leave_out=True), fit.sample
            )
            for name, held_out in fit.held_out.items():
                scores[name] = score(fit.answers_for(held_out.ids, held_out.x), held_out)
        deciding = next(name for name in ("folds", "validation", "loo") if name in scores)
        if np.isnan(scores[deciding]).all() and (len(self.ks) > 1 or criterion == "mape"):
            reason = (
                "the outcome has zeros; use select(mae)"
                if criterion == "mape"
                else "no row could be scored"
            )
            raise KnnError(f"{criterion} is undefined, as {reason}", ReturnCode.AMBIGUOUS_DATA)
        model.settle_on(scorer.rules[scorer.best(scores[deciding])])
        fit.spec = fit.spec._replace(k=model.rule.k)
        fit.selection = Selection(
            criterion,
            deciding,
            self.ks,
            {name: values.tolist() for name, values in scores.items()},
            model.rule.k,
            fit.spec.radius,
            folds,
            self.splitter or "",
            meanings,
        )


def _check_terms(
    predictors: Predictors, spec: Spec, measure: Measure, splitter: str | None, span: Span
) -> None:
    for name, role in (
        (spec.outcome, "outcome" if spec.method == "regress" else "group"),
        (splitter, "splitting"),
    ):
        if name in predictors.names:
            raise KnnError(
                f"{name} is the {role} variable, so it cannot be a predictor too",
                ReturnCode.SYNTAX,
                span,
            )
    if measure.binary or measure.categorical:
        reason = (
            f"measure({spec.measure}) takes values as "
            f"{'0 and 1' if measure.binary else 'categories'}"
        )
        if any(term.standardized for term in predictors.terms):
            raise KnnError(f"{reason}, so std() does not apply", ReturnCode.OPTIONS_CONFLICT, span)
        if spec.impute and not all(term.indicators for term in predictors.terms):
            raise KnnError(
                f"{reason}, so a mean cannot be imputed; write the predictors as i.varname",
                ReturnCode.OPTIONS_CONFLICT,
                span,
            )
