"""destring and tostring."""

import pytest

from knncli.errors import ReturnCode

from helpers import assert_refused, column, five_rows, printed, with_data


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ('generate r = "$" + string(n); destring r, replace ignore("$")', [1, 2, 3, 4, 5]),
        ("destring g, replace; rename g r", ["b", "a", "b", "a", "b"]),
        ("tostring n, generate(r)", ["1", "2", "3", "4", "5"]),
    ],
)
def test_new_values(commands, expected):
    session = five_rows()
    session.run(commands)
    assert column(session, "r") == expected


@pytest.mark.parametrize(
    ("text", "ignore", "number"),
    [
        ("$1e3", '"$", illegal', 1000),
        ("$1e3", '"$", aschars illegal', 1000),
        ("€1e3", '"€", asbytes', 1000),
        ("â1", '"ã¢", asbytes', 1),  # â is the first byte of ã, then the last of ¢
        ("$1,000", "$,", 1000),
        ("$1,000", '"$" ","', 1000),
        ("1 000", '" "', 1000),
    ],
)
def test_ignore(text, ignore, number):
    session = with_data(s=[text])
    session.run(f"destring s, replace ignore({ignore})")
    assert column(session, "s") == [number]


def test_suboptions_are_not_characters_to_ignore():
    session = with_data(s=["$1,5", "all"])
    [note] = session.run('destring s, replace ignore("$", illegal)').notes
    assert column(session, "s") == ["$1,5", "all"]
    assert '"1,5"' in note


@pytest.mark.parametrize("suboptions", ["asbytes illegal", "asbytes aschars"])
def test_suboptions_that_conflict(suboptions):
    command = f'destring g, replace ignore("a", {suboptions})'
    assert_refused(five_rows(), command, ReturnCode.OPTIONS_CONFLICT)


def test_tostring_loses_digits_only_by_force():
    session = with_data(x=[1.26, 2], whole=[1, 2])
    note = printed(session, "tostring x whole, replace format(%9.0f)")
    assert note == "x cannot be converted reversibly; no replace whole was byte now str1"
    assert column(session, "x") == [1.26, 2]
    assert "loss of information" in printed(session, "tostring x, replace format(%9.0f) force")
    assert column(session, "x") == ["1", "2"]


def test_tostring_loses_labels_only_by_force():
    session = with_data(x=[1])
    session.run('label define l 1 "one"; label values x l; tostring x, replace')
    session.run("tostring x, generate(copy)")
    assert (column(session, "x"), column(session, "copy")) == (["one"], ["1"])
    session.run("tostring x, replace force")
    assert column(session, "x") == ["1"]


def test_tostring_with_the_display_format_and_missing_values():
    session = with_data(x=[1.5, 2])
    session.run("replace x = .a in 2; format x %9.2f; tostring x, replace usedisplayformat")
    assert column(session, "x") == ["1.50", ".a"]
