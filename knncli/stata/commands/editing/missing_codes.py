"""Between missing values and numbers that stand for them: mvdecode and mvencode."""

from knncli.data import formats, recoding
from knncli.data.recoding import Rule
from knncli.errors import KnnError, ReturnCode
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.commands.editing.change_counts import plainly_counted
from knncli.stata.language import varlist
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.recode_rules import rules_from_missing, rules_to_missing
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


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
    rules: list[Rule],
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
        notes.append(f"{name:>12}: {plainly_counted(changes, 'missing value')} {outcome}")
    workspace.data = data
    return Note(*notes)
