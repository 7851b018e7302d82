"""merge."""

from knncli.data.dataset import Dataset, Variable
from knncli.data.edit.merging import (
    MATCH_LABELS,
    Match,
    Merge,
    MergeRules,
    match_counts,
    with_keys_and,
)
from knncli.errors import KnnError, ReturnCode, Span, Unsupported, counted
from knncli.report.data.merge_duplicates import MergeReport
from knncli.report.result import Result
from knncli.stata.commands import command
from knncli.stata.commands.edit.new_labels import name_for_labels
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import new_name, varlist
from knncli.stata.runtime.any_file import load_any
from knncli.stata.runtime.workspace import Workspace

MARKER = "_merge"
RESULTS = {
    "MASters": Match.MASTER,
    "USings": Match.USING,
    "MATches": Match.MATCHED,
    "matched": Match.MATCHED,
    "MATCH_UPdates": Match.UPDATED,
    "MATCH_CONflicts": Match.CONFLICT,
    **{str(match.value): match for match in Match},
}


@command(
    "MERge",
    "1:1|m:1|1:m varlist using filename",
    "using",
    "KEEPUSing(varlist) GENerate(newvar) NOGENerate KEEP(results) ASSERT(results) UPDATE REPLACE "
    "FORCE NOLabel NOREPort NONOTEs~ SORTED~",
)
def merge(workspace: Workspace, call: Call) -> Result:
    if not call.using or not call.main:
        raise call.misused()
    options = call.options
    master = workspace.data
    rules = _rules(master, call)
    asserted = _results(options["assert"]) if "assert" in options else set(Match)
    kept = _results(options["keep"]) if "keep" in options else None
    using = load_any(workspace, workspace.find(call.using, ".dta"))
    if "keepusing" in options:
        using = with_keys_and(master, using, rules.keys, varlist(using, options["keepusing"]))
    merged = Merge(master, using, rules)
    if "assert" in options:
        _check_assertion(match_counts(merged.matches), asserted, options["assert"])
    if kept:
        merged.keep(kept)
    workspace.data = merged.dataset()
    marker = _add_marker(workspace, merged, options)
    return MergeReport(
        match_counts(merged.matches),
        marker,
        _notes(merged, workspace.data),
        updated=rules.update,
        shown="noreport" not in options,
    )


def _rules(master: Dataset, call: Call) -> MergeRules:
    kind = words.words(call.main)[0]
    keys = call.main.cut(kind.end)
    sides = kind.text.replace("n", "m")  # Stata also reads n:1 and 1:n
    if sides == "m:m":
        raise Unsupported(
            "knncli does not have Stata's merge m:m, which pairs rows by their order; "
            "add keys until they are unique on one side",
            kind,
        )
    if ":" not in sides:
        raise Unsupported(
            "knncli does not have Stata's old syntax of merge; put 1:1, m:1 or 1:m before the keys",
            kind,
        )
    by_position = keys.text == "_n"
    if sides not in ("1:1", "m:1", "1:m") or (by_position and sides != "1:1"):
        raise call.misused()
    options = call.options
    if "replace" in options and "update" not in options:
        raise KnnError("option replace needs option update", span=options.written["replace"])
    return MergeRules(
        [] if by_position else varlist(master, keys),
        unique_in_master=sides.startswith("1"),
        unique_in_using=sides.endswith("1"),
        update="update" in options,
        overwrite="replace" in options,
        force="force" in options,
        copy_labels="nolabel" not in options,
    )


def _results(span: Span) -> set[Match]:
    by_name = {name.lower(): match for name, match in RESULTS.items()}
    return {by_name[words.keyword(word, RESULTS, "result")] for word in words.words(span)}


def _check_assertion(counts: dict[Match, int], allowed: set[Match], span: Span) -> None:
    found = [
        f"{counted(count, 'row')} of {MATCH_LABELS[match]}"
        for match, count in counts.items()
        if count and match not in allowed
    ]
    if found:
        fault = "matched" if allowed == {Match.MATCHED} else "are as asserted"
        raise KnnError(
            f"after merge, not all observations {fault}: {', '.join(found)}; "
            "nothing was merged, so to see them, merge without assert()",
            ReturnCode.ASSERTION_FALSE,
            span,
        )


def _add_marker(workspace: Workspace, merged: Merge, options: Options) -> str:
    """Record each row's result, unless told not to, and give the variable's name."""
    if options.one_of("generate", "nogenerate") == "nogenerate":
        return ""
    name = new_name(workspace.data, options.text("generate", MARKER), options.get("generate"))
    label_name = name_for_labels(workspace, MATCH_LABELS, MARKER, None)
    marker = Variable(
        merged.matches.astype(float), "byte", "Matching result from merge", label_name, "%23.0g"
    )
    data = workspace.data.with_variables({name: marker})
    workspace.data = data.with_value_labels({label_name: MATCH_LABELS})
    return name


def _notes(merged: Merge, result: Dataset) -> list[str]:
    notes = []
    for name, old in merged.master.variables.items():
        new = result.variables[name]
        if new.type != old.type:
            notes.append(
                f"(note: variable {name} was {old.type}, now {new.type} "
                "to accommodate using data's values)"
            )
    if merged.rules.copy_labels:
        shared = [name for name in merged.using.value_labels if name in merged.master.value_labels]
        notes += [f"(label {name} already defined)" for name in shared]
    return notes
