"""Between missing values and numbers that stand for them: mvdecode and mvencode."""

from knncli.data import missing, recoding
from knncli.data.recoding import Rule
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.recode_rules import parse_rule
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


@command("mvdecode", "varlist", "if in", "MV(numlist)!")
def mvdecode(workspace: Workspace, call: Call) -> Result:
    written = words.split(call.options["mv"], r"\\")
    rules = [parse_rule(rule, default_target=missing.FIRST) for rule in written]
    return _convert(workspace, call, rules, outcome="generated")


@command("mvencode", "varlist", "if in", "MV(#)! Override")
def mvencode(workspace: Workspace, call: Call) -> Result:
    code = words.number(call.options["mv"])
    rules = [Rule([recoding.MISSING], code)]
    must_be_unused = None if "override" in call.options else code
    return _convert(workspace, call, rules, outcome="recoded", must_be_unused=must_be_unused)


def _convert(
    workspace: Workspace,
    call: Call,
    rules: list[Rule],
    *,
    outcome: str,
    must_be_unused: float | None = None,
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
        if must_be_unused is not None and recoding.holds(old, rows, must_be_unused):
            raise KnnError(
                f"{name} has the value {call.options['mv'].text} already; "
                "add override to use it for missing too",
                ReturnCode.ASSERTION_FALSE,
            )
        data = data.with_variables({name: old.with_values_at(rows, values)})
        notes.append(f"{name:>12}: {counted(changes, 'missing value')} {outcome}")
    workspace.data = data
    return Note(*notes)
