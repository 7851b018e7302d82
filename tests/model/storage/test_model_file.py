"""Files of every released format load, and predict what their own release predicted."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knncli import KnnError
from knncli.compute.workers import Workers
from knncli.data.text.cells import CellOptions
from knncli.files.load import load
from knncli.files.paths import Reader
from knncli.model.storage.model_file import load_model, save_model

from helpers import FIXTURES

MODELS = FIXTURES / "models"
RELEASED = {
    f"{version}_{name}": case
    for version in ("v1", "v2", "v3", "v4")
    for name, case in json.loads((MODELS / f"{version}_predictions.json").read_bytes()).items()
}


def predictions(model, data):
    """The class or fitted value, and then the posteriors."""
    fit = model.fit
    found, _ = model.predict(
        data, slice(None), fit.spec.policy, posteriors=range(fit.sample.groups)
    )
    values = found.values
    if fit.groups:
        values = np.array([*fit.labels, None])[values]
    return pd.DataFrame({"p0": values}).join(pd.DataFrame(found.posteriors))


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_file_predicts_as_it_did_and_after_saving_again(name, tmp_path):
    expected = pd.read_csv(io.StringIO("\n".join(RELEASED[name]["predictions"])), na_values=".")
    workers = Workers()
    data = load(MODELS / "v1_new.csv", CellOptions(), Reader(print, workers))
    data = data.with_variables({"shade": data.variables["color"]})
    old = load_model(MODELS / f"{name}.knn", workers)
    save_model(old, tmp_path / "again.knn", replace=False)
    again = load_model(tmp_path / "again.knn", workers)
    for model in (old, again):
        found = predictions(model, data).set_axis(expected.columns, axis=1)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-12)
        assert RELEASED[name]["command"].endswith(model.fit.spec.cmdline)
    assert again.fit.spec == old.fit.spec
    assert again.fit.selection == old.fit.selection
    assert again.fit.measures == old.fit.measures


@pytest.mark.parametrize(("key", "value"), [("k", 1000), ("method", "svm"), ("measure", "far")])
def test_an_edited_file_is_refused(key, value, tmp_path):
    with zipfile.ZipFile(MODELS / "v1_plain.knn") as old, zipfile.ZipFile("new.knn", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "model.json":
                document = json.loads(content)
                document["spec"][key] = value
                content = json.dumps(document)
            new.writestr(name, content)
    with pytest.raises(KnnError, match="damaged"):
        load_model(tmp_path / "new.knn", Workers())


def places_in(value):
    """Every list or object in a document, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield value, key
            yield from places_in(value[key])


def of_other_types(value):
    if value is None:  # it stands for a number, a list or an object
        return ["text", True]
    others = ["text", True, 7, [[[None]]]]
    kind = int if type(value) is float else type(value)
    return [other for other in others if type(other) is not kind]


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.knn")), ids=lambda path: path.stem)
def test_a_wrong_type_anywhere_is_refused_on_loading(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["model.json"])
    workers = Workers()

    def load_edited():
        with zipfile.ZipFile("edited.knn", "w") as edited:
            for name, content in (members | {"model.json": json.dumps(document)}).items():
                edited.writestr(name, content)
        return load_model(Path("edited.knn"), workers)

    for holder, key in list(places_in(document)):
        original = holder[key]
        for wrong in of_other_types(original):
            holder[key] = wrong
            with pytest.raises(KnnError) as caught:
                load_edited()
            assert caught.value.code == 610
        holder[key] = original
    model = load_edited()
    if path.stem in RELEASED:
        data = load(MODELS / "v1_new.csv", CellOptions(), Reader(print, workers))
        data = data.with_variables({"shade": data.variables["color"]})
        assert predictions(model, data).equals(predictions(load_model(path, workers), data))
