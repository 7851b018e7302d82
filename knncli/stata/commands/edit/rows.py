"""Ordering, copying and marking rows: sort, gsort, expand, clonevar, duplicates, mark, markout."""

from dataclasses import replace

import numpy as np

from knncli.data.dataset import Variable
from knncli.data.edit.appending import expanded
from knncli.data.edit.groups import Repeats
from knncli.data.subsets import counted_rows, incomplete_rows, marker_of
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.data.listing import DataListing
from knncli.report.data.merge_duplicates import CopiesTable, DuplicatesHeading
from knncli.report.result import Note, Result, Several, generated
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist, words
from knncli.stata.language.expression_parser import parse_expression
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

SIGNED_NAME = r"[-+]?\s*[^\s+-]+"


@command("SOrt", "varlist", options="STABLE~")
def sort(workspace: Workspace, call: Call) -> None:
    workspace.data = workspace.data.sorted(varlist.varlist(workspace.data, call.main))


@command("gsort", "[+|-]varname ...")
def gsort(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    names = []
    descending = []
    for key in words.find_all(call.main, SIGNED_NAME):
        unsigned = key.text.lstrip("+- ")
        name = varlist.variable_name(data, key.cut(key.end - len(unsigned)))
        names.append(name)
        if key.text.startswith("-"):
            descending.append(name)
    if not names:
        raise call.misused()
    in_order = data.rows(data.sort_order(names, descending))
    workspace.data = replace(in_order, sorted_by=(), changed=data.changed)


@command("expand", "[=]exp", "if in", "GENerate(newvar)")
def expand(workspace: Workspace, call: Call) -> Result:
    expression = call.main
    if expression.text.startswith("="):
        expression = expression.cut(expression.start + 1)
    if not expression:
        raise call.misused()
    before = len(workspace.data)
    scope = selected(workspace, call)
    data = expanded(workspace.data, scope.rows, scope.numbers(parse_expression(expression)))
    if "generate" in call.options:
        name = varlist.new_name(data, call.options.text("generate"), call.options["generate"])
        data = data.with_variables({name: marker_of(data, slice(before, None))})
    workspace.data = data
    created = len(data) - before
    return Note(f"({counted(created, 'observation')} created)", N_created=created)


@command("clonevar", "newvar = varname", "if in")
def clonevar(workspace: Workspace, call: Call) -> Result:
    target, source = words.partition(call.main, "=")
    if not target or not source:
        raise call.misused()
    data = workspace.data
    name = varlist.new_name(data, target.text, target)
    original = data.variables[varlist.variable_name(data, source)]
    scope = selected(workspace, call)
    # The header stays with the original, so that other files still match just one column.
    clone = original._replace(
        content=scope.spread(original.values[scope.rows]), header="", indicates="", file_column=None
    )
    workspace.data = data.with_variables({name: clone})
    return generated({name: clone})


def _repeats(workspace: Workspace, call: Call) -> tuple[Repeats, list[str]]:
    """Group the chosen rows, and give the names that were typed."""
    data = workspace.data
    names = varlist.varlist(data, call.main, default_all=True)
    scope = selected(workspace, call)
    if not scope.size:
        raise KnnError("no observations", ReturnCode.NO_OBSERVATIONS)
    return Repeats(data, names, scope.rows), names if call.main else []


@command("duplicates Report", "[varlist]", "if in", stores=Stores.R)
def duplicates_report(workspace: Workspace, call: Call) -> Result:
    repeats, names = _repeats(workspace, call)
    return Several(DuplicatesHeading(names), CopiesTable(repeats.table()))


@command("duplicates List", "[varlist]", "if in", "NOLabel SEParator(#) SEPBY(varlist)")
def duplicates_list(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    repeats, typed = _repeats(workspace, call)
    names = typed or list(data.variables)
    rows, groups = repeats.copies(names)
    if not len(rows):
        return DuplicatesHeading(typed, "(0 observations are duplicates)")
    separate_by = varlist.varlist(data, options["sepby"]) if "sepby" in options else []
    numbers = {"group:": groups, "obs:": rows + 1} if groups[-1] > 1 else {"obs:": rows + 1}
    copies = data.keeping([*names, *separate_by]).rows(rows)
    listing = DataListing(
        copies.with_variables({head: Variable.of(own, "long") for head, own in numbers.items()}),
        [*numbers, *names],
        np.arange(len(rows)),
        numbered=False,
        labeled="nolabel" not in options,
        separator=options.integer("separator", 5),
        separate_by=separate_by,
    )
    return Several(DuplicatesHeading(typed), listing)


@command("duplicates Tag", "[varlist]", "if in", "Generate(newvar)!", stores=Stores.R)
def duplicates_tag(workspace: Workspace, call: Call) -> Result:
    name = varlist.new_name(workspace.data, call.options.text("generate"), call.options["generate"])
    repeats, names = _repeats(workspace, call)
    workspace.data = workspace.data.with_variables({name: repeats.tags()})
    return Several(DuplicatesHeading(names), Note(N=repeats.size))


@command("duplicates drop", "[varlist]", "if in", "FORCE", stores=Stores.R)
def duplicates_drop(workspace: Workspace, call: Call) -> Result:
    if call.main and "force" not in call.options:
        raise KnnError(
            "rows that differ in other variables would be lost; to allow that, add option force",
            ReturnCode.SYNTAX,
            call.main,
        )
    repeats, names = _repeats(workspace, call)
    before = len(workspace.data)
    workspace.data = repeats.without_surplus()
    deleted = before - len(workspace.data)
    outcome = "deleted" if deleted else "are duplicates"
    heading = DuplicatesHeading(names, f"({counted(deleted, 'observation')} {outcome})")
    return Several(heading, Note(N_drop=deleted))


@command("mark", "newvar", "if in aweight fweight pweight", "ZEROweight")
def mark(workspace: Workspace, call: Call) -> None:
    data = workspace.data
    (target,) = call.words(1, 1)
    name = varlist.new_name(data, target.text, target)
    scope = selected(workspace, call)
    if call.weight is not None:
        weights = scope.numbers(parse_expression(call.weight))
        used = counted_rows(weights, call.weight_kind, call.weight)
        if "zeroweight" in call.options:
            used |= weights == 0
        scope = scope.where(used)
    workspace.data = data.with_variables({name: marker_of(data, scope.rows)})


@command("markout", "marker [varlist]", options="Strok SYSMISsok")
def markout(workspace: Workspace, call: Call) -> None:
    if not call.main:
        raise call.misused()
    data = workspace.data
    first = words.words(call.main)[0]
    others = call.main.cut(first.end)
    name = varlist.variable_name(data, first)
    marker = data.variables[name]
    if marker.type != "byte":
        raise KnnError(f"{name} not byte; make it with mark", ReturnCode.SYNTAX, first)
    names = varlist.varlist(data, others) if others else []
    values = marker.values.copy()
    strings = [each for each in names if data.variables[each].is_text]
    if strings and "strok" not in call.options:
        workspace.console.hint(f"{strings[0]} is a string, so every row is marked out; see strok")
        values[:] = 0
    else:
        values[incomplete_rows(data, names, allow_plain="sysmissok" in call.options)] = 0
    workspace.data = data.with_variables({name: marker._replace(content=values)})
