"""The estimates of discrim, candisc and knnregress, and what they store in e()."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from knncli.data.matrix import Matrix
from knncli.learning.transform import Rotating, Whitening
from knncli.model.estimates import DISCRIM, OutcomeEstimates
from knncli.model.evaluation.assessment import regression_measures
from knncli.model.fit import Fit
from knncli.model.inputs.categories import Categories
from knncli.model.model import Model
from knncli.model.spec import TITLES, measure_title
from knncli.neighbors.knn import Knn

PROPERTIES = {"lda": "nob noV eigen", "logistic": "b noV"}


class _Matrices(Mapping[str, Any]):
    """The matrices of lda, qda or logistic. They take work, so they wait for a reader."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def _values(self) -> Mapping[str, Any]:
        from knncli.model.linear.discriminant import stored_matrices

        return stored_matrices(self._model)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class DiscrimEstimates(OutcomeEstimates):
    family = DISCRIM
    stored_if_applicable = (
        "wtype wexp prefix subcmd mahalanobis measure_binary k_nn radius refit ranks relevance "
        "N_components costs cutoff positive threshold ktable"
    )

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.command = model.fit.spec.command

    def discrim_model(self) -> Model:
        return self.model

    def stored(self) -> Mapping[str, Any]:
        values = stored_results(self.model)
        if self.model.fit.spec.is_knn:
            return values
        matrices: Any = _Matrices(self.model)  # a ChainMap is typed for mappings that it may change
        return ChainMap(values, matrices)


def stored_results(model: Model) -> dict[str, Any]:
    """Give the part of e() that a fit reports as its own values."""
    fit = model.fit
    spec = fit.spec
    values: dict[str, Any] = {"N": fit.sample.size, "k": len(spec.names)}
    if fit.groups:
        values |= {"cmd": "discrim", "subcmd": spec.method}
    else:
        values["cmd"] = "knnregress"
    values |= {
        "cmdline": spec.cmdline,
        "title": TITLES[spec.method],
        "varlist": " ".join(spec.names),
    }
    if spec.method in PROPERTIES:
        values |= {
            "marginsnotok": "_ALL",
            "predict": f"discrim_{spec.method}_p",
            "estat_cmd": f"discrim_{spec.method}_estat",
            "properties": PROPERTIES[spec.method],
        }
    if spec.cmdline.startswith("candisc"):
        values |= {"cmd": "candisc", "title": "Canonical linear discriminant analysis"}
        del values["subcmd"]
    if fit.weighting:
        values |= {"wtype": fit.weighting.kind, "wexp": f"= {fit.weighting.text}"}
    if fit.groups:
        values |= _of_groups(fit, fit.groups)
    else:
        values |= _of_regression(model)
    if isinstance(fit.estimator, Knn):
        values |= _of_knn(fit, fit.estimator)
    if fit.selection:
        values["ktable"] = fit.selection.matrix()
    return values


def _of_groups(fit: Fit, groups: Categories) -> dict[str, Any]:
    labels = fit.labels
    decision = fit.decision
    assert decision
    deciding: dict[str, Any] = {}
    if decision.costs is not None:
        deciding["costs"] = Matrix(decision.costs, labels, labels)
    if decision.cutoff is not None:
        deciding |= {"cutoff": decision.cutoff, "positive": labels[decision.positive]}
    if decision.threshold:
        deciding["threshold"] = decision.threshold
    codes = np.arange(len(labels)) + 1 if groups.is_text else groups.values
    return {
        "N_groups": len(labels),
        "groupvar": fit.spec.outcome,
        "ties": decision.ties,
        "grouplabels": " ".join(f'`"{label}"\'' for label in labels),
        "groupcounts": Matrix.row(fit.sample.group_sizes(), "N", labels),
        "grouppriors": Matrix.row(decision.priors, "Priors", labels),
        "groupvalues": Matrix.row(codes, "value", labels),
        **deciding,
    }


def _of_regression(model: Model) -> dict[str, Any]:
    by_set = regression_measures(model)
    measures = by_set.get("validation") or by_set.get("loo") or by_set["folds"]
    values: dict[str, Any] = {
        name: value for name, value in measures.items() if not name.startswith("N")
    }
    return values | {"depvar": model.fit.spec.outcome, "statistic": model.fit.spec.statistic}


def _of_knn(fit: Fit, knn: Knn) -> dict[str, Any]:
    spec = fit.spec
    values: dict[str, Any] = {"k_nn": spec.k} if spec.radius is None else {"radius": spec.radius}
    direction = "similarity" if knn.measure.similarity else "dissimilarity"
    values |= {
        "measure": measure_title(spec.measure),
        "measure_type": direction,
        "vote": spec.vote,
    }
    if knn.measure.binary:
        values["measure_binary"] = "binary"
    if spec.refit:
        values["refit"] = spec.refit
    if spec.space.ranked:
        values["ranks"] = "ranks"
    if spec.space.relevance != "none":
        values["relevance"] = spec.space.relevance
    sources = knn.transform.sources()
    if knn.transform.step(Rotating):
        values["N_components"] = len(sources)
        columns = [f"pc{number + 1}" for number in range(len(sources))]
    else:
        names = spec.names
        columns = [names[source] for source in sources]
    whitening = knn.transform.step(Whitening)
    if whitening:
        values["mahalanobis"] = "mahalanobis"
        values["S"] = Matrix(whitening.covariance, columns, columns)
    return values
