"""What is written reads back, and takes no other file's place."""

import csv
import os
from pathlib import Path

import pandas as pd
import pytest

from knncli import KnnError, Session
from knncli.data.dataset import Dataset
from knncli.files import paths
from knncli.files.dta.dta_writer import write_dta

from helpers import column, dataset, failure, five_rows, loaded, with_data

FORMULAS = ["=SUM(A1)", "@x(1)", "+cmd|y", "-2+a!b", "'=1"]
HARMLESS = ["-5", "+44 20", "@name", "'tis", "a=b"]


def first_column(name):
    with open(name, newline="", encoding="utf-8") as file:
        return [row[0] for row in csv.reader(file)][1:]


@pytest.mark.parametrize("prepare", ["", "encode s, generate(e); drop s; rename e s"])
def test_formulas_are_guarded_and_read_back(prepare):
    session = with_data(s=FORMULAS + HARMLESS)
    session.run(prepare)
    assert "before 5 cells" in " ".join(session.run("export delimited a").notes)
    assert first_column("a.csv") == [f"'{text}" for text in FORMULAS] + HARMLESS
    assert column(loaded("a.csv"), "s") == FORMULAS + HARMLESS
    session.run("export delimited b, noguard")
    assert first_column("b.csv") == FORMULAS + HARMLESS


def test_a_lone_carriage_return_reads_back():
    with_data(s=["a\rb", "c"], x=[1, 2]).run("export delimited a")
    assert first_column("a.csv") == ["a\rb", "c"]
    assert column(loaded("a.csv"), "s") == ["a\rb", "c"]


@pytest.mark.parametrize(
    "command",
    [
        "export delimited keep.dta",
        "export delimited keep.zst",
        "outsheet using keep.xls",
        "export parquet keep.dta",
        "log using keep.dta",
    ],
)
def test_another_format_is_not_overwritten(command):
    old = Path(command.split()[-1])
    old.write_bytes(b"\xd0\xcf\x11\xe0 as a workbook starts")
    assert "change the extension" in failure(five_rows(), f"{command}, replace").message
    assert old.read_bytes().endswith(b"starts")


@pytest.mark.parametrize("has_links", [True, False])
def test_the_slower_of_two_writers_fails(tmp_path, monkeypatch, has_links):
    def no_link(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", no_link)
    path = tmp_path / "a"
    with (
        pytest.raises(KnnError, match="already exists"),
        paths.writing(path, replace=False) as slower,
        paths.writing(path, replace=False) as faster,
    ):
        slower.write_text("slower")
        faster.write_text("faster")
    assert (os.listdir(), path.read_text()) == (["a"], "faster")


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_loop_of_links():
    os.symlink("a.csv", "b.csv")
    os.symlink("b.csv", "a.csv")
    assert "loop" in failure(five_rows(), "export delimited a, replace").message
    assert sorted(os.listdir()) == ["a.csv", "b.csv"]


def test_save_notes_a_label_that_it_cuts():
    Path("a.csv").write_text("x " + "y" * 98 + "\n1\n")
    notes = loaded("a.csv").run("save a").notes
    assert "cut to 80 characters" in " ".join(notes)
    with pd.read_stata("a.dta", iterator=True) as reader:
        assert list(reader.variable_labels().values()) == ["x " + "y" * 78]


def test_save_refuses_a_zero_byte_and_its_advice_works():
    session = with_data(s=["a\0b"])
    advice = failure(session, "save a").message.partition("as in: ")[2]
    assert os.listdir() == []
    session.run(f"{advice}; save a")
    assert pd.read_stata("a.dta").s.tolist() == ["ab"]


def test_a_name_or_format_that_stata_would_reject(tmp_path):
    x = dataset(pd.DataFrame({"x": [1]})).variables["x"]
    with pytest.raises(KnnError, match="_cons is a reserved name"):
        write_dta(Dataset.of({"_cons": x}), tmp_path / "a.dta")
    with pytest.raises(KnnError, match="longer than 56 bytes"):
        write_dta(Dataset.of({"x": x._replace(format="%td" + "D" * 57)}), tmp_path / "a.dta")


def test_text_like_markup_stays_text_in_a_workbook():
    with_data(s=["<r><t>a</t></r>"]).run("export excel a")
    session = Session()
    session.run("import excel a, firstrow")
    assert column(session, "s") == ["<r><t>a</t></r>"]
