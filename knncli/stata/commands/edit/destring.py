"""From strings to numbers or parts, and back: destring, tostring and split."""

import re
from collections.abc import Callable

from knncli import limits
from knncli.data import formats
from knncli.data.dataset import Dataset, Variable
from knncli.data.text import cells
from knncli.data.text.conversion import (
    NumberReading,
    made_of_bytes,
    reads_back,
    split_columns,
    written,
)
from knncli.errors import KnnError, ReturnCode, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import Stores, command
from knncli.stata.language import varlist, words
from knncli.stata.language.expressions.qualifiers import selected
from knncli.stata.language.syntax import Call, Options
from knncli.stata.language.varlist import new_name, variable_name
from knncli.stata.runtime.workspace import Workspace

# Text is decoded as it is read, so there are no illegal bytes left to remove.
IGNORE_OPTIONS = "ASChars ASBytes ILlegal"
DESTRING_OPTIONS = ("ignore", "force", "float", "percent")


def _targets(data: Dataset, call: Call) -> dict[str, str]:
    """Each variable to convert, and the name for its result."""
    sources = varlist.varlist(data, call.main, default_all=True)
    choice = call.options.one_of("generate", "replace")
    if choice is None:
        raise KnnError("add either the generate() or the replace option")
    if choice == "replace":
        return {name: name for name in sources}
    targets = varlist.new_names(data, call.options["generate"], len(sources))
    return dict(zip(sources, targets, strict=True))


@command(
    "destring",
    "[varlist]",
    options="Generate(newvarlist) REPLACE Ignore(characters) FORCE FLOAT PERCENT DPCOMMA",
)
def destring(workspace: Workspace, call: Call) -> Result:
    return convert_to_numbers(workspace, _targets(workspace.data, call), call.options)


def convert_to_numbers(workspace: Workspace, targets: dict[str, str], options: Options) -> Note:
    """Store each of the variables as numbers under its target's name, if the options allow."""
    data = workspace.data
    characters, as_bytes = _ignored(options)
    made = {}
    notes = []
    for source, target in targets.items():
        action = "replace" if source == target else "generate"
        old = data.variables[source]
        if not old.is_text:
            notes.append(f"{source} already numeric; no {action}")
            continue
        reading = NumberReading(
            old.values,
            ignored=made_of_bytes(old.values, characters) if as_bytes else characters,
            decimal_comma="dpcomma" in options,
            percent="percent" in options,
        )
        finding = _finding(reading, options)
        example = reading.stray or reading.too_long
        if example and "force" not in options:
            notes.append(f"{source}: {finding}; no {action}")
            workspace.console.hint(f'{source} stays text, for "{example[: cells.QUOTED_LENGTH]}"')
            continue
        new = reading.variable(prefer_float="float" in options)
        header = old.header if source == target else ""
        made[target] = new._replace(label=old.label, header=header)
        outcome = "replaced" if source == target else f"{target} generated"
        notes.append(f"{source}: {finding}; {outcome} as {new.type}")
        absent = int(new.is_missing().sum())
        if absent:
            notes.append(f"({counted(absent, 'missing value', commas=False)} generated)")
    if made:
        workspace.data = data.with_variables(made)
    return Note(*notes, converted=list(made))


def _ignored(options: Options) -> tuple[str, bool]:
    """The characters in ignore(), and whether they stand for their bytes."""
    if "ignore" not in options:
        return "", False
    characters, after_comma = words.partition(options["ignore"], ",")
    is_quoted = '"' in characters.text
    if after_comma is None or not (is_quoted or re.match("[a-z]", after_comma.text)):
        # A comma here is one of the characters, as in ignore($,).
        return "".join(words.free_words(options["ignore"].text)), False
    how = Options(after_comma, IGNORE_OPTIONS)
    how.one_of("asbytes", "illegal")
    as_bytes = how.one_of("aschars", "asbytes") == "asbytes"
    return "".join(words.free_words(characters.text)), as_bytes


