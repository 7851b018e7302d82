"""Text files as people save them."""

import bz2
import csv
import gzip
import io
import lzma
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knncli import KnnError, Session
from knncli.files.csv import csv_parser

from helpers import SAMPLES, column, counts, failure, loaded

pytestmark = pytest.mark.filterwarnings("error")

DEFAULT = pd.read_csv(SAMPLES / "Default.csv")[:400]
IRIS = pd.read_csv(SAMPLES / "iris.csv")


def text_of(frame, **options):
    line_end = options.pop("line_end", "\n")
    text = frame.to_csv(**{"index": False, "lineterminator": "\n", **options})
    return text.replace("\n", line_end)


def grouped(frame, **marks):
    return frame.map(
        lambda value: (
            f"{value:,}".translate(str.maketrans(marks["marks"]))
            if isinstance(value, float)
            else value
        )
    )


RESAVINGS = {
    "semicolons": lambda f: text_of(f, sep=";", decimal=",").encode(),
    "semicolons and points": lambda f: text_of(f, sep=";").encode(),
    "quoted decimal commas": lambda f: text_of(f, decimal=",").encode(),
    "tabs": lambda f: text_of(f, sep="\t").encode(),
    "pipes": lambda f: text_of(f, sep="|").encode(),
    "blanks": lambda f: text_of(f, sep=" ").encode(),
    "bom": lambda f: text_of(f).encode("utf-8-sig"),
    "utf-16": lambda f: text_of(f, sep="\t").encode("utf-16"),
    "crlf": lambda f: text_of(f, line_end="\r\n").encode(),
    "cr, then lf": lambda f: (text_of(f, line_end="\r") + "\n").encode(),
    "cr": lambda f: text_of(f, line_end="\r").encode(),
    "r": lambda f: text_of(f.rename(index=str), index=True, quoting=2).encode(),
    "r table": lambda f: text_of(
        f.rename(index=str), index=True, index_label=False, quoting=2
    ).encode(),
    "pandas": lambda f: text_of(f, index=True).encode(),
    "title": lambda f: f"Survey, 2020\n\n{text_of(f)}".encode(),
    "padded title": lambda f: f"Résumé;;;\n;;;\n{text_of(f, sep=';')}".encode("cp1252"),
    "sep line": lambda f: f"sep=;\r\n{text_of(f, sep=';')}".encode(),
    "blank rows": lambda f: (text_of(f).replace("\n", "\n\n,,,\n", 5) + ",,,\n\n").encode(),
    "empty columns": lambda f: text_of(f, line_end=",,\n").encode(),
    "padding": lambda f: text_of(f).replace(",", " , ").replace("\n", " \n ").encode(),
    "thousands": lambda f: text_of(grouped(f, marks={})).encode(),
    "european thousands": lambda f: text_of(
        grouped(f, marks={",": ".", ".": ","}), sep=";"
    ).encode(),
    "upper case": lambda f: text_of(f.rename(columns=str.upper)).encode(),
}


