"""The macro function `list`, which treats macros as lists. Repeated items count separately."""

import re
from collections import Counter
from collections.abc import Callable

from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.language import words
from knncli.stata.language.expressions.context import Context

_MACRO = r"(\w+|(?:local|global)\(\w+\))"
_ITEM_AS_WRITTEN = r"""`".*?"'|"[^"]*"|\S+"""


def list_function(context: Context, span: Span) -> str:
    """Compute what follows `: list`."""

    def items(macro: str) -> list[str]:
        return words.free_words(_contents(context, macro))

    if form := re.fullmatch(rf"retok(?:enize)?\s+{_MACRO}", span.text):
        return " ".join(re.findall(_ITEM_AS_WRITTEN, _contents(context, form[1])))
    if form := re.fullmatch(rf"({'|'.join(_ON_ONE)})\s+{_MACRO}", span.text):
        return _ON_ONE[form[1]](items(form[2]))
    if form := re.fullmatch(rf"posof\s+(.+)\s+in\s+{_MACRO}", span.text):
        wanted = words.unquoted(Span.of(form[1]))
        listed = items(form[2])
        return str(listed.index(wanted) + 1) if wanted in listed else "0"
    if form := re.fullmatch(rf"{_MACRO}\s*([-|&]|===?|\sin\s)\s*{_MACRO}", span.text):
        return _ON_TWO[form[2].strip()](items(form[1]), items(form[3]))
    raise KnnError(
        f"invalid syntax; write list and one of {', '.join(_ON_ONE)} or retokenize before a "
        f'macro\'s name, one of {" ".join(_ON_TWO)} between two names, or posof "item" in name',
        ReturnCode.SYNTAX,
        span,
    )


def _contents(context: Context, macro: str) -> str:
    """Read a macro that is written as `name`, `local(name)` or `global(name)`."""
    kind, _, name = macro.removesuffix(")").rpartition("(")
    macros = context.globals if kind == "global" else context.frame.locals
    return macros.get(name, "")


def _written(items: list[str]) -> str:
    return " ".join(
        item if re.fullmatch(r'[^\s"]+', item) else words.quoted(item) for item in items
    )


def _paired_off(items: list[str], others: list[str]) -> tuple[list[str], list[str]]:
    """Split the items into those that find a partner among the others, and the rest."""
    free = Counter(others)
    paired = []
    unpaired = []
    for item in items:
        if free[item]:
            free[item] -= 1
            paired.append(item)
        else:
            unpaired.append(item)
    return paired, unpaired


def _without(items: list[str], others: list[str]) -> list[str]:
    return _paired_off(items, others)[1]


def _unique(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))


_ON_ONE: dict[str, Callable[[list[str]], str]] = {
    "uniq": lambda items: _written(_unique(items)),
    "dups": lambda items: _written(_without(items, _unique(items))),
    "sort": lambda items: _written(sorted(items)),
    "clean": _written,
    "sizeof": lambda items: str(len(items)),
}
_ON_TWO: dict[str, Callable[[list[str], list[str]], str]] = {
    "|": lambda left, right: _written(left + _without(right, left)),
    "&": lambda left, right: _written(_paired_off(left, right)[0]),
    "-": lambda left, right: _written(_without(left, right)),
    "==": lambda left, right: "1" if left == right else "0",
    "===": lambda left, right: "1" if sorted(left) == sorted(right) else "0",
    "in": lambda left, right: "0" if _without(left, right) else "1",
}
