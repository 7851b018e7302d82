"""What a linear, quadratic or logistic fit says about its groups, as matrices with names."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.learning.transform import Coding, Imputing, Standardizing
from knncli.linear import canonical
from knncli.linear.discriminant import Linear, Logistic, Quadratic
from knncli.model.column_checks import on_changed_columns
from knncli.model.fit import Fit
from knncli.model.geometry import Notify
from knncli.model.model import Model
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy
from knncli.stats.principal_axes import eigen_pairs
from knncli.stats.scatter import Scatter, Spread, symmetric, symmetric_root

CONSTANT = "_cons"
TEST_COLUMNS = ["corr", "eigenvalue", "prop", "cumul", "lr", "F", "df1", "df2", "pvalue", "exact"]


def coordinate_names(fit: Fit) -> list[str]:
    """Name the columns that the estimator sees, as in balance, student=Yes or income=missing."""
    transform = fit.estimator.transform
    predictors = fit.schema.predictors
    names = [predictor.name for predictor in predictors]
    if coding := transform.step(Coding):
        names = []
        for source, level in zip(coding.source, coding.level, strict=True):
            name, categories = predictors[source][:2]
            if categories and not np.isnan(level):
                name += f"={categories.labels()[int(level)]}"
            names.append(name)
    if imputing := transform.step(Imputing):
        names += [f"{names[place]}=missing" for place in imputing.flagged]
    if standardizing := transform.step(Standardizing):
        names = [names[place] for place in standardizing.kept]
    return names


def numbered(stub: str, count: int) -> list[str]:
    return [f"{stub}{number}" for number in range(1, count + 1)]


class Discriminant:
    """A fit of lda or qda. Any other is refused, with the `purpose` in the message."""

    estimator: Linear | Quadratic

    def __init__(self, model: Model, purpose: str) -> None:
        fit = model.fit
        if not isinstance(fit.estimator, Linear | Quadratic):
            raise _wrong_fit(fit, purpose, "discrim lda or discrim qda")
        self.model = model
        self.estimator = fit.estimator
        self.names = coordinate_names(fit)
        self.labels = fit.labels
        self.group_variable = fit.spec.outcome

    @property
    def scatter(self) -> Scatter:
        return self.estimator.scatter

    def square(self, values: Array) -> Matrix:
        return Matrix(values, self.names, self.names)

    def by_group(self, values: Array) -> Matrix:
        return Matrix(values, self.labels, self.names)

    def priors(self, policy: Policy) -> Array:
        decision = policy.decision(self.estimator.sample)
        assert decision
        return decision.priors

    def spreads(self, kind: str) -> dict[str, Spread]:
        """Give the one spread of a kind under the name "", or each group's under its label."""
        if kind == "groups":
            return dict(zip(self.labels, self.scatter.group_spreads(), strict=True))
        return {"": self.scatter.spread(kind)}

    def mean_distances(self) -> Matrix:
        """Give the squared distance from the mean of each row's group to each column's group."""
        squares = self.estimator.squared_distances(self.estimator.means).T
        if isinstance(self.estimator, Linear):
            squares = symmetric(squares)
        return Matrix(squares, self.labels, self.labels)

    def generalized_distances(self, policy: Policy) -> Matrix:
        distances = self.mean_distances()
        terms = canonical.prior_terms(self.priors(policy))
        if isinstance(self.estimator, Quadratic):
            terms = terms + self.estimator.log_scales
        return distances._replace(values=distances.values - 2 * terms)

    def coordinates(self, data: Dataset, rows: Array | slice, notify: Notify) -> Array:
        """Read rows as the estimator sees them. One that cannot be scored is all missing."""
        x = self.model.matrix(data, rows, notify)
        on_changed_columns(self.model.fit, data.ids[rows], x, notify)
        usable = self.model.fit.usable(x)
        return np.where(usable[:, None], self.estimator.transform.apply(x), np.nan)

    def class_scores(self, x: Array, policy: Policy) -> Array:
        """Give groups by rows. A row belongs in the group for which its score is highest."""
        estimator = self.estimator
        priors = self.priors(policy)
        if isinstance(estimator, Quadratic):
            constants = np.log(priors) + estimator.log_scales
            return constants[:, None] - estimator.squared_distances(x) / 2
        functions = canonical.classification_functions(
            estimator.means, estimator.whitening, canonical.prior_terms(priors)
        )
        return (x @ functions[:-1] + functions[-1]).T

    def left_out_distances(self, data: Dataset, rows: Array | slice) -> Array:
        """Give groups by rows, missing outside the estimation sample."""
        places = self.model.sample_places(data)[rows]
        self.model.check_sample_rows(data, rows, places, Scoring.LEAVE_ONE_OUT)
        squares = self.estimator.left_out_squared_distances(slice(None))[:, places]
        return np.where((places >= 0) & np.isfinite(squares), squares, np.nan)


