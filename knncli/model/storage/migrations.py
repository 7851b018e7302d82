"""Bringing the contents of an old model file up to date, one format version at a time."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from knncli.compute.arrays import Array

Document: TypeAlias = dict[str, Any]
Arrays: TypeAlias = dict[str, Array]


def _from_version_1(old: Document, old_arrays: Arrays) -> tuple[Document, Arrays]:
    spec = old["spec"]
    transforms: dict[str, Any] = {}
    if spec["impute"]:
        transforms["impute"] = "mean"
    if spec["pca"] is not None:
        transforms["pca"] = spec["pca"]
    if spec["mahalanobis"]:
        transforms["mahalanobis"] = True
    steps = _steps_of_version_1(old_arrays)
    document = {
        "spec": spec
        | {"one_minus": spec["s2d"] == "oneminus", "transforms": transforms, "refit": ""},
        "policy": {
            "priors": spec["priors"],
            "ties": spec["ties"],
            "seed": spec["seed"],
            "costs": None,
            "cutoff": None,
            "positive": 1,
            "threshold": 0,
        },
        "outcome": {"name": spec["outcome"], "categories": old["groups"]},
        "predictors": old["predictors"],
        "steps": list(steps),
        "search": None,
        "prepared": {},
        "surveyed": False,
        "weighting": _weighting_of_version_1(spec["weight"]),
        "selection": old["selection"] and old["selection"] | {"sizes": {}},
        "measures": old["measures"],
    }
    arrays = {name: old_arrays[name] for name in ("x", "y", "weights", "places")}
    for step, fields in steps.items():
        for name, values in fields.items():
            arrays[f"{step}/{name}"] = values
    return document, arrays


def _weighting_of_version_1(text: str) -> Document | None:
    if not text:
        return None
    column = {"name": text, "categories": None} if text.isidentifier() else None
    return {"kind": "fweight", "text": text, "column": column, "scale": 1.0}


def _steps_of_version_1(old: Arrays) -> dict[str, Arrays]:
    """Version 1 had ten arrays, and those of a step that was not used were empty."""
    steps = {}
    # Constant columns were left out by this first step, and not by standardising.
    if len(old["source"]) != old["x"].shape[1] or not np.isnan(old["level"]).all():
        steps["indicators"] = {
            "source": old["source"],
            "level": old["level"],
            "keeps_missing": np.array(False),
        }
    if old["fill"].size:
        steps["impute"] = {"fill": old["fill"], "flagged": np.empty(0, dtype=int)}
    if old["center"].size:
        kept = np.arange(len(old["center"]))
        steps["standardize"] = {"kept": kept, "center": old["center"], "scale": old["scale"]}
    if old["rotation"].size:
        steps["pca"] = {"center": old["pca_center"], "axes": old["rotation"]}
    if old["whitening"].size:
        steps["mahalanobis"] = {
            "center": old["whitening_center"],
            "factor": old["whitening"],
            "covariance": old["covariance"],
        }
    return steps


def _from_version_2(old: Document, arrays: Arrays) -> tuple[Document, Arrays]:
    """Each predictor was a term of its own."""
    terms: list[Document] = [
        {key: predictor[key] for key in ("name", "standardized", "indicators")} | {"arguments": []}
        for predictor in old["predictors"]
    ]
    return old | {"terms": terms}, arrays


def _from_version_3(old: Document, arrays: Arrays) -> tuple[Document, Arrays]:
    return old | {"texts": []}, arrays


# By the version that each one reads.
MIGRATIONS: dict[int, Callable[[Document, Arrays], tuple[Document, Arrays]]] = {
    1: _from_version_1,
    2: _from_version_2,
    3: _from_version_3,
}
