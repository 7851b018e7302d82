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
    return "".join(c for c in unicodedata.normalize("NFC", text) if f"_{c}".isidentifier())


def from_headers(headers: Sequence[str], case: str = "lower", first_column: int = 1) -> list[str]:
    """As in Stata, a header that leaves no usable name, or repeats one, gives v and its column
    number.
    """
    recase = {"lower": str.lower, "upper": str.upper}.get(case, str)
    wanted = [re.sub(r"^\d+", "", legal_part(recase(header)))[:LONGEST] for header in headers]
    taken, names = set(wanted), dict[str, None]()
    for column, name in enumerate(wanted, start=first_column):
        if not is_valid(name) or name in names:
            name = f"v{column}"
            while name in taken:
                name += "_"
        names[name] = None
    return list(names)
