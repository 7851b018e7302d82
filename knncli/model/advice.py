"""Notes on a fit that is valid, but perhaps not what was meant."""

from collections.abc import Callable

import numpy as np

from knncli.engine.arrays import evenly
from knncli.engine.knn import Knn
from knncli.engine.measures import Minkowski
from knncli.model.fit import Fit

DWARFING_RATIO = 10


def advise(fit: Fit, hint: Callable[[str], None]) -> None:
    names, model = fit.predictors.names, fit.estimator
    if (
        fit.selection
        and fit.selection.ks[1:]
        and not fit.selection.splitter
        and fit.sample.weights.max() > 1
    ):
        hint(
            "a weighted row's other copies stay among its neighbors, which favors a "
            "small k; folds(varname) keeps them together"
        )
    for column in model.transform.constant_predictors(len(names)):
        hint(f"{names[column]} is constant, so it contributes nothing")
    if (
        not isinstance(model, Knn)
        or fit.spec.mahalanobis
        or not isinstance(model.measure, Minkowski)
    ):
        return
    glimpse = fit.sample.x[evenly(len(fit.sample.x), 1000)]
    spreads = {
        str(term): 1.0 if term.standardized else 0.5 if term.indicators else spread
        for term, spread in zip(
            fit.predictors.terms, np.nan_to_num(glimpse - glimpse[0]).std(axis=0), strict=True
        )
        if 0 < spread < np.inf
    }
    if spreads and max(spreads.values()) > DWARFING_RATIO * min(spreads.values()):
        wide, narrow = (pick(spreads, key=spreads.__getitem__) for pick in (max, min))
        hint(
            f"{wide} spreads far wider than {narrow}, so it dominates the distances; "
            "std(varlist) puts predictors on one scale"
        )
