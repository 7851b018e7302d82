"""Reading Stata's logs of candisc, manova and pca."""

import re

from knncli import Session

from helpers import stata, trimmed


def logged(name, command):
    """What Stata printed for the command, up to the next command or cut."""
    after = stata(name).split(f". {command}\n")[1]
    return trimmed(re.split(r"^(?:\. |\[\.\.\.\])", after, flags=re.MULTILINE)[0])


def simulated():
    """The data that the log of pca makes from its seed."""
    session = Session()
    session.run("\n".join(re.findall(r"^\. ((?:set|gen) .*)", stata("pca"), flags=re.MULTILINE)))
    return session
