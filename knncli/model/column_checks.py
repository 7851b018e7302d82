"""Naming a predictor that is plainly not what it was in training. It is quick, for `predict`.

A column is named only if ordinary rows would hardly ever look so, however few there are.
"""

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, evenly
from knncli.data.formats import general
from knncli.model.fit import Fit
from knncli.model.geometry import Notify
from knncli.model.inputs.schema import ModelColumn

ROWS_GLIMPSED = 500
RARELY = 1e-5
OTHER_SCALE = 5  # times the usual size, or that part of it
TAIL = 0.05  # of the training values, at most, lie beyond what is usual on another scale
MOST_NAMED = 8


def on_changed_columns(fit: Fit, ids: Array, x: Array, notify: Notify) -> None:
    if not len(x):
        return
    training = fit.sample.x
    old_rows = training[evenly(len(training), ROWS_GLIMPSED)]
    new_rows = x[evenly(len(x), ROWS_GLIMPSED)]
    is_empty = np.logical_and.reduce(np.isnan(new_rows))
    with np.errstate(over="ignore", under="ignore"):
        ratios = _typical_sizes(new_rows) / _typical_sizes(old_rows)
    may_be_rescaled = (ratios > OTHER_SCALE / 2) | (ratios < 2 / OTHER_SCALE)
    remarks = []
    for place, column in enumerate(fit.schema.predictors):
        if is_empty[place]:
            remark = _on_empty(column, training[:, place], x[:, place])
        elif column.is_quantity and may_be_rescaled[place]:
            remark = _on_scale(column, old_rows[:, place], new_rows[:, place])
        elif column.categories and np.nanmin(new_rows[:, place]) == len(column.categories.values):
            remark = _on_unseen(column, training[:, place], x[:, place])
        else:
            continue
        if remark:
            remarks.append(remark)
    # Any part of the training rows is as it was, however unusual.
    if not remarks or row_ids.unchanged(training, row_ids.places(fit.sample.ids, ids), x).all():
        return
    for remark in remarks[:MOST_NAMED]:
        notify(remark)
    if len(remarks) > MOST_NAMED:
        notify(f"{len(remarks) - MOST_NAMED:,} more predictors have changed; see estat drift")


def _typical_sizes(rows: Array) -> Array:
    """For all columns at once, the sizes that `other_scale` compares, or NaN."""
    sizes = np.abs(rows.T, order="C")
    sizes[sizes == 0] = np.nan
    sizes.sort(axis=1)
    middles = np.count_nonzero(~np.isnan(sizes), axis=1) // 2
    return sizes[np.arange(len(sizes)), middles]


def _chance(count: float, size: float) -> float:
    """By Laplace's rule, under which what was never seen may yet happen."""
    return (count + 1) / (size + 2)


def _on_empty(column: ModelColumn, old: Array, new: Array) -> str:
    share = column.missing_share or np.isnan(old).mean()
    if not np.isnan(new).all() or _chance(share * len(old), len(old)) ** len(new) > RARELY:
        return ""
    return f"{column.name} is empty: it is missing in all {len(new):,} rows"


def _on_unseen(column: ModelColumn, old: Array, new: Array) -> str:
    assert column.categories
    new = new[~np.isnan(new)]
    old = old[~np.isnan(old)]
    # Levels that were seen once tell how often a new one turns up.
    seen_once = int(np.count_nonzero(np.bincount(old.astype(np.intp)) == 1))
    is_all_unseen = new.min() == len(column.categories.values)
    if not is_all_unseen or _chance(seen_once, len(old)) ** len(new) > RARELY:
        return ""
    return (
        f"{column.name} has none of its levels from training, such as "
        f'"{column.categories.labels()[0]}"; check how it is coded'
    )


def other_scale(old: Array, new: Array) -> tuple[float, float] | None:
    """The typical sizes of the old and the new values, if they seem to be in different units.

    Zeros are the same on any scale, so it is the sizes of the other values that tell.
    """
    old = np.sort(np.abs(old[np.abs(old) > 0]))
    new = np.sort(np.abs(new[np.abs(new) > 0]))
    if not (len(old) and len(new)):
        return None
    usual = old[len(old) // 2]
    found = new[len(new) // 2]
    if found >= OTHER_SCALE * usual:
        share = _chance((old >= found).sum(), len(old))
    elif found <= usual / OTHER_SCALE:
        share = _chance((old <= found).sum(), len(old))
    else:
        return None
    # Chernoff's bound on the chance that half the rows fall in so small a tail.
    if share > TAIL or (4 * share * (1 - share)) ** (len(new) / 2) > RARELY:
        return None
    return usual, found


def _on_scale(column: ModelColumn, old: Array, new: Array) -> str:
    sizes = other_scale(old, new)
    if sizes is None:
        return ""
    usual, found = sizes
    return (
        f"{column.name} seems to be on another scale: its typical size is {_rough(found)} here, "
        f"and was {_rough(usual)} in training; check its unit"
    )


def _rough(value: float) -> str:
    return general(float(f"{value:.2g}"))
