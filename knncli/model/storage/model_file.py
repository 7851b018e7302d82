"""Model files: a zip archive of one JSON document and NumPy arrays. See man/models.md.

The format is spelled out here, key by key, so that a class can change without changing it.
"""

import dataclasses
import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from knncli.compute.arrays import Array
from knncli.compute.row_ids import fresh_ids, place_in_file
from knncli.compute.text_keys import TextKeys
from knncli.compute.workers import Workers
from knncli.errors import KnnError, ReturnCode
from knncli.files import paths
from knncli.learning.adjusting import Adjusting
from knncli.learning.folds import Fold, looking_forward
from knncli.learning.sample import Sample
from knncli.learning.step import Step
from knncli.learning.transform import STEPS, Transform
from knncli.model.evaluation.assessment import regression_measures
from knncli.model.fit import Fit, train_estimator
from knncli.model.geometry import Term
from knncli.model.inputs.schema import Schema, texts_of, with_ranges
from knncli.model.model import Model
from knncli.model.selection.choose_k import KSelection
from knncli.model.spec import TITLES, Policy, Spec
from knncli.model.storage.migrations import MIGRATIONS, Arrays, Document
from knncli.model.storage.saved_parts import (
    loaded_column,
    loaded_model_selection,
    loaded_outer_folds,
    loaded_recorded,
    recorded_arrays,
    saved_column,
    saved_model_selection,
)
from knncli.model.storage.saved_types import check_types
from knncli.model.storage.sound_adjusting import is_sound_adjusting
from knncli.model.weights import Weighting
from knncli.neighbors.imputation import FillingFromDonors
from knncli.version import __version__

FORMAT = "knncli-model"
VERSION = 4
DOCUMENT = "model.json"
# These are stored as they are, under the names of their fields.
PLAIN_SPEC_KEYS = (
    "method", "k", "radius", "vote", "measure", "one_minus", "statistic", "transforms",
    "cmdline", "refit",
)  # fmt: skip
TERM_KEYS = ("name", "standardized", "indicators", "arguments")
POLICY_KEYS = ("priors", "ties", "seed", "costs", "cutoff", "positive", "threshold")
PLAIN_SELECTION_KEYS = (
    "criterion", "deciding", "ks", "sizes", "best", "radius", "folds", "splitter", "meanings",
)  # fmt: skip


def save_model(model: Model, path: Path, *, replace: bool) -> None:
    document = json.dumps(_document(model), indent=1)
    with paths.writing(path, replace=replace) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(DOCUMENT), document)
        for name, values in _arrays(model.fit).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


def _document(model: Model) -> Document:
    fit = model.fit
    spec = fit.spec
    return {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"knncli {__version__}",
        "spec": {key: getattr(spec, key) for key in PLAIN_SPEC_KEYS},
        "policy": {key: getattr(spec.policy, key) for key in POLICY_KEYS},
        "outcome": saved_column(fit.schema.outcome),
        "terms": [{key: getattr(term, key) for key in TERM_KEYS} for term in spec.terms],
        "predictors": [saved_column(column) for column in fit.schema.predictors],
        "weighting": _saved_weighting(fit.weighting) if fit.weighting else None,
        "surveyed": fit.sample.surveyed,
        "steps": [step.name for step in fit.estimator.transform.steps],
        "selection": _saved_selection(fit.selection) if fit.selection else None,
        "search": saved_model_selection(fit.search) if fit.search else None,
        "prepared": fit.prepared,
        "texts": _saved_texts(spec, fit.sample),
        "measures": {
            rows: {name: _saved_number(value) for name, value in measures.items()}
            for rows, measures in regression_measures(model).items()
        },
    }


def _saved_texts(spec: Spec, sample: Sample) -> list[tuple[float, str]]:
    """Each text of the training rows, with the key that stands for it in x."""
    if sample.texts is None:
        return []
    keys = np.unique(sample.x[:, [term.is_text for term in spec.geometry.column_terms]])
    keys = keys[~np.isnan(keys)]
    return list(zip(keys.tolist(), sample.texts.texts(keys), strict=True))


def _saved_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _saved_weighting(weighting: Weighting) -> Document:
    return {
        "kind": weighting.kind,
        "text": weighting.text,
        "column": saved_column(weighting.column) if weighting.column else None,
        "scale": float(weighting.scale),
    }


