"""Changing values by rule: recode, mvdecode and mvencode."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from knncli.data import missing
from knncli.data.dataset import Variable
from knncli.engine.arrays import Array
from knncli.errors import KnnError, ReturnCode, Span, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.qualifiers import selected
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace

LARGEST = np.nextafter(missing.FIRST, 0)
KEYWORDS = {
    "else": (-np.inf, np.inf),
    "*": (-np.inf, np.inf),
    "missing": (missing.FIRST, np.inf),
    "nonmissing": (-np.inf, LARGEST),
}


class Rule(NamedTuple):
    """Ranges and the target are `missing.sortable` keys, or the words min and max."""

    ranges: list[tuple[float | str, float | str]]
    target: float | str
    label: str = ""


def _value(span: Span) -> float | str:
    if span.text in ("min", "max"):
        return span.text
    return missing.sortable(
        missing.BY_NAME[span.text] if span.text in missing.BY_NAME else words.number(span)
    )


def _rule(span: Span, default: float | None = None) -> Rule:
    sources, outcome = words.partition(span, "=")
    parts = words.words(outcome) if outcome else []
    if not sources or len(parts) > 2 or (not parts and (default is None or outcome is not None)):
        raise KnnError(
            'invalid rule; write it like (1 2 = 3), (1/5 = 1 "low") or (else = .)',
            ReturnCode.SYNTAX,
            span,
        )
    ranges: list[tuple[float | str, float | str]] = []
    for item in words.find_all(sources, r"[^\s,/]+(?:\s*/\s*[^\s,/]+)?"):
        keyword = next(
            (
                name
                for name in KEYWORDS
                if name.startswith(item.text) and len(item.text) >= min(len(name), 4)
            ),
            None,
        )
        ends = words.split(item, "/")
        ranges.append(KEYWORDS[keyword] if keyword else (_value(ends[0]), _value(ends[-1])))
    return Rule(
        ranges,
        _value(parts[0]) if parts else default or 0,
        words.unquoted(parts[1]) if parts[1:] else "",
    )


def _recoded(variable: Variable, rows: Array | slice, rules: list[Rule]) -> tuple[Array, int]:
    """The new values of these rows, by the first rule that fits each, and how many changed."""
    values = variable.values[rows]
    keys = missing.sortable(values)
    result, changed = values.copy(), np.zeros(len(values), dtype=bool)

    def number(value: float | str) -> float:
        if isinstance(value, str):
            extreme = (np.fmin if value == "min" else np.fmax).reduce(values, initial=np.nan)
            return float(missing.sortable(extreme))
        # A float variable holds 1.1 rounded, so the rule must look for it rounded.
        return float(np.float32(value)) if variable.type == "float" and abs(value) < 1e38 else value

    for rule in reversed(rules):
        ranges = ((keys >= number(low)) & (keys <= number(high)) for low, high in rule.ranges)
        fits, target = np.flatnonzero(reduce(np.logical_or, ranges)), number(rule.target)
        result[fits], changed[fits] = missing.from_sortable([target]), keys[fits] != target
    return result, int(np.count_nonzero(changed))


def _replaced(variable: Variable, rows: Array | slice, values: Array) -> Variable:
    if len(values) == len(variable.values):
        return variable.with_values(values)
    whole = variable.values.copy()
    whole[rows] = values
    return variable.with_values(whole)


@command(
    "recode",
    "varlist (rule) [(rule) ...]",
    "if in",
    "Generate(newvarlist) PREfix(text) Label(name) COPYrest",
)
def recode(workspace: Workspace, call: Call) -> Result:
    start = next(
        words.find_all(
            call.main, r"\(|(?<!\S)(?:[-.0-9*]|(?:min|max|else|missing|nonmissing)\s*[=/])"
        ),
        None,
    )
    if start is None or start.start == call.main.start:
        raise call.misused()
    text = call.main.cut(start.start)
    if start.text == "(":
        written = [
            words.called(item)[1] or item for item in words.find_all(text, r"\(\0*\)|[^\s(]+")
        ]
    else:
        written = list(words.find_all(text, r"[^=]+=\s*\S+|\S+"))
    rules, data, options = [_rule(rule.cut()) for rule in written], workspace.data, call.options
    sources, scope = (
        varlist.numeric_varlist(data, call.main.cut(end=start.start)),
        selected(workspace, call),
    )
    targets = sources
    if how := options.one_of("generate", "prefix"):
        names = (
            options[how]
            if how == "generate"
            else Span.of(" ".join(options.text(how) + name for name in sources))
        )
        targets = varlist.new_names(data, names, len(sources))
    labels = {
        rule.target: rule.label for rule in rules if rule.label and not isinstance(rule.target, str)
    }
    label_name, notes = options.text("label", targets[0]), []
    for source, target in zip(sources, targets, strict=True):
        old = data.variables[source]
        values, changes = _recoded(old, scope.rows, rules)
        new = _replaced(old, scope.rows, values)
        if how:
            new = Variable(
                new.values if "copyrest" in options else scope.spread(values),
                new.type,
                f"RECODE of {source}",
            )
        data = data.with_variables(
            {target: new._replace(value_label=label_name) if labels else new}
        )
        notes.append(
            f"({counted(changes, 'difference')} between {source} and {target})"
            if how
            else f"({source}: {counted(changes, 'change')} made)"
        )
    workspace.data = data.with_value_labels({label_name: labels}) if labels else data
    return Note(*notes)


@command("mvdecode", "varlist", "if in", "MV(numlist)!")
@command("mvencode", "varlist", "if in", "MV(#)! Override")
def convert_missing(workspace: Workspace, call: Call) -> Result:
    data, given, decoding = workspace.data, call.options["mv"], call.syntax.name == "mvdecode"
    if decoding:
        rules = [_rule(part, missing.FIRST) for part in words.split(given, r"\\")]
    else:
        rules = [Rule([KEYWORDS["missing"]], words.number(given))]
    scope, notes = selected(workspace, call), []
    for name in varlist.varlist(data, call.main):
        old = data.variables[name]
        if old.is_text:
            notes.append(f"{name:>12}: string variable ignored")
            continue
        values, changes = _recoded(old, scope.rows, rules)
        if (
            changes
            and not decoding
            and "override" not in call.options
            and (old.values[scope.rows] == rules[0].target).any()
        ):
            raise KnnError(
                f"{name} has the value {given.text} already; "
                "add override to use it for missing too",
                ReturnCode.ASSERTION_FALSE,
            )
        if changes:
            data = data.with_variables({name: _replaced(old, scope.rows, values)})
            notes.append(
                f"{name:>12}: {counted(changes, 'missing value')} "
                f"{'generated' if decoding else 'recoded'}"
            )
    workspace.data = data
    return Note(*notes)