class LinearDiscriminant(Discriminant):
    """A fit of lda, which alone has canonical functions."""

    estimator: Linear

    def __init__(self, model: Model, purpose: str) -> None:
        if not isinstance(model.fit.estimator, Linear):
            raise _wrong_fit(model.fit, purpose, "discrim lda or candisc")
        super().__init__(model, purpose)

    @cached_property
    def canonical(self) -> canonical.Canonical:
        return canonical.Canonical.of(self.scatter, self.estimator.whitening)

    @property
    def functions(self) -> list[str]:
        return numbered("function", len(self.canonical.eigenvalues))

    def tests(self) -> Matrix:
        return Matrix(canonical.canonical_tests(self.canonical), self.functions, TEST_COLUMNS)

    def loadings(self) -> dict[str, Matrix]:
        """Give the canonical coefficients on each scale, under their names in e()."""
        found = self.canonical
        return {
            "L_raw": Matrix(found.raw, self.names, self.functions),
            "L_unstd": Matrix(found.with_constant, [*self.names, CONSTANT], self.functions),
            "L_std": Matrix(found.standardized("within"), self.names, self.functions),
            "L_totalstd": Matrix(found.standardized("total"), self.names, self.functions),
        }

    def structure(self) -> Matrix:
        return Matrix(self.canonical.structure, self.names, self.functions)

    def canonical_means(self) -> Matrix:
        return Matrix(self.canonical.scores(self.scatter.means), self.labels, self.functions)

    def classification_functions(self, policy: Policy, *, even_if_equal: bool = False) -> Matrix:
        terms = canonical.prior_terms(self.priors(policy), even_if_equal=even_if_equal)
        estimator = self.estimator
        functions = canonical.classification_functions(estimator.means, estimator.whitening, terms)
        return Matrix(functions, [*self.names, CONSTANT], self.labels)


def _wrong_fit(fit: Fit, purpose: str, wanted: str) -> KnnError:
    return KnnError(
        f"{purpose} needs a fit of {wanted}, not {fit.spec.command}", ReturnCode.WRONG_ESTIMATES
    )


def stored_matrices(model: Model) -> dict[str, Matrix | int]:
    """Give the part of e() that only lda, qda or logistic has."""
    estimator = model.fit.estimator
    with np.errstate(all="ignore"):
        if isinstance(estimator, Logistic):
            return _of_logistic(model.fit, estimator)
        if isinstance(estimator, Quadratic):
            return _of_quadratic(Discriminant(model, "e()"), estimator.whitenings)
        return _of_linear(LinearDiscriminant(model, "e()"))


def _of_groups(fitted: Discriminant) -> dict[str, Matrix | int]:
    values: dict[str, Matrix | int] = {"means": fitted.by_group(fitted.scatter.means)}
    for number, products in enumerate(fitted.scatter.by_group, start=1):
        values[f"SSCP_W{number}"] = fitted.square(products)
    return values


def _eigen(name: str, products: Array, variables: list[str]) -> dict[str, Matrix]:
    values, vectors = eigen_pairs(products)
    columns = numbered("e", len(values))
    return {
        f"{name}_eigvals": Matrix.row(values, "r1", columns),
        f"{name}_eigvecs": Matrix(vectors, variables, columns),
    }


def _of_linear(fitted: LinearDiscriminant) -> dict[str, Matrix | int]:
    scatter = fitted.scatter
    whitening = fitted.estimator.whitening
    return {
        "f": len(fitted.functions),
        **_of_groups(fitted),
        "SSCP_W": fitted.square(scatter.within),
        "SSCP_B": fitted.square(scatter.between),
        "SSCP_T": fitted.square(scatter.total),
        **_eigen("W", scatter.within, fitted.names),
        "S": fitted.square(scatter.spread("within").covariance),
        "Sinv": fitted.square(symmetric(whitening @ whitening.T)),
        "sqrtSinv": fitted.square(symmetric_root(whitening)),
        "Ev": Matrix.row(fitted.canonical.eigenvalues, "Eigenvalues", fitted.functions),
        **fitted.loadings(),
        "canstruct": fitted.structure(),
        "cmeans": fitted.canonical_means(),
        "candisc_stat": fitted.tests(),
        "C": fitted.classification_functions(fitted.model.fit.spec.policy),
    }


def _of_quadratic(fitted: Discriminant, whitenings: Sequence[Array]) -> dict[str, Matrix | int]:
    values = _of_groups(fitted)
    groups = zip(fitted.scatter.by_group, whitenings, strict=True)
    for number, (products, whitening) in enumerate(groups, start=1):
        values.update(_eigen(f"W{number}", products, fitted.names))
        values[f"sqrtS{number}inv"] = fitted.square(symmetric_root(whitening))
    return values


def _of_logistic(fit: Fit, estimator: Logistic) -> dict[str, Matrix | int]:
    base = int(estimator.sizes.argmax())
    coefficients = estimator.equations()
    others = np.delete(coefficients - coefficients[base], base, axis=0)
    equations = [label.replace(" ", "_") for label in fit.labels]
    del equations[base]
    terms = [*coordinate_names(fit), CONSTANT]
    columns = [f"{equation}:{term}" for equation in equations for term in terms]
    return {"ibaseout": base + 1, "b": Matrix.row(others.ravel(), "y1", columns)}