def _saved_selection(selection: KSelection) -> Document:
    saved = {key: getattr(selection, key) for key in PLAIN_SELECTION_KEYS}
    saved["scores"] = {
        name: [_saved_number(score) for score in scores]
        for name, scores in selection.scores.items()
    }
    return saved


def _saved_fields(folder: str, holder: Any) -> Arrays:
    """A step's fields are arrays, or hold further such fields, which then get a folder."""
    arrays: Arrays = {}
    for field in dataclasses.fields(holder):
        name = f"{folder}/{field.name}"
        value = getattr(holder, field.name)
        if dataclasses.is_dataclass(value):
            arrays |= _saved_fields(name, value)
        elif field.type is not TextKeys:  # the document has those
            arrays[name] = value
    return arrays


def _loaded_fields(folder: str, kind: Any, arrays: Arrays, texts: TextKeys) -> Any:
    values = []
    for field in dataclasses.fields(kind):
        name = f"{folder}/{field.name}"
        if dataclasses.is_dataclass(field.type):
            values.append(_loaded_fields(name, field.type, arrays, texts))
        else:
            values.append(texts if field.type is TextKeys else arrays[name])
    return kind(*values)


def _arrays(fit: Fit) -> dict[str, Array]:
    sample = fit.sample
    arrays = {
        "x": sample.x,
        "y": sample.y,
        "weights": sample.weights,
        "places": place_in_file(sample.ids),
    }
    if sample.clusters is not None:
        arrays["clusters"] = sample.clusters
    if sample.times is not None:
        arrays["times"] = sample.times
    if fit.folds:
        arrays["folds/sizes"] = np.array([len(fold.places) for fold in fit.folds])
        arrays["folds/places"] = np.concatenate([fold.places for fold in fit.folds])
        arrays["folds/weights"] = np.concatenate([fold.weights for fold in fit.folds])
    for number, recorded in enumerate(fit.outer_folds):
        arrays |= recorded_arrays(f"outer{number}", recorded)
    if fit.latest:
        arrays |= recorded_arrays("latest", fit.latest)
    for step in fit.estimator.transform.steps:
        arrays |= _saved_fields(step.name, step)
    return arrays