def _finding(reading: NumberReading, options: Options) -> str:
    """Say what the strings hold besides numbers."""
    if reading.stray and "ignore" in options:
        return "contains characters not specified in ignore()"
    if reading.stray:
        return "contains nonnumeric characters"
    if reading.too_long:
        return "has more digits than a number holds"
    if not reading.removed:
        return "all characters numeric"
    noun = "character" if len(reading.removed) == 1 else "characters"
    shown = ["space" if character == " " else character for character in reading.removed]
    return f"{noun} {' '.join(shown)} removed"


@command(
    "tostring",
    "varlist",
    options="Generate(newvarlist) REPLACE FORMAT(%fmt) Usedisplayformat FORCE",
)
def tostring(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    action = "replace" if "replace" in options else "generate"
    forced = "force" in options
    made = {}
    notes = []
    for source, target in _targets(data, call).items():
        old = data.variables[source]
        if old.is_text:
            notes.append(f"{source} already string; no {action}")
            continue
        if source == target and old.value_label and not forced:
            notes.append(f"{source} has value label; no replace")
            continue
        show = _format_for(old, options)
        texts = written(old.values, show or formats.exact)
        is_lossy = show is not None and not reads_back(texts, old.values)
        if is_lossy and not forced:
            notes.append(f"{source} cannot be converted reversibly; no {action}")
            continue
        header = old.header if source == target else ""
        made[target] = Variable(texts, "str", label=old.label, header=header)
        outcome = f"was {old.type} now" if source == target else "generated as"
        if workspace.console.is_read:  # finding the width takes a pass over the strings
            notes.append(f"{target} {outcome} str{made[target].text_width()}")
        if is_lossy:
            notes.append(f"{target} was forced to string; some loss of information")
    if made:
        workspace.data = data.with_variables(made)
    return Note(*notes, converted=list(made))


def _format_for(variable: Variable, options: Options) -> Callable[[float], str] | None:
    """How the options say to write a number, if they do."""
    choice = options.one_of("format", "usedisplayformat")
    if choice == "format":
        return formats.parse_format(options.text("format"), "number", options["format"]).show
    if choice == "usedisplayformat":
        return formats.parse_format(variable.format_text(), "number").show
    return None


@command(
    "split",
    "varname",
    "if in",
    "Generate(stub) Parse(strings) Limit(#) NOTrim DESTRING Ignore(characters) FORCE FLOAT PERCENT",
    stores=Stores.R,
)
def split(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    source = variable_name(data, call.words(1, 1)[0])
    if not data.variables[source].is_text:
        raise KnnError(
            f"{source} is not a string; convert it with tostring",
            ReturnCode.NOT_A_STRING,
            call.main,
        )
    for name in DESTRING_OPTIONS:
        if name in options and "destring" not in options:
            raise KnnError(f"option {name} needs option destring", span=options.written[name])
    scope = selected(workspace, call)
    columns = split_columns(
        data.variables[source].values[scope.rows],
        _separators(options),
        options.integer("limit", 1, 1, limits.VARIABLES) if "limit" in options else None,
        trim="notrim" not in options,
        beside=len(data.variables),
    )
    if not columns:
        raise KnnError(f"no observations: {source} is empty", ReturnCode.NO_OBSERVATIONS, call.main)
    stub = options.text("generate", source)
    made = {
        new_name(data, f"{stub}{number}"): Variable(scope.spread(column), "str")
        for number, column in enumerate(columns, start=1)
    }
    workspace.data = data.with_variables(made)
    noun = "variable" if len(made) == 1 else "variables"
    lines = [f"{noun} created as string:", "  ".join(made)]
    if "destring" in options:
        lines += convert_to_numbers(workspace, {name: name for name in made}, options).text
    return Note(*lines, nvars=len(made), k_new=len(made), varlist=" ".join(made))


def _separators(options: Options) -> list[str]:
    """The strings in parse(), or none if strings are to be cut at blanks."""
    given = words.free_words(options["parse"].text) if "parse" in options else []
    separators = [separator for separator in given if separator]
    if set(separators) - {" "}:
        return separators
    if "notrim" in options:
        raise KnnError("notrim not allowed with parsing on spaces", span=options.written["notrim"])
    return []
