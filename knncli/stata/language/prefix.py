"""The grammar of prefixes: commands that are written before another, and run it."""

from typing import NamedTuple

from knncli.errors import Span
from knncli.stata.language import words

QUIETLY = "QUIetly"
NOISILY = "Noisily"
BARE = (QUIETLY, NOISILY, "CAPture")  # these take no arguments, so their colon is optional
WITH_ARGUMENTS = ("by", "BYSort", "xi", "VERSion")
SPELLINGS = BARE + WITH_ARGUMENTS


class Prefix(NamedTuple):
    """A prefix's own arguments, and the command after it, which is None if a colon is lacking."""

    spelling: str
    arguments: Span
    command: Span | None


def split(spelling: str, rest: Span) -> Prefix:
    """Parse what follows a prefix's name."""
    if spelling in WITH_ARGUMENTS:
        return Prefix(spelling, *words.partition(rest, ":"))
    command = rest.cut(rest.start + 1) if rest.text.startswith(":") else rest
    return Prefix(spelling, rest.cut(end=rest.start), command)


def peel(text: Span, among: tuple[str, ...] = SPELLINGS) -> tuple[list[str], Span]:
    """Return the spellings of the prefixes that the text starts with, and what follows them."""
    found: list[str] = []
    while True:
        word, rest = words.first_word(text)
        spelling = next((name for name in among if words.abbreviates(word.text, name)), None)
        if spelling is None:
            return found, text
        command = split(spelling, rest).command
        if command is None:
            return found, text
        found.append(spelling)
        text = command
