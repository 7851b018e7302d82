"""The estimates of `pca`, and the scores of any rows on them."""

from typing import Any, NamedTuple

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.data.matrix import Matrix
from knncli.errors import KnnError, ReturnCode
from knncli.learning.sample import with_mean_one
from knncli.model.estimates import Estimates
from knncli.model.geometry import Notify
from knncli.model.inputs.schema import ModelColumn
from knncli.model.weights import WeightedRows
from knncli.stats import moments
from knncli.stats.principal_axes import leading_axes, signs_for_positive_sums
from knncli.stats.scatter import symmetric

# A share of a variance below this is the rounding error of 0.
NEGLIGIBLE = 1e-12
SUMMARY_COLUMNS = ["Mean", "Std. dev.", "Min", "Max"]


class ComponentRequest(NamedTuple):
    """What to analyse. The `kind` of matrix is correlation or covariance."""

    names: list[str]
    kind: str
    most_components: int
    least_eigenvalue: float
    cmdline: str
    weight: str = ""


class PrincipalComponents(Estimates):
    """All the `eigenvalues`, and a column of `vectors` for each component that is kept."""

    family = "pca"
    command = "pca"

    def __init__(
        self, request: ComponentRequest, data: Dataset, rows: WeightedRows, notify: Notify
    ) -> None:
        self.request = request
        self.cmdline = request.cmdline
        self.weight_kind = rows.kind
        index = rows.index_in(data)
        x = np.column_stack([data.variables[name].values[index] for name in request.names])
        self.ids = data.ids[index]
        weights = rows.weights
        complete = ~np.isnan(x).any(axis=1)
        if not complete.all():
            x = x[complete]
            self.ids = self.ids[complete]
            weights = weights[complete]
        if not len(x):
            raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
        self.size = float(len(x) if rows.surveyed else weights.sum())
        self._describe(x, with_mean_one(weights) if rows.surveyed else weights, notify)
        self.columns = [ModelColumn.numeric(data, name) for name in self.names]
        self._decompose()

    def _describe(self, x: Array, weights: Array, notify: Notify) -> None:
        means = moments.mean(x, weights)
        covariance = moments.Covariance.of(x - means, weights, self.size - 1)
        kept = np.flatnonzero(covariance.sd > 0)
        if not len(kept):
            raise KnnError("no variable varies in these observations", ReturnCode.CANNOT_COMPUTE)
        self.names = [self.request.names[place] for place in kept]
        for name in self.request.names:
            if name not in self.names:
                notify(f"{name} dropped because of zero variance")
        self.means = means[kept]
        self.sds = covariance.sd[kept]
        summary = np.column_stack([means, covariance.sd, *moments.column_extremes(x)])
        self.summary = Matrix(summary[kept], self.names, SUMMARY_COLUMNS)
        matrix = covariance.matrix() if self.of_covariance else covariance.correlation
        self.matrix = symmetric(matrix[np.ix_(kept, kept)])
        if not self.of_covariance:
            np.fill_diagonal(self.matrix, 1)
        if not np.isfinite(self.matrix).all():
            raise KnnError(
                "the variances are too large to hold; rescale the variables",
                ReturnCode.CANNOT_COMPUTE,
            )

    def _decompose(self) -> None:
        values = np.linalg.eigvalsh(self.matrix)[::-1]
        rounding = values[0] * len(values) * np.finfo(float).eps
        self.eigenvalues = np.where(values > rounding, values, 0)
        large_enough = int(np.count_nonzero(self.eigenvalues >= self.request.least_eigenvalue))
        count = min(large_enough, self.request.most_components)
        if not count:
            raise KnnError(
                f"no eigenvalue reaches {self.request.least_eigenvalue:g}; lower mineigen()",
                ReturnCode.CANNOT_COMPUTE,
            )
        axes = leading_axes(self.matrix, count)[:, :count]
        self.vectors = axes * signs_for_positive_sums(axes)

    def in_sample(self, data: Dataset) -> Array:
        return row_ids.places(self.ids, data.ids) >= 0

    @property
    def of_covariance(self) -> bool:
        return self.request.kind == "covariance"

    @property
    def kept(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def component_names(self) -> list[str]:
        return [f"Comp{number}" for number in range(1, len(self.names) + 1)]

    @property
    def trace(self) -> float:
        return float(np.trace(self.matrix))

    @property
    def shares(self) -> Array:
        return self.eigenvalues / self.trace

    @property
    def explained(self) -> float:
        return float(self.shares[: self.kept].sum())

    @property
    def unexplained(self) -> Array:
        variances = np.diag(self.matrix)
        rest = variances - self.vectors**2 @ self.eigenvalues[: self.kept]
        return np.where(rest > NEGLIGIBLE * variances, rest, 0)

    def loadings(self, power: float = 0) -> Matrix:
        """Give the vectors, each with a sum of squares of its eigenvalue to this power."""
        lengths = self.eigenvalues[: self.kept] ** (power / 2)
        return Matrix(self.vectors * lengths, self.names, self.component_names[: self.kept])

    def scores(
        self, data: Dataset, rows: Array | slice, count: int, notify: Notify, *, center: bool
    ) -> Array:
        """Give components by rows. As in Stata, only `center` centres covariance scores."""
        x = np.array([column.read(data, rows, "variable", notify) for column in self.columns])
        if center or not self.of_covariance:
            x -= self.means[:, None]
        if not self.of_covariance:
            x /= self.sds[:, None]
        # BLAS rounds a row according to its position, which would move equal rows apart.
        return np.einsum("jk,ji->ki", self.vectors[:, :count], x)

    def stored(self) -> dict[str, Any]:
        values = self.eigenvalues
        is_singular = values[-1] == 0
        stored = {
            "N": self.size,
            "f": self.kept,
            "rho": self.explained,
            "trace": self.trace,
            "lndet": np.nan if is_singular else float(np.log(values).sum()),
            "cond": np.nan if is_singular else float(np.sqrt(values[0] / values[-1])),
            "cmd": self.command,
            "cmdline": self.cmdline,
            "title": "Principal components",
            "Ctype": self.request.kind,
            "L": self.loadings(),
            "Ev": Matrix.row(values, "Eigenvalues", self.component_names),
            "Psi": Matrix.row(self.unexplained, "Unexplained", self.names),
            "C": Matrix(self.matrix, self.names, self.names),
            "means": Matrix.row(self.means, "mean", self.names),
            "sds": Matrix.row(self.sds, "sd", self.names),
        }
        if self.request.weight:
            stored |= {"wtype": self.weight_kind, "wexp": f"= {self.request.weight}"}
        return stored
