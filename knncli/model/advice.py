"""Notes on a fit that is valid, but perhaps not what was meant."""

import numpy as np

from knncli.engine.arrays import evenly
from knncli.engine.knn import Knn
from knncli.engine.measures import Minkowski
from knncli.model.fit import Fit
from knncli.model.spec import Notify

DWARFING_RATIO = 10
INDICATOR_SPREAD = 0.5
ROWS_GLIMPSED = 1000


def advise(fit: Fit, notify: Notify) -> None:
    _on_copies(fit, notify)
    for column in fit.estimator.transform.constant_predictors():
        notify(f"{fit.spec.names[column]} is constant, so it contributes nothing")
    _on_scales(fit, notify)


def _on_copies(fit: Fit, notify: Notify) -> None:
    selection = fit.selection
    if selection is None or len(selection.ks) == 1 or selection.splitter:
        return
    if fit.sample.weights.max() > 1:
        notify(
            "a weighted row's other copies stay among its neighbors, which favors a "
            "small k; folds(varname) keeps them together"
        )


def _on_scales(fit: Fit, notify: Notify) -> None:
    knn = fit.estimator
    if not isinstance(knn, Knn) or knn.is_whitened or not isinstance(knn.measure, Minkowski):
        return
    glimpse = fit.sample.x[evenly(len(fit.sample.x), ROWS_GLIMPSED)]
    deviations = np.nan_to_num(glimpse - glimpse[0]).std(axis=0)
    spreads = {}
    for term, deviation in zip(fit.spec.terms, deviations, strict=True):
        if not 0 < deviation < np.inf:
            continue
        if term.standardized:
            spreads[str(term)] = 1.0
        elif term.indicators:
            spreads[str(term)] = INDICATOR_SPREAD
        else:
            spreads[str(term)] = deviation
    if spreads and max(spreads.values()) > DWARFING_RATIO * min(spreads.values()):
        wide = max(spreads, key=lambda name: spreads[name])
        narrow = min(spreads, key=lambda name: spreads[name])
        notify(
            f"{wide} spreads far wider than {narrow}, so it dominates the distances; "
            "std(varlist) puts predictors on one scale"
        )
