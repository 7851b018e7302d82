"""What makes a variable name, and how headers become names."""

import re
import unicodedata
from collections.abc import Sequence

LONGEST = 32
RESERVED = {
    "_all",
    "_n",
    "_N",
    "_pi",
    "_rc",
    "byte",
    "double",
    "float",
    "if",
    "in",
    "int",
    "long",
    "strL",
    "using",
    "with",
}


def is_valid(name: str) -> bool:
    return name.isidentifier() and len(name) <= LONGEST and name not in RESERVED


def legal_part(text: str) -> str:
    """The text without the characters that no name may hold."""
    composed = unicodedata.normalize("NFC", text)
    # The underscore lets digits pass, which may not come first.
    return "".join(character for character in composed if f"_{character}".isidentifier())


def from_header(header: str, case: str = "lower") -> str:
    """What is left of a header for a name, which may be nothing."""
    if case == "lower":
        header = header.lower()
    elif case == "upper":
        header = header.upper()
    return re.sub(r"^\d+", "", legal_part(header))[:LONGEST]


def is_positional(name: str) -> bool:
    """Whether the name is like those given for a column's place, such as v3."""
    return re.fullmatch(r"v[0-9]+_*", name) is not None


def from_headers(headers: Sequence[str], case: str = "lower", first_column: int = 1) -> list[str]:
    """A distinct name for each header.

    As in Stata, a header that leaves no usable name, or repeats one, gives v and its column number.
    """
    wanted = [from_header(header, case) for header in headers]
    spoken_for = set(wanted)
    used = set()
    names = []
    for column, name in enumerate(wanted, start=first_column):
        if not is_valid(name) or name in used:
            name = f"v{column}"
            while name in spoken_for:
                name += "_"
        used.add(name)
        names.append(name)
    return names
