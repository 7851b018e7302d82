"""What a user should know about a fit that is valid, or about the rows that it just predicted."""

from collections.abc import Iterable

import numpy as np

from knncli.compute import row_ids
from knncli.compute.arrays import Array, evenly
from knncli.data.formats import general
from knncli.errors import counted
from knncli.learning.decision import UNCLASSIFIED, Prediction
from knncli.learning.term_functions import TERM_FUNCTIONS
from knncli.learning.text_scores import ScoringText
from knncli.learning.text_vectors import Vectorizing
from knncli.learning.transform import Ranking, Rotating, Weighing, Whitening
from knncli.model.fit import Fit
from knncli.model.geometry import Geometry, Notify
from knncli.model.scored_by import Scoring
from knncli.model.spec import Policy
from knncli.neighbors.measure_names import measure_named
from knncli.neighbors.measures import Minkowski

DWARFING_RATIO = 10
RESCALING = (Ranking, Weighing, Whitening)
INDICATOR_SPREAD = 0.5
MANY_REPEATS = 0.1
ROWS_GLIMPSED = 1000
HARDLY_BETTER = 0.99  # of the error rate of always naming the likeliest group
NOTHING_IN_COMMON = "the text has no word, nor part of one, in common with any training text"
COPIES_STAY = (
    "with fweights, a row's other copies stay among its neighbors, which is right only if "
    "they are real observations; for sampling weights, use [pweight=exp]"
)


def advise(fit: Fit, notify: Notify) -> None:
    for column in fit.estimator.transform.constant_predictors():
        term = fit.spec.geometry.column_terms[column]
        if not term.is_text:  # its column only keeps a place
            notify(f"{term.title} is constant, so it contributes nothing")
    _on_tied_components(fit, notify)
    if fit.spec.is_knn:
        on_scales(fit.spec.geometry, fit.sample.x, notify)
    _on_a_useless_model(fit, notify)
    _on_repeated_rows(fit, notify)


def on_rows_that_chose(fit: Fit, ids: Array, ways: Iterable[Scoring], notify: Notify) -> None:
    """Warn that rows which chose among models give the chosen one too good a score."""
    validation = fit.held_out.get("validation")
    if fit.search and validation and (row_ids.places(validation.ids, ids) >= 0).any():
        notify("validation rows chose this model, so their score flatters it; score a test set")
    elif fit.search and not validation and Scoring.LEAVE_ONE_OUT in ways:
        notify("these rows chose this model, so leave-one-out flatters it; use cvclass")


def _on_repeated_rows(fit: Fit, notify: Notify) -> None:
    """Coarse rows repeat by chance too, but then not always with the same outcome."""
    sample = fit.sample
    if not fit.search or sample.has_units:
        return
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
    if fit.sample.clusters is None and not (fit.selection and fit.selection.splitter):
        flattered.add(Scoring.CROSS_VALIDATED)
    if fit.spec.is_knn and not flattered.isdisjoint(ways) and fit.sample.copies.max() > 1:
        notify(COPIES_STAY)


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


def on_scales(geometry: Geometry, x: Array, notify: Notify) -> None:
    is_rescaled = not geometry.transforms.keys().isdisjoint(step.name for step in RESCALING)
    if is_rescaled or not isinstance(measure_named(geometry.measure), Minkowski):
        return
    glimpse = x[evenly(len(x), ROWS_GLIMPSED)]
    deviations = np.nan_to_num(glimpse - glimpse[0]).std(axis=0)
    spreads = {}
    for term, columns in zip(geometry.terms, geometry.term_columns, strict=True):
        deviation = deviations[columns.start]
        if term.arguments:
            expanded = TERM_FUNCTIONS[term.name].expand(glimpse[:, columns])
            deviation = np.linalg.norm(np.nan_to_num(expanded - expanded[0]).std(axis=0))
        if not 0 < deviation < np.inf:
            continue
        if term.standardized or term.is_text:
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
    alone = np.count_nonzero(is_unclassified & has_no_votes)
    if alone and fit.spec.radius is not None:
        notify("unclassified observations have no neighbors; use a larger radius(), or k()")
    elif alone and fit.spec.geometry.compares_text_alone:
        notify(f"unclassified observations include some with no neighbors, as {NOTHING_IN_COMMON}")


def on_unknown_text(fit: Fit, x: Array, notify: Notify) -> None:
    """Text on its own then has no neighbours, which is said with the missing results."""
    if fit.spec.geometry.compares_text_alone or not fit.spec.geometry.has_text:
        return
    for step in fit.estimator.transform.steps:
        if isinstance(step, Vectorizing | ScoringText):
            unknown = np.count_nonzero(step.vocabularies.is_unknown(x))
            if unknown:
                notify(f"in {counted(unknown, 'observation')}, {NOTHING_IN_COMMON}")


def on_imputed_rows(fit: Fit, x: Array, usable: Array, notify: Notify) -> None:
    if fit.spec.geometry.imputes:
        imputed = np.count_nonzero(np.isnan(x).any(axis=1) & usable)
        if imputed:
            notify(f"missing predictors were imputed in {counted(imputed, 'observation')}")


def on_far_rows(fit: Fit, x: Array, extremes: tuple[Array, Array], notify: Notify) -> None:
    """Far means beyond the training range of a numeric predictor by more than that whole range."""
    low, high = extremes
    with np.errstate(over="ignore"):
        width = high - low
        is_numeric = np.array([one.is_quantity for one in fit.schema.predictors], dtype=bool)
        margin = np.where(is_numeric & (width > 0), width, np.inf)
        beyond = (x < low - margin) | (x > high + margin)
    if beyond.any():
        names = [fit.spec.names[column] for column in np.flatnonzero(beyond.any(axis=0))[:8]]
        notify(
            f"{counted(np.count_nonzero(beyond.any(axis=1)), 'observation')} far outside the "
            f"training data, in: {' '.join(names)}; check the units, and any codes for missing"
        )


def on_missing_results(
    fit: Fit,
    policy: Policy,
    prediction: Prediction,
    covered: Array,
    notify: Notify,
    *,
    of_classes: bool,
) -> None:
    """Each cause of a missing prediction, with its remedy."""
    spec = fit.spec
    if spec.geometry.imputes or len(spec.names) == 1:
        incomplete = "every predictor is missing"
    else:
        incomplete = "a predictor is missing; fitting with impute(mean) scores such rows"
    if spec.radius is not None:
        no_evidence = "no training row is within the radius; widen radius(), or use k()"
    elif spec.geometry.compares_text_alone:
        no_evidence = NOTHING_IN_COMMON
    else:
        no_evidence = "no group with a positive prior has any chance; change priors()"
    has_evidence = ~np.isnan(prediction.winning if fit.groups else prediction.values)
    causes = {incomplete: ~covered, no_evidence: covered & ~has_evidence}
    if of_classes:
        rules = "ties(first) or ties(random)"
        undecided = has_evidence & (prediction.values == UNCLASSIFIED)
        cause = f"groups tie; {rules} settles a tie"
        if policy.threshold:
            cause = f"the posterior is below threshold({policy.threshold:g}), or groups tie"
        causes[cause] = undecided
    for cause, rows in causes.items():
        if rows.any():
            notify(f"no prediction for {counted(np.count_nonzero(rows), 'observation')}: {cause}")
