"""Tidying variables: drop, keep, order, rename, compress and format."""

import math
import re

from knncli.compute.arrays import Array
from knncli.data import formats
from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, counted
from knncli.report.blocks import Table
from knncli.report.result import Note, Ready, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

ONE_STAR = re.compile(r"\w*\*\w*")
BYTES = {"byte": 1, "int": 2, "long": 4, "float": 4, "double": 8}


@command("drop", "[varlist]", "if in by", stores=Stores.MORE_IN_R)
def drop(workspace: Workspace, call: Call) -> Result:
    _check_one_form(call, "drop")
    data = workspace.data
    if call.restricted:
        return _keep_rows(workspace, data.other_rows(selected(workspace, call).rows))
    named = set(varlist.varlist(data, call.main))
    return _keep_variables(workspace, [name for name in data.variables if name not in named])


@command("keep", "[varlist]", "if in by", stores=Stores.MORE_IN_R)
def keep(workspace: Workspace, call: Call) -> Result:
    _check_one_form(call, "keep")
    data = workspace.data
    if call.restricted:
        return _keep_rows(workspace, selected(workspace, call).rows)
    named = set(varlist.varlist(data, call.main))
    return _keep_variables(workspace, [name for name in data.variables if name in named])


def _check_one_form(call: Call, verb: str) -> None:
    names_variables = bool(call.main)
    if names_variables == call.restricted:  # both, or neither
        raise KnnError(
            f"{verb} takes either variables or if and in, as in `{verb} x y` or `{verb} if x > 0`",
            ReturnCode.SYNTAX,
            call.main,
        )


def _keep_variables(workspace: Workspace, names: list[str]) -> Result:
    dropped = len(workspace.data.variables) - len(names)
    workspace.data = workspace.data.keeping(names)
    return Note(N_drop=0, k_drop=dropped)


def _keep_rows(workspace: Workspace, rows: Array | slice) -> Result:
    data = workspace.data
    deleted = len(data) - len(data.ids[rows])
    if deleted:
        workspace.data = data.rows(rows)
    return Note(f"({counted(deleted, 'observation')} deleted)", N_drop=deleted, k_drop=0)


@command("order", "varlist", options="FIRST LAST Before(varname) After(varname) ALPHAbetic")
def order(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    where = call.options.one_of("first", "last", "before", "after")
    names = varlist.varlist(data, call.main)
    if "alphabetic" in call.options:
        names = sorted(names)
    if where in ("before", "after"):
        beside = varlist.variable_name(data, call.options[where])
        if beside in names:
            raise KnnError(
                f"{beside} cannot be placed beside itself", ReturnCode.SYNTAX, call.options[where]
            )
        workspace.data = data.moved(names, beside, after=where == "after")
    else:
        others = [name for name in data.variables if name not in names]
        workspace.data = data.keeping(others + names if where == "last" else names + others)


@command("REName", "old new | (old ...) (new ...) | old* new*", options="Lower Upper")
def rename(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    new_names = _new_names(data, call)
    # Renamed variables give up their names, so two of them may swap.
    others = data.keeping(name for name in data.variables if name not in new_names)
    for name in new_names.values():
        varlist.new_name(others, name, call.main)
    if len(set(new_names.values())) < len(new_names):
        raise KnnError(
            "two variables would get the same name", ReturnCode.ALREADY_DEFINED, call.main
        )
    only_case = "lower" in call.options or "upper" in call.options
    workspace.data = data.renamed(new_names, keep_headers=only_case)


def _new_names(data: Dataset, call: Call) -> dict[str, str]:
    """The new name for each old one."""
    case = call.options.one_of("lower", "upper")
    if case:
        recase = str.lower if case == "lower" else str.upper
        return {name: recase(name) for name in varlist.varlist(data, call.main)}
    old, new = (_without_parentheses(part) for part in call.words(2, 2))
    if ONE_STAR.fullmatch(old.text) and ONE_STAR.fullmatch(new.text):
        return _by_wildcard(varlist.varlist(data, old), old.text, new.text)
    if "#" in old.text or re.search(r"[*?#=.]", new.text):
        raise Unsupported(
            "of rename's patterns, knncli has only one * on each side, as in rename old* new*",
            call.main,
            code=ReturnCode.SYNTAX,
        )
    sources = varlist.varlist(data, old)
    targets = new.text.split()
    if len(sources) != len(targets):
        raise KnnError(
            f"there are {counted(len(sources), 'old name')} and {len(targets)} new",
            ReturnCode.SYNTAX,
            new,
        )
    return dict(zip(sources, targets, strict=True))


def _without_parentheses(part: Span) -> Span:
    _, inside = words.called(part)
    return inside or part


def _by_wildcard(names: list[str], old: str, new: str) -> dict[str, str]:
    """Whatever the * matches in an old name takes the place of the * in the new."""
    pattern = re.compile(re.escape(old).replace(r"\*", "(.*)"))
    new_names = {}
    for name in names:
        match = pattern.fullmatch(name)
        if match:
            new_names[name] = new.replace("*", match[1])
    return new_names


@command("compress", "[varlist]")
def compress(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    narrowed = {}
    notes = []
    saved = 0
    for name in varlist.varlist(data, call.main, default_all=True):
        old = data.variables[name]
        new = old.compressed()
        if not old.is_text and BYTES[new.type] < BYTES[old.type]:
            narrowed[name] = new
            notes.append(f"  variable {name} was {old.type} now {new.type}")
            saved += (BYTES[old.type] - BYTES[new.type]) * len(data)
    if narrowed:
        workspace.data = data.with_variables(narrowed)
    return Note(*notes, f"  ({counted(saved, 'byte')} saved)")


@command("FORMat", "varlist %fmt | %fmt varlist | [varlist]")
def set_format(workspace: Workspace, call: Call) -> Result | None:
    data = workspace.data
    if "%" not in call.main.text:
        return _listing(data, varlist.varlist(data, call.main, default_all=True))
    parts = call.words(2, math.inf)
    if parts[0].text.startswith("%"):
        form = parts[0]
        variables = call.main.cut(form.end)
    else:
        form = parts[-1]
        variables = call.main.cut(end=form.start)
    formatted = {}
    for name in varlist.varlist(data, variables):
        variable = data.variables[name]
        kind = "string" if variable.is_text else "number"
        formats.parse_format(form.text, kind, form)  # refuses a format that does not suit
        formatted[name] = variable._replace(format=form.text)
    workspace.data = data.with_variables(formatted)
    return None


def _listing(data: Dataset, names: list[str]) -> Result:
    shown = {name: data.variables[name].format_text() for name in names}
    rows = [[name, form] for name, form in shown.items()]
    table = Table.from_rows(["Variable name", "Display format"], rows, stub_columns=2)
    return Ready(table, formats=shown)
