"""Model files: a zip archive of one JSON document and NumPy arrays. See man/models.md."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from knncli import __version__
from knncli.data.io import files
from knncli.engine.identity import fresh_ids, place_in_file
from knncli.engine.sample import Sample
from knncli.engine.transform import Transform
from knncli.engine.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.model.categories import Categories
from knncli.model.fit import Fit
from knncli.model.predictors import Predictors, Term
from knncli.model.spec import Spec
from knncli.report.result import as_json
from knncli.report.tuning_table import Selection
from knncli.stata.runtime.stored_results import stored_results

FORMAT, VERSION = "knncli-model", 1
DOCUMENT = "model.json"


def save_fit(fit: Fit, path: Path, replace: bool) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"knncli {__version__}",
        "spec": fit.spec._asdict(),
        "predictors": [
            {**term._asdict(), "categories": term.categories and _saved(term.categories)}
            for term in fit.predictors.terms
        ],
        "groups": fit.groups and _saved(fit.groups),
        "selection": fit.selection and as_json(vars(fit.selection)),
        "measures": as_json(fit.regression_measures),
    }
    x, y, weights, ids, _ = fit.sample
    arrays = {
        "x": x,
        "y": y,
        "weights": weights,
        "places": place_in_file(ids),
        **fit.estimator.transform._asdict(),
    }
    with files.writing(path, replace) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), json.dumps(document, indent=1))
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


def _saved(categories: Categories) -> dict[str, Any]:
    return {name: value for name, value in categories._asdict().items() if name != "origin"}


def load_fit(path: Path, workers: Workers) -> Fit:
    with files.reading(path.name, "a knncli model"), zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read(DOCUMENT))
        if document["format"] != FORMAT:
            raise ValueError("unknown format")
        if document["version"] > VERSION:
            raise KnnError(
                f"{path.name} has model format {document['version']}, and this knncli reads "
                f"up to {VERSION}; upgrade knncli",
                ReturnCode.FILE_UNREADABLE,
            )
        if damaged := archive.testzip():
            raise ValueError(f"{damaged} fails its checksum")
        arrays = {
            name: np.lib.format.read_array(archive.open(f"{name}.npy"), allow_pickle=False)
            for name in ("x", "y", "weights", "places", *Transform._fields)
        }
        return _rebuilt(document, arrays, workers)


def _number(value: float | None) -> float:
    return np.nan if value is None else value


def _rebuilt(document: dict[str, Any], arrays: dict[str, Any], workers: Workers) -> Fit:
    spec = Spec(**document["spec"])
    groups = document["groups"] and Categories(**document["groups"])
    predictors = Predictors(
        [
            Term(**{**term, "categories": term["categories"] and Categories(**term["categories"])})
            for term in document["predictors"]
        ]
    )
    sample = Sample(
        arrays["x"],
        arrays["y"],
        arrays["weights"],
        fresh_ids(1) + arrays["places"],
        len(groups.values) if groups else 0,
    )
    transform = Transform(*(arrays[name] for name in Transform._fields))
    _check(spec, predictors, sample, transform)
    fit = Fit(
        spec, predictors, groups, spec.estimator(predictors, sample, workers, transform), workers
    )
    fit.regression_measures = {
        rows: {name: _number(value) for name, value in measures.items()}
        for rows, measures in document["measures"].items()
    }
    if selection := document["selection"]:
        scores = {
            name: [_number(value) for value in values]
            for name, values in selection["scores"].items()
        }
        fit.selection = Selection(**{**selection, "scores": scores})
    stored_results(fit)
    return fit


def _check(spec: Spec, predictors: Predictors, sample: Sample, transform: Transform) -> None:
    """Checksums catch accidents; this catches edited parts that no longer agree."""
    rows = len(sample.x)
    sound = (
        sample.x.shape == (rows, len(predictors.terms))
        and sample.y.shape == sample.weights.shape == sample.ids.shape == (rows,)
        and (sample.weights >= 1).all()
        and 1 <= spec.k <= sample.weights.sum()
        and (
            len(sample.group_sizes()) == sample.groups
            if sample.groups
            else spec.method == "regress"
        )
        and (isinstance(spec.priors, str) or len(spec.priors) == sample.groups)
        and np.isfinite(transform.apply(sample.x[:1000])).all()
    )
    if not sound:
        raise ValueError("its parts do not agree")
