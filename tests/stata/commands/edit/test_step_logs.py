"""The data steps against logs of real Stata, which are run again command by command."""

import re

import numpy as np
import pandas as pd
import pytest

from knncli import Session

from helpers import failure, stata, trimmed, with_data

NEWER_WORDING = {
    "Result                           # of obs.": "Result                      Number of obs",
    "    not matched  ": "    Not matched  ",
    "    matched      ": "    Matched      ",
    "matched (3)": "Matched (3)",
    "master only": "Master only",
    "using only": "Using only",
    "missing updated (4)": "Missing updated (4)",
    "nonmissing conflict (5)": "Nonmissing conflict (5)",
}


def steps(name):
    """Each command of a log, with what it printed. The rows of an `input` join their command."""
    text = stata(name)
    for old, new in NEWER_WORDING.items():
        text = text.replace(old, new)
    for entry in re.split(r"^\. (?:capture noisily )?", text, flags=re.MULTILINE)[1:]:
        command, _, output = entry.partition("\n")
        if command.startswith("input"):
            command = "\n".join([command, *re.findall(r"^ +\d+\. (.*)", output, re.MULTILINE)])
        yield command, trimmed(output)


def replay(names, compared, *, refusals=(), edit=lambda command: command):
    """Compare the output of some commands. One that printed a refusal must fail with it."""
    session = Session()
    session.run("set type float; set linesize 79")
    for name in names:
        for command, expected in steps(name):
            refusal = next((text for text in refusals if text in expected), None)
            if refusal:
                assert failure(session, command).message.startswith(refusal)
            elif command.split()[0].rstrip(",") in compared.split():
                assert trimmed(session.run(command).text) == expected, command
            else:
                session.run(edit(command))
    return session


def test_merge():
    refusals = [
        "after merge, not all observations matched",
        "variable id does not uniquely identify observations in the master data",
    ]
    # The log labels 1 as "um" in one file and "one" in the other, which we refuse.
    replay(
        ["merge", "merge_options"],
        "merge list",
        refusals=refusals,
        edit=lambda command: command.replace('"one"', '"um"'),
    )


def test_the_labels_of_the_merge_log_are_refused():
    session = Session()
    for command, _ in steps("merge"):
        if command.startswith("merge"):
            break
        session.run(command)
    assert '1 is "um" in memory but "one" in the file' in failure(session, command).message


@pytest.mark.parametrize(
    ("number", "key", "in_memory", "in_file"),
    [(0, "age", 34, 35), (1, "schoolnr", 2287, 2287), (2, "sampl", 10351, 10337)],
)
def test_the_newer_table_of_merge(number, key, in_memory, in_file):
    command, expected = list(steps("merge_newer"))[number]
    with_data(**{key: range(in_file)}).run(f"save {command.split()[-1]}")
    assert trimmed(with_data(**{key: range(in_memory)}).run(command).text) == expected


def test_merge_widens_a_type():
    command, expected = list(steps("merge_newer"))[3]
    with_data(cnum=[1]).run("generate float api99 = .5; save county_data")
    session = Session(pd.DataFrame({"cnum": np.ones(6194)}))
    session.run("generate int api99 = 600")
    assert trimmed(session.run(command).text) == expected


def test_collapse_and_expand():
    replay(["collapse", "collapse_expand"], "collapse list expand")


def test_the_types_and_labels_of_collapse():
    session = Session()
    session.run("set type float")
    for command, expected in steps("collapse"):
        shown = trimmed(session.run(command).text)
        if command == "describe":
            assert shown.splitlines()[-11:] == expected.splitlines()[-11:]


def test_duplicates():
    replay(["duplicates"], "duplicates list")


def test_split():
    session = with_data(nome2=["ana", "bia", "caio"])
    command = "split nome2, parse(n) generate(pp)"
    assert trimmed(session.run(command).text) == dict(steps("split_convert"))[command]
    assert session.data.fillna("")[["pp1", "pp2"]].to_numpy().tolist() == [
        ["a", "a"],
        ["bia", ""],
        ["caio", ""],
    ]


def test_clonevar_and_ds():
    refusals = ["may not combine options has() and not()"]
    session = replay(["clonevar_ds"], "clonevar ds return", refusals=refusals)
    assert "xc float %9.0g Dose given" in " ".join(session.run("describe xc").text.split())


def test_mark_and_markout():
    refusals = ["mkf not byte", "variable m1 already defined"]
    replay(["mark"], "mark markout list count", refusals=refusals)