@pytest.fixture(params=["pandas", "numpy"])
def read(request, tmp_path, monkeypatch):
    """The command line has not loaded pandas, and so tries numpy on a small file."""
    monkeypatch.setattr(csv_parser, "_pandas_is_loaded", lambda: request.param == "pandas")

    def reading(content, options="", name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return loaded(name, options)

    return reading


@pytest.mark.parametrize("frame", [DEFAULT, IRIS], ids=["default", "iris"])
@pytest.mark.parametrize("name", RESAVINGS)
def test_resaved_files_give_the_clean_values(read, frame, name):
    data = read(RESAVINGS[name](frame)).data
    pd.testing.assert_frame_equal(data.drop(columns="v1", errors="ignore"), frame, check_exact=True)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(read, tmp_path, suffix, module):
    session = read(module.compress(text_of(IRIS).encode()), name=f"a.csv.{suffix}")
    session.run(f"export delimited b.csv.{suffix}")
    assert module.decompress((tmp_path / f"b.csv.{suffix}").read_bytes()).decode() == text_of(IRIS)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1", "NA", "N/A", "#N/A", "NULL", "?", ".", "NaN ", ""], "", [1] + [None] * 8),
        (["US", "NA"], "", ["US", "NA"]),
        (["US", "NA"], "missing(NA)", ["US", None]),
        (["1", "-99", "not asked"], 'missing(-99 "not asked")', [1, None, None]),
        (["TRUE", "FALSE", "NA"], "", ["TRUE", "FALSE", None]),
        (["007", "12"], "", ["007", "12"]),
        (["007", "12", "x"], "numericcols(2)", [7, 12, None]),
        (["1"] * 60 + ["007"], "", ["1"] * 60 + ["007"]),
        (["1"] * 60 + ["NA", "oops"], "", ["1"] * 60 + ["NA", "oops"]),
        (["1234567890123456789", ""], "", ["1234567890123456789", None]),
        (["1.50"], "stringcols(2)", ["1.50"]),
        (['"a\nb"', '"say ""hi"""'], "", ["a\nb", 'say "hi"']),
        (['"1,234"', "5.5"], "", [1234, 5.5]),
        (['"1,234"', '"5,5"'], "", [1.234, 5.5]),
        (['"1,234"'], 'decimalseparator(",")', [1.234]),
        (['"1,234"'], 'groupseparator(",")', [1234]),
        (["1", "inf"], "missing(inf)", [1, None]),
        (["1", "2", "3", "4"], "rowrange(3:4)", [2, 3]),
        (["1.5", "-99.0"], "missing(-99)", [1.5, None]),
        (['"1,23,456"', "12"], "", [123456, 12]),
        (["10.100.200.100"], "", ["10.100.200.100"]),
        (["0.1"], "asfloat", [float(np.float32(0.1))]),
    ],
)
def test_cells(read, cells, options, expected):
    assert (
        column(read("n,v\n" + "".join(f"1,{cell}\n" for cell in cells), options), "v") == expected
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,b\n1,2\n3\n4,5\n", ["line 3, column 2", "rowrange()"]),
        ("a,b\n1,2\n3,4,5\n6,7\n", ["line 3, column 3"]),
        ("a,b\n1,2,3\n4,5,6\n", ["line 2"]),
        ('a,b\n1,2\n3,"4\n5,6\n', ["line 3", "quote"]),
        ('a,b\n1,2\n3,"1,234"\n', ["line 3, column 2", "1.234", "decimalseparator"]),
        ("a;b\n1;2\n3;1.234\n", ["line 3, column 2", "decimalseparator"]),
        ("a,b\n1,2\n3,-Inf\n", ["line 3, column 2", "missing(-Inf)"]),
        ("a,b\n1,2\n3,1e999\n", ["line 3, column 2", "too large"]),
        ('x,g\n1,"a"\n2,"b\n3,"a"\n4,"b"\n', ["line 3", "quote"]),
        ("x,g\ninf,a\n" + "1.5,a\n" * 9, ["line 2, column 1", "infinite"]),
        ("g,x\na,1\nb,2\nPrivate\n", ["skiprows(4)"]),
        ("", ["no data"]),
        (b"PK\x03\x04\x00\x00\x81\xff", ["not text"]),
    ],
)
def test_ambiguity_names_its_cause(read, content, words):
    with pytest.raises(KnnError) as caught:
        read(content)
    assert [word for word in words if word not in caught.value.message] == []


def test_one_odd_column_does_not_rescale_another(read):
    assert column(read('x,pick\n1.234,"1,2"\n2.345,"3,4"\n'), "x") == [1.234, 2.345]
    assert column(read("x\tip\n1.234\t10.100.200.100\n"), "x") == [1.234]


def test_the_first_row_is_not_lost(read):
    assert column(read("1,2,a\n3,4,b\n5,6,a\n"), "v3") == list("aba")
    assert column(read("g,,\na,1,2\nb,2,3\n"), "g") == list("ab")
    assert column(read("0,1,2\n.5,.6,.7\n"), "v1") == [0.5]


