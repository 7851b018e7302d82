"""Reading the arguments of a program: syntax and marksample."""

import math
import re
from typing import NamedTuple

import numpy as np

from knncli.data import names
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, ReturnCode, Span
from knncli.stata.commands import command
from knncli.stata.commands.programming.macros import temporary_name
from knncli.stata.commands.programming.numlist_rules import checked_numlist, is_rule
from knncli.stata.language import stata_names, varlist, words
from knncli.stata.language.effects import has_factor_terms, variables_in_terms, written_terms
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.macros.values import as_text
from knncli.stata.language.syntax import Call, Options, Syntax, parse
from knncli.stata.runtime.workspace import Workspace

_ELEMENT = re.compile(r"[\[\],]|(?P<name>[^\s\[\],(]+)(?:\((?P<detail>[^()]*)\))?")
_QUALIFIER = r"(?<![^\s)\]\"'])(?:if(?![\w.])|in(?!\S)|using(?![\w.]))"
_QUALIFIERS = ("if", "in", "using")
# The local that each kind of list goes into.
_LISTS = {
    "varlist": "varlist",
    "varname": "varlist",
    "newvarlist": "varlist",
    "newvarname": "varlist",
    "namelist": "namelist",
    "name": "namelist",
    "anything": "anything",
}
_LIST_DETAIL = re.compile(r"(?:min|max)=\d+|default=none|numeric|string|fv|ts")
_USUAL_LEVEL = "95"
_LEVEL_RANGE = (10, 99.99)


class _Element(NamedTuple):
    """One thing in a description, such as `varlist(min=2)` or `Folds(integer 5)`."""

    name: str
    detail: str | None
    is_optional: bool
    span: Span

    def rules(self) -> list[str]:
        """The words of the detail, in which `max = 2` and `> 0` each count as one."""
        joined = re.sub(r"\s*(?<![<>])=\s*", "=", self.detail or "")
        return re.sub(r"([<>]=?)\s*", r" \1", joined).split()

    def lacking(self) -> KnnError:
        message = f"{self.span.text} in syntax; help scripts lists the forms that it has"
        return stata_names.lacking(message, self.span)


def parsed_arguments(data: Dataset, description: Span, arguments: Span) -> dict[str, str]:
    """Give the locals that `syntax description` sets for these arguments."""
    leading, options = _elements(description)
    body, given = words.partition(arguments, ",")
    return _leading(data, leading, body) | _options(data, options, given or Span.of(""))


def _elements(description: Span) -> tuple[list[_Element], list[_Element]]:
    """List what is described before the comma, and after it."""
    leading: list[_Element] = []
    options: list[_Element] = []
    current = leading
    is_optional = False
    for found in _ELEMENT.finditer(description.line, description.start, description.end):
        if found[0] == ",":
            current = options
        elif found[0] in ("[", "]"):
            is_optional = found[0] == "["
        else:
            span = description.cut(found.start(), found.end())
            current.append(_Element(found["name"], found["detail"], is_optional, span))
    return leading, options


def _leading(data: Dataset, elements: list[_Element], body: Span) -> dict[str, str]:
    marks = list(words.find_all(body, _QUALIFIER))
    ends = [mark.start for mark in marks] + [body.end]
    main = body.cut(end=ends[0])
    given = {mark.text: body.cut(mark.end, end) for mark, end in zip(marks, ends[1:], strict=True)}
    macros = {}
    for element in elements:
        name = element.name.removesuffix("/")
        if name in _LISTS:
            macros[_LISTS[name]] = _listed(data, element, main)
            main = Span.of("")
        elif name in _QUALIFIERS:
            macros[name] = _qualifier(element, given.pop(name, None))
        else:
            raise element.lacking()
    if main:
        raise KnnError("varlist not allowed", ReturnCode.NOT_ALLOWED, main)
    if given:
        raise KnnError(f"{next(iter(given))} not allowed", ReturnCode.NOT_ALLOWED)
    return macros


def _qualifier(element: _Element, text: Span | None) -> str:
    if not text:
        if not element.is_optional:
            raise KnnError(f"{element.name.removesuffix('/')} required", ReturnCode.REQUIRED)
        return ""
    if element.name.endswith("/"):
        return words.unquoted(text)
    return f"{element.name} {text.text}"


def _listed(data: Dataset, element: _Element, text: Span) -> str:
    """Check a list of variables or names against its description, and spell it out."""
    details = element.rules()
    if not all(map(_LIST_DETAIL.fullmatch, details)):
        raise element.lacking()
    if not text:
        if not element.is_optional:
            raise KnnError(f"{_LISTS[element.name]} required", ReturnCode.REQUIRED)
        if element.name != "varlist" or "default=none" in details:
            return ""
    if element.name == "anything":
        return text.text
    takes_variables = element.name.startswith("var")
    has_operator = any(map(stata_names.OPERATOR.match, text.text.split()))
    if takes_variables and has_operator and {"fv", "ts"}.isdisjoint(details):
        message = "factor-variable and time-series operators not allowed"
        raise KnnError(message, ReturnCode.NOT_ALLOWED, text)
    if text and takes_variables and "fv" in details:
        found = written_terms(data, text)
    else:
        found = _names(data, element.name, text)
    _check_count(element.name, details, len(found), text)
    for name in data.variables.keys() & found:
        unwanted = "string" if data.variables[name].is_text else "numeric"
        if {"numeric", "string"} - {unwanted} <= set(details):
            raise KnnError(f"{name} is a {unwanted} variable", ReturnCode.TYPE_MISMATCH, text)
    return " ".join(found)


