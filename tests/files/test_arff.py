"""ARFF as Weka reads it."""

from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knncli import Session

from helpers import column, failure

X_AND_C = "@attribute x numeric\n@attribute 'c' { 'x', 'y' }"


def write(declarations, rows):
    Path("a.arff").write_text(f"@relation r\n{declarations}\n@data\n{rows}\n", encoding="utf-8")


def used(declarations, rows):
    write(declarations, rows)
    session = Session()
    session.run("use a.arff")
    return session


@pytest.mark.parametrize(
    "rows",
    [
        "1\tx\n0\ty",
        "1 x\n0 y",
        "1,x % first, of two\n% between\n0,'y'% it's last",
        '1, "x",\n\n0 , y',
        "{0 1}\n{1\t'y'} % sparse",
    ],
)
def test_ways_to_write_rows(rows):
    assert used(X_AND_C, rows).data.to_dict("list") == {"x": [1, 0], "c": ["x", "y"]}


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("", "2020-02-29T10:30:00", datetime(2020, 2, 29, 10, 30)),
        ("'yyyy-MM-dd HH:mm'", "2020-02-29 10:30", datetime(2020, 2, 29, 10, 30)),
        ("\"yyyy-MM-dd'T'HH:mmZ\"", "2020-02-29T10:30+0100", datetime(2020, 2, 29, 10, 30)),
        ("'yyyy-MM-dd HH.mm'", "2020-02-29 10.30", "2020-02-29 10.30"),
        ("'yyyy-MM-dd hh:mm a'", "2020-02-29 10:30 PM", "2020-02-29 10:30 PM"),
        ("dd/MM/yyyy", "01/02/2020", "01/02/2020"),
    ],
)
def test_any_date_pattern(pattern, cell, expected):
    assert column(used(f"@attribute d date {pattern}", f"'{cell}'\n?"), "d") == [expected, None]


def test_quotes_escapes_and_empty_values():
    declarations = "@attribute a string\n@attribute b string\n@attribute c string"
    session = used(declarations, r"'it\'s {50%}',,'?'" + "\n" + r",'a\tb\ud83d\ude00',5%")
    assert column(session, "a") == ["it's {50%}", None]
    assert column(session, "b") == [None, "a\tb😀"]
    assert column(session, "c") == ["?", "5%"]


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ("1", "line 5 has 1 value, not 2"),
        ("1,z", '"z" is not a level of c'),
        ("one,x", "'one'"),
        ("1,x,{5}", "row weight"),
        ("{2 1}", "no sparse row"),
        ("1,'", "quote"),
    ],
)
def test_bad_rows(rows, named):
    write(X_AND_C, rows)
    assert named in failure(Session(), "use a.arff").message


def test_a_last_value_that_may_be_cut_short_gets_a_note():
    Path("a.arff").write_text("@relation r\n@attribute x real\n@data\n12")
    assert "cut short" in Session().run("use a.arff").notes[0]


@given(st.lists(st.tuples(st.floats(-1e9, 1e9), st.sampled_from("ab")), min_size=1))
def test_values_are_read_as_written(rows):
    lines = "\n".join(f"{number!r},{level}" for number, level in rows)
    session = used("@attribute x real\n@attribute c {a,b}", lines)
    assert column(session, "x") == [number for number, _ in rows]
    assert column(session, "c") == [level for _, level in rows]


@pytest.mark.parametrize(("columns", "rows"), [(50_000, 1), (10_000, 10_000)])
def test_sparse_files_past_a_limit(columns, rows):
    write("\n".join(f"@attribute x{place} real" for place in range(columns)), "{0 1}\n" * rows)
    assert failure(Session(), "use a.arff").code == 1000