def load_model(path: Path, workers: Workers) -> Model:
    with paths.reading(path.name, "a knncli model"), zipfile.ZipFile(path) as archive:
        document = json.loads(archive.read(DOCUMENT))
        if document["format"] != FORMAT:
            raise ValueError("unknown format")
        if document["version"] > VERSION:
            raise KnnError(
                f"{path.name} has model format {document['version']}, and this knncli reads "
                f"up to {VERSION}; upgrade knncli",
                ReturnCode.FILE_UNREADABLE,
            )
        check_types(document)
        damaged = archive.testzip()
        if damaged:
            raise ValueError(f"{damaged} fails its checksum")
        arrays = {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        for version in range(document["version"], VERSION):
            document, arrays = MIGRATIONS[version](document, arrays)
        return Model(_loaded_fit(document, arrays, workers), workers)


def _loaded_number(value: float | None) -> float:
    return math.nan if value is None else value


def _loaded_spec(document: Document) -> Spec:
    policy = Policy(**{key: document["policy"][key] for key in POLICY_KEYS})
    if not isinstance(policy.priors, str):
        policy = policy._replace(priors=tuple(policy.priors))
    if policy.costs is not None:
        policy = policy._replace(costs=tuple(map(tuple, policy.costs)))
    return Spec(
        outcome=document["outcome"]["name"],
        terms=tuple(
            Term(saved["name"], saved["standardized"], saved["indicators"], (*saved["arguments"],))
            for saved in document["terms"]
        ),
        policy=policy,
        **{key: document["spec"][key] for key in PLAIN_SPEC_KEYS},
    )


def _loaded_selection(saved: Document) -> KSelection:
    scores = {
        name: [_loaded_number(score) for score in scores]
        for name, scores in saved["scores"].items()
    }
    selection = KSelection(scores=scores, **{key: saved[key] for key in PLAIN_SELECTION_KEYS})
    selection.matrix()  # fails if the scores do not go with the values of k
    return selection


def _loaded_weighting(saved: Document) -> Weighting:
    column = loaded_column(saved["column"]) if saved["column"] else None
    return Weighting(saved["kind"], saved["text"], column, scale=saved["scale"])


def _loaded_folds(arrays: Arrays, sample: Sample) -> tuple[Fold, ...]:
    if "folds/sizes" not in arrays:
        return ()
    places = arrays["folds/places"]
    weights = arrays["folds/weights"]
    if sample.times is None and not np.allclose(np.bincount(places, weights), sample.weights):
        raise ValueError("its folds do not cover its rows")
    cuts = arrays["folds/sizes"].cumsum()[:-1]
    folds = map(Fold, np.split(places, cuts), np.split(weights, cuts))
    return tuple(looking_forward(fold, sample.times) for fold in folds)


def _loaded_step(name: str, arrays: Arrays, texts: TextKeys) -> Step:
    kinds: list[type[Step]] = [FillingFromDonors, *STEPS]
    kind = {step.name: step for step in kinds}[name]
    return _loaded_fields(name, kind, arrays, texts)


def _loaded_fit(document: Document, arrays: Arrays, workers: Workers) -> Fit:
    spec = _loaded_spec(document)
    texts = TextKeys(dict(document["texts"]))
    predictors = [
        loaded_column(saved)._replace(texts=texts if term.is_text else None)
        for saved, term in zip(document["predictors"], spec.geometry.column_terms, strict=True)
    ]
    schema = Schema(with_ranges(spec.geometry, predictors), loaded_column(document["outcome"]))
    groups = schema.outcome.categories
    sample = Sample(
        x=arrays["x"],
        y=arrays["y"],
        weights=arrays["weights"],
        ids=fresh_ids(1) + arrays["places"],
        groups=len(groups.values) if groups else 0,
        surveyed=document["surveyed"],
        clusters=arrays.get("clusters"),
        times=arrays.get("times"),
        texts=texts_of(predictors),
    )
    steps = tuple(_loaded_step(name, arrays, texts) for name in document["steps"])
    transform = Transform(len(spec.names), steps)
    measures = {
        rows: {name: _loaded_number(value) for name, value in saved.items()}
        for rows, saved in document["measures"].items()
    }
    names = [column.name for column in schema.predictors]
    if names != spec.names or not _is_sound(spec, sample, transform, measures):
        raise ValueError("its parts do not agree")
    return Fit(
        spec,
        schema,
        train_estimator(spec, sample, workers, transform),
        selection=_loaded_selection(document["selection"]) if document["selection"] else None,
        weighting=_loaded_weighting(document["weighting"]) if document["weighting"] else None,
        folds=_loaded_folds(arrays, sample),
        measures=measures,
        search=loaded_model_selection(document["search"]) if document["search"] else None,
        outer_folds=loaded_outer_folds(arrays, sample),
        prepared=document["prepared"],
        latest=loaded_recorded("latest", arrays, sample),
    )


def _is_sound(
    spec: Spec, sample: Sample, transform: Transform, measures: Mapping[str, object]
) -> bool:
    """Checksums catch accidents; this catches edited parts that no longer agree."""
    rows = len(sample.x)
    if sample.groups:
        outcome_fits = len(sample.group_sizes()) == sample.groups
    else:
        outcome_fits = spec.is_regression and not {"loo", "folds", "validation"}.isdisjoint(
            measures
        )
    spec.policy.check(sample.groups)
    adjusting = transform.step(Adjusting)
    return bool(
        spec.method in TITLES
        and outcome_fits
        and (adjusting is None or is_sound_adjusting(adjusting))
        and sample.x.shape == (rows, len(spec.names))
        and _has_its_texts(spec, sample)
        and sample.y.shape == sample.weights.shape == sample.ids.shape == (rows,)
        and all(own is None or own.shape == (rows,) for own in (sample.clusters, sample.times))
        and (sample.weights > 0).all()
        and (sample.copies >= 1).all()
        and 1 <= spec.k <= sample.size
        and 0 <= int(spec.policy.positive) < max(sample.groups, 2)
        and np.isfinite(transform.apply(sample.x[:1000])).all()
    )


def _has_its_texts(spec: Spec, sample: Sample) -> bool:
    return all(text for _, text in _saved_texts(spec, sample))
