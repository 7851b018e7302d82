"""What would let a score see its own answer: copies, panels, and columns that recode it."""

import numpy as np

from knncli.compute.arrays import Array, evenly
from knncli.data.dataset import all_whole
from knncli.learning.folds import order_by_value
from knncli.learning.sample import Sample
from knncli.model.selection.keys import FEWEST_UNITS
from knncli.model.spec import Spec

LEAST_REPEATING_SHARE = 0.01
LEAST_AGREEING_SHARE = 0.9
FEWEST_DISTINCT_ROWS = 30
ROWS_GLIMPSED = 2_000
FEWEST_ROWS = 20
ROWS_PER_VALUE = 5
LEAST_BALANCED_SHARE = 0.8
FEWEST_ROWS_OF_A_UNIT = 3


def with_copies_together(spec: Spec, sample: Sample) -> Sample:
    """Rows with equal predictors become clusters, if they are copies.

    Coarse rows repeat by chance too, but then their outcomes differ.
    """
    is_automatic = spec.tuning is not None and spec.tuning.automatic
    if not (is_automatic or spec.geometry.learns_scales):
        return sample
    if sample.has_units:
        return sample
    order, runs = order_by_value(sample.without_outcome(), np.argsort(spec.names), sample.y)
    starts = runs[:-1]
    repeats = np.add.reduceat(sample.copies[order], starts) > 1
    if len(starts) < FEWEST_DISTINCT_ROWS or repeats.mean() < LEAST_REPEATING_SHARE:
        return sample
    agrees = sample.y[order[starts]] == sample.y[order[runs[1:] - 1]]
    if agrees[repeats].mean() < LEAST_AGREEING_SHARE:
        return sample
    clusters = np.empty(len(order), dtype=np.intp)
    clusters[order] = np.repeat(np.arange(len(starts)), np.diff(runs))
    return sample._replace(clusters=clusters)


def likely_units(spec: Spec, sample: Sample) -> list[str]:
    """In a panel, most values of the unit have the same number of rows.

    So do those of the period, so this gives only the predictor with the most values.
    """
    if sample.has_units:
        return []
    found = []
    for term, column in zip(spec.geometry.column_terms, sample.x.T, strict=True):
        if term.arguments or not all_whole(column):
            continue
        _, members = np.unique(column, return_inverse=True)
        sizes, units = np.unique(np.bincount(members, sample.copies), return_counts=True)
        is_balanced = units.max() >= max(FEWEST_UNITS, LEAST_BALANCED_SHARE * units.sum())
        if is_balanced and sizes[units.argmax()] >= FEWEST_ROWS_OF_A_UNIT:
            found.append((units.sum(), term.name))
    return [max(found)[1]] if found else []


def recoding_predictors(spec: Spec, sample: Sample) -> list[str]:
    """Those whose value alone gives every row's outcome."""
    if len(sample.y) < FEWEST_ROWS or np.ptp(sample.y) == 0:
        return []
    glimpse = evenly(len(sample.y), ROWS_GLIMPSED)
    return [
        name
        for name, column in zip(spec.names, sample.x.T, strict=True)
        if _may_recode(column[glimpse], sample.y[glimpse], sample.groups, len(column))
        and _may_recode(column, sample.y, sample.groups, len(column))
    ]


def _may_recode(column: Array, y: Array, groups: int, rows: int) -> bool:
    """Values that never repeat give any outcome trivially, so those must also keep its order."""
    values = np.nan_to_num(column, nan=np.inf)
    order = values.argsort()
    values = values[order]
    steps = np.diff(y[order])
    is_new_value = values[1:] != values[:-1]
    if steps[~is_new_value].any():
        return False
    if (np.count_nonzero(is_new_value) + 1) * ROWS_PER_VALUE <= rows:
        return True
    if groups:
        return bool(np.count_nonzero(steps) < groups)
    return bool((steps >= 0).all() or (steps <= 0).all())
