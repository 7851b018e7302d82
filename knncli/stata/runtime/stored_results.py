"""What a fit stores in e()."""

from typing import Any

import numpy as np

from knncli.data.matrix import Matrix
from knncli.engine.knn import Knn
from knncli.model.fit import Fit
from knncli.model.spec import TITLES


def stored_results(fit: Fit) -> dict[str, Any]:
    spec, sample, names = fit.spec, fit.sample, fit.predictors.names
    values: dict[str, Any] = {"N": sample.weights.sum(), "k": len(names)}
    values |= {"cmd": "discrim", "subcmd": spec.method} if fit.groups else {"cmd": "knnregress"}
    values |= {
        "cmdline": spec.cmdline,
        "title": TITLES[spec.method],
        "varlist": " ".join(names),
    }
    if spec.weight:
        values |= {"wtype": "fweight", "wexp": f"= {spec.weight}"}
    if fit.groups and (decision := fit.decision):
        labels = fit.labels
        codes = np.arange(len(labels)) + 1 if fit.groups.is_text else fit.groups.values
        values |= {
            "N_groups": len(labels),
            "groupvar": spec.outcome,
            "ties": spec.ties,
            "grouplabels": " ".join(f'"{label}"' if " " in label else label for label in labels),
            "groupcounts": Matrix.row(sample.group_sizes(), "N", labels),
            "grouppriors": Matrix.row(decision.priors, "Priors", labels),
            "groupvalues": Matrix.row(codes, "value", labels),
        }
    else:
        measures = fit.regression_measures.get("validation") or fit.regression_measures["loo"]
        values |= {name: value for name, value in measures.items() if not name.startswith("N")}
        values |= {"depvar": spec.outcome, "statistic": spec.statistic}
    if isinstance(fit.estimator, Knn):
        values |= _stored_by_knn(fit, fit.estimator)
    return values | ({"ktable": fit.selection.matrix()} if fit.selection else {})


def _stored_by_knn(fit: Fit, model: Knn) -> dict[str, Any]:
    spec, measure, transform = fit.spec, model.measure, model.transform
    values: dict[str, Any] = {"k_nn": spec.k} if spec.radius is None else {"radius": spec.radius}
    kind = (
        f"{'similarity' if measure.similarity else 'dissimilarity'} "
        f"{'binary' if measure.binary else 'continuous'}"
    )
    name = "L" + spec.measure[1:] if spec.measure[0] == "l" else spec.measure
    values |= {"measure": name, "measure_type": kind, "vote": spec.vote}
    columns = [fit.predictors.names[source] for source in transform.source]
    if transform.rotation.size:
        values["N_components"] = transform.rotation.shape[1]
        columns = [f"pc{number + 1}" for number in range(transform.rotation.shape[1])]
    if spec.mahalanobis:
        values |= {
            "mahalanobis": "mahalanobis",
            "S": Matrix(transform.covariance, columns, columns),
        }
    return values
