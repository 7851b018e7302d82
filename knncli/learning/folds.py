"""Dividing a sample into folds."""

from typing import NamedTuple

import numpy as np

from knncli.compute.arrays import Array, ComputeError, run_starts
from knncli.learning.sample import Sample

MOST_FOLDED_ROWS = 10**9  # numpy's limit for drawing without replacement


class Fold(NamedTuple):
    """The places of the rows that are held out, rising, and how much of each one's weight.

    That is all of it, unless the copies of a frequency-weighted row fall in several folds.
    `trained_on` has the places of the training rows, if they are not simply all the others.
    """

    places: Array
    weights: Array
    trained_on: Array | None = None

    def size(self, sample: Sample) -> float:
        """The number of observations that are held out."""
        return float(len(self.places) if sample.surveyed else self.weights.sum())

    def training_size(self, sample: Sample) -> float:
        if self.trained_on is None:
            return sample.size - self.size(sample)
        return float(sample.copies[self.trained_on].sum())

    def held_out(self, sample: Sample) -> Sample:
        return sample.rows(self.places)._replace(weights=self.weights)

    def training(self, sample: Sample) -> Sample:
        if self.trained_on is not None:
            return sample.rows(self.trained_on).rescaled()
        weights = sample.weights.copy()
        weights[self.places] -= self.weights
        return sample._replace(weights=weights).rows(weights > 0).rescaled()


def given_folds(sample: Sample, fold_of_row: Array) -> list[Fold]:
    """From each row's fold, numbered from 0."""
    order = np.argsort(fold_of_row, kind="stable")
    members = np.split(order, run_starts(fold_of_row[order])[1:-1])
    return [Fold(places, sample.weights[places]) for places in members]


def cluster_folds(sample: Sample, clusters: Array, count: int, seed: int) -> list[Fold]:
    """Whole clusters, dealt by their rarest group and then their size, so that folds are alike."""
    _, members = np.unique(clusters, return_inverse=True)
    sizes = np.bincount(members, sample.copies)
    strata = np.full(len(sizes), sample.groups)
    if sample.groups:
        rarity = np.bincount(sample.y, sample.copies).argsort(kind="stable").argsort()
        np.minimum.at(strata, members, rarity[sample.y])
    order = np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes, strata))
    return given_folds(sample, (order.argsort() % count)[members])


def blocks_of_time(times: Array, copies: Array, count: int) -> Array:
    """Number each row's block, of at most `count` that are about equal. Equal times share one."""
    _, members = np.unique(times, return_inverse=True)
    sizes = np.bincount(members, copies)
    if len(sizes) <= count:
        return members
    middles = (sizes.cumsum() - sizes / 2) * count // sizes.sum()
    return np.unique(middles, return_inverse=True)[1][members]


def forward_folds(sample: Sample, times: Array, count: int) -> list[Fold]:
    """Each block of time but the first, which has no earlier rows to be answered by."""
    blocks = given_folds(sample, blocks_of_time(times, sample.copies, count + 1))
    return [looking_forward(block, times) for block in blocks[1:]]


def looking_forward(fold: Fold, times: Array | None) -> Fold:
    """The fold, trained only on earlier rows if there are times."""
    if times is None:
        return fold
    return fold._replace(trained_on=np.flatnonzero(times < times[fold.places].min()))


