"""Statistics of the estimation sample, as it was when it was fitted."""

import numpy as np

from knncli.compute.arrays import Array
from knncli.data.matrix import Matrix
from knncli.learning.sample import with_mean_one
from knncli.model.fit import Fit
from knncli.stats.summary import group_rows, statistics_table


def _predictor_columns(fit: Fit) -> dict[str, Array]:
    """The predictors in their own units, with an indicator for each level of a category."""
    columns = {}
    for predictor, values in zip(fit.schema.predictors, fit.sample.x.T, strict=True):
        if predictor.texts:
            lengths = np.array([len(text.split()) for text in predictor.texts.texts(values)])
            columns[f"{predictor.name} (words)"] = np.where(lengths > 0, lengths, np.nan)
        elif predictor.categories:
            for code, label in enumerate(predictor.categories.labels()):
                columns[f"{predictor.name}={label}"] = (values == code).astype(float)
        else:
            columns[predictor.name] = values
    return columns


def sample_statistics(fit: Fit, names: list[str], *, weighted: bool) -> Matrix:
    """Variables by statistics. The outcome comes first, if it is a number."""
    columns = {}
    if fit.groups is None:
        columns[fit.spec.outcome] = fit.sample.y
    elif not fit.groups.is_text:
        columns[fit.spec.outcome] = fit.groups.variable(fit.sample.y).values
    columns |= _predictor_columns(fit)
    weights = fit.sample.weights if weighted else None
    table = statistics_table(list(columns.values()), weights, names)
    return Matrix(table.T, list(columns), names)


def group_statistics(fit: Fit, names: list[str], *, with_total: bool) -> dict[str, Matrix]:
    """For each statistic, predictors by groups."""
    columns = _predictor_columns(fit)
    subsets: list[Array | slice] = [*group_rows(fit.sample.y)]
    heads = list(fit.labels)
    if with_total:
        subsets.append(slice(None))
        heads.append("Total")
    tables = []
    for rows in subsets:
        subset = [values[rows] for values in columns.values()]
        weights = fit.sample.weights[rows]
        if fit.sample.surveyed:
            weights = with_mean_one(weights)
        tables.append(statistics_table(subset, weights, names))
    by_statistic = np.array(tables).transpose(1, 2, 0)
    return {
        name: Matrix(table, list(columns), heads)
        for name, table in zip(names, by_statistic, strict=True)
    }
