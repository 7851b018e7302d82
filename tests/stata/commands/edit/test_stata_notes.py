"""The commands that change data, against logs of real Stata. The data are made to fit the logs."""

import re

import numpy as np
import pytest

from knncli import Session

from helpers import column, stata, trimmed, with_data


def logged(name):
    """Each command of a log, with what Stata printed for it."""
    entries = re.split(r"^\. ", stata(name), flags=re.MULTILINE)[1:]
    parts = [entry.partition("\n") for entry in entries]
    return [(command, trimmed(output)) for command, _, output in parts]


NOTES = dict(logged("editing_notes"))


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        ("tostring mpg, gen(mpg2)", {"mpg": [22, 17]}),
        ("destring mpg, gen(mpg2)", {"mpg": ["22", "17"]}),
        ("destring make, gen(make2)", {"make": ["AMC"]}),
        ("destring make, gen(make2) force", {"make": ["AMC"] * 73}),
        ('destring wages, replace ignore("€,")', {"wages": ["€1,200", "€900"]}),
        ("recode setting_g min/69=1 70/79=2 80/max=3", {"setting_g": range(65, 85)}),
        (
            "recode f1psepln (1/2 = 1) (3/4 = 2) (5 = 3) (6 = .) (. = .), gen(newpln)",
            {"f1psepln": [1, np.nan] + [2, 3, 4, 5, 6] * 2799},
        ),
    ],
)
def test_notes(command, columns):
    assert trimmed(with_data(**columns).run(command).text) == NOTES[command]


def test_notes_of_mvdecode():
    counts = {"bystexp": 924, "bysex": 819, "byrace": 924, "byses1": 924, "f1psepln": 1958}
    session = with_data(**{name: [-4] * n + [1] * (2000 - n) for name, n in counts.items()})
    command = "mvdecode `allvar', mv(-9/-2)"
    session.run(f"local allvar {' '.join(counts)}")
    assert trimmed(session.run(command).text) == NOTES[command]


def test_notes_of_compress():
    session = Session()
    session.run("set obs 74")
    for name in ("mpg", "rep78", "trunk", "turn"):
        session.run(f"generate int {name} = _n")
    # Strings have no width here, so the 74 bytes that Stata saves on make are not there to save.
    expected = NOTES["compress"].replace("  variable make was str18 now str17\n", "")
    assert trimmed(session.run("compress").text) == expected.replace("370", str(370 - 74))


def in_newer_wording(note):
    """Stata 14's notes, in the words that editing_notes.txt shows for later versions."""
    note = note.replace("v contains", "v: contains").replace("v replaced", "replaced")
    return note.replace("(dup: 5 changes made)", "(5 changes made to dup)")


def test_a_log_of_stata_14():
    session = with_data(
        nome=["ana", "bia", "caio", "ana", "bia"],
        v=["10", "$1,000", "n.d.", "10", "x"],
        dup=[1, 0, 0, 1, 1],
    )
    session.run("generate float x = _n")
    for command, output in logged("editing_stata14"):
        assert trimmed(session.run(command).text) == in_newer_wording(output), command
    # The log ends with a list of these first three rows.
    session.run("keep in 1/3")
    assert column(session, "v") == [10, None, None]
    assert column(session, "dup") == [9, -1, -1]
    assert column(session, "nome2") == ["ana", "bia", "caio"]
    session.run("assert rc == cond(_n == 1, 10, 20); decode rc, generate(shown)")
    assert column(session, "shown")[0] == "um"


@pytest.mark.parametrize(
    ("name", "definition"),
    [
        ("m", "mean(x), by(g)"),
        ("sd", "sd(x), by(g)"),
        ("n", "count(x), by(g)"),
        ("t", "total(x)"),
        ("md", "median(x)"),
        ("z", "std(x)"),
        ("grp", "group(g y)"),
        ("rm", "rowmean(x y)"),
        ("rt", "rowtotal(x y)"),
        ("rn", "rownonmiss(x y)"),
        ("rmax", "rowmax(x y)"),
    ],
)
def test_values_of_egen(name, definition):
    """The log lacks the definitions, so they are inferred from the names."""
    lines = re.findall(r"\| (.*\w) \|", stata("egen"))
    header, *rows = [re.split(r"\s{2,}", line.strip()) for line in lines]

    def listed(variable):
        cells = [row[header.index(variable)] for row in rows]
        return [np.nan if cell == "." else float(cell) for cell in cells]

    session = with_data(g=listed("g"), x=listed("x"), y=listed("y"))
    session.run(f"egen {name} = {definition}")
    np.testing.assert_allclose(session.data[name].astype(float), listed(name), rtol=1e-6)
