"""Each option of the file commands is honoured or refused."""

from pathlib import Path

import pytest

from knncli.errors import Unsupported

from helpers import column, failure, five_rows, loaded, with_data


@pytest.mark.parametrize(
    ("options", "expected"),
    [("stripquotes(default) bindquotes(strict)", 'a, "b"'), ("stripquotes(yes)", "a, b")],
)
def test_stripquotes(options, expected):
    Path("a.csv").write_text('s,x\n"a, ""b""",1\n')
    assert column(loaded("a.csv", options), "s") == [expected]


@pytest.mark.parametrize(
    "command",
    [
        "import delimited a, bindquotes(nobind)",
        "import delimited a, stripquotes(no)",
        "export excel a.xls",
        "export excel a, sheet(b, modify)",
        "save a.tmp",
        "save, replace",
        "sysuse auto, clear",
        "confirm number 1",
        "confirm byte variable x",
        "confirm numeric format %9.0g",
    ],
)
def test_capture_does_not_hide_what_we_lack(command):
    assert isinstance(failure(five_rows(), f"capture {command}"), Unsupported)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("import delimited a, bindquotes(oops)", 198),
        ('insheet using a, comma delimiter(";")', 184),
        ('outsheet using a, comma delimiter(";")', 184),
        ("log using a, text smcl", 184),
        ("log using a; log using b", 604),
        ("log using a; log using a, name(b) append", 604),
        ("log using a; log close other", 606),
        ("confirm new file nowhere/a", 603),
    ],
)
def test_refusals(command, code):
    assert failure(five_rows(), command).code == code


def test_outsheet_quotes_text_unless_told_not_to():
    with_data(s=["a"], x=[1]).run("outsheet using a, nonames; outsheet using b, nonames noquote")
    assert Path("a.out").read_text() == '"a"\t1\n'
    assert Path("b.out").read_text() == "a\t1\n"


def test_named_logs():
    five_rows().run(
        "log using a; log using b, name(second); display 1; log off second; display 2; "
        "log on second; log close; display 3; log close _all; display 4"
    )
    assert Path("a.log").read_text() == "1\n2\n"
    assert Path("b.log").read_text() == "1\n3\n"


def test_smcl_gets_a_note():
    assert "plain text" in " ".join(five_rows().run("log using a, smcl").notes)
