"""Changing values by rule: recode, mvdecode and mvencode."""

from knncli.data import formats
from knncli.data.dataset import Dataset, Variable
from knncli.data.edit import recoding
from knncli.data.edit.recoding import RecodeRule
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.edit.new_labels import name_for_labels
from knncli.stata.commands.edit.recode_rules import (
    parse_rules,
    rules_from_missing,
    rules_start,
    rules_to_missing,
)
from knncli.stata.language import varlist
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command(
    "recode",
    "varlist (rule) [(rule) ...]",
    "if in",
    "Generate(newvarlist) INTO(newvarlist) PREfix(text) Label(name) COPYrest",
)
def recode(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    start = rules_start(call.main)
    if start is None or start == call.main.start:
        raise call.misused()
    rules = parse_rules(call.main.cut(start))
    sources = varlist.numeric_varlist(data, call.main.cut(end=start))
    scope = selected(workspace, call)
    targets = _targets(data, sources, call)
    labels = recoding.labels_of(rules)
    label_name = ""
    if labels:
        label_name = name_for_labels(workspace, labels, targets[0], call.options.get("label"))
    elif "label" in call.options:
        workspace.console.hint("label() names nothing, as no rule has a label")
    notes = []
    for source, target in zip(sources, targets, strict=True):
        old = data.variables[source]
        values, changes = recoding.recoded(old, scope.rows, rules)
        new = old.with_values_at(scope.rows, values, workspace.default_type)
        if target == source:
            notes.append(f"({counted(changes, 'change', commas=False)} made to {source})")
        else:
            all_values = new.values if "copyrest" in call.options else scope.spread(values)
            title = f"RECODE of {source} ({old.label})" if old.label else f"RECODE of {source}"
            new = Variable(all_values, new.type, label=title)
            differences = counted(changes, "difference", commas=False)
            notes.append(f"({differences} between {source} and {target})")
        if labels:
            new = new._replace(value_label=label_name)
        data = data.with_variables({target: new})
    if labels:
        data = data.with_value_labels({label_name: labels})
    workspace.data = data
    return Note(*notes)


def _targets(data: Dataset, sources: list[str], call: Call) -> list[str]:
    """The variable that receives each source's new values."""
    choice = call.options.one_of("generate", "into", "prefix")
    if choice is None:
        return sources
    if choice != "prefix":
        names = call.options[choice]
    else:
        prefix = call.options.text("prefix")
        names = Span.of(" ".join(prefix + name for name in sources))
    return varlist.new_names(data, names, len(sources))


@command("mvdecode", "varlist", "if in", "MV(numlist)!")
def mvdecode(workspace: Workspace, call: Call) -> Result:
    rules = rules_to_missing(call.options["mv"])
    return _convert(workspace, call, rules, outcome="generated", must_be_unused=[])


@command("mvencode", "varlist", "if in", "MV(#)! Override")
def mvencode(workspace: Workspace, call: Call) -> Result:
    rules = rules_from_missing(call.options["mv"])
    codes = [] if "override" in call.options else [float(rule.target) for rule in rules]
    return _convert(workspace, call, rules, outcome="recoded", must_be_unused=codes)


def _convert(
    workspace: Workspace,
    call: Call,
    rules: list[RecodeRule],
    *,
    outcome: str,
    must_be_unused: list[float],
) -> Result:
    """Apply the rules to each numeric variable, and say how many values changed."""
    data = workspace.data
    rows = selected(workspace, call).rows
    notes = []
    for name in varlist.varlist(data, call.main):
        old = data.variables[name]
        if old.is_text:
            notes.append(f"{name:>12}: string variable ignored")
            continue
        values, changes = recoding.recoded(old, rows, rules)
        if not changes:
            continue
        for code in must_be_unused:
            if recoding.holds(old, rows, code):
                raise KnnError(
                    f"{name} has the value {formats.exact(code)} already; "
                    "add override to use it for missing too",
                    ReturnCode.ASSERTION_FALSE,
                )
        new = old.with_values_at(rows, values, workspace.default_type)
        data = data.with_variables({name: new})
        notes.append(f"{name:>12}: {counted(changes, 'missing value', commas=False)} {outcome}")
    workspace.data = data
    return Note(*notes)
