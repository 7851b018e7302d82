"""Stata, Excel and Parquet files, and writing without loss."""

import os
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from knncli import Session

from helpers import SAMPLES, cli, column, failure, with_data

pytestmark = pytest.mark.filterwarnings("error")

MIXED = {"x": [0.1 + 0.2, np.nan, -1e-300], "class": [1, 2, 3], "code": ["007", "=1+1", "日本"]}


@pytest.mark.parametrize(
    ("write", "name"),
    [
        ("save", "a.dta"),
        ("export excel", "a.xlsx"),
        ("export parquet", "a.parquet"),
        ("export delimited", "a.tsv"),
    ],
)
def test_every_format_by_its_extension(write, name):
    with_data(**MIXED).run(f"{write} {name}")
    assert cli("-d", name, "export delimited -, noguard").stdout == pd.DataFrame(MIXED).to_csv(
        index=False
    )
    assert failure(with_data(**MIXED), f"{write} {name}").code == 602


def test_dta_keeps_types_labels_and_missing_values():
    session = with_data(n=[1, 2, 3])
    for kind in ("byte", "int", "long", "float", "double"):
        session.run(f"generate {kind} v{kind} = cond(n == 1, 1, cond(n == 2, ., .z))")
    session.run(
        'label define l 1 "one" .z "refused"; label values vbyte l; '
        'label variable n "Count"; format vlong %td'
    )
    before = session.run("list").text
    session.run("save a; use a, clear")
    assert session.run("list").text == before
    assert [details["type"] for details in session.run("describe v*")["variables"].values()] == [
        "byte",
        "int",
        "long",
        "float",
        "double",
    ]
    with pd.read_stata(
        "a.dta",
        iterator=True,
        convert_missing=True,
        convert_dates=False,
        convert_categoricals=False,
    ) as reader:
        assert {str(value) for value in reader.read().iloc[2, 1:]} == {".z"}
        assert reader.variable_labels()["n"] == "Count"


@pytest.mark.parametrize("version", [114, 117, 118])
def test_dta_from_another_writer(version):
    pd.DataFrame(
        {"x": np.float32([0.1, np.nan]), "g": pd.Categorical(["b", "a"]), "s": ["é", ""]}
    ).to_stata("a.dta", version=version, write_index=False)
    session = Session()
    session.run("use a; assert x == float(.1) | x == .; assert g == 2 - _n")
    assert (column(session, "g"), column(session, "s")) == (["b", "a"], ["é", None])


def test_excel_options():
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        workbook.add_worksheet("Notes").write(0, 0, "nothing")
        sheet = workbook.add_worksheet("Data")
        for row, cells in enumerate(
            [["Title"], [], ["Size", "Kind", "More"], [1.5, "a", 1], ["NA", "b ", 2], ["2", "c", 3]]
        ):
            sheet.write_row(row, 0, cells)
    session = Session()
    session.run("import excel a, sheet(Data) firstrow")
    assert (column(session, "Size"), column(session, "Kind")) == ([1.5, None, 2], list("abc"))
    session.run("import excel a, sheet(Data) cellrange(B4:C5)")
    assert session.data.to_dict("list") == {"B": ["a", "b"], "C": [1, 2]}
    assert "did you mean Data?" in failure(session, "import excel a, sheet(data1)").message


def test_numeric_cells_keep_their_values_and_empty_rows_their_place():
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        workbook.add_worksheet().write_column(0, 0, ["x", 1.234, "1,5", 2])
    session = Session()
    session.run("import excel a, firstrow; replace x = . in 3; set obs 4; replace x = 9 in 4")
    session.run("export excel b; import excel b, firstrow clear")
    assert column(session, "x") == [1.234, 1.5, None, 9]


def test_text_stays_text_in_a_workbook():
    with_data(**MIXED).run("export excel a")
    sheet = zipfile.ZipFile("a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=1+1</t>" in sheet
    assert "<f>" not in sheet


@pytest.mark.parametrize("name", ["a.dta", "a.xlsx", "a.parquet", "a.csv.gz"])
def test_damaged_files(tmp_path, name):
    (tmp_path / name).write_bytes((SAMPLES / "iris.csv").read_bytes())
    assert "damaged" in failure(Session(), f"use {name}").message


@pytest.mark.parametrize("trouble", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch, trouble):
    def half_written(frame, path, **options):
        path.write_text("half")
        raise trouble

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", half_written)
    with pytest.raises(BaseException, match="No space left" if trouble.args else "^$"):
        with_data(**MIXED).run("export delimited a, replace")
    assert (os.listdir(), (tmp_path / "a.csv").read_text()) == (["a.csv"], "old")


def test_append_refuses_to_mix_codings():
    with_data(s=["b", "c"]).run("encode s, generate(g); save other")
    session = with_data(s=["a", "b"])
    assert failure(session, "encode s, generate(g); append using other").code == 106
