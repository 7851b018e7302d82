"""The commands' notes, as Python warnings.

A note states a fact and then, after a semicolon, a remedy in Stata's words. A warning keeps the
fact, and has its own remedy. An estimator runs unwatched in loops, so it says less than a command.
"""

import inspect
import warnings
from collections.abc import Iterable

import numpy as np

from knncli.compute.arrays import Array, evenly
from knncli.errors import KnnWarning
from knncli.model import notes
from knncli.model.column_checks import on_changed_columns
from knncli.model.fit import Fit
from knncli.neighbors.measure_names import measure_named

DOMINATING = "dominates the distances"
REPEATING = "repeat others"
# By a phrase of the fact.
REMEDIES = {
    DOMINATING: "put a StandardScaler first, or use auto=True",
    "always naming": 'priors="equal" makes rare classes count as much',
    REPEATING: "if they are copies, that flatters the score, so drop them or pass groups",
    "far outside": "check the units, and any codes for missing",
    "another scale": "check its unit",
    "none of its levels": "check how it is coded",
    "counts like any other": "if it means missing, replace it with NaN",
    "kept apart": "if they are the same, replace one with the other",
    "copies stay": "for sampling weights, pass sample_weight / sample_weight.sum()",
}
# These are usual in a fold of sound data.
HARMLESS = ("is constant", "has a level unseen")
COPIES_STAY = "whole numbers in sample_weight repeat rows, so a scored row's copies stay near it"
# Fewer rows than these say too little about what is usual.
FEWEST_TRAINING_ROWS = 50
FEWEST_NEW_ROWS = 5
# Long tails often pass the commands' limit of one range beyond the training data.
WIDENING = 2


def warn_of(remarks: Iterable[str]) -> None:
    for remark in remarks:
        fact = remark.rsplit("; ", maxsplit=1)[0]
        if any(phrase in fact for phrase in HARMLESS):
            continue
        remedies = [remedy for phrase, remedy in REMEDIES.items() if phrase in fact]
        warnings.warn("; ".join([fact, *remedies]), KnnWarning, stacklevel=_depth_of_caller())


def _depth_of_caller() -> int:
    """So that a warning points at the line that called the estimator."""
    frame = inspect.currentframe()
    depth = 0
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        depth += 1
    return depth


def _has_a_dominant_column(x: Array) -> bool:
    """One narrow column, such as a rare flag or a last component, is no cause for alarm."""
    glimpse = x[evenly(len(x), notes.ROWS_GLIMPSED)]
    spreads = np.nan_to_num(glimpse - glimpse[0]).std(axis=0)
    is_flag = ((glimpse == 0) | (glimpse == 1)).all(axis=0)
    spreads = np.sort(np.where(is_flag, notes.INDICATOR_SPREAD, spreads)[spreads > 0])
    return len(spreads) > 1 and spreads[-1] > notes.DWARFING_RATIO * np.median(spreads[:-1])


def on_the_fit(fit: Fit) -> list[str]:
    remarks: list[str] = []
    if fit.sample.size < FEWEST_TRAINING_ROWS:
        return remarks
    notes.advise(fit, remarks.append)
    if fit.selection and splits_copies(fit):
        remarks.append(COPIES_STAY)
    has_own_folds = any(fold.trained_on is not None for fold in fit.folds)
    if has_own_folds or fit.sample.clusters is not None:  # the user has said what stays together
        remarks = [remark for remark in remarks if REPEATING not in remark]
    return [
        remark
        for remark in remarks
        if DOMINATING not in remark or _has_a_dominant_column(fit.sample.x)
    ]


def splits_copies(fit: Fit) -> bool:
    """Whether a row of whole weight may be scored by a model that has its other copies."""
    sample = fit.sample
    if sample.copies.max() == 1:
        return False
    folds = fit.folds or [recorded.fold for recorded in fit.outer_folds]
    return not folds or any((fold.weights < sample.weights[fold.places]).any() for fold in folds)


def on_new_rows(fit: Fit, x: Array, extremes: tuple[Array, Array]) -> list[str]:
    """`extremes` are those of the training columns."""
    remarks: list[str] = []
    if len(x) >= FEWEST_NEW_ROWS:
        on_changed_columns(fit, np.full(len(x), -1), x, remarks.append)
    measure = measure_named(fit.spec.measure)
    if not (remarks or measure.binary or measure.categorical):
        low, high = extremes
        with np.errstate(over="ignore", invalid="ignore"):
            margin = WIDENING * (high - low)
            notes.on_far_rows(fit, x, (low - margin, high + margin), remarks.append)
    return remarks