def test_names(read):
    session = read("First Name,,2020,Größe,名前,x,X,in\n1,2,3,4,a,6,7,8\n1,2,3,4,b,6,7,8\n")
    assert list(session.data) == ["firstname", "v2", "v3", "größe", "名前", "x", "v7", "v8"]
    assert (
        session.run('discrim knn Größe "First Name", group(名前) k(1)')["varlist"]
        == "größe firstname"
    )
    assert list(read("1,2\n3,4\n").data) == ["v1", "v2"]
    assert list(read("A,B,C\nx,y,z\n", "case(preserve) colrange(2:)").data) == ["B", "C"]
    assert column(read("a,b\nx,y\n", "varnames(nonames)"), "v1") == ["a", "x"]


@pytest.mark.parametrize("label", ["é", "Zoë", "São Paulo", "5 €", "naïve café", "Ã"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("rows", [0, 3000])
def test_encodings(read, label, encoding, rows):
    assert (
        column(read(("n,v\n" + "1,a\n" * rows + f"2,{label}\n").encode(encoding)), "v")[-1] == label
    )


def test_group_labels(read):
    fit = "discrim knn x, group(y) k(1)"
    assert counts(read('x,y\n1,a\n2,"a "\n9, b\n').run(fit)["resubstitution"]) == "2 0 / 0 1"
    assert '"Yes" and "yes"' in failure(read("x,y\n1,Yes\n2,yes\n3,no\n"), fit).message
    assert "totals" in failure(read("x,y\n1,a\n2,b\n4,Total\n"), fit).message
    assert "encode" in failure(read("x,y\n1,US\n2,NA\n3,UK\n"), fit).message
    assert 'observation 2 holds "1O"' in failure(read("x,y\n1,a\n1O,b\n3,a\n"), fit).message


def test_export_changes_no_value(read, tmp_path):
    content = (
        "zip,id,x,n,flag,m,note\n"
        "00501,9007199254740993123,0.30000000000000004,,TRUE,.a,=1+1\n"
        '10001,1,1e-300,3,FALSE,2,"a,b"\n'
    )
    read(content).run("export delimited out, noguard")
    assert (tmp_path / "out.csv").read_text() == content


@given(st.lists(st.floats(-1e300, 1e300) | st.just(np.nan), min_size=1, max_size=20))
def test_numbers_survive_export_and_import(values):
    session = Session(pd.DataFrame({"a": values, "b": values}))
    session.run("export delimited out, replace; import delimited out, clear")
    np.testing.assert_array_equal(session.data.a.to_numpy(dtype=float, na_value=np.nan), values)


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*'ab12.,,;\t"\n\n\r -é', "NA", "007", "1e999", "sep=", "\0", "9" * 400]),
        max_size=24,
    )
)
def test_generated_files_load_or_fail_cleanly(pieces):
    with io.FileIO("any.csv", "w") as file:
        file.write("".join(pieces).encode())
    try:
        assert Session().run("import delimited any.csv; describe; list")["obs"] is not None
    except KnnError as error:
        assert error.code == 610


def test_huge_cells_load_under_the_usual_field_limit(read):
    huge = "x" * 200_000
    assert column(read(f'n,v\n1,"{huge}\n{huge}"\n2,\n'), "v") == [f"{huge}\n{huge}", None]
    assert csv.field_size_limit() == 131_072


def test_text_far_down_a_column_of_numbers(read):
    """pandas works out types for 2**18 rows at a time, and warns if they disagree."""
    session = read("n,v\n" + "1,2\n" * 300_000 + "1,oops\n")
    assert column(session, "v")[-2:] == ["2", "oops"]


@pytest.mark.parametrize("start", ["", ",,,,\n", "\n" * 50])
def test_empty_cells_beyond_the_header(read, start):
    assert column(read(f"a,b\n{start}1,2,,\n3,4\n"), "b") == [2, 4]


@pytest.mark.parametrize("archive", ["zip", "gztar"])
def test_archives(tmp_path, archive):
    name = shutil.make_archive(tmp_path / "a", archive, SAMPLES, "iris.csv")
    pd.testing.assert_frame_equal(loaded(os.path.basename(name)).data, IRIS)
