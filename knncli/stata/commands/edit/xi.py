"""xi: indicator variables for i.varname, all but the first."""

import re

import numpy as np

from knncli import limits
from knncli.data.dataset import Dataset, Variable, factorize
from knncli.data.formats import exact
from knncli.data.frequencies import indicator
from knncli.errors import KnnError, ReturnCode, Span, Unsupported
from knncli.report.result import Note
from knncli.stata.commands import command
from knncli.stata.language import words
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import check_room, new_name, varlist
from knncli.stata.runtime.interpreter import run_command
from knncli.stata.runtime.workspace import Workspace

STEM_LENGTH = 11


@command("xi", "i.varname ... | [, options] : command", "raw script", "PREfix(text) NOOMIT")
def xi(workspace: Workspace, call: Call) -> None:
    assert call.prefix
    rest = call.prefix.command
    terms, given = _terms_and_options(call.prefix.arguments)
    options = Options(given, call.syntax.options)
    line = terms if rest is None else rest
    prefix = options.text("prefix", "_I")
    notes: list[str] = []
    if not line or (rest is not None and terms) or not words.NAME.fullmatch(prefix):
        raise call.misused()
    with workspace.undoing_on_failure():
        data = workspace.data
        # As in Stata, the indicators of an earlier xi with this prefix go.
        stale = {name for name in data.variables if _is_from_xi(data, name, prefix)}
        stale -= workspace.tabulated_indicators
        workspace.data = (
            data.keeping(name for name in data.variables if name not in stale) if stale else data
        )

        def expand(term: re.Match[str]) -> str:
            if term[1] is None:
                return term[0]
            span = Span(line.line, line.start + term.start(1), line.start + term.end(1))
            if re.search(r"[*|#]i?\.?\w", term[1]):
                raise Unsupported(
                    "xi makes no interactions; generate the products", span, code=ReturnCode.SYNTAX
                )
            made: list[str] = []
            for name in varlist(workspace.data, span):
                variables, note = _indicators(
                    workspace.data, name, prefix, omit_first="noomit" not in options
                )
                workspace.data = workspace.data.with_variables(variables)
                made += variables
                workspace.tabulated_indicators.difference_update(variables)
                notes.append(note)
            return " ".join(made)

        expanded = re.sub(r'"[^"]*"|(?<![\w.])[iI]\.([^\s,()\[]+)', expand, line.text)
        workspace.console.report(call.line, Note(*notes))
        if rest is not None:
            run_command(workspace, Span.of(expanded), call.statement)


def _terms_and_options(text: Span) -> tuple[Span, Span]:
    """The options may follow the terms, or come first as in `xi, noomit i.x`."""
    terms, given = words.partition(text, ",")
    if given is None:
        return terms, Span.of("")
    first_term = next(words.find_all(given, r"(?<!\S)[iI]\."), None)
    if terms or first_term is None:
        return terms, given
    return given.cut(first_term.start), given.cut(end=first_term.start)


def _stem(prefix: str, source: str) -> str:
    return f"{prefix}{source}"[:STEM_LENGTH]


def _is_from_xi(data: Dataset, name: str, prefix: str) -> bool:
    """Whether a variable has both the name and the label that xi gives an indicator.

    These two survive in a saved file, where a list of what xi made would not.
    """
    source, is_indicator, _ = data.variables[name].label.partition("==")
    if not is_indicator:
        return False
    return re.fullmatch(rf"{re.escape(_stem(prefix, source))}a*_\d+", name) is not None


def _indicators(
    data: Dataset, name: str, prefix: str, *, omit_first: bool
) -> tuple[dict[str, Variable], str]:
    source = data.variables[name]
    known = ~source.is_missing()
    codes, levels = factorize(source.values[known])
    limits.check(len(levels), limits.LEVELS, f"levels in i.{name}")
    if not len(levels):
        raise KnnError(f"{name} has no values", ReturnCode.NO_OBSERVATIONS)
    natural = not source.is_text and ((levels % 1 == 0) & (levels >= 0) & (levels < 1e6)).all()
    numbers = levels.astype(int).tolist() if natural else list(range(1, len(levels) + 1))
    stem = _stem(prefix, name) + "_"
    while any(own.startswith(stem) for own in data.variables):
        stem = stem[:-1] + "a_"
    variables = {}
    spread = np.full(len(data), np.nan)
    spread[known] = codes
    texts = levels.tolist() if source.is_text else [exact(level) for level in levels]
    labels = data.labels_of(name)
    first_kept = 1 if omit_first else 0
    check_room(data, len(levels) - first_kept)
    for code in range(first_kept, len(levels)):
        level = labels.get(levels[code], texts[code])
        variables[new_name(data, f"{stem}{numbers[code]}")] = indicator(
            spread, code, label=f"{name}=={texts[code]}", indicates=f"{name}=={level}"
        )
    first = f"{stem}{numbers[0]}"
    omitted = (
        f"naturally coded; {first} omitted"
        if natural
        else f"{first} for {name}=={texts[0]} omitted"
    )
    names = f"{first}-{numbers[-1]}"
    note = f"{'i.' + name:<17} {names:<19}"
    if omit_first:
        note += f" ({omitted})"
    return variables, note
