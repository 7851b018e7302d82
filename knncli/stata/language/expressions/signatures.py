"""Checking a function's arguments against its signature.

A signature has a letter for each argument:

    n   a number
    s   a string
    a   either, as long as all the a's agree
    x   either

A capital marks an optional argument, and a trailing * repeats the last.
"""

import math
from functools import cache

from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language.expressions.operators import Value, is_text, mismatch, numeric


def checked(signature: str, name: Span, arguments: list[Value]) -> list[Value]:
    """Return the arguments, with numbers as floats, or raise an error if they do not fit."""
    letters, least, most = _parsed(signature)
    if not least <= len(arguments) <= most:
        raise KnnError(f"{name.text}() takes {_how_many(least, most)}", ReturnCode.SYNTAX, name)
    if letters:
        _check_kinds(letters.ljust(len(arguments), letters[-1]), name, arguments)
    return [value if is_text(value) else numeric(value, name) for value in arguments]


@cache
def _parsed(signature: str) -> tuple[str, int, float]:
    """Give the letters in lower case, and the least and most arguments allowed."""
    letters = signature.rstrip("*")
    required = [letter for letter in letters if letter.islower()]
    most = math.inf if signature.endswith("*") else len(letters)
    return letters.lower(), len(required), most


def _how_many(least: int, most: float) -> str:
    if least == most == 1:
        return "1 argument"
    if least == most:
        return f"{least} arguments"
    if most == math.inf:
        return f"{least} or more arguments"
    return f"{least} to {most} arguments"


def _check_kinds(letters: str, name: Span, arguments: list[Value]) -> None:
    pairs = list(zip(letters, arguments, strict=False))
    if len({is_text(value) for letter, value in pairs if letter == "a"}) > 1:
        raise mismatch(name, f"{name.text}() cannot mix strings and numbers")
    for place, (letter, value) in enumerate(pairs, start=1):
        if letter == "n" and is_text(value):
            raise mismatch(name, f"argument {place} of {name.text}() must be a number")
        if letter == "s" and not is_text(value):
            raise mismatch(name, f"argument {place} of {name.text}() must be a string")
