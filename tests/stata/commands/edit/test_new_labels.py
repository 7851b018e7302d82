"""A command that makes a value label overwrites none."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows

LOW = '(1/5 = 1 "low")'


def with_label_grp():
    session = five_rows()
    session.run('generate old = 1; label define grp 1 "kept"; label values old grp')
    return session


@pytest.mark.parametrize(
    ("commands", "first"),
    [
        (f"recode n {LOW}, generate(grp)", "low"),
        (f"generate rp = n; recode rp {LOW}, prefix(g)", "low"),
        (f"generate grp = n; recode grp {LOW}", "low"),
        ("egen grp = group(g), label", "b"),
        ("encode g, generate(grp)", "b"),
    ],
)
def test_other_variables_keep_their_labels(commands, first):
    session = with_label_grp()
    session.run(commands)
    assert column(session, "old") == ["kept"] * 5
    assert column(session, "grp")[0] == first


def test_a_note_gives_the_new_name():
    session = with_label_grp()
    session.run('label define grp_2 1 "also kept"')
    [note] = session.run("egen grp = group(g), label").notes
    assert "named grp_3" in note


@pytest.mark.parametrize(
    "command", [f"recode n {LOW}, generate(r) label(grp)", "egen r = group(g), label(grp)"]
)
def test_a_name_that_is_taken_is_refused(command):
    session = with_label_grp()
    assert_refused(session, command, ReturnCode.ALREADY_DEFINED)
    session.run(f"label drop grp; {command}")
    assert list(session.run("label list")["labels"]) == ["grp"]


def test_the_same_labels_share_a_name():
    session = five_rows()
    session.run(f"recode n {LOW}, generate(a) label(l); recode n {LOW}, generate(b) label(l)")
    assert session.run("label list")["labels"] == {"l": {"1": "low"}}


@pytest.mark.parametrize(
    "command",
    [
        f"recode n {LOW}, generate(r) label(1a)",
        "encode g, generate(r) label(a b)",
        "generate r:1a = 1",
        "label values n a.b",
    ],
)
def test_an_invalid_name_is_refused(command):
    assert_refused(five_rows(), command, ReturnCode.SYNTAX)
