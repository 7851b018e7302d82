"""Replay a log of real Stata."""

import re

from knncli import Session

from helpers import printed, stata

# The differences that man/compatibility.md lists.
OURS = {
    "display string(1/3)": ".3333333333",
    "display string(1234567890)": "1234567890",
    'display upper("Abc") lower("ABC") proper("joão da silva")': "ABCabcJoão Da Silva",
    'display "`y\'"': "1e+20",
    'display "`=1/7\'"': ".14285714285714285",
}
LACKING = ("abbrev(", "c(maxdouble)")


def test_expressions_print_what_stata_printed():
    session = Session()
    entries = re.split(r"^\. ", stata("expressions"), flags=re.MULTILINE)[1:]
    assert len(entries) == 21
    for entry in entries:
        command, _, logged = entry.partition("\n")
        if not any(name in command for name in LACKING):
            shown = printed(session, command)
            assert shown.strip() == OURS.get(command, logged.strip()), command
