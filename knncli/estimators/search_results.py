"""The scores of a search, in the shape and with the signs of scikit-learn's GridSearchCV."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from knncli.model.fit import Fit
from knncli.model.spec import Spec
from knncli.neighbors.rule_scores import HIGHER_IS_BETTER


class _Tried(NamedTuple):
    spec: Spec
    score: float
    spread: float = np.nan


def _unit(criterion: str) -> float:
    """Our MAPE is a percentage, and scikit-learn's a share."""
    return 100 if criterion == "mape" else 1


def as_higher_is_better(criterion: str, score: float) -> float:
    """An error rate becomes accuracy, and any other loss its negative."""
    if criterion in HIGHER_IS_BETTER:
        return score
    if criterion == "error":
        return 1 - score
    return -score / _unit(criterion)


def _all_tried(fit: Fit) -> list[_Tried]:
    """The winner under each k, then each other combination under its own best k."""
    selection = fit.selection
    assert selection
    errors = selection.scores.get("se", [np.nan] * len(selection.ks))
    # The standard error is the spread of the folds' scores over this root.
    root = max(selection.folds - 1, 0) ** 0.5
    tried = [
        _Tried(fit.spec._replace(k=k), score, error * root)
        for k, score, error in zip(
            selection.ks, selection.scores[selection.deciding], errors, strict=True
        )
    ]
    search = fit.search
    # Rivals that were scored on other columns or rows cannot be ranked with the winner.
    if search is None or search.steps or search.method != selection.method:
        return tried
    for rival in search.rivals:
        if (rival.space, rival.vote) != (fit.spec.space, fit.spec.vote):
            spec = fit.spec.in_space(rival.space)._replace(k=rival.k, vote=rival.vote)
            tried.append(_Tried(spec, rival.score))
    return tried


def cv_results(fit: Fit, parameters_for: Callable[[Spec], dict[str, Any]]) -> dict[str, Any]:
    assert fit.selection
    criterion = fit.selection.criterion
    tried = _all_tried(fit)
    candidates = [parameters_for(own.spec) for own in tried]
    results: dict[str, Any] = {"params": candidates}
    for name in dict.fromkeys(name for candidate in candidates for name in candidate):
        column = np.empty(len(candidates), dtype=object)
        for place, candidate in enumerate(candidates):
            column[place] = candidate.get(name)
        results[f"param_{name}"] = column
    scores = np.array([as_higher_is_better(criterion, own.score) for own in tried])
    losses = np.where(np.isnan(scores), np.inf, -scores)
    results["mean_test_score"] = scores
    results["std_test_score"] = np.array([own.spread for own in tried]) / _unit(criterion)
    results["rank_test_score"] = np.sort(losses).searchsorted(losses) + 1
    return results
