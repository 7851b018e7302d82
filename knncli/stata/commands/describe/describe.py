"""Which variables there are: describe and ds."""

import re
from collections.abc import Callable
from operator import attrgetter

from knncli.data.dataset import NUMERIC_TYPES, WIDEST_TEXT, Dataset, Variable
from knncli.errors import KnnError, ReturnCode, Span
from knncli.report.data.contents import Description, NameList
from knncli.report.result import Note, Result, Several
from knncli.stata.commands import Stores, command
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import varlist
from knncli.stata.language.words import matches_wildcards
from knncli.stata.runtime.workspace import Workspace

TEXTS: dict[str, Callable[[Variable], str]] = {
    "format": Variable.format_text,
    "varlabel": attrgetter("label"),
    "vallabel": attrgetter("value_label"),
}


@command("Describe", "[varlist]", options="Short SImple Fullnames VARList", stores=Stores.R)
def describe(workspace: Workspace, call: Call) -> Result:
    names = varlist(workspace.data, call.main, default_all=True)
    options = call.options
    return Description(
        workspace.data,
        names,
        whole=not call.main,
        short="short" in options,
        simple="simple" in options,
        full_names="fullnames" in options,
        with_sort_list="varlist" in options,
    )


@command(
    "ds",
    "[varlist]",
    options="NOT[(property)] HAS(property) INSEnsitive Alpha Detail Varwidth(#) SKIP(#)",
    stores=Stores.ALL_OF_R,
)
def ds(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    names = _chosen(data, varlist(data, call.main, default_all=True), options)
    if "alpha" in options:
        names.sort()
    shown: Result = NameList(
        names,
        data.variables,
        name_width=options.integer("varwidth", 12, 5, 32),
        gap=options.integer("skip", 2, 1, 10),
    )
    if "detail" in options and names:
        shown = Description(data, names, whole=False, short=False)
    return Several(shown, Note(varlist=" ".join(names)))


def _chosen(data: Dataset, names: list[str], options: Options) -> list[str]:
    if options.get("not") and "has" in options:
        raise KnnError("may not combine options has() and not()", span=options.written["not"])
    if "not" in options and not options["not"]:
        named = set(names)
        names = [name for name in data.variables if name not in named]
    wanted = options.get("has") or options.get("not")
    if not wanted:
        return names
    test = _test(wanted, ignore_case="insensitive" in options)
    return [name for name in names if test(data.variables[name]) == ("has" in options)]


def _test(wanted: Span, *, ignore_case: bool) -> Callable[[Variable], bool]:
    """Read a property, such as `type numeric` or `varlabel *price*`."""
    first, rest = words.first_word(wanted)
    kind = words.keyword(first, ["Type", "Format", "VARLabel", "VALLabel"], "property")
    if kind == "type":
        types = _types(rest)
        return lambda variable: _has_type(variable, types)
    fold = str.lower if ignore_case else str
    patterns = [fold(pattern) for pattern in words.free_words(rest.text)] or ["*"]

    def fits(variable: Variable) -> bool:
        text = fold(TEXTS[kind](variable))
        return bool(text) and any(matches_wildcards(text, pattern) for pattern in patterns)

    return fits


def _types(span: Span) -> set[str]:
    if not span:
        raise KnnError("expected a type here, such as numeric or string", ReturnCode.SYNTAX, span)
    types: set[str] = set()
    for word in words.words(span):
        if word.text[0].isdigit():
            types.update(f"str{width:g}" for width in words.numlist(word))
        elif re.fullmatch(r"str(\d+|L|#)", word.text):
            types.add(word.text)
        else:
            types.add(words.keyword(word, ["Numeric", "STRing", *NUMERIC_TYPES], "type"))
    return types


def _has_type(variable: Variable, types: set[str]) -> bool:
    if not variable.is_text:
        return "numeric" in types or variable.type in types
    if "string" in types:
        return True
    if not any(name.startswith("str") for name in types):  # a width takes a pass to find
        return False
    width = variable.text_width()
    if width > WIDEST_TEXT:
        return "strL" in types
    return "str#" in types or f"str{width}" in types