def _names(data: Dataset, kind: str, text: Span) -> list[str]:
    if kind.startswith("var"):
        return varlist.varlist(data, text, default_all=True)
    if kind.startswith("new"):
        return varlist.new_names(data, text)
    found = text.text.split()
    if not all(map(names.is_valid, found)):
        raise KnnError("expected names here", ReturnCode.SYNTAX, text)
    return found


def _check_count(kind: str, details: list[str], count: int, text: Span) -> None:
    bounds = dict(detail.split("=") for detail in details if "=" in detail)
    most = 1 if kind.endswith("name") else float(bounds.get("max", math.inf))
    if count > most:
        raise KnnError("too many variables specified", ReturnCode.TOO_MANY_VARIABLES, text)
    if count < int(bounds.get("min", 0)):
        raise KnnError("too few variables specified", ReturnCode.TOO_FEW_VARIABLES, text)


def _options(data: Dataset, elements: list[_Element], given: Span) -> dict[str, str]:
    named = [element for element in elements if element.name != "*"]
    spellings = [re.sub("^no(?=[A-Z])", "NO", element.name) for element in named]
    macros = {}
    if len(named) < len(elements):
        given, macros["options"] = _without_others(given, " ".join(spellings))
    declared = [
        spelling if element.detail is None else f"{spelling}[(value)]"
        for spelling, element in zip(spellings, named, strict=True)
    ]
    options = Options(given, " ".join(declared))
    for element in named:
        name = element.name.lower()
        if not options.get(name) and not element.is_optional and element.detail is not None:
            raise KnnError(f"option {name}() required")
        if element.detail is not None:
            macros[name] = _option_value(data, element, options)
        elif name in options or element.is_optional:
            local = element.name.removeprefix("no").lower()
            macros[local] = name if name in options else ""
        else:
            raise KnnError(f"option {name} required")
    return macros


def _without_others(given: Span, spellings: str) -> tuple[Span, str]:
    """Part the options that are described from those that `*` collects."""
    described = []
    others = []
    for word in words.find_all(given, r"[^\s,(]*\s*\(\0*\)|[^\s,]+"):
        if words.is_among(words.called(word)[0].text, spellings):
            described.append(word.text)
        else:
            others.append(word.text)
    return Span.of(" ".join(described)), " ".join(others)


def _option_value(data: Dataset, element: _Element, options: Options) -> str:
    name = element.name.lower()
    kind, _, detail = (element.detail or "").strip().partition(" ")
    detail = detail.strip()
    text = options.get(name)
    if words.abbreviates(kind, "INTeger"):
        return str(words.integer(text)) if text else detail
    if kind == "real":
        return as_text(words.number(text)) if text else detail
    if kind == "cilevel":
        return as_text(words.number(text, *_LEVEL_RANGE)) if text else _USUAL_LEVEL
    if not text:
        return ""
    if words.abbreviates(kind, "STRing"):
        return text.text if detail == "asis" else words.unquoted(text)
    if kind == "passthru":
        return f"{name}({text.text})"
    described = element._replace(name=kind, detail=detail)
    if kind == "numlist" and all(map(is_rule, described.rules())):
        return " ".join(map(as_text, checked_numlist(text, described.rules())))
    if kind in _LISTS:
        return _listed(data, described, text)
    raise element.lacking()


@command("syntax", "[description]", "raw")
def read_arguments(workspace: Workspace, call: Call) -> None:
    macros = workspace.frame.locals
    macros |= parsed_arguments(workspace.data, call.main, Span.of(macros.get("0", "")))
    has_factors = has_factor_terms(macros.get("varlist", ""))
    workspace.results.parsed = {"fvops": "true"} if has_factors else {}


@command("marksample", "name", options="NOVARlist Strok")
def mark_sample(workspace: Workspace, call: Call) -> None:
    local = call.words(1, 1)[0]
    data = workspace.data
    macros = workspace.frame.locals
    qualifiers = Span.of(f"{_written_qualifier(macros, 'if')} {_written_qualifier(macros, 'in')}")
    usable = np.zeros(len(data), dtype=bool)
    usable[selected(workspace, parse(Syntax("marksample", takes="if in"), qualifiers)).rows] = True
    allows_strings = "strok" in call.options
    if "novarlist" not in call.options and macros.get("varlist"):
        plain, in_factors = variables_in_terms(data, Span.of(macros["varlist"]))
        for name in plain + in_factors:
            usable[data.variables[name].is_missing()] = False
        # Under i. or #, a string is a category, as it is in a fit.
        has_plain_string = any(data.variables[name].is_text for name in plain)
        if has_plain_string and not allows_strings:
            usable[:] = False
    marker = temporary_name(workspace, local)
    workspace.data = data.with_variables({marker: Variable.of(usable, "byte")})


def _written_qualifier(macros: dict[str, str], word: str) -> str:
    """Give `if ...` or `in ...`, whether or not `syntax` kept the word itself."""
    text = macros.get(word, "").removeprefix(f"{word} ")
    return f"{word} {text}" if text else ""
