"""Finding variables by name, abbreviation, wildcard or range, and checking new names."""

import re
from fnmatch import fnmatchcase

from knncli import limits
from knncli.data import names
from knncli.data.dataset import Dataset
from knncli.data.lookup import find_variable, not_found, require_numbers
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.stata.language import words

# A name may also be a header, as the file spelled it, in quotes.
ITEM = r"[^\s-]+(?:\s*-\s*[^\s-]+)?|-"
TYPES = re.compile(r"byte|int|long|float|double|str[0-9]*|strL")


def variable_name(data: Dataset, span: Span) -> str:
    name = words.unquoted(span)
    found = find_variable(data, name)
    if len(found) > 1:
        raise KnnError(
            f"{name} is ambiguous: it could be {' or '.join(found[:3])}", ReturnCode.NOT_FOUND, span
        )
    if not found:
        raise not_found(data, name, span)
    return found[0]


def varlist(data: Dataset, span: Span, default_all: bool = False) -> list[str]:
    """The variables named, each once."""
    if not span:
        if default_all:
            return list(data.variables)
        raise KnnError("expected a list of variables here", ReturnCode.REQUIRED, span)
    found = [name for item in words.find_all(span, ITEM) for name in _item(data, item)]
    return list(dict.fromkeys(found))


def _item(data: Dataset, item: Span) -> list[str]:
    order = list(data.variables)
    first, last = words.partition(item, "-")
    if last is not None and not (first and last):
        raise KnnError(
            "a range needs both ends, as in x1-x5; to sort downwards, use gsort",
            ReturnCode.SYNTAX,
            item,
        )
    if last is not None:
        start, stop = (order.index(variable_name(data, end)) for end in (first, last))
        if start > stop:
            raise KnnError(
                f"{order[start]} comes after {order[stop]} in the data; turn the range round",
                ReturnCode.NOT_FOUND,
                item,
            )
        return order[start : stop + 1]
    if item.text == "_all":
        return order
    if item.text[0] == '"' or not re.search(r"[*?~]", item.text):
        return [variable_name(data, item)]
    pattern = item.text.replace("~", "*").replace("[", "[[]")
    matches = [name for name in order if fnmatchcase(name, pattern)]
    matches = matches or [
        name for name in order if fnmatchcase(data.variables[name].header, pattern)
    ]
    if not matches:
        raise not_found(data, item.text, item)
    if "~" in item.text and len(matches) > 1:
        raise KnnError(
            f"{item.text} is ambiguous: it could be {' or '.join(matches[:3])}",
            ReturnCode.NOT_FOUND,
            item,
        )
    return matches


def new_name(data: Dataset, name: str, span: Span | None = None) -> str:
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


def new_names(data: Dataset, span: Span, count: int | None = None, advice: str = "") -> list[str]:
    """New variables, where `x1-x3` stands for three. If their `count` is known, so does `stub*`."""
    if count and span.text.endswith("*"):
        limits.check(len(data.variables) + count, limits.VARIABLES, "variables")
        return [new_name(data, f"{span.text[:-1]}{number + 1}", span) for number in range(count)]
    found = []
    for item in words.find_all(span, ITEM):
        if numbered := re.fullmatch(r"(\w*?)([0-9]{1,5})\s*-\s*\1([0-9]{1,5})", item.text):
            spelled = [f"{numbered[1]}{n}" for n in range(int(numbered[2]), int(numbered[3]) + 1)]
        else:
            spelled = []
        found += [new_name(data, name, item) for name in spelled or [item.text]]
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


def typed(span: Span) -> tuple[str | None, Span]:
    """Split off a leading storage type. All string types are one here."""
    word, rest = words.first_word(span)
    if not (rest and TYPES.fullmatch(word.text)):
        return None, span
    return "str" if word.text.startswith("str") else word.text, rest


def numeric_varlist(data: Dataset, span: Span) -> list[str]:
    """The variables named, which must be numeric; or all the numeric ones."""
    if not span:
        return [name for name, variable in data.variables.items() if not variable.is_text]
    names = varlist(data, span)
    for name in names:
        require_numbers(name, data.variables[name], span)
    return names
