"""Choosing a reader, and the formats that only `use` and -d read: JSON and ARFF."""

import gzip
import pickle
import zipfile
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest

from knncli import Session

from helpers import FIXTURES, cli, column, failure

RECORDS = ['{"X": 0.1, "g": "é", "id": 9007199254740993}', '{"g": null, "X": 2, "ok": true}']
ARFF = """% a comment
@RELATION demo
@attribute 'body mass' REAL [0, 9]
@attribute n integer
@attribute kind { cat, 'née dog'} % levels
@attribute flag {0,1}
@attribute remark string
@attribute seen date "yyyy-MM-dd"
@data
1.5, 2.5, 'née dog', 1, 'a, b', 2020-02-29
?,3,?,0,?,?
"""


def used(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    session = Session()
    session.run(f"use {name}")
    return session


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize("text", [f"[\n{','.join(RECORDS)}]", "\r\n".join(RECORDS) + "\n\n"])
def test_json_records(name, text):
    session = used(name, text)
    assert column(session, "x") == [0.1, 2]
    assert column(session, "g") == ["é", None]
    assert column(session, "id") == ["9007199254740993", None]
    assert column(session, "ok") == [None, 1]


def test_json_on_standard_input():
    assert cli("-d", "-", "export delimited -", stdin='{"x": 1}\n{"x": 2}').stdout == "x\n1\n2\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_arff(line_end):
    session = used("a.arff", ARFF.replace("\n", line_end))
    assert {name: column(session, name) for name in session.data} == {
        "bodymass": [1.5, None],
        "n": [2.5, 3],
        "kind": ["née dog", None],
        "flag": [1, 0],
        "remark": ["a, b", None],
        "seen": [datetime(2020, 2, 29), None],
    }


def test_sparse_arff():
    text = "@relation r\n@attribute x numeric\n@attribute g {a,b}\n@data\n{1 b}\n{0 4}\n"
    assert used("a.arff", text).data.to_dict("list") == {"x": [0, 4], "g": ["b", "a"]}


@pytest.mark.parametrize("name", ["iris.sav", "iris.sas7bdat", "old110.dta"])
def test_compressed_files(name):
    content = (FIXTURES / name).read_bytes()
    plain = used(name, content).data
    assert used(f"{name}.gz", gzip.compress(content)).data.equals(plain)
    with zipfile.ZipFile("packed.zip", "w") as archive:
        archive.writestr(f"folder/{name}", content)
    assert used("a.zip", Path("packed.zip").read_bytes()).data.equals(plain)


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("a.txt", b'<?xml version="1.0"?>\n<a/>', "is XML"),
        ("a.csv", b"<rows>\n<row>1</row>\n</rows>", "is XML"),
        ("a.xls", b"<html><table></table></html>", "is HTML"),
        ("a.csv", b"\n<!DOCTYPE html>\n<p>Not found", "is HTML"),
        ("a.xml.gz", gzip.compress(b"<a/>", mtime=0), "is XML"),
        ("a.csv", b"%PDF-1.4\n", "PDF"),
        ("a.RData", gzip.compress(b"RDX3\n", mtime=0), "R data"),
        ("a.rds", gzip.compress(b"X\n", mtime=0), "R data"),
        ("model.sav", pickle.dumps([1]), "pickle"),
        ("a.json", b'[{"a": 1, "b": {"c": 2}}]', 'nested JSON: "b"'),
        ("a.json", b'{"data": [{"a": 1}]}', 'nested JSON: "data"'),
        ("a.json", b"[[1, 2], [3, 4]]", "rows are not objects"),
        ("a.json", b"[]", "no data"),
        ("a.jsonl", b'{"a": 1}\n{"a": ', "line 2"),
        ("a.arff", b"@relation r\n@attribute bag relational\n", "relational"),
    ],
)
def test_other_formats_are_refused_by_name(name, content, named):
    Path(name).write_bytes(content)
    assert named in failure(Session(), f"use {name}").message


@pytest.mark.parametrize("header", ["<DATE>\t<OPEN>", "PAR1\tPAR2", "[a]\t[b]", "{a}\t{b}"])
def test_headers_that_only_look_like_other_formats(header):
    assert used("a.txt", f"{header}\n1\t2\n3\t4\n").data.to_numpy().tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(("text", "named"), [('[{"a": 1}]', ".json data"), ("<?xml?>", "is XML")])
def test_import_delimited_refuses_other_formats(text, named):
    Path("a.csv").write_text(text)
    assert named in failure(Session(), "import delimited a").message


def test_true_and_one_stay_apart_in_text():
    session = used("a.json", '[{"a": true}, {"a": 1}, {"a": "x"}, {"a": 0}, {"a": false}, {}]')
    assert column(session, "a") == ["True", "1", "x", "0", "False", None]


def test_an_integer_beyond_any_double_is_text():
    assert column(used("a.json", f'[{{"a": {10**400}}}]'), "a") == [str(10**400)]


def test_a_pair_of_surrogates_is_one_character():
    assert column(used("a.json", r'[{"a": "\ud83d\ude00"}]'), "a") == ["😀"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (r'[{"a": "\ud83d"}]', "surrogates"),
        (r'[{"\udc00": 1}]', "surrogates"),
        ('[{"a": 1, "a": 2}]', "'a' twice"),
    ],
)
def test_json_that_cannot_be_read_whole(text, named):
    Path("a.json").write_text(text)
    assert named in failure(Session(), "use a.json").message


@pytest.mark.parametrize(("keys", "separator"), [(100_000, ","), (10_000, "}\n{")])
def test_json_with_too_many_keys(keys, separator):
    Path("a.json").write_text("{" + separator.join(f'"k{key}": 1' for key in range(keys)) + "}")
    assert failure(Session(), "use a.json").code == 1000


@pytest.mark.parametrize("kind", ["str", "category"])
@pytest.mark.parametrize("spoiled", [b"cell", b"name"])
def test_bad_utf8_in_parquet(kind, spoiled):
    content = pd.DataFrame({"name": ["cell"]}, dtype=kind).to_parquet(compression=None)
    Path("a.parquet").write_bytes(content.replace(spoiled, b"caf\xe9"))
    assert "damaged" in failure(Session(), "use a.parquet").message