def random_folds(sample: Sample, count: int, seed: int, column_order: Array) -> list[Fold]:
    """Folds of equal size, stratified by group.

    Copies are dealt from distinct rows in an order set by their values. So the folds are the
    same however the file is sorted, and whether copies are rows or frequency weights.
    """
    if sample.size >= MOST_FOLDED_ROWS:
        raise ComputeError("folds(#) takes fewer than a billion weighted rows; use folds(varname)")
    strata = sample.y if sample.groups else np.zeros(len(sample.x), dtype=np.intp)
    order, runs = _runs_of_equal_rows(sample, column_order, seed)
    copies = sample.copies[order].astype(np.int64)
    run_of_row = np.repeat(np.arange(len(runs) - 1), np.diff(runs))
    copies_before = copies.cumsum() - copies
    earlier_in_run = copies_before - copies_before[runs[:-1]][run_of_row]
    run_copies = np.add.reduceat(copies, runs[:-1])
    stratum_edges = run_starts(strata[order[runs[:-1]]])
    before_stratum = np.append(0, run_copies.cumsum())[stratum_edges]

    generator = np.random.default_rng(seed)
    left = run_copies.copy()
    dealt = np.zeros(len(order), dtype=np.int64)
    folds = []
    for number in range(count):
        # As if the rows, group after group, were dealt round the folds.
        quotas = np.diff((before_stratum + count - 1 - number) // count)
        for start, stop, quota in zip(stratum_edges[:-1], stratum_edges[1:], quotas, strict=True):
            left[start:stop] -= generator.multivariate_hypergeometric(left[start:stop], quota)
        # The copies that have gone from a run are those of its first rows.
        now_dealt = np.clip((run_copies - left)[run_of_row] - earlier_in_run, 0, copies)
        held = np.empty(len(order))
        held[order] = now_dealt - dealt
        dealt = now_dealt
        places = np.flatnonzero(held)
        folds.append(Fold(places, (sample.weights if sample.surveyed else held)[places]))
    return folds


def thinned(sample: Sample, most: int, seed: int, column_order: Array) -> Array:
    """The places, rising, of at most so many random rows. The largest groups give up rows first."""
    strata = sample.y if sample.groups else np.zeros(len(sample.x), dtype=np.intp)
    order, _ = _runs_of_equal_rows(sample, column_order, seed)
    members = np.split(order, run_starts(strata[order])[1:-1])
    generator = np.random.default_rng([seed, 2])
    chosen = []
    for place, rows in enumerate(sorted(members, key=len)):
        quota = min(len(rows), most // (len(members) - place))
        chosen.append(generator.choice(rows, quota, replace=False))
        most -= quota
    return np.sort(np.concatenate(chosen))


def order_by_value(sample: Sample, column_order: Array, last_key: Array) -> tuple[Array, Array]:
    """Sort the rows by group, predictors and outcome, and equal ones by the last key.

    Returns the order, and where each run of equal rows starts in it. Neither depends on the order
    in which the rows came, or on any variable's unit.
    """
    predictors = [sample.x[:, column] for column in column_order]
    outcome = [sample.y] if len(sample.y) else []
    keys = outcome + predictors if sample.groups else predictors + outcome
    order = last_key.argsort(kind="stable")
    is_first = np.zeros(len(order) + 1, dtype=bool)
    is_first[[0, -1]] = True
    # Each key sorts only the rows that those before it left tied, which are soon few.
    for key in keys:
        tied = np.flatnonzero(~(is_first[:-1] & is_first[1:]))
        if not len(tied):
            break
        values = np.nan_to_num(key[order[tied]], nan=np.inf)
        within = np.lexsort((values, is_first.cumsum()[tied]))
        order[tied] = order[tied[within]]
        values = values[within]
        is_first[tied[1:]] |= values[1:] != values[:-1]
    return order, np.flatnonzero(is_first)


def _runs_of_equal_rows(sample: Sample, column_order: Array, seed: int) -> tuple[Array, Array]:
    """An order of the rows that depends on their values alone, and where equal ones start in it."""
    order, runs = order_by_value(sample, column_order, sample.weights)
    if len(runs) <= len(order):  # shuffle equal rows, or the light ones would all be dealt first
        run_of_row = np.repeat(np.arange(len(runs) - 1), np.diff(runs))
        draws = np.random.default_rng([seed, 1]).random(len(order))
        order = order[np.argsort(run_of_row + draws / 2)]
    return order, runs
