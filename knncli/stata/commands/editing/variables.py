"""Which variables and rows there are, and their order."""

import re
from dataclasses import replace

import numpy as np

from knncli.data.dataset import Dataset
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.language.varlist import new_name, variable_name, varlist
from knncli.stata.runtime.workspace import Workspace


@command("drop", "[varlist]", "if in by")
@command("keep", "[varlist]", "if in by")
def drop_or_keep(workspace: Workspace, call: Call) -> Result | None:
    keeping, name = call.syntax.name == "keep", call.syntax.name
    if bool(call.main) == call.restricted:
        raise KnnError(
            f"{name} takes either variables or if and in, as in `{name} x y` or `{name} if x > 0`",
            ReturnCode.SYNTAX,
            call.main,
        )
    data = workspace.data
    if call.main:
        named = set(varlist(data, call.main))
        workspace.data = data.keeping(name for name in data.variables if (name in named) == keeping)
        return None
    rows = selected(workspace, call).rows
    if not keeping:
        kept = np.ones(len(data), dtype=bool)
        kept[rows] = False
        rows = np.flatnonzero(kept)
    if deleted := len(data) - len(data.ids[rows]):
        workspace.data = data.rows(rows)
    return Note(f"({counted(deleted, 'observation')} deleted)", N_drop=deleted)


def _new_spellings(data: Dataset, call: Call) -> dict[str, str]:
    if case := call.options.one_of("lower", "upper"):
        return {
            name: name.lower() if case == "lower" else name.upper()
            for name in varlist(data, call.main)
        }
    old, new = (words.called(part)[1] or part for part in call.words(2, 2))
    sources = varlist(data, old)
    if "*" in new.text and old.text.count("*") == new.text.count("*") == 1:
        pattern = re.compile(re.escape(old.text).replace(r"\*", "(.*)"))
        return {
            name: new.text.replace("*", match[1])
            for name in sources
            if (match := pattern.fullmatch(name))
        }
    if len(sources) != len(new.text.split()):
        raise KnnError(
            f"there are {counted(len(sources), 'old name')} and {len(new.text.split())} new",
            ReturnCode.SYNTAX,
            new,
        )
    return dict(zip(sources, new.text.split(), strict=True))


@command("REName", "old new | (old ...) (new ...) | old* new*", options="Lower Upper")
def rename(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    names = _new_spellings(data, call)
    others = data.keeping(name for name in data.variables if name not in names)
    for name in names.values():
        new_name(others, name, call.main)
    if len(set(names.values())) < len(names):
        raise KnnError(
            "two variables would get the same name", ReturnCode.ALREADY_DEFINED, call.main
        )
    variables = {
        names.get(name, name): v._replace(header="") if name in names else v
        for name, v in data.variables.items()
    }
    workspace.data = data.edited(
        variables=variables, sorted_by=tuple(names.get(name, name) for name in data.sorted_by)
    )


@command("order", "varlist", options="FIRST LAST Before(varname) After(varname) ALPHAbetic")
def order(workspace: Workspace, call: Call) -> None:
    data, where = workspace.data, call.options.one_of("first", "last", "before", "after")
    names = varlist(data, call.main)
    names = sorted(names) if "alphabetic" in call.options else names
    if where in ("before", "after"):
        if (beside := variable_name(data, call.options[where])) in names:
            raise KnnError(
                f"{beside} cannot be placed beside itself", ReturnCode.SYNTAX, call.options[where]
            )
        workspace.data = data.moved(names, beside, where == "after")
    else:
        others = [name for name in data.variables if name not in names]
        workspace.data = data.keeping(others + names if where == "last" else names + others)


@command("SOrt", "varlist", options="STABLE")
def sort(workspace: Workspace, call: Call) -> None:
    workspace.data = workspace.data.sorted(varlist(workspace.data, call.main))


@command("gsort", "[+|-]varname ...")
def gsort(workspace: Workspace, call: Call) -> None:
    data, keys = workspace.data, list(words.find_all(call.main, r"[-+]?\s*[^\s+-]+"))
    if not keys:
        raise call.misused()

    def name(key: Span) -> str:
        return variable_name(data, key.cut(key.end - len(key.text.lstrip("+- "))))

    order = data.sort_order(
        map(name, keys), descending=[name(key) for key in keys if key.text[0] == "-"]
    )
    workspace.data = replace(data.rows(order), sorted_by=(), changed=data.changed)
