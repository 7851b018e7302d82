"""Stata's files, checked against pandas and pyreadstat."""

import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from knncli import KnnError
from knncli.data import missing
from knncli.data.dataset import Dataset, Variable
from knncli.files.dta.dta_reader import read_dta
from knncli.files.dta.dta_writer import write_dta

from helpers import FIXTURES

pytestmark = pytest.mark.filterwarnings("error")

PATH = Path("a.dta")
TYPES = ["byte", "int", "long", "float", "double"]
NUMBERS = np.array([-3, missing.BY_NAME["."], missing.BY_NAME[".z"]])
SHORT = ["日本", "", "a "]
LONG = ["é" * 3000, "", "b"]
LABELS = {-3: "Größe", missing.sortable(missing.BY_NAME[".z"]): "refused"}


@pytest.fixture
def saved():
    variables = {f"v{kind}": Variable(NUMBERS, kind, format="%7.1f") for kind in TYPES}
    variables["vbyte"] = Variable(NUMBERS, "byte", "Réponse", "réponses", "%8.0g")
    variables["short"] = Variable(np.array(SHORT, dtype=object), "str", format="%-20s")
    variables["größe"] = Variable(np.array(LONG, dtype=object), "str")
    data = Dataset.of(
        variables, value_labels={"réponses": LABELS}, label="Été", sorted_by=("vint", "short")
    )
    write_dta(data, PATH)
    return data


def test_pandas_reads_what_is_written(saved):
    with pd.read_stata(
        PATH, iterator=True, convert_missing=True, convert_categoricals=False
    ) as reader:
        frame = reader.read()
        assert reader.data_label == "Été"
        assert reader.variable_labels()["vbyte"] == "Réponse"
        assert reader.value_labels() == {"réponses": {-3: "Größe", 2_147_483_647: "refused"}}
    for kind in TYPES:
        number, dot, z = frame[f"v{kind}"]
        assert (number, str(dot), str(z)) == (-3, ".", ".z")
    assert frame["short"].tolist() == SHORT
    assert frame["größe"].tolist() == LONG


def test_pyreadstat_reads_what_is_written(saved):
    columns, details = pyreadstat.read_dta(PATH, user_missing=True, output_format="dict")
    types = list(details.readstat_variable_types.values())
    assert types == ["int8", "int16", "int32", "float", "double", "string", "string"]
    for kind in TYPES:
        assert list(columns[f"v{kind}"]) == [-3, None, "z"]
    assert list(columns["größe"]) == LONG
    assert details.variable_to_label == {"vbyte": "réponses"}
    assert details.value_labels == {"réponses": {-3: "Größe", "z": "refused"}}
    assert details.original_variable_types["short"] == "%-20s"


def test_a_round_trip_keeps_everything(saved):
    # The sort order is the second variable and then the sixth, ended by 0.
    assert b"<sortlist>" + struct.pack("<3H", 2, 6, 0) in PATH.read_bytes()
    data = read_dta(PATH)
    assert (data.label, data.sorted_by) == ("Été", ("vint", "short"))
    assert data.value_labels == {"réponses": LABELS}
    assert list(data.variables) == list(saved.variables)
    for name, variable in saved.variables.items():
        loaded = data.variables[name]
        assert loaded._replace(content=None) == variable._replace(content=None)
        if variable.is_text:
            assert loaded.values.tolist() == variable.values.tolist()
        else:
            assert loaded.values.tobytes() == NUMBERS.tobytes()


def test_no_rows(saved):
    write_dta(saved.rows(slice(0, 0)), PATH)
    assert pd.read_stata(PATH).shape == (0, 7)
    data = read_dta(PATH)
    assert (len(data), len(data.variables)) == (0, 7)


@pytest.mark.parametrize("byteorder", ["little", "big"])
@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_files_from_pandas(version, byteorder):
    frame = pd.DataFrame({"n": np.int16([7, -300]), "x": [np.nan, 0.1], "s": ["é", ""]})
    frame["t"] = ["one", "two"]
    options = {"convert_strl": ["t"]} if version > 114 else {}
    frame.to_stata(PATH, version=version, byteorder=byteorder, write_index=False, **options)
    variables = read_dta(PATH).variables
    assert [variable.type for variable in variables.values()] == ["int", "double", "str", "str"]
    for name in frame:
        np.testing.assert_array_equal(variables[name].values, frame[name])


def test_missing_codes_in_an_old_file():
    pd.DataFrame({"n": np.int8([77, 78, 79])}).to_stata(PATH, version=114, write_index=False)
    dot, dot_a = 101, 102
    PATH.write_bytes(PATH.read_bytes().replace(bytes([77, 78, 79]), bytes([77, dot, dot_a])))
    number, *absent = read_dta(PATH).variables["n"].values
    assert (number, [missing.name(value) for value in absent]) == (77, [".", ".a"])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("version", [114, 117, 118])
def test_text_in_either_encoding(version, encoding):
    stored = "Don’t".encode(encoding)
    filler = "#" * len(stored)
    frame = pd.DataFrame({"s": [filler]})
    frame.to_stata(PATH, version=version, write_index=False, variable_labels={"s": filler})
    PATH.write_bytes(PATH.read_bytes().replace(filler.encode(), stored))
    variable = read_dta(PATH).variables["s"]
    assert (variable.values[0], variable.label) == ("Don’t", "Don’t")


@pytest.mark.parametrize("name", ["old105.dta", "old110.dta"])
def test_before_stata_8_only_the_top_value_of_a_type_is_missing(name):
    variables = read_dta(FIXTURES / name).variables
    np.testing.assert_array_equal(variables["iq"].values, [99, 101, 110, 126, np.nan])
    np.testing.assert_array_equal(variables["d"].values, [1, 2, 3, 4, np.nan])


def test_a_later_format_is_named(saved):
    PATH.write_bytes(PATH.read_bytes().replace(b"<release>118", b"<release>120"))
    with pytest.raises(KnnError, match="format 120"):
        read_dta(PATH)


@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.7])
def test_a_file_cut_short_is_refused(saved, share):
    content = PATH.read_bytes()
    PATH.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(KnnError, match="damaged"):
        read_dta(PATH)


def test_a_real_format_120_header_is_named():
    with pytest.raises(KnnError, match="format 120"):
        read_dta(FIXTURES / "v120.dta")


def test_windows_text():
    data = read_dta(FIXTURES / "windows_text.dta")
    name = list(data.variables)[1]
    assert data.shown(name, data.variables[name].values)[0] == "Don’t know"


def test_a_binary_strl_is_no_python_literal():
    texts = next(iter(read_dta(FIXTURES / "binary_strl.dta").variables.values()))
    assert texts.values.tolist() == ["ab@c", "xy"]
