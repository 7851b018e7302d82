from datetime import date, datetime, time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from knncli import Session

from helpers import FIXTURES, SAMPLES, assert_refused, column, failure, five_rows, printed

WRITERS = {
    "a.sav": pyreadstat.write_sav,
    "a.zsav": lambda *given, **options: pyreadstat.write_sav(*given, compress=True, **options),
    "a.por": pyreadstat.write_por,
    "a.xpt": lambda *given, **more: pyreadstat.write_xport(*given, file_format_version=5, **more),
    "a.v8xpt": pyreadstat.write_xport,
}


def after(commands):
    session = Session()
    session.run(commands)
    return session


@pytest.mark.parametrize("name", ["iris.sav", "iris.sas7bdat"])
def test_the_irises(name):
    data = after(f'use "{FIXTURES / name}"').data
    assert data.shape == (150, 5)
    assert data.iloc[0].tolist() == [5.1, 3.5, 1.4, 0.2, "setosa"]
    lengths = pd.read_csv(SAMPLES / "iris.csv")["seplen"]
    np.testing.assert_allclose(data.iloc[:, 0], lengths)


@pytest.mark.parametrize("name", WRITERS)
def test_values_labels_and_dates(name):
    frame = pd.DataFrame(
        {
            "X": [1.5, np.nan],
            "S": ["a", ""],
            "DAY": [date(1960, 1, 3), None],
            "MOMENT": [datetime(1960, 1, 1, 0, 0, 2), datetime(2020, 2, 29, 12)],
            "CLOCK": [time(0, 1, 5), None],
        }
    )
    WRITERS[name](frame, name, column_labels={"X": "Height"})
    session = after(f"use {name}")
    assert column(session, "x") == [1.5, None]
    assert column(session, "s") == ["a", None]
    assert column(session, "clock") == [65, None]
    assert column(session, "moment") == frame["MOMENT"].tolist()
    assert printed(session, "display day[1], day[2], moment[1]") == "2 . 2000"
    assert printed(session, "display \"`: variable label x' `: format day'\"") == "Height %td"


def test_declared_missing_values_become_letters_and_keep_their_labels():
    pyreadstat.write_sav(
        pd.DataFrame({"q": [1, 99, -1, -5, np.nan], "s": ["a", "u", "a", "a", "a"]}),
        "a.sav",
        variable_value_labels={"q": {1: "yes", 99: "refused", -1: "skipped", 1.5: "half"}},
        missing_ranges={"q": [{"lo": -9, "hi": -1}, 99], "s": ["u"]},
    )
    session = Session()
    assert "see q" in session.run("import spss a").notes[0]
    assert printed(session, "display q[1], q[2], q[3], q[4], q[5]") == "1 .b .a . ."
    assert column(session, "s") == ["a", None, "a", "a", "a"]
    session.run("save a; use a")
    assert column(session, "q") == ["yes", "refused", "skipped", None, None]


@pytest.mark.parametrize(
    ("command", "name", "variable"),
    [
        ("import spss", "a.sav", "Age"),
        ("import sasxport5", "a.xpt", "age"),
        ("import sasxport8", "a.v8xpt", "Age"),
    ],
)
def test_part_of_a_file(command, name, variable):
    WRITERS[name](pd.DataFrame({"Age": [20, 30, 40], "z": [0, 1, 1]}), name)
    session = after(f"{command} {variable} if z == 1 using a")
    assert session.data.to_dict("list") == {variable: [30, 40]}
    assert_refused(five_rows(), f"{command} a", 4)
    assert_refused(five_rows(), f"{command} nosuch using a, clear", 111)


def test_import_sas():
    session = after(f'import sas using "{FIXTURES / "iris"}", case(upper)')
    assert column(session, "SPECIES")[0] == "setosa"


def test_text_in_another_encoding(tmp_path):
    WRITERS["a.xpt"](pd.DataFrame({"s": ["caf#"]}), "a.xpt")
    path = tmp_path / "a.xpt"
    path.write_bytes(path.read_bytes().replace(b"caf#", "café".encode("latin1")))
    assert "encoding(latin1)" in failure(Session(), "use a.xpt").message
    assert column(after("import sasxport5 a, encoding(latin1)"), "s") == ["café"]


@pytest.mark.parametrize("name", [*WRITERS, "a.sas7bdat"])
def test_damaged_files(tmp_path, name):
    (tmp_path / name).write_text("x,y\n1,2\n")
    assert "damaged" in failure(Session(), f"use {name}").message


def test_lettered_missing_values_and_a_catalog(tmp_path, monkeypatch):
    """No library writes these SAS files, so pyreadstat's reading of a Stata file stands in."""
    after("input q\n1\n.b\n.\nend\nsave a")
    (tmp_path / "a.dta").rename("a.sas7bdat")
    frame, details = pyreadstat.read_dta("a.sas7bdat", user_missing=True)
    details.variable_to_label = {"q": "ANSWER"}
    catalog = SimpleNamespace(value_labels={"ANSWER": {1.0: "yes", "B": "refused"}})
    (tmp_path / "formats.sas7bcat").touch()
    monkeypatch.setattr(pyreadstat, "read_sas7bdat", lambda *_, **__: (frame, details))
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, catalog))
    session = after("import sas a, bcat(formats)")
    assert printed(session, "display q[1], q[2], q[3]") == "1 .b ."
    assert column(session, "q") == ["yes", "refused", None]


def test_a_format_of_the_user_is_no_date():
    session = after(f'use "{FIXTURES / "user_format.xpt"}"')
    assert column(session, "x") == [1, 2, 3]


def test_a_code_for_missing_among_dates():
    session = after(f'import spss "{FIXTURES / "coded_date.sav"}", missing(-99)')
    assert column(session, "d") == [datetime(2020, 1, 2), None]


def test_a_portable_file_has_one_kind_of_missing():
    session = after(f'use "{FIXTURES / "declared_missing.por"}"')
    assert printed(session, "display u[1], u[2]") == "1 ."


def test_a_blank_name(tmp_path):
    WRITERS["a.sav"](pd.DataFrame({"QQ": [1], "b": [2]}), "a.sav")
    path = tmp_path / "a.sav"
    path.write_bytes(path.read_bytes().replace(b"QQ", b"  ", 1))
    assert "no name" in failure(Session(), "use a.sav").message


def test_a_transport_file_of_two_datasets(tmp_path):
    WRITERS["a.xpt"](pd.DataFrame({"x": [1]}), "a.xpt")
    content = (tmp_path / "a.xpt").read_bytes()
    (tmp_path / "a.xpt").write_bytes(content + content[240:])
    assert "several datasets" in failure(Session(), "use a.xpt").message
