"""What regress, logit and mlogit say about rows of any data."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Unsupported, counted
from knncli.learning.roc import Ratings
from knncli.model.column_checks import on_changed_columns
from knncli.model.geometry import Notify
from knncli.model.linear.design import design_matrix
from knncli.model.linear.regression import Regression
from knncli.model.weights import WeightedRows


class Predictions:
    """Statistics for some rows, which are read through the model's schema."""

    def __init__(
        self, fitted: Regression, data: Dataset, rows: Array | slice, notify: Notify
    ) -> None:
        self._fitted = fitted
        self._data = data
        self._rows = rows
        self._notify = notify
        self._equations = fitted.equations
        self._solution = fitted.equations.solution
        x = fitted.model.matrix(data, rows, notify)
        on_changed_columns(fitted.model.fit, data.ids[rows], x, notify)
        self._design = design_matrix(fitted.equations.regressors, x)

    def _truth(self) -> Array:
        return self._fitted.model.fit.schema.truth(self._data, self._rows, self._notify)

    def of_regression(self, statistic: str) -> Array:
        """Compute the statistic that an option of predict names."""
        if statistic in ("xb", "stdp"):
            return self.of_equation(statistic, 0)
        if statistic in ("residuals", "score"):
            return self._truth() - self.of_equation("xb", 0)
        if self._fitted.model.fit.sample.surveyed:
            raise Unsupported(f"knncli has no predict, {statistic} after aweights or pweights")
        if self._equations.errors.is_robust:
            raise KnnError(f"option {statistic} not allowed after robust estimation")
        hat = self._solution.leverages(self._design)
        if statistic in ("hat", "leverage"):
            return hat
        statistics = self._solution.statistics
        if statistic == "stdf":
            return statistics["rmse"] * np.sqrt(1 + hat)
        residual_errors = statistics["rmse"] * np.sqrt(1 - hat)
        if statistic == "stdr":
            return residual_errors
        standard = self.of_regression("residuals") / residual_errors
        if statistic == "rstudent":
            return standard * np.sqrt((statistics["df_r"] - 1) / (statistics["df_r"] - standard**2))
        if statistic == "cooksd":
            return standard**2 * hat / (statistics["rank"] * (1 - hat))
        return standard

    def of_equation(self, statistic: str, equation: int) -> Array:
        """Compute xb, stdp or pr, taking no notice of perfect predictors."""
        if statistic == "xb":
            return self._solution.scores(self._design)[equation]
        if statistic == "stdp":
            return self._solution.score_errors(self._design, equation)
        return self._equations.probabilities(self._design)[equation]

    def of_logit(self, statistic: str, treatment: str | None = None) -> Array:
        """Rows that a perfect predictor decides are missing, unless treated by rules or asif."""
        if statistic == "score":
            return self.outcomes() - self.of_logit("pr", treatment)
        values = self.of_equation(statistic, 1)
        if treatment == "asif":
            return values
        ruled = self._equations.ruled_outcomes(self._design)
        is_ruled = ~np.isnan(ruled) & ~np.isnan(values)
        return np.where(is_ruled, ruled if treatment == "rules" else np.nan, values)

    def outcomes(self) -> Array:
        """Give a logit's outcome as 1 or 0. A value that the fit never saw is missing."""
        successes = self._equations.successes
        assert successes is not None
        places = np.nan_to_num(self._truth(), nan=len(successes)).astype(np.intp)
        return np.append(successes, np.nan)[places]


def logit_ratings(
    fitted: Regression, data: Dataset, rows: WeightedRows, notify: Notify
) -> tuple[Ratings, Array]:
    """Count the successes and failures at each predicted probability, and give the rows."""
    predictions = Predictions(fitted, data, rows.positions, notify)
    outcomes = predictions.outcomes()
    scores = predictions.of_logit("pr")
    known = ~np.isnan(outcomes + scores)
    if not known.any():
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    if not known.all():
        passed_over = counted(np.count_nonzero(~known), "observation")
        notify(f"{passed_over} left out, with no prediction or no known outcome")
    ratings = Ratings.of(outcomes[known] == 1, scores[known], rows.weights[known])
    return ratings, rows.positions[known]
