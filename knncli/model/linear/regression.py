"""The estimates of regress, logit, logistic and mlogit, which kNN is measured against."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.learning.sample import Answers, Estimate, Sample
from knncli.linear.discriminant import Parametric
from knncli.linear.multinomial import log_shares
from knncli.linear.regression import Basis, ErrorKind, Solution, least_squares, logit
from knncli.linear.separation import Separation
from knncli.model.estimates import OutcomeEstimates
from knncli.model.linear.design import CONSTANT, Regressor, design_matrix
from knncli.model.model import Model
from knncli.stats import moments
from knncli.stats.inference import Inference

TITLES = {
    "regress": "Linear regression",
    "logit": "Logistic regression",
    "mlogit": "Multinomial logistic regression",
}
# A row with a leverage this near 1 has a coefficient to itself, so the others cannot predict it.
FULL_LEVERAGE = 1 - 1e-9


class Equations(NamedTuple):
    """What was fitted. A logit has two equations, for failure and success, and the first is 0.

    `successes` says which of the outcome's categories count as success in a logit. The `empty`
    columns are cells of an interaction that have no rows.
    """

    regressors: list[Regressor]
    solution: Solution
    errors: ErrorKind
    base: int = 0
    separations: tuple[Separation, ...] = ()
    successes: Array | None = None
    empty: frozenset[int] = frozenset()

    def why_absent(self, column: int) -> str:
        """What a table says in place of a coefficient, if anything."""
        regressor = self.regressors[column]
        emptied = {one.column for one in self.separations if one.value == 0}
        if column in self.empty or (regressor.is_indicator and column in emptied):
            return "(empty)"
        if regressor.is_base:
            return "(base)"
        return "" if self.solution.basis.kept[column] else "(omitted)"

    @property
    def has_constant(self) -> bool:
        return self.regressors[-1].variable == CONSTANT

    def ruled_outcomes(self, design: Array) -> Array:
        """Give 1 or 0 where a perfect predictor decides the outcome, and missing elsewhere."""
        outcomes = np.full(len(design), np.nan)
        for separation in self.separations:
            outcomes = np.where(np.isnan(outcomes), separation.outcomes(design), outcomes)
        return outcomes

    def probabilities(self, design: Array) -> Array:
        """Give them as equations by rows, taking no notice of perfect predictors."""
        return np.exp(log_shares(self.solution.scores(design)))


class _Answered(NamedTuple):
    values: Array
    sizes: Array | float = 1.0

    def visit(self, use: Callable[[Estimate], None]) -> None:
        use(Estimate(np.arange(self.values.shape[-1]), self.values, self.sizes))


class Predictor(Parametric):
    """Fitted equations in the form in which a `Model` scores any estimator."""

    def __init__(self, sample: Sample, equations: Equations) -> None:
        self.sample = sample
        self.x = sample.x
        self.equations = equations

    def at(self, x: Array) -> Answers:
        equations = self.equations
        design = design_matrix(equations.regressors, x)
        if not self.sample.groups:
            return _Answered(equations.solution.scores(design)[0])
        shares = equations.probabilities(design)
        if equations.successes is not None:
            ruled = equations.ruled_outcomes(design)
            success = np.where(np.isnan(ruled), shares[1], ruled)
            shares = np.where(equations.successes[:, None], success, 1 - success)
        return _Answered(shares / self.sample.group_sizes()[:, None])

    def refitted(self, sample: Sample) -> "Predictor":
        """Fit the same equations to other rows, for their predictions alone.

        A perfect predictor stays in, as with asis: its rows then get all but 0 or 1.
        """
        equations = self.equations
        constant = equations.has_constant
        errors = ErrorKind("plain")
        expanded = sample._replace(x=design_matrix(equations.regressors, sample.x))
        if equations.successes is not None:
            expanded = expanded._replace(y=equations.successes[sample.y].astype(np.intp), groups=2)
        order = [place for place, one in enumerate(equations.regressors) if not one.is_base]
        basis = Basis.of(expanded.x, expanded.weights, order, constant=constant)
        if sample.groups:
            solution = logit(
                expanded, basis, errors, equations.base, constant=constant, weight_scale=1.0
            )
        else:
            solution = least_squares(expanded, basis, errors, constant=constant)
        return Predictor(
            sample, equations._replace(solution=solution, errors=errors, separations=())
        )

    def decided(self, x: Array) -> Array:
        design = design_matrix(self.equations.regressors, x)
        return ~np.isnan(self.equations.ruled_outcomes(design))

    def left_out(self) -> Answers:
        sample = self.sample
        if sample.groups:
            return super().left_out()
        solution = self.equations.solution
        design = design_matrix(self.equations.regressors, sample.x)
        leverages = solution.leverages(design) * sample.weights / sample.copies
        if leverages.max() > FULL_LEVERAGE:
            raise KnnError(
                "regress has no leave-one-out results here, as one row alone decides a "
                "coefficient; name held-out rows with if, or give estat metrics the option class "
                "to score the fitted values",
                ReturnCode.CANNOT_COMPUTE,
            )
        return _Answered(sample.y - (sample.y - solution.scores(design)[0]) / (1 - leverages))


class Regression(OutcomeEstimates):
    """Its `family` is regress, logit or mlogit."""

    stored_if_applicable = (
        "wtype wexp prefix offset vcetype clustvar N_clust ll_0 "
        "df_r F r2 r2_a rmse chi2 chi2type p r2_p"
    )

    def __init__(
        self, family: str, command: str, model: Model, equations: Equations, cluster: str
    ) -> None:
        super().__init__(model)
        self.family = family
        self.command = command
        self.equations = equations
        self.cluster = cluster
        self.outcome = model.fit.spec.outcome

    def scoring_model(self) -> Model:
        successes = self.equations.successes
        if successes is not None and len(successes) > 2:
            raise KnnError(
                f"{self.command} took several values of {self.outcome} as success; to score it, "
                f"fit it to a variable that holds {self.outcome} != 0",
                ReturnCode.WRONG_ESTIMATES,
            )
        return self.model

    @property
    def equation_names(self) -> list[str]:
        """Name mlogit's equations. The other models have just one, which needs no name."""
        if self.family != "mlogit":
            return [""]
        return [label.replace(" ", "_") for label in self.model.fit.labels]

    @property
    def test_name(self) -> str:
        is_wald = self.equations.errors.is_robust or not self.equations.has_constant
        return "Wald" if is_wald else "LR"

    def coefficients(self) -> tuple[Array, Array]:
        """Give the values of e(b) and e(V)."""
        coefficients, covariance = self.equations.solution.for_columns()
        first = len(self.equations.regressors) if self.family == "logit" else 0
        return coefficients[first:], covariance[first:, first:]

    def inference(self, level: float) -> Inference:
        coefficients, covariance = self.coefficients()
        freedom = self.equations.solution.statistics.get("df_r", np.inf)
        return Inference.of(coefficients, np.sqrt(np.diag(covariance).clip(0)), level, freedom)

    def betas(self) -> Array:
        """Give the coefficients of a regression in which every variable is standardized."""
        sample = self.model.fit.sample
        design = design_matrix(self.equations.regressors, sample.x)
        _, spreads = moments.mean_and_sd(np.column_stack([design, sample.y]), sample.weights)
        spreads[spreads == 0] = np.nan
        return self.coefficients()[0] * spreads[:-1] / spreads[-1]

    def stored(self) -> dict[str, Any]:
        statistics = self.equations.solution.statistics
        values: dict[str, Any] = {"N": self.size}
        for name, value in statistics.items():
            values[name] = float(value) if np.isfinite(value) else np.nan
        values |= {
            "cmdline": self.cmdline,
            "cmd": self.command,
            "title": TITLES[self.family],
            "depvar": self.outcome,
            "properties": "b V",
        }
        weighting = self.model.fit.weighting
        if weighting:
            values |= {"wtype": weighting.kind, "wexp": f"= {weighting.text}"}
        names = self.column_names()
        coefficients, covariance = self.coefficients()
        values["b"] = Matrix.row(coefficients, "y1", names)
        values["V"] = Matrix(covariance, names, names)
        return values | self._of_errors() | self._of_family()

    def column_names(self) -> list[str]:
        equations = self.equations
        names = []
        for place, equation in enumerate(self.equation_names):
            prefix = f"{equation}:" if equation else ""
            is_base = bool(equation) and place == equations.base
            for one, kept in zip(equations.regressors, equations.solution.basis.kept, strict=True):
                names.append(prefix + one.marked_name(omitted=is_base or not kept))
        return names

    def _of_errors(self) -> dict[str, Any]:
        errors = self.equations.errors
        if not errors.is_robust:
            return {"vce": "ols" if self.family == "regress" else "oim"}
        values: dict[str, Any] = {"vce": errors.kind, "vcetype": "Robust"}
        if self.cluster:
            values |= {"clustvar": self.cluster, "N_clust": errors.cluster_count}
        elif errors.kind != "robust":
            values["vcetype"] = f"Robust {errors.kind.upper()}"
        return values

    def _of_family(self) -> dict[str, Any]:
        if self.family == "regress":
            return {"model": "ols"}
        equations = self.equations
        determined = equations.solution.determined
        names = self.equation_names
        values = {"k_eq": len(names), "k_dv": 1, "rc": 0, "chi2type": self.test_name}
        width = len(equations.regressors)
        if self.family == "logit":
            return values | {"k": width, "N_cdf": determined[0], "N_cds": determined[1]}
        groups = self.model.fit.require_groups("mlogit")
        codes = np.arange(len(names)) + 1.0 if groups.is_text else np.array(groups.values)
        return values | {
            "k": width * (len(names) - 1),
            "N_cd": sum(determined),
            "k_out": len(names),
            "ibaseout": equations.base + 1,
            "baseout": float(codes[equations.base]),
            "baselab": groups.labels()[equations.base],
            "eqnames": " ".join(names),
            "out": Matrix.plain(codes[None]),
        }
