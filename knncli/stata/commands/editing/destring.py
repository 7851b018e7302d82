"""Between numbers and their written form: destring and tostring."""

from collections.abc import Callable

from knncli.data import cells, formats
from knncli.data.conversion import NumberReading, written
from knncli.data.dataset import Dataset, Variable
from knncli.errors import KnnError, counted
from knncli.report.result import Note, Result
from knncli.stata.commands import command
from knncli.stata.language import varlist, words
from knncli.stata.language.syntax import Call
from knncli.stata.runtime.workspace import Workspace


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
    data = workspace.data
    options = call.options
    ignored = "".join(words.free_words(options["ignore"].text)) if "ignore" in options else ""
    action = "replace" if "replace" in options else "generate"
    made = {}
    notes = []
    for source, target in _targets(data, call).items():
        old = data.variables[source]
        if not old.is_text:
            notes.append(f"{source} already numeric; no {action}")
            continue
        reading = NumberReading(
            old.values,
            ignored=ignored,
            decimal_comma="dpcomma" in options,
            percent="percent" in options,
        )
        loss = _loss(reading)
        if loss and "force" not in options:
            notes.append(f"{source}: {loss}; no {action}")
            continue
        new = reading.variable(prefer_float="float" in options)
        header = old.header if source == target else ""
        made[target] = new._replace(label=old.label, header=header)
        notes += _conversion_notes(source, target, reading, new)
    if made:
        workspace.data = data.with_variables(made)
    return Note(*notes, converted=list(made))


def _loss(reading: NumberReading) -> str | None:
    """Why converting would lose something, if it would."""
    if reading.stray:
        return f'contains nonnumeric characters, as in "{reading.stray[: cells.QUOTED_LENGTH]}"'
    if reading.too_long:
        return f"has more digits than a number holds, as in {reading.too_long}"
    return None


def _conversion_notes(source: str, target: str, reading: NumberReading, new: Variable) -> list[str]:
    finding = "contains nonnumeric characters" if reading.stray else "all characters numeric"
    outcome = "replaced" if source == target else f"{target} generated"
    notes = [f"{source}: {finding}; {outcome} as {new.type}"]
    absent = new.is_missing().sum()
    if absent:
        notes.append(f"({counted(absent, 'missing value')} generated)")
    return notes


@command("tostring", "varlist", options="Generate(newvarlist) REPLACE FORMAT(%fmt) FORCE")
def tostring(workspace: Workspace, call: Call) -> Result:
    data = workspace.data
    options = call.options
    show: Callable[[float], str] = formats.exact
    if "format" in options:
        show = formats.parse_format(options.text("format"), "number", options["format"]).show
    made = {}
    for source, target in _targets(data, call).items():
        old = data.variables[source]
        if not old.is_text:
            made[target] = Variable(written(old.values, show), "str", label=old.label)
    workspace.data = data.with_variables(made)
    notes = [f"{name} is now a string" for name in made]
    return Note(*notes, converted=list(made))
