"""Reading the names of variables, old or new, with their abbreviations, wildcards and ranges."""

import re

from knncli import limits
from knncli.compute.arrays import Array
from knncli.data import names
from knncli.data.dataset import Dataset
from knncli.data.lookup import find_variable, not_found, require_numbers
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.stata.language import stata_names, words
from knncli.stata.language.words import matches_wildcards

# One name or a range. A name may also be a header, as the file spelled it, in quotes.
SEVERAL = re.compile(r"[*?-]|^_all$")  # marks an item that is a wildcard or a range
ITEM = r"[^\s-]+(?:\s*-\s*[^\s-]+)?|-"
TYPES = re.compile(r"byte|int|long|float|double|str[0-9]*|strL")
_NUMBERED_RANGE = re.compile(r"(\w*?)([0-9]{1,5})\s*-\s*\1([0-9]{1,5})")
_CANDIDATES_SHOWN = 3


def variable_name(data: Dataset, span: Span) -> str:
    """Give the full name of the one variable that a span means."""
    name = words.unquoted(span)
    found = find_variable(data, name)
    if len(found) > 1:
        raise _ambiguous(name, found, span)
    if not found:
        stata_names.refuse_operator(span)
        raise not_found(data, name, span)
    return found[0]


def _ambiguous(name: str, candidates: list[str], span: Span) -> KnnError:
    shown = " or ".join(candidates[:_CANDIDATES_SHOWN])
    return KnnError(f"{name} is ambiguous: it could be {shown}", ReturnCode.NOT_FOUND, span)


def varlist(data: Dataset, span: Span, default_all: bool = False) -> list[str]:
    """List the variables named, each once. With `default_all`, naming none means all."""
    if not span:
        if default_all:
            return list(data.variables)
        raise KnnError("expected a list of variables here", ReturnCode.REQUIRED, span)
    found = [name for item in words.find_all(span, ITEM) for name in _item(data, item)]
    return list(dict.fromkeys(found))


def _item(data: Dataset, item: Span) -> list[str]:
    first, last = words.partition(item, "-")
    if last is not None:
        return _range(data, first, last, item)
    if item.text.startswith("(") and item.text.endswith(")"):  # as in tabulate(x)
        return varlist(data, item.cut(item.start + 1, item.end - 1))
    if item.text == "_all":
        return list(data.variables)
    if not item.text.startswith('"') and re.search(r"[*?~]", item.text):
        return _matching(data, item)
    return [variable_name(data, item)]


def _range(data: Dataset, first: Span, last: Span, item: Span) -> list[str]:
    if not first or not last:
        raise KnnError(
            "a range needs both ends, as in x1-x5; to sort downwards, use gsort",
            ReturnCode.SYNTAX,
            item,
        )
    order = list(data.variables)
    start = order.index(variable_name(data, first))
    stop = order.index(variable_name(data, last))
    if start > stop:
        raise KnnError(
            f"{order[start]} comes after {order[stop]} in the data; turn the range round",
            ReturnCode.NOT_FOUND,
            item,
        )
    return order[start : stop + 1]


def _matching(data: Dataset, item: Span) -> list[str]:
    """Match wildcards to names, or else to headers. ~ is like *, but must match just one."""
    pattern = item.text.replace("~", "*")
    matches = [name for name in data.variables if matches_wildcards(name, pattern)]
    if not matches:
        matches = [
            name
            for name, variable in data.variables.items()
            if matches_wildcards(variable.header, pattern)
        ]
    if not matches:
        raise not_found(data, item.text, item)
    if "~" in item.text and len(matches) > 1:
        raise _ambiguous(item.text, matches, item)
    return matches


def new_name(data: Dataset, name: str, span: Span | None = None) -> str:
    """Return the name, if a new variable may have it."""
    if not names.is_valid(name):
        raise KnnError(
            f"{name or 'nothing'} is not a valid name; use up to 32 letters, digits or _, "
            "no digit first, and no reserved word",
            ReturnCode.SYNTAX,
            span,
        )
    if name in data.variables:
        raise KnnError(
            f"variable {name} already defined; drop it or choose another name",
            ReturnCode.ALREADY_DEFINED,
            span,
        )
    return name


def check_room(data: Dataset, count: int) -> None:
    """Refuse too many new variables before any of them is made."""
    limits.check(len(data.variables) + count, limits.VARIABLES, "variables")


def new_names(data: Dataset, span: Span, count: int | None = None, advice: str = "") -> list[str]:
    """Read new names, where `x1-x3` stands for three. If `count` is known, `stub*` will do."""
    if count and span.text.endswith("*"):
        check_room(data, count)
        stub = span.text.removesuffix("*")
        return [new_name(data, f"{stub}{number}", span) for number in range(1, count + 1)]
    found = []
    for item in words.find_all(span, ITEM):
        found += [new_name(data, name, item) for name in _spelled_out(item.text)]
        check_room(data, len(found))
    if len(set(found)) < len(found):
        raise KnnError("a new variable is named twice", ReturnCode.ALREADY_DEFINED, span)
    if not found:
        raise KnnError("expected the name of a new variable here", ReturnCode.REQUIRED, span)
    if count is not None and len(found) != count:
        raise KnnError(
            f"expected {counted(count, 'new variable')} here{advice}",
            ReturnCode.TOO_FEW_VARIABLES if len(found) < count else ReturnCode.TOO_MANY_VARIABLES,
            span,
        )
    return found


def _spelled_out(item: str) -> list[str]:
    """Turn x1-x3 into x1, x2 and x3. Anything else, x3-x1 too, is left as it is."""
    numbered = _NUMBERED_RANGE.fullmatch(item)
    if not numbered:
        return [item]
    stub, first, last = numbered.groups()
    return [f"{stub}{number}" for number in range(int(first), int(last) + 1)] or [item]


def typed(span: Span) -> tuple[str | None, Span]:
    """Split off a leading storage type. All string types are one here."""
    word, rest = words.first_word(span)
    if not (rest and TYPES.fullmatch(word.text)):
        return None, span
    if word.text.startswith("str"):
        return "str", rest
    return word.text, rest


def numeric_values(data: Dataset, word: Span) -> Array:
    """Give the values of the one variable that is named, which must be numeric."""
    name = variable_name(data, word)
    numeric_varlist(data, word)  # this says what is wrong with text
    return data.variables[name].values


def numeric_varlist(data: Dataset, span: Span) -> list[str]:
    """List the variables named, which must be numeric. Naming none means all the numeric ones."""
    if not span:
        return [name for name, variable in data.variables.items() if not variable.is_text]
    found = varlist(data, span)
    for name in found:
        require_numbers(name, data.variables[name], span)
    return found
