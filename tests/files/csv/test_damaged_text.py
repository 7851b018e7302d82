"""Text files that are cut off, change while they load, or unpack to too much."""

import bz2
import gzip
import lzma
import shutil
from pathlib import Path

import pandas as pd
import pytest

from knncli import Session, limits
from knncli.files import compression
from knncli.files.csv import csv_parser
from knncli.files.csv.text_file import TextFile

from helpers import column, failure, loaded

TEXT = b"x,g,y\n" + b"".join(b'%d,"a b",%d\n' % (row, row * row) for row in range(12))
PACKERS = {"gz": gzip, "bz2": bz2, "xz": lzma}


def packed(content, kind):
    if kind in PACKERS:
        path = Path(f"a.csv.{kind}")
        path.write_bytes(PACKERS[kind].compress(content))
        return path
    Path("a.csv").write_bytes(content)
    return Path(shutil.make_archive("a", kind, ".", "a.csv"))


def refusal(path):
    return failure(Session(), f"import delimited {path.name}").message


@pytest.mark.parametrize("kind", [*PACKERS, "zip", "gztar"])
def test_a_cut_off_compressed_file_is_refused(kind):
    path = packed(TEXT, kind)
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        assert path.name in refusal(path)


def test_plain_text_that_is_cut_before_its_last_cell_is_refused():
    start = TEXT.rindex(b"\n", 0, -1) + 1
    path = Path("a.csv")
    for length in range(start + 1, TEXT.rindex(b",") + 1):
        path.write_bytes(TEXT[:length])
        assert "line 13" in refusal(path)


@pytest.mark.parametrize("kind", [*PACKERS, "zip", "gztar"])
def test_a_file_that_unpacks_to_too_much_is_refused(kind, monkeypatch):
    path = packed(b"1,2\n" * 100_000, kind)
    assert len(loaded(path.name).data) == 100_000
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    assert "unpack it first" in refusal(path)
    assert compression.unpacked(packed(TEXT, kind)) == TEXT


@pytest.mark.parametrize("pandas_is_loaded", [True, False])
@pytest.mark.parametrize("step", ["head", "tail", "may_have_padded_integers"])
def test_a_file_that_is_emptied_while_it_loads(step, pandas_is_loaded, monkeypatch):
    path = Path("a.csv")
    path.write_bytes(b"x,y\n" + b"1,2\n" * 5000)
    original = getattr(TextFile, step)

    def emptying(*arguments):
        path.write_bytes(b"")
        return original(*arguments)

    monkeypatch.setattr(TextFile, step, emptying)
    monkeypatch.setattr(csv_parser, "_pandas_is_loaded", lambda: pandas_is_loaded)
    assert "changed while" in refusal(path)


def test_pandas_cannot_map_the_users_file(monkeypatch):
    path = Path("a.csv").absolute()
    path.write_bytes(TEXT)
    sources = []
    read_csv = pd.read_csv

    def watched(source, **options):
        sources.append(source)
        return read_csv(source, **options)

    monkeypatch.setattr(pd, "read_csv", watched)
    monkeypatch.setattr(csv_parser, "SMALL_FILE", 0)
    assert column(loaded(path), "x") == list(range(12))
    assert sources
    assert path not in sources


def test_windows_1252_with_a_byte_that_it_leaves_undefined():
    Path("a.csv").write_bytes(b"n,v\n1,caf\xe9 \x80\n2,a\x81b\n")
    assert column(loaded("a.csv"), "v") == ["café €", "a\x81b"]


def test_a_carriage_return_is_no_delimiter():
    session = Session(pd.DataFrame({"x": [1]}))
    command = 'export delimited a, delimiter("`=char(13)\'")'
    assert "one punctuation mark" in failure(session, command).message
