"""Notes on a fit that is valid, but perhaps not what was meant."""

from collections.abc import Iterable

import numpy as np

from knncli.data.formats import general
from knncli.engine import identity
from knncli.engine.arrays import Array, evenly
from knncli.engine.decide import UNCLASSIFIED, Prediction
from knncli.engine.knn import Knn
from knncli.engine.measures import Minkowski
from knncli.engine.transform import Rotating
from knncli.errors import counted
from knncli.model.fit import Fit
from knncli.model.scoring import Scoring
from knncli.model.spec import Notify, Policy

DWARFING_RATIO = 10
INDICATOR_SPREAD = 0.5
MANY_REPEATS = 0.1
ROWS_GLIMPSED = 1000
HARDLY_BETTER = 0.99  # of the error rate of always naming the likeliest group


def advise(fit: Fit, notify: Notify) -> None:
    for column in fit.estimator.transform.constant_predictors():
        notify(f"{fit.spec.names[column]} is constant, so it contributes nothing")
    _on_tied_components(fit, notify)
    _on_scales(fit, notify)
    _on_a_useless_model(fit, notify)
    _on_repeated_rows(fit, notify)


def on_rows_that_chose(fit: Fit, ids: Array, ways: Iterable[Scoring], notify: Notify) -> None:
    """Warn that rows which chose among models give the chosen one too good a score."""
    validation = fit.held_out.get("validation")
    if fit.search and validation and (identity.places(validation.ids, ids) >= 0).any():
        notify("validation rows chose this model, so their score flatters it; score a test set")
    elif fit.search and not validation and Scoring.LEAVE_ONE_OUT in ways:
        notify("these rows chose this model, so leave-one-out flatters it; use cvclass")


def _on_repeated_rows(fit: Fit, notify: Notify) -> None:
    """Coarse rows repeat by chance too, but then not always with the same outcome."""
    if not fit.search:
        return
    sample = fit.sample
    twins = fit.twins()
    repeats = len(twins) - (twins.max() + 1)
    outcome_of_twins = np.empty(twins.max() + 1)
    outcome_of_twins[twins] = sample.y
    if repeats >= MANY_REPEATS * len(twins) and (outcome_of_twins[twins] == sample.y).all():
        notify(
            f"{counted(repeats, 'row')} repeat others exactly, and find them in other folds; if "
            "they are copies, that flatters the score, so first type: duplicates drop"
        )


def on_copies(fit: Fit, ways: Iterable[Scoring], notify: Notify) -> None:
    """Warn that scores of these kinds flatter a fit with frequency weights."""
    flattered = {Scoring.LEAVE_ONE_OUT}
    if not (fit.selection and fit.selection.splitter):
        flattered.add(Scoring.CROSS_VALIDATED)
    if fit.spec.is_knn and not flattered.isdisjoint(ways) and fit.sample.copies.max() > 1:
        notify(
            "with fweights, a row's other copies stay among its neighbors, which is right only if "
            "they are real observations; for sampling weights, use [pweight=exp]"
        )


def _on_tied_components(fit: Fit, notify: Notify) -> None:
    rotating = fit.estimator.transform.step(Rotating)
    if rotating and 1 <= fit.spec.transforms[Rotating.name] < rotating.axes.shape[1]:
        notify(
            f"pca() keeps {rotating.axes.shape[1]} components, as the last ones have equal variance"
        )


def _on_a_useless_model(fit: Fit, notify: Notify) -> None:
    if fit.search or fit.selection is None or fit.selection.criterion != "error":
        return
    priors = fit.spec.policy.shares(fit.sample)
    if fit.selection.best_score < (1 - priors.max()) * HARDLY_BETTER:
        return
    if priors.max() > priors.min():
        notify(
            f"this does about as well as always naming {fit.labels[priors.argmax()]}, whose error "
            f"rate is {general(1 - priors.max(), 6)}; priors(equal) makes rare groups count as much"
        )
    else:
        notify("this does no better than chance")


def _on_scales(fit: Fit, notify: Notify) -> None:
    knn = fit.estimator
    is_rescaled = fit.spec.learns_from_outcome or fit.spec.space.ranked
    if (
        not isinstance(knn, Knn)
        or knn.is_whitened
        or is_rescaled
        or not isinstance(knn.measure, Minkowski)
    ):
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


def on_unclassified(
    fit: Fit, policy: Policy, predictions: list[Prediction], notify: Notify
) -> None:
    """Say why rows got no class, and what would give them one. A threshold is meant to do so."""
    if policy.threshold or not predictions:
        return
    joined = Prediction.join(predictions)
    is_unclassified = joined.values == UNCLASSIFIED
    has_no_votes = np.isnan(joined.winning)
    if (is_unclassified & ~has_no_votes).any():
        advice = "ties(first) or ties(random) settles every tie"
        if fit.spec.is_knn and policy.ties != "nearest":
            advice += ", and ties(nearest) those where one group has the closest neighbor"
        notify(f"unclassified observations tie between groups; {advice}")
    if fit.spec.radius is not None and (is_unclassified & has_no_votes).any():
        notify("unclassified observations have no neighbors; use a larger radius(), or k()")
